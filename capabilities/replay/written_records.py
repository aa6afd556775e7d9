"""What a write returns: the record that it has made or changed, as the confirming read shows it."""

from collections.abc import Mapping, Sequence

from selectolax.lexbor import LexborNode

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Check, Part, Result
from capabilities.harness.values import slots_in
from capabilities.replay.outputs import RecordReader
from capabilities.replay.results import result_of
from capabilities.replay.rows import text_and_link
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.pairs import read_pairs
from capabilities.web.text import contains
from vault.recognition import is_credential


def outputs_of(spec: Result, responses: Mapping[str, Response], scope: Scope) -> Json:
    """The write has landed, so a field that cannot be read is null, and fails nothing."""
    assert spec.outputs is not None
    reader = RecordReader(spec.outputs, spec, responses, scope)
    return {"record": reader.records(reader.rows())[0]} | ({"unread": reader.unread} if reader.unread else {})


def record_in_a_list(item: object, response: Response) -> object:
    return text_and_link(item, response) if isinstance(item, LexborNode) else item


def written_record(checks: Sequence[Check], response: Response, scope: Scope) -> Json:
    """Of a page: the labelled values that show the inputs, or else those inputs that the checks have seen there."""
    if response.has_data:
        return result_of(Part(source="read"), response)
    seen = {name: value for name, value in scope.inputs.items() if name in slots_in(checks)}
    holders = response.css("dl, table:not(:has(thead)), form[method=post i]")

    def shown_in(record: Mapping[str, str]) -> int:
        return sum(any(contains(text, as_text(value)) for text in record.values()) for value in seen.values())

    labelled = max(map(read_pairs, holders), key=shown_in, default={})
    fields = {name: text for name, text in labelled.items() if not is_credential(name, text)}
    is_the_record = len(fields) > 1 and shown_in(fields) * 2 > len(seen)
    return {"record": (fields if is_the_record else seen) | {"href": response.url}}
