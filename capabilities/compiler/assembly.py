"""Put traced steps together as a harness, with readable names."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

from capabilities.compiler.json_shape import loose_schema
from capabilities.compiler.naming import identifier, related
from capabilities.compiler.operations import operation_of
from capabilities.compiler.records import find_items
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.flow import Flow
from capabilities.harness.model import API_VERSION, Binding, Check, Harness, Metadata, Operation, Result, Slot
from capabilities.harness.values import BindingValue, Node, Scalar, SlotValue, bindings_in, walk
from capabilities.replay.results import read_items, result_of
from capabilities.replay.symptoms import find_symptom
from capabilities.web.messages import Response
from capabilities.web.text import as_text, unique_name

_Thing = TypeVar("_Thing")


def assemble(chain: Sequence[Step], inputs: Inputs, metadata: Metadata) -> Harness:
    """The last step is the goal. The only check so far is the answer's format."""
    operations = [_tolerant(operation_of(step, step.values), step) for step in chain]
    bindings = {name: binding for step in chain for name, binding in step.bindings.items()}
    names = _readable_names(operations, bindings)
    goal = chain[-1]
    numeric = {node.slot for _, node in walk(operations) if isinstance(node, SlotValue) and "number" in node.via}
    return Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=metadata,
        slots={name: _slot(name, example, name in numeric) for name, example in inputs.items()},
        operations=tuple(_renamed(operations, names)),
        bindings={names[name]: _renamed(binding, names) for name, binding in bindings.items()},
        outcome=(Check.model_validate({"from": names[goal.id], "format": goal.response.format}),),
        result=learn_result(names[goal.id], goal.response, inputs),
    )


def named_operations(flow: Flow) -> Flow:
    names = _readable_names(flow.operations, flow.bindings)
    renamed = _renamed(flow, names)
    return renamed.model_copy(update={"bindings": {names[name]: each for name, each in renamed.bindings.items()}})


def _readable_names(operations: Sequence[Operation], bindings: Iterable[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for operation in operations:
        names[operation.id] = unique_name(_operation_name(operation), names.values())
    for name in bindings:
        names[name] = unique_name(identifier(name.partition("#")[0], "value"), names.values())
    return names


def learn_result(source: str, response: Response, inputs: Inputs) -> Result:
    if response.format == "html":
        items = find_items(response.page, inputs.values())
        # A table's fields are named only by its headings, so the schema is where a caller learns of them.
        columns = loose_schema({"items": read_items(items, response)}) if items and items.table else None
        return Result(source=source, items=items, json_schema=columns)
    data = response.json
    is_enveloped = isinstance(data, dict) and "data" in data and data.keys() <= {"data", "extensions"}
    result = Result(source=source, json_path="$.data" if is_enveloped else None)
    return result.model_copy(update={"json_schema": loose_schema(result_of(result, response))})


def without_unused_bindings(harness: Harness) -> Harness:
    used = bindings_in(harness.operations)
    return harness.model_copy(update={"bindings": {name: b for name, b in harness.bindings.items() if name in used}})


def _slot(name: str, example: Scalar, is_sent_as_number: bool) -> Slot:
    if isinstance(example, bool):
        return Slot(type="boolean", example=example)
    if isinstance(example, str) and not is_sent_as_number:
        return Slot(example=example)
    number = float(example) if "." in as_text(example) else int(example)
    counts = isinstance(number, int) and related(name, "id page count limit offset year number")
    return Slot(type="integer" if counts else "number", example=number)


def _tolerant(operation: Operation, step: Step) -> Operation:
    """A page on the way may always look like a login page, and still hand out what the task needs."""
    symptom = find_symptom(step.response)
    if symptom and symptom.code in ("login_required", "challenge", "error_page") and not step.inputs:
        return operation.model_copy(update={"tolerate": (symptom.code,)})
    return operation


def _operation_name(operation: Operation) -> str:
    if not isinstance(operation.url, str):
        return "follow_link"
    segments = [*urlsplit(operation.url).path.split("/"), *(part for part in operation.path if isinstance(part, str))]
    return identifier(next((part.partition(".")[0] for part in reversed(segments) if part), ""), "page", longest=20)


def _renamed(thing: _Thing, names: dict[str, str]) -> _Thing:
    changed: Any = thing
    if isinstance(thing, Node):
        update = {key: _renamed(value, names) for key, value in thing}
        for kind, key in ((BindingValue, "binding"), (Binding, "source"), (Check, "source"), (Operation, "id")):
            if isinstance(thing, kind) and update[key]:
                update[key] = names[update[key]]
        changed = thing.model_copy(update=update)
    elif isinstance(thing, dict):
        changed = {key: _renamed(value, names) for key, value in thing.items()}
    elif isinstance(thing, list | tuple):
        changed = type(thing)(_renamed(value, names) for value in thing)
    result: _Thing = changed
    return result
