"""Try a part of a harness on a recorded response, with the code that will replay it."""

from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.errors import Problem
from capabilities.harness.model import Binding
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response


def recorded_scope(inputs: Inputs) -> Scope:
    return Scope(inputs, lambda name: "")


def resolved(binding: Binding, response: Response, inputs: Inputs) -> str | None:
    """What a binding gives on this response, or None if it fails there."""
    try:
        return as_text(resolve_binding("", binding, Reader(response), recorded_scope(inputs)))
    except Problem:
        return None
