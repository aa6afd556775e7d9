"""Source: the code that a list sends for the label that was chosen, where no response offers the options as data."""

import re
from collections.abc import Iterator
from functools import lru_cache

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_value, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.harness.values import Lookup, SlotValue, slots_in
from capabilities.web.fields import Field
from capabilities.web.names import related
from capabilities.web.text import same

_QUOTE = "[\"'`]"
_CODE, _LABEL = r"(?P<code>[\w.-]{1,40})", r"(?P<label>[^\"'`\n]{1,100})"
# What stands between the two in `{value:"a",label:"A"}`, `{a:"A"}` and `["a","A"]`, and with the label first.
_AFTER_A_CODE = re.compile(rf"[\w.-]({_QUOTE}?\s?[:,]\s?(?:{_QUOTE}?\w+{_QUOTE}?:\s?)?{_QUOTE})$")
_BEFORE_A_CODE = re.compile(rf"({_QUOTE},\s?{_QUOTE}?\w+{_QUOTE}?:\s?{_QUOTE}?)[\w.-]")
_LONGEST_LIST, _LONGEST_GAP, _LONGEST_JOINT = 3000, 60, 40
_MOST_MENTIONS, _MOST_OPTIONS = 5, 300


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if not graph.may_be_in_the_tool(step):
        return
    places = [each for each in step.unexplained if each.zone != "headers" and each.text]
    for name, example in graph.inputs.items():
        if name in slots_in([step.values, step.bindings]) or step.sent_at < graph.first_used_at.get(name, 0):
            continue
        for table in _tables(as_text(example), graph) if places else ():
            holders = [each for each in places if each.text == table[as_text(example)]]
            named = [each for each in holders if related(each.name, name)]
            # A short code stands in many requests by chance, as it does in one that had it before the choice.
            holders = [each for each in holders if not _was_sent_before(each, graph.first_used_at.get(name, 0), graph)]
            apt = named or [each for each in holders if each.zone != "path" or not is_short(each.text)]
            if len(apt) == 1 and (named or graph.recording.actions or not is_short(apt[0].text)):
                # In a form that writes, an option with no code only asks for a choice.
                codes: dict[str, str | None] = {
                    label: code for label, code in table.items() if code or not step.is_mutation
                }
                via = (Lookup(lookup=codes), *to_recorded_type(apt[0], ""))
                yield by_value(EvidenceKind.INPUT, apt[0], SlotValue(slot=name, via=via))


def _was_sent_before(place: Field, moment: float, graph: Graph) -> bool:
    earlier = (each for step in graph.steps if step.sent_at < moment for each in step.fields)
    return any((each.name, each.text) == (place.name, place.text) for each in earlier)


def _tables(label: str, graph: Graph) -> Iterator[dict[str, str]]:
    """Codes by their labels: from the list that the teacher chose in, or else from the site's scripts."""
    actions = graph.recording.actions
    yield from (each.options for each in actions if each.value == label and label in each.options)
    was_chosen = any(same(label, each.value if each.action == "select" else each.label) for each in actions)
    if was_chosen or not (actions or is_short(label)):
        for script in graph.scripts:
            yield from _in_script(label, script)


@lru_cache(maxsize=1024)
def _in_script(label: str, script: str) -> tuple[dict[str, str], ...]:
    tables = []
    for mention in list(re.finditer(f"{re.escape(label)}(?={_QUOTE})", script))[:_MOST_MENTIONS]:
        start, end = mention.span()
        patterns = []
        if joint := _AFTER_A_CODE.search(script[max(0, start - _LONGEST_JOINT) : start]):
            patterns.append(_CODE + re.escape(joint[1]) + _LABEL)
        if joint := _BEFORE_A_CODE.match(script, end):
            patterns.append(_QUOTE + _LABEL + re.escape(joint[1]) + _CODE)
        around = max(0, start - _LONGEST_LIST), end + _LONGEST_LIST
        for pattern in patterns:
            entries = _neighbours(list(re.compile(pattern).finditer(script, *around)), start, script)
            table = {each["label"]: each["code"] for each in entries}
            if label in table and 1 < len(table) == len(entries) == len(set(table.values())) <= _MOST_OPTIONS:
                tables.append(table)
    return tuple(tables)


def _neighbours(entries: list[re.Match[str]], at: int, script: str) -> list[re.Match[str]]:
    """The run of entries, with nothing but commas and brackets between them, that has the label at this position."""
    runs: list[list[re.Match[str]]] = []
    for entry in entries:
        gap = script[runs[-1][-1].end() : entry.start()] if runs else ";"
        if len(gap) > _LONGEST_GAP or re.search(r"[;=()]", gap):
            runs.append([])
        runs[-1].append(entry)
    return next((run for run in runs if any(each.start("label") == at for each in run)), [])
