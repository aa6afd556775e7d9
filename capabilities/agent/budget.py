"""How long a job may go on: its step budget, and a breaker for a model that goes round in circles."""

import hashlib

from capabilities.agent.job import STEPS_PER_EXTENSION, Checkpoint
from capabilities.agent.tools import THINKING
from capabilities.basics import Json
from capabilities.codecs.json import as_json

_WARNED_AT, _MOST_REPEATS, _MOST_FAILURES = 2, 5, 8
_RECENT_STEPS = 5
_OF_THE_SUBSTANCE = ("url", "text", "result", "status", "recommended", "plan")


def note_step(checkpoint: Checkpoint, step: int, name: str, arguments: object, answer: Json) -> str:
    """Returns a warning for the model, if it needs one."""
    has_failed = "error" in answer
    substance = [name, arguments, has_failed, *(answer.get(part) for part in _OF_THE_SUBSTANCE)]
    digest = hashlib.sha256(as_json(substance).encode()).hexdigest()[:12]
    is_new = digest not in checkpoint.seen
    checkpoint.seen += [digest] * is_new
    checkpoint.repeats = 0 if is_new else checkpoint.repeats + 1
    checkpoint.failures = checkpoint.failures + 1 if has_failed else 0
    if is_new and not has_failed and name not in THINKING:
        checkpoint.last_gain = step
    if checkpoint.repeats >= _MOST_REPEATS:
        checkpoint.stops_because = f"The model repeated itself {_MOST_REPEATS} times in a row, so it was stopped."
    elif checkpoint.failures >= _MOST_FAILURES:
        checkpoint.stops_because = f"{_MOST_FAILURES} of the model's calls failed in a row, so it was stopped."
    is_circling = checkpoint.repeats == _WARNED_AT
    return "The last calls repeated earlier ones, with the same answers. Do something else, or give up." * is_circling


def extend(checkpoint: Checkpoint, steps: int, most_extensions: int) -> bool:
    """For a budget that is used up. Only a job that is getting somewhere is given more."""
    is_gaining = checkpoint.last_gain > steps - _RECENT_STEPS and checkpoint.repeats < _WARNED_AT
    if is_gaining and checkpoint.extensions < most_extensions:
        checkpoint.extensions, checkpoint.step_limit = (
            checkpoint.extensions + 1,
            checkpoint.step_limit + STEPS_PER_EXTENSION,
        )
        return True
    cause = "max_step_extensions allows no more" if is_gaining else "its last steps showed nothing new"
    checkpoint.stops_because = f"The job has used its {steps} steps, and {cause}."
    return False
