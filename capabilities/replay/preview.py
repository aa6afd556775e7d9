"""What a write will send and where, for whoever approves it. What changes from one try to the next is left out."""

import contextlib
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from capabilities.basics import Json
from capabilities.codecs.json import to_json
from capabilities.codecs.tree import FileInput, leaves
from capabilities.errors import Problem
from capabilities.harness.model import Binding, Harness, Operation
from capabilities.harness.phases import bindings_behind, rests_on_a_write
from capabilities.harness.values import BindingValue, Generate, SecretValue
from capabilities.replay.bindings import picked_labels
from capabilities.replay.execution import Execution
from capabilities.replay.records import in_its_row
from capabilities.replay.values import Scope
from capabilities.web.forms import form_fields, hidden_names, names_in
from capabilities.web.names import name_words
from capabilities.web.text import squeeze
from capabilities.web.urls import without_query
from vault.recognition import is_credential, looks_random

_LONGEST_CONSTANT = 160
_MOST_RECORDS = 10
_LATER = "(from the site's answer)"


@dataclass(frozen=True, kw_only=True)
class _PreviewScope(Scope):
    harness: Harness

    def data(self, value: object) -> object:
        match value:
            case BindingValue() if self.harness.bindings[value.binding].secret:
                return "(a token from the site)"
            case BindingValue() if changes := self.harness.bindings[value.binding].set:
                return {"(the site's own records, with this changed in one)": self.fields(changes)}
            case BindingValue() if rests_on_a_write(self.harness, value):
                return _LATER
            case SecretValue():
                return "(from the vault)"
            case Generate():
                return f"(a new {value.generate})"
            case str() if len(value) > _LONGEST_CONSTANT:
                return squeeze(value)[:_LONGEST_CONSTANT] + "…"
        found = super().data(value)
        return f"{found} (a file of {len(found.content)} bytes)" if isinstance(found, FileInput) else found


def preview(harness: Harness, execution: Execution) -> list[Json]:
    """Describe each write. The opening reads must have been sent."""

    def bind(name: str) -> object:
        source = harness.bindings[name].source
        return execution.scope.bind(name) if source is None or source in execution.responses else _LATER

    scope = _PreviewScope(execution.scope.inputs, bind, harness=harness)
    writes, named = [], list[str]()
    for write in harness.writes:
        records = [each for each in _records_behind(write, harness, execution) if each not in named]
        named += records
        if len(records) > _MOST_RECORDS:
            records[_MOST_RECORDS:] = [f"and {len(records) - _MOST_RECORDS} more"]
        writes.append(_preview_of(write, scope, execution) | ({"records": records} if records else {}))
    shown: list[Json] = execution.session_secrets.shown(writes)
    return shown


def requests_in(writes: list[Json]) -> list[Json]:
    """A preview without the records' labels. A list may show a count or an age, which moves while the record stays."""
    return [{name: part for name, part in write.items() if name != "records"} for write in writes]


def without_tokens(url: str) -> str:
    """A link's query may name the record, and may hold a token that is new each time the page is read."""
    pairs = parse_qsl(urlsplit(url).query, keep_blank_values=True)
    kept = [(name, text) for name, text in pairs if not _is_a_token(name, text)]
    return f"{without_query(url)}?{urlencode(kept)}" if kept else without_query(url)


def _is_a_token(name: str, text: str) -> bool:
    return is_credential(name, text) or (looks_random(text) and "id" not in name_words(name))


def preview_text(writes: list[Json]) -> str:
    """Write a preview as lines of text. Each value is quoted, so that none can pass for another line."""
    lines = []
    for write in writes:
        lines += [f"For the record {to_json(label)}" for label in write.get("records", ())]
        url, query, body = squeeze(write["url"]), write.get("query", {}), write.get("body", {})
        if write["method"] == "GET" and isinstance(body, dict) and body.keys() == {"inBrowser", "maySend"}:
            lines += [f"From a browser that opens {url}", *_field_lines(query), *_browser_lines(body)]
        else:
            lines += [f"{write['method']} {url}", *_field_lines(query, body)]
    return "\n".join(lines)


def _field_lines(*parts: object) -> list[str]:
    return [
        f"  {squeeze('.'.join(map(str, path[1:]))) or 'body'}: {to_json(value)}" for path, value in leaves(list(parts))
    ]


def _browser_lines(body: Json) -> list[str]:
    steps = [f"  {to_json(step)}" for _, step in leaves(body["inBrowser"])]
    permits = [f"  {to_json(permit)}" for _, permit in leaves(body["maySend"])] or ["  nothing"]
    return ["and does this there:", *steps, "Besides reads, the page may send:", *permits]


def _records_behind(write: Operation, harness: Harness, execution: Execution) -> list[str]:
    """The records that the inputs have picked on the way to a write. Its request has only their ids, if that."""
    needed, labels = bindings_behind(harness, write), []
    for name, binding in harness.bindings.items():
        if name in needed and not binding.secret and binding.source in execution.responses:
            with contextlib.suppress(Problem):  # it is for an input that was left out
                reader, value = execution.reader_of(binding.source or ""), execution.scope.bind(name)
                labels += picked_labels(binding, reader, execution.scope, value)
    if (form := write.prefill) and form.source in execution.responses:
        row = Binding(each=form.each, where=form.where)
        labels += picked_labels(row, execution.reader_of(form.source), execution.scope, None)
    return list(dict.fromkeys(filter(None, labels)))


def _preview_of(write: Operation, scope: _PreviewScope, execution: Execution) -> Json:
    url = write.url if isinstance(write.url, str) else scope.text(write.url)
    if url == _LATER:
        url = f"(to the address on {scope.harness.metadata.site} that its answer to the request above gives)"
    if not isinstance(write.url, str) and not url.startswith("("):
        url = without_tokens(execution.url_of(write))
    if write.path:
        url = "/".join([url.partition("?")[0].removesuffix("/"), *map(scope.text, write.path)])
    body: object
    if write.prefill and write.prefill.source in execution.responses:
        write = in_its_row(write, form_fields(execution.form_of(write.prefill)), execution.scope)
    if write.form_fields is not None:
        body = _kept_fields(write, execution) | scope.fields(write.form_fields)
    else:
        body = scope.data(next(iter(write.bodies.values()), None))
    if write.actions:
        steps = ((each.action, scope.text(each.name), scope.text(each.value)) for each in write.actions)
        body = {"inBrowser": [" ".join(filter(None, step)) for step in steps], "maySend": list(write.permits)}
    parts = {"query": scope.fields(write.query), "body": body}
    return {"operation": write.id, "method": write.method, "url": url} | {k: v for k, v in parts.items() if v}


def _kept_fields(write: Operation, execution: Execution) -> Json:
    if not write.prefill or write.prefill.source not in execution.responses:
        return {}
    form = execution.form_of(write.prefill)
    hidden = hidden_names(form) | names_in(form, "input[type=password i]")
    fields: Json = {}
    for name, values in form_fields(form).items():
        if values and name in hidden:
            fields[name] = "(hidden in the site's form)"
        elif values:
            fields[name] = values[0] if len(values) == 1 else values
    return fields
