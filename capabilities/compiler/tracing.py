"""Work out, for every step in turn, which inputs it depends on and how."""

from collections.abc import Sequence
from urllib.parse import unquote_plus

from capabilities.compiler.effects import classify
from capabilities.compiler.links import Links
from capabilities.compiler.picks import Picks
from capabilities.compiler.spotting import Inputs, Spotter
from capabilities.compiler.steps import Step
from capabilities.harness.values import slots_in
from capabilities.recording.fields import cookies_sent, password_fields
from capabilities.web.text import as_text, same


def trace_inputs(steps: Sequence[Step], inputs: Inputs, taught_as_read: bool) -> None:
    spotter = Spotter(inputs)
    links, picks = Links(inputs, spotter), Picks(inputs)
    choices: dict[tuple[str, str], Step] = {}
    password_names = password_fields(step.response for step in steps)
    for step in steps:
        step.values = spotter.spot(step)
        step.effect = classify(step, password_names)
        if step.is_signed_out and step.effect in ("write", "doubt") and not slots_in(step.values):
            step.effect = "sign_in"
        if inputs and step.effect in ("read", "doubt"):
            links.explain(step)
            picks.explain(step)
        step.inputs |= slots_in(step.values)
        for cookie in cookies_sent(step.request).items():
            if cookie in choices and not choices[cookie].inputs <= step.inputs:
                step.depend_on(choices[cookie])
        if inputs and is_repeatable(step, taught_as_read) and step.is_answered:
            for memory in (spotter, links, picks):
                memory.remember(step)
            for name, value in step.cookies_set.items():
                if any(same(unquote_plus(value), as_text(inputs[slot])) for slot in step.inputs):
                    choices[name, value] = step


def is_repeatable(step: Step, taught_as_read: bool) -> bool:
    """With no word from the teacher, a request in doubt is a write."""
    return step.effect == "read" or (step.effect == "doubt" and taught_as_read)
