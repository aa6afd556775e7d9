"""Put traced steps together as a harness, with readable names."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

from capabilities.codecs.tree import FileInput, as_text
from capabilities.compiler.json_shape import is_batch
from capabilities.compiler.operations import operation_of
from capabilities.compiler.options import Options
from capabilities.compiler.outcome import kind_checks
from capabilities.compiler.records import find_records
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.errors import Problem
from capabilities.harness.flow import Flow
from capabilities.harness.model import (
    API_VERSION,
    Binding,
    Check,
    Harness,
    Metadata,
    Operation,
    Part,
    Prefill,
    Result,
    Slot,
)
from capabilities.harness.queries import to_json_path
from capabilities.harness.result_schemas import loose_schema
from capabilities.harness.values import (
    Arithmetic,
    BindingValue,
    DateFormat,
    Node,
    Scalar,
    SlotValue,
    Transform,
    bindings_in,
    slots_in,
    walk,
)
from capabilities.replay.error_responses import detect_error
from capabilities.replay.results import read_items, result_of
from capabilities.web.dates import ISO, read_date
from capabilities.web.names import identifier, related
from capabilities.web.text import unique_name

_Thing = TypeVar("_Thing")


def assemble(
    goal: Step, companions: Sequence[Step], inputs: Inputs, metadata: Metadata, result: Result, options: Options
) -> Harness:
    """The only checks so far are the answers' formats."""
    chain = with_needs([goal, *companions])
    operations = [_tolerant(operation_of(s, s.values | (options.values if s is goal else {})), s) for s in chain]
    operations = [op.model_copy(update={"until": step.until}) for op, step in zip(operations, chain, strict=True)]
    bindings = {name: binding for step in chain for name, binding in step.bindings.items()}
    names = _readable_names(operations, bindings)
    parts = {names[step.id]: learn_result(names[step.id], step, inputs) for step in companions}
    also = {name: Part(source=name, json_path=part.json_path, items=part.items) for name, part in parts.items()}
    return Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=metadata,
        slots=slots_for(inputs, operations) | options.slots,
        operations=tuple(_renamed(operations, names)),
        bindings={names[name]: _renamed(binding, names) for name, binding in bindings.items()},
        outcome=tuple(kind_checks(names[s.id], s.response, s.is_download)[0] for s in (goal, *companions)),
        result=result.model_copy(update={"source": names[goal.id], "also": also, "paging": options.paging}),
    )


def slots_for(inputs: Inputs, operations: Sequence[Operation]) -> dict[str, Slot]:
    uses = [node for _, node in walk(operations) if isinstance(node, SlotValue)]
    return {
        name: _slot(name, example, [each for use in uses if use.slot == name for each in use.via])
        for name, example in inputs.items()
    }


def assemble_write(
    chain: Sequence[Step],
    marks: Mapping[Step, Mapping[str, object]],
    checks: Sequence[Check],
    inputs: Inputs,
    unexplained: Inputs,
    metadata: Metadata,
) -> Harness:
    """`marks` are keys to set on a step's operation."""
    operations = [
        operation_of(step, step.values).model_copy(update=marks[step]) if step in marks
        else _tolerant(operation_of(step, step.values), step)
        for step in chain
    ]  # fmt: skip
    bindings = {name: binding for step in chain for name, binding in step.bindings.items()}
    names = _readable_names(operations, bindings)
    files = slots_in(
        [s.values.get(each.where) for s in chain for each in s.fields if isinstance(each.value, FileInput)]
    )
    slots = slots_for(inputs, operations)
    slots |= {name: Slot(type="file", example=inputs[name]) for name in files}
    slots |= {n: _slot(n, value, []).model_copy(update={"unexplained": True}) for n, value in unexplained.items()}
    return without_unused_bindings(
        Harness(
            api_version=API_VERSION,
            kind="Capability",
            metadata=metadata,
            slots=slots,
            operations=tuple(_renamed(operations, names)),
            bindings={names[name]: _renamed(binding, names) for name, binding in bindings.items()},
            outcome=tuple(_renamed(list(checks), names)),
        )
    )


def named_operations(flow: Flow) -> Flow:
    names = _readable_names(flow.operations, flow.bindings)
    renamed = _renamed(flow, names)
    return renamed.model_copy(update={"bindings": {names[name]: each for name, each in renamed.bindings.items()}})


def _readable_names(operations: Sequence[Operation], bindings: Mapping[str, Binding]) -> dict[str, str]:
    """Equal bindings share a name, so that one choice settles them all."""
    names: dict[str, str] = {}
    for operation in operations:
        name = _operation_name(operation)
        is_twin = operation.effect == "write" and name in names.values()
        names[operation.id] = unique_name(f"{operation.method.lower()}_{name}" if is_twin else name, names.values())
    for name, binding in bindings.items():
        twin = next((names[other] for other, its in bindings.items() if its == binding and other in names), None)
        names[name] = twin or unique_name(identifier(name.partition("#")[0], "value"), names.values())
    return names


def learn_result(source: str, step: Step, inputs: Inputs) -> Result:
    response = step.response
    if step.is_download:
        return Result(source=source, file=True)
    if response.format == "html":
        items = find_records(response.page, inputs.values())
        # These fields are named only by the page, so the schema is where a caller learns of them.
        columns = loose_schema({"items": read_items(items, response)}) if items and not items.each else None
        return Result(source=source, items=items, json_schema=columns)
    result = Result(source=source, json_path=_part_that_matters(step))
    return result.model_copy(update={"json_schema": loose_schema(result_of(result, response))})


def _part_that_matters(step: Step) -> str | None:
    data = step.response.json
    if is_batch(data):
        return "$[0].data"
    if isinstance(data, dict) and "data" in data and data.keys() <= {"data", "extensions"}:
        return "$.data"
    path = list[str]()  # a page's state also holds its build, its routes and its settings
    while step.embedded and isinstance(data, dict) and data and len(path) < 2:
        key = max(data, key=lambda key: len(as_text(data[key])))
        if key not in ("props", "pageProps", "data", "state") or not isinstance(data[key], dict):
            break
        data, path = data[key], [*path, key]
    return to_json_path(tuple(path)) if path else None


def without_unused_bindings(harness: Harness) -> Harness:
    used = bindings_in([harness.operations, harness.outcome])
    used |= bindings_in([harness.bindings[name] for name in used])
    return harness.model_copy(update={"bindings": {name: b for name, b in harness.bindings.items() if name in used}})


def _slot(name: str, example: Scalar, via: Sequence[Transform]) -> Slot:
    if isinstance(example, bool):
        return Slot(type="boolean", example=example)
    if dates := [each for each in via if isinstance(each, DateFormat)]:
        if not dates[0].date.startswith(("YYYY", "unix")) or dates[0].given:
            _refuse_ambiguous_date(name, example, dates[0])
        return Slot(example=example, description=f"Written as {dates[0].given or ISO}.")
    if "seconds" in via:
        return Slot(example=example, description="A span of time, such as 30m, 12h or 7d.")
    sums = [each for each in via if isinstance(each, Arithmetic)]
    if isinstance(example, str) and not ("number" in via or sums):
        return Slot(example=example)
    number = float(example) if "." in as_text(example) else int(example)
    is_page = any(each.plus < 0 for each in sums)
    counts = isinstance(number, int) and (is_page or related(name, "id page count limit offset year number"))
    return Slot(type="integer" if counts else "number", example=number, minimum=1 if is_page else None)


def _refuse_ambiguous_date(name: str, example: Scalar, sent: DateFormat) -> None:
    day = read_date(as_text(example), sent.given or ISO)
    if day and day.day == day.month and "MMM" not in sent.date + (sent.given or ""):
        advice = "Show the task again with a date whose day and month differ."
        raise Problem("invalid_request", f"The example for {name!r} does not show which is the day. {advice}")


def _tolerant(operation: Operation, step: Step) -> Operation:
    """A page on the way may always look like a login page, and still hand out what the task needs."""
    symptom = detect_error(step.response)
    if symptom and symptom.code in ("login_required", "challenge", "error_page") and not step.inputs:
        return operation.model_copy(update={"tolerate": (symptom.code,)})
    return operation


def _operation_name(operation: Operation) -> str:
    if not isinstance(operation.url, str):
        return "follow_link" if operation.effect == "read" else "submit"
    if operation.embedded:
        return "data"
    body = (
        operation.json_body[0] if isinstance(operation.json_body, list) and operation.json_body else operation.json_body
    )
    if isinstance(name := (body if isinstance(body, dict) else operation.query).get("operationName"), str):
        return identifier(name, "graphql", longest=24)
    segments = [*urlsplit(operation.url).path.split("/"), *(part for part in operation.path if isinstance(part, str))]
    return identifier(next((part.partition(".")[0] for part in reversed(segments) if part), ""), "page", longest=20)


def _renamed(thing: _Thing, names: dict[str, str]) -> _Thing:
    changed: Any = thing
    if isinstance(thing, Node):
        update = {key: _renamed(value, names) for key, value in thing}
        for kind, key in ((BindingValue, "binding"), (Binding | Check | Prefill, "source"), (Operation, "id")):
            if isinstance(thing, kind) and update[key]:
                update[key] = names[update[key]]
        changed = thing.model_copy(update=update)
    elif isinstance(thing, dict):
        changed = {key: _renamed(value, names) for key, value in thing.items()}
    elif isinstance(thing, list | tuple):
        changed = type(thing)(_renamed(value, names) for value in thing)
    result: _Thing = changed
    return result
