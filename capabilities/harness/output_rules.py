"""Mistakes in a harness's `outputs`."""

from collections.abc import Iterator

from capabilities.harness.model import Harness, Output
from capabilities.harness.values import KeyPath, LintError

_KEYS_BY_TYPE = {
    "over": ("number",),
    "decimalSign": ("number",),
    "dateOrder": ("date", "datetime"),
    "means": ("boolean",),
}


def output_errors(harness: Harness) -> Iterator[LintError]:
    spec = harness.answer
    if spec.outputs is None:
        return
    if spec.file:
        yield ("result", "outputs"), "a download has no outputs; leave out 'file' or 'outputs'"
    if spec.outputs.each and harness.writes:
        yield ("result", "outputs", "each"), "a write gives one record, so give 'each' and 'where' to its fields"
    for name, output in spec.outputs.fields.items():
        path: KeyPath = ("result", "outputs", "fields", name)
        yield from (((*path, *keys), message) for keys, message in _field_errors(output))
        if output.key and not spec.outputs.each:
            yield (*path, "key"), "'key' joins two lists, so the outputs need 'each'"


def _field_errors(output: Output) -> Iterator[LintError]:
    given = output.to_document()
    for key, types in _KEYS_BY_TYPE.items():
        if key in given and output.type not in types:
            yield (key,), f"this goes with 'type: {types[0]}'"
    if bool(output.key) != bool(output.key_in_row) or (output.key and not output.each):
        yield (), "give 'each', 'key' and 'keyInRow' together"
    if output.element and output.label is None:
        yield ("element",), "this goes with 'label'"
    if output.cookie:
        yield ("cookie",), "a cookie is no output"
    if output.json_path and (output.column or output.label):
        yield ("json",), "'column' and 'label' are places on a page, and 'json' is one in data"
