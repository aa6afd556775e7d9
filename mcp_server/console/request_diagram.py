"""A harness as a graph: a box for each request, from top to bottom, and an arrow for each value that one passes on."""

from collections import defaultdict
from dataclasses import dataclass

from capabilities.harness.descriptions import describe_requests
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import checks_on
from capabilities.harness.values import bindings_in, secrets_in, slots_in

WIDTH = 440
LEFT = 70
BOX_HEIGHT = 50
_ROW_HEIGHT = 88
_LONGEST_LINE = 46
# No operation has such an id.
_INPUTS, _RESULT = "(inputs)", "(result)"


@dataclass(frozen=True)
class Box:
    y: int
    kind: str
    heading: str
    detail: str


@dataclass(frozen=True)
class Arrow:
    path: str
    label: str
    label_y: int
    """Just above the box that it leads to."""


@dataclass(frozen=True)
class RequestDiagram:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int = WIDTH
    left: int = LEFT
    box_height: int = BOX_HEIGHT

    @property
    def height(self) -> int:
        return self.boxes[-1].y + BOX_HEIGHT + 2


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[: _LONGEST_LINE - 1]}…"


def _passed_to(harness: Harness, part: object) -> dict[str, set[str]]:
    """The names of the values that this part takes, by where each comes from."""
    passed: defaultdict[str, set[str]] = defaultdict(set)
    pending, seen = [part], set[str]()
    while pending:
        consumer = pending.pop()
        passed[_INPUTS] |= slots_in(consumer) | {"login" for _ in secrets_in(consumer)}
        for name in bindings_in(consumer) - seen:
            seen.add(name)
            pending.append(harness.bindings[name])
            passed[harness.bindings[name].source or _INPUTS].add(name)
    return {source: names for source, names in passed.items() if names}


def _arrow(start: int, end: int, names: set[str]) -> Arrow:
    label = ", ".join(sorted(names))
    if end - start == _ROW_HEIGHT:
        return Arrow(f"M{LEFT + 40} {start + BOX_HEIGHT}V{end - 2}", label, end - 15)
    out = max(-10, LEFT - 20 - 14 * (end - start) // _ROW_HEIGHT)
    leaves, arrives = start + BOX_HEIGHT - 14, end + 14
    return Arrow(f"M{LEFT} {leaves}C{out} {leaves} {out} {arrives} {LEFT - 2} {arrives}", label, end - 15)


def _heading(harness: Harness, operation: Operation) -> str:
    parts = ["Browser" if operation.actions else operation.method, operation.id]
    if operation.effect == "write":
        parts.append("writes")
    if checks := len(checks_on(harness, operation)):
        parts.append("1 check" if checks == 1 else f"{checks} checks")
    return " · ".join(parts)


def diagram_of(harness: Harness) -> RequestDiagram:
    given = [*harness.inputs, "login"] if harness.sign_in else list(harness.inputs)
    nodes = {_INPUTS: ("end", "Inputs", ", ".join(given))} if given else {}
    edges = {}
    for operation, described in zip(harness.operations, describe_requests(harness), strict=True):
        nodes[operation.id] = operation.effect, _heading(harness, operation), described["url"].split("://")[-1]
        edges[operation.id] = _passed_to(harness, operation)
        if operation.prefill:
            edges[operation.id].setdefault(operation.prefill.source, set()).add("form fields")
    nodes[_RESULT] = "end", "Result", "given once every check holds"
    parts = (harness.answer, *harness.answer.also.values())
    edges[_RESULT] = {part.source: {"answer"} for part in parts}
    tops = {name: 2 + place * _ROW_HEIGHT for place, name in enumerate(nodes)}
    boxes = [Box(tops[name], kind, _short(heading), _short(detail)) for name, (kind, heading, detail) in nodes.items()]
    arrows = [
        _arrow(tops[source], tops[target], names)
        for target, sources in edges.items()
        for source, names in sources.items()
        if tops.get(source, tops[target]) < tops[target]
    ]
    return RequestDiagram(boxes, arrows)
