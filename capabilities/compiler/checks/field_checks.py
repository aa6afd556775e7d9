"""Learn which fields an answer's records must have.

A field may be optional and only happen to be in every record that was seen. So the check has the example asked again
before it fails: a field that the example's records have lost too has vanished.
"""

import re
from collections.abc import Iterator
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.evidence import Evidence, Shape
from capabilities.harness.model import Check
from capabilities.replay.answer_records import MISSING, field_values, is_filled, records_of
from capabilities.replay.reader import Reader
from capabilities.web.text import same

_KEY = re.compile(r"[^\d.]{1,40}\d?")  # one with more digits is an id or a date
_DEEPEST = 3  # as in node.author.name
_MOST_FIELDS = 40
_MOST_RECORDS = 50
_LEAST_RECORDS = 3  # what fewer have in common may be chance


def field_checks(evidence: Evidence, shape: Shape) -> list[Check]:
    example, items = evidence.example, evidence.result.items
    each = None if example.response.is_page else shape.records
    own = records_of(each, Reader(example.response), evidence.result)
    seen = [*evidence.true_answers, *evidence.unfiltered.values()]
    records = [
        record
        for sample in seen
        for record in records_of(each, Reader(sample.response), evidence.result)[:_MOST_RECORDS]
    ]
    is_well_seen = len(set(map(as_text, records))) >= _LEAST_RECORDS
    # A card's parts, unlike a table's columns or a record's keys, come and go with what it has to say.
    if not own or (items and items.each and not is_well_seen):
        return []
    # Blanks are usual in one record. A list that is blank throughout is so in the example's only if the site changed.
    may_demand_values = is_well_seen and len(own) >= _LEAST_RECORDS and bool(example.inputs)
    fields, filled = [], []
    for keys in sorted(dict.fromkeys(_keys_in(own[0], (), evidence)), key=len)[:_MOST_FIELDS]:
        values = list(field_values(records, keys))
        if may_demand_values and all(map(is_filled, values)):
            filled.append(".".join(keys))
        elif all(value is not MISSING for value in values):
            fields.append(".".join(keys))
    if not (fields or filled):
        return []
    check = Check(source=evidence.result.source, each=each, fields=tuple(fields), filled=tuple(filled))
    if not all(sample.passes(check, evidence.result) for sample in shape.empties):
        return []
    return [check.model_copy(update={"recheck_example": bool(example.inputs)})]


def _keys_in(data: Any, path: tuple[str, ...], evidence: Evidence) -> Iterator[tuple[str, ...]]:
    """The path of each field, and of the fields of what it holds."""
    if isinstance(data, list):
        yield from _keys_in(data[0], path, evidence) if data else ()
    elif isinstance(data, dict) and len(path) < _DEEPEST:
        for key, value in data.items():
            if _KEY.fullmatch(key) and not any(same(key, as_text(each)) for each in evidence.example.inputs.values()):
                yield (*path, key)
                yield from _keys_in(value, (*path, key), evidence)
