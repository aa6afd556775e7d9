"""What the teacher says about a recording, and the example inputs that follow from it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from capabilities.codecs.tree import as_text
from capabilities.compiler.controls import ticks_a_lone_box
from capabilities.compiler.guessing import typed_in
from capabilities.compiler.spotting import Inputs, template
from capabilities.compiler.steps import Step
from capabilities.errors import Problem
from capabilities.harness.model import NAME_PATTERN
from capabilities.harness.slots import LONGEST_INPUT
from capabilities.harness.values import Scalar
from capabilities.recording.model import RecordedAction, Recording
from capabilities.web.names import identifier
from capabilities.web.text import excerpt, same, unique_name


@dataclass(frozen=True)
class SignedInWith:
    """What the recorded browser had from the vault."""

    fields: Mapping[str, str] = field(default_factory=dict, repr=False)
    hidden: frozenset[str] = field(default=frozenset(), repr=False)
    kept_origin: str = ""
    """The site whose kept session it began with."""
    sign_in_after: float = 0
    """A password that was sent before this time was not the sign-in."""


def unreported(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Lesson:
    inputs: Inputs = field(default_factory=dict)
    goal: str = ""
    title: str = ""
    effect: Literal["read", "write"] | None = None
    account: SignedInWith = field(default_factory=SignedInWith)
    report: Callable[[str, int, int], None] = unreported
    """Is told how far the compiler has come."""


def first_uses(recording: Recording, inputs: Inputs) -> dict[str, float]:
    return {
        name: action.at
        for action in reversed(recording.actions)
        for name, example in inputs.items()
        if template(_used_by(action), {name: example})
    }


def _used_by(action: RecordedAction) -> str:
    return action.value if action.action in ("fill", "select", "goto", "upload") else action.label


def examples_of(
    recording: Recording, lesson: Lesson, steps: Sequence[Step], signed_in_at: float = 0
) -> dict[str, Scalar]:
    """The teacher's inputs and those named on actions; with neither, whatever was typed after signing in."""
    named = {e.input: _used_by(e) for e in recording.actions if e.input and not ticks_a_lone_box(e, steps)}
    inputs = dict(lesson.inputs)
    inputs |= {
        n: v for n, v in named.items() if n not in inputs and not any(same(v, as_text(e)) for e in inputs.values())
    }
    if not inputs and not recording.actions:
        inputs = typed_in(steps)
    elif not inputs:
        typed = {
            action.label: action.value
            for action in recording.actions
            if action.action == "fill" and action.at > signed_in_at
        }
        for label, value in typed.items():
            if value.strip() and value not in inputs.values():
                inputs[unique_name(identifier(label, "query"), inputs)] = value
    for name, example in inputs.items():
        text = as_text(example)
        if not re.fullmatch(NAME_PATTERN, name):
            advice = f"Use letters, digits and underscores, as in {identifier(name, 'query')!r}."
            raise Problem("invalid_request", f"{excerpt(name, 70)} cannot name an input. {advice}")
        if not text.strip() or len(text) > LONGEST_INPUT:
            raise Problem(
                "invalid_request",
                f"The example for {name!r} must be the value that was used, 1 to {LONGEST_INPUT} characters.",
            )
        if twin := next((other for other in inputs if other != name and same(as_text(inputs[other]), text)), None):
            advice = "Show the task again with a different value for each."
            raise Problem(
                "invalid_request",
                f"{name!r} and {twin!r} have the same example, so they cannot be told apart. {advice}",
            )
    return inputs
