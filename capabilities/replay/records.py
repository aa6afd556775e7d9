"""Find the record that an edit starts from, wherever a response has it: in a form, in a script, or as text in data."""

import re
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.json import parse_json, to_json
from capabilities.errors import Problem
from capabilities.harness.model import Binding, Condition, Operation, Reading
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.embedded import as_response, data_in
from capabilities.web.forms import form_data, form_fields
from capabilities.web.page import descendants
from capabilities.web.text import excerpt, same

_CHANGED = "Try later; if the site has changed, teach the task again."


def forms_at(reader: Reader, css: str, each: str | None, where: Condition | None, scope: Scope) -> list[LexborNode]:
    """The forms that a selector finds, in the rows that `each` and `where` pick. They all have the same fields."""
    if each:
        forms = [form for row in reader.matching(each, where, scope) for form in descendants(row, css)]
        if not forms:
            raise Problem("not_found", "For these inputs the site lists no row with the form. Check them.")
    else:
        forms = reader.items(css)
    if len({to_json(form_fields(form)) for form in forms}) > 1:
        cause = "The page has several such forms, and the tool cannot tell which is meant."
        raise Problem("unexpected_response", cause)
    return forms


def opened(binding: Binding, reader: Reader, scope: Scope) -> tuple[Binding, Reader]:
    """A reader of the data that the binding's `form`, `embedded` and `decoded` lead to, and the rest of the binding."""
    response = reader.response
    if binding.form:
        if not (forms := forms_at(reader, binding.form, binding.each, binding.where, scope)):
            raise Problem("unexpected_response", f"The page no longer has the record's form. {_CHANGED}")
        binding = binding.model_copy(update={"each": None, "where": None})
        reader = Reader(as_response(response, form_data(forms[0])))
    elif binding.embedded:
        if (data := data_in(response).get(binding.embedded) if response.is_page else None) is None:
            raise Problem("unexpected_response", f"The page no longer carries {binding.embedded!r}. {_CHANGED}")
        reader = Reader(as_response(response, data))
    if binding.decoded:
        text = next(iter(reader.read(Reading(json_path=binding.decoded))), "") or "{}"
        if not (isinstance(text, str) and isinstance(data := parse_json(text), dict | list)):
            raise Problem("unexpected_response", f"The record's {binding.decoded} holds no JSON, so it cannot be kept.")
        reader = Reader(as_response(response, data))
    return binding, reader


def without_keys(value: Any, binding: Binding) -> Any:
    if binding.without and isinstance(value, dict):
        return {key: member for key, member in value.items() if key not in binding.without}
    return value


def in_its_row(write: Operation, fields: dict[str, list[str]], scope: Scope) -> Operation:
    """The write, with the fields of the example's row renamed for the row that is meant in this form."""
    if not (write.prefill and (row := write.prefill.row) and write.form_fields):
        return write
    before, _, after = re.split(r"(\d+)(?=\D*$)", row.prefix)
    name_in_any_row = re.compile(rf"({re.escape(before)}\d+{re.escape(after)}){re.escape(row.field)}")
    wanted = scope.text(row.equals)
    prefixes = [
        match[1]
        for name, values in fields.items()
        if (match := name_in_any_row.fullmatch(name)) and same("".join(values), wanted)
    ]
    if not prefixes:
        lacking = f"row with {excerpt(wanted)}" if wanted else "empty row"
        raise Problem("not_found", f"The record's form has no {lacking}, so nothing was sent.")
    if wanted and len(prefixes) > 1:
        raise Problem("ambiguous", f"{len(prefixes)} rows of the form have {excerpt(wanted)}, so nothing was sent.")
    renamed = {
        prefixes[0] + name.removeprefix(row.prefix) if name.startswith(row.prefix) else name: value
        for name, value in write.form_fields.items()
    }
    return write.model_copy(update={"form" if write.form is not None else "multipart": renamed})
