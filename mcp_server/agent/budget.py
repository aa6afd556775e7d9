"""How long a job may go on: its step budget, and a breaker for a model that goes round in circles."""

import hashlib

from capabilities.basics import Json
from capabilities.codecs.json import as_json
from mcp_server.agent.job import STEPS_PER_EXTENSION, Stretch
from mcp_server.agent.tools import THINKING

_WARNED_AT, _MOST_REPEATS, _MOST_FAILURES = 2, 5, 8
_RECENT_STEPS = 5
_OF_THE_SUBSTANCE = ("url", "text", "result", "status", "recommended", "plan")


def note_step(stretch: Stretch, step: int, name: str, arguments: object, answer: Json) -> str:
    """Returns a warning for the model, if it needs one."""
    has_failed = "error" in answer
    substance = [name, arguments, has_failed, *(answer.get(part) for part in _OF_THE_SUBSTANCE)]
    digest = hashlib.sha256(as_json(substance).encode()).hexdigest()[:12]
    is_new = digest not in stretch.seen
    stretch.seen += [digest] * is_new
    stretch.repeats = 0 if is_new else stretch.repeats + 1
    stretch.failures = stretch.failures + 1 if has_failed else 0
    if is_new and not has_failed and name not in THINKING:
        stretch.last_gain = step
    if stretch.repeats >= _MOST_REPEATS:
        stretch.stops_because = f"The model repeated itself {_MOST_REPEATS} times in a row, so it was stopped."
    elif stretch.failures >= _MOST_FAILURES:
        stretch.stops_because = f"{_MOST_FAILURES} of the model's calls failed in a row, so it was stopped."
    is_circling = stretch.repeats == _WARNED_AT
    return "The last calls repeated earlier ones, with the same answers. Do something else, or give up." * is_circling


def extend(stretch: Stretch, steps: int, most_extensions: int) -> bool:
    """For a budget that is used up. Only a job that is getting somewhere is given more."""
    is_gaining = stretch.last_gain > steps - _RECENT_STEPS and stretch.repeats < _WARNED_AT
    if is_gaining and stretch.extensions < most_extensions:
        stretch.extensions, stretch.step_limit = stretch.extensions + 1, stretch.step_limit + STEPS_PER_EXTENSION
        return True
    cause = "max_step_extensions allows no more" if is_gaining else "its last steps showed nothing new"
    stretch.stops_because = f"The job has used its {steps} steps, and {cause}."
    return False
