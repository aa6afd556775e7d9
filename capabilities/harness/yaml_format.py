"""Harnesses as YAML, with every mistake tied to its line and column."""

import contextlib
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import yaml
from pydantic import ValidationError

from capabilities.errors import Problem
from capabilities.harness.choices import choose_from
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness
from capabilities.harness.values import AUTHORED, KeyPath, LintError

LARGEST_HARNESS = 1 << 20
_DEEPEST = 60
_MOST_MISTAKES = 50
_MOST_LOCATED = 200  # each is a search through the document
_WIDEST_ONE_LINER = 80
_NO_WRAP = 1000
_HINTS = {"\t": "indent with spaces", "[*]": "put a JSONPath in quotes", "[?": "put a JSONPath in quotes"}
_PASTE_MISTAKES = {
    r"^(?:```|~~~)": "this is a Markdown fence; take it out, and the one at the other end",
    r"(?:^ *(?:- +)*|^ *-|^(?:[ -]*|.*[{,] *)\w+: *)([\xa0\u2002-\u200b\u202f\u3000])": (
        "this is a no-break or other special space, as text copied from a page has; type the spaces of the file again"
    ),
}
_KEYWORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


@dataclass(frozen=True, order=True)
class Mistake:
    line: int
    column: int
    message: str

    @classmethod
    def at(cls, mark: Any, message: str) -> "Mistake":
        return cls(mark.line + 1, mark.column + 1, message) if mark else cls(1, 1, message)


def _invalid(*mistakes: Mistake) -> Problem:
    ordered = sorted(set(mistakes))[:_MOST_MISTAKES]
    summary = "\n".join(f"line {each.line}, column {each.column}: {each.message}" for each in ordered)
    return Problem("invalid_harness", summary, [asdict(each) for each in ordered])


def _plain_scalar(text: str) -> Any:
    """Read an unquoted scalar as JSON would, so that `no`, `007`, `1.10` and `12:30` stay text."""
    if text.lower() in _KEYWORDS:
        return _KEYWORDS[text.lower()]
    if re.match(r"-?\d", text):
        for number in (int, float):
            with contextlib.suppress(ValueError):
                if repr(number(text)) == text:
                    return number(text)
    return text


def _compose(source: str | bytes) -> yaml.Node:
    if len(source) > LARGEST_HARNESS:
        raise Problem("too_large", f"A harness may be {LARGEST_HARNESS >> 20} MiB at most.")
    depth, read_up_to = 0, None
    try:
        for event in yaml.parse(source, yaml.BaseLoader):
            read_up_to = event.end_mark
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _DEEPEST:
                raise _invalid(Mistake.at(event.start_mark, f"nested more than {_DEEPEST} levels deep"))
            if isinstance(event, yaml.AliasEvent):
                raise _invalid(Mistake.at(event.start_mark, "aliases are not allowed; write the value out"))
        documents: list[yaml.Node] = [each for each in yaml.compose_all(source, yaml.BaseLoader) if each.value != ""]
    except yaml.MarkedYAMLError as error:
        near = (error.problem_mark.get_snippet() or "") if error.problem_mark else ""
        hint = next((f"; {advice}" for sign, advice in _HINTS.items() if sign in near), "")
        begun = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise _invalid(Mistake.at(error.problem_mark, f"not valid YAML: {error.problem}{begun}{hint}")) from None
    except yaml.reader.ReaderError as error:
        # Its position counts bytes if the text could not be decoded, and otherwise characters.
        is_decoded = error.encoding == "unicode"
        text = source.decode(errors="replace") if is_decoded and isinstance(source, bytes) else source
        before = text[: error.position]
        line = 1 + (before.count("\n") if isinstance(before, str) else before.count(b"\n"))
        cause = "a control character" if is_decoded else "a letter in another encoding"
        raise _invalid(Mistake(line, 1, f"this line has {cause}; save the file as UTF-8 text")) from None
    except (ValueError, OverflowError):  # the parser lets these through for an escape such as \U00110000
        raise _invalid(Mistake.at(read_up_to, "an escape after this place names no character")) from None
    if not documents:
        raise _invalid(Mistake(1, 1, "the file is empty"))
    if len(documents) > 1:
        raise _invalid(Mistake.at(documents[1].start_mark, "a second document begins here; give each its own file"))
    return documents[0]


def _data(node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _plain_scalar(node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_data(item) for item in node.value]
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _invalid(Mistake.at(key.start_mark, "a key must be text; an input is written {slot: name}"))
        if key.value in mapping:
            raise _invalid(Mistake.at(key.start_mark, f"the key {key.value!r} appears twice"))
        mapping[key.value] = _data(value)
    return mapping


def _locate(node: yaml.Node, path: KeyPath, *, key: bool = False) -> yaml.Node:
    """The deepest node on a path. Parts that name no node are the validator's own labels."""
    found = node
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            found = node = node.value[part]
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == part:
                    found, node = (name if key else value), value
                    break
    return found


def _type_mistakes(root: yaml.Node, error: ValidationError) -> Iterator[Mistake]:
    errors = error.errors()
    for entry in errors:
        path, context, kind = entry["loc"], entry.get("ctx", {}), entry["type"]
        inner_paths = (other["loc"] for other in errors if len(other["loc"]) > len(path))
        if kind == "too_short" and any(inner[: len(path)] == path for inner in inner_paths):
            continue  # the list only looks short because its items were refused
        if kind == "unknown_keys":
            for name in context["keys"]:
                message = f"unknown key {name!r}; {choose_from(name, context['choices'])}"
                yield Mistake.at(_locate(root, (*path, name), key=True).start_mark, message)
            continue
        if kind == "literal_error":
            given = str(entry["input"])[:60]
            choices = re.findall(r"'([^']+)'", context["expected"])
            message = f"{given!r} is not allowed here; {choose_from(given, choices)}"
        elif kind == "missing":
            message = f"the key {path[-1]!r} is missing"
        elif kind in ("model_type", "dict_type"):
            message = "expected a mapping of keys to values"
        elif kind == "tuple_type":
            message = "expected a list"
        elif kind == "too_short":
            message = "this list needs at least one entry"
        else:
            message = entry["msg"][0].lower() + entry["msg"][1:]
        yield Mistake.at(_locate(root, path, key=path[-1:] == ("[key]",)).start_mark, message)


def load_harness(source: str | bytes) -> Harness:
    try:
        return _load(source)
    except Problem as problem:
        # Either upsets the parser somewhere else, or makes another key. Within a text, each may be meant.
        if problem.code == "invalid_harness" and (mistakes := list(_paste_mistakes(source))):
            raise _invalid(*mistakes) from None
        raise


def _paste_mistakes(source: str | bytes) -> Iterator[Mistake]:
    text = source if isinstance(source, str) else source.decode("utf-8-sig", errors="replace")
    for pattern, message in _PASTE_MISTAKES.items():
        for number, line in enumerate(text.split("\n"), 1):
            if found := re.match(pattern, line):
                yield Mistake(number, found.start(found.lastindex or 0) + 1, message)
                break


def _load(source: str | bytes) -> Harness:
    root = _compose(source)
    try:
        harness = Harness.model_validate(_data(root), context=AUTHORED)
    except ValidationError as error:
        first_at_each_place: dict[tuple[int, int], Mistake] = {}
        for mistake in islice(_type_mistakes(root, error), _MOST_LOCATED):
            first_at_each_place.setdefault((mistake.line, mistake.column), mistake)
        raise _invalid(*first_at_each_place.values()) from None
    if errors := lint(harness):
        raise _at_their_places(root, errors)
    return harness


def located(source: str | bytes, errors: Sequence[LintError]) -> Problem:
    """Tie mistakes that were found in a loaded harness to their lines."""
    return _at_their_places(_compose(source), errors)


def _at_their_places(root: yaml.Node, errors: Sequence[LintError]) -> Problem:
    return _invalid(*(Mistake.at(_locate(root, path).start_mark, message) for path, message in errors[:_MOST_LOCATED]))


class PlaceFinder:
    """Finds places in the text of a harness that has been loaded."""

    def __init__(self, source: str | bytes) -> None:
        self._root = _compose(source)

    def position_of(self, path: KeyPath) -> tuple[int, int]:
        """The line and the column of the last key on the path that the text has."""
        mark = _locate(self._root, path, key=True).start_mark
        return mark.line + 1, mark.column + 1


def retitled(source: str, title: str) -> str:
    """Change the title, and leave everything else as its author wrote it."""
    old = _locate(_compose(source), ("metadata", "title"))
    written = source[old.start_mark.index : old.end_mark.index]
    quoted = _double_quoted(title)
    return source[: old.start_mark.index] + quoted + written[len(written.rstrip()) :] + source[old.end_mark.index :]


def has_comments(source: str) -> bool:
    """A `#` begins one anywhere but in a value."""
    position = 0
    for token in yaml.scan(source, yaml.BaseLoader):
        if isinstance(token, yaml.ScalarToken):
            start: int = token.start_mark.index
            header = source[start:].partition("\n")[0] if token.style in ("|", ">") else ""
            if "#" in source[position:start] + header:
                return True
            position = token.end_mark.index
    return "#" in source[position:]


def _double_quoted(text: str) -> str:
    """JSON's strings are YAML's too, but for the characters that YAML refuses or takes for line breaks."""
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(
        r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04X}", quoted
    )


class _Dumper(yaml.SafeDumper):
    def write_double_quoted(self, text: str, split: bool = True) -> None:
        if max(text, default="") > "\uffff":  # PyYAML would write an emoji as an escape
            self.write_indicator(_double_quoted(text), True)
        else:
            super().write_double_quoted(text, split)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    needs_quotes = not isinstance(_plain_scalar(text), str) or not text.isprintable()
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"' if needs_quotes else None)


def _number(dumper: yaml.SafeDumper, number: float) -> yaml.Node:
    # Whichever tag YAML 1.1 would guess, so that the number is written bare, as JSON spells it.
    return dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, repr(number), (True, False)), repr(number))  # type: ignore[no-untyped-call]


_Dumper.add_representer(str, _text)
_Dumper.add_representer(float, _number)


def dump_harness(harness: Harness) -> str:
    document = harness.to_document()
    # The keys that say what an entry is about read best at its start.
    for entries in (document.get("outcome", ()), document.get("bindings", {}).values()):
        for entry in entries:
            for key in [key for key in entry if key not in ("from", "each", "where")]:
                entry[key] = entry.pop(key)
    dumper = _Dumper(io.StringIO(), sort_keys=False)
    root = dumper.represent_data(document)
    _keep_short_parts_on_one_line(root, depth=0)
    text: str = yaml.serialize(root, Dumper=_Dumper, allow_unicode=True, width=_NO_WRAP)
    return text


def _keep_short_parts_on_one_line(node: yaml.Node, depth: int) -> int:
    """Set the style of each collection, and return roughly how wide the node would be on one line."""
    if not isinstance(node, yaml.CollectionNode):
        return len(node.value) + 2
    children = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
    width = sum(_keep_short_parts_on_one_line(child, depth + 1) for child in children) + 2
    node.flow_style = depth > 1 and width < _WIDEST_ONE_LINER
    return width
