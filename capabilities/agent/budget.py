"""How long a job may go on: its step budget, and a breaker for a model that goes round in circles."""

import hashlib

from capabilities.agent.job import STEPS_PER_EXTENSION, Checkpoint
from capabilities.agent.tools import LOCAL_TOOLS
from capabilities.basics import Json
from capabilities.codecs.json import as_json

_REPEATS_BEFORE_WARNING = 2
_MOST_REPEATS = 5
_MOST_FAILURES = 8
_RECENT_STEPS = 5  # within which something new must have been seen, for an extension
# The rest of an answer, such as a run's id, differs even when a step is repeated.
_COMPARED_FIELDS = ("url", "text", "result", "status", "recommended", "plan")


def record_step(checkpoint: Checkpoint, step: int, name: str, arguments: object, answer: Json) -> str:
    """Count repeats and failures, and stop the job at too many. Return a warning if the model needs one."""
    has_failed = "error" in answer
    compared = [name, arguments, has_failed, *(answer.get(part) for part in _COMPARED_FIELDS)]
    digest = hashlib.sha256(as_json(compared).encode()).hexdigest()[:12]
    is_new = digest not in checkpoint.seen
    if is_new:
        checkpoint.seen.append(digest)
    checkpoint.repeats = 0 if is_new else checkpoint.repeats + 1
    checkpoint.failures = checkpoint.failures + 1 if has_failed else 0
    if is_new and not has_failed and name not in LOCAL_TOOLS:
        checkpoint.last_gain = step
    if checkpoint.repeats >= _MOST_REPEATS:
        checkpoint.stops_because = f"The model repeated itself {_MOST_REPEATS} times in a row, so it was stopped."
    elif checkpoint.failures >= _MOST_FAILURES:
        checkpoint.stops_because = f"{_MOST_FAILURES} of the model's calls failed in a row, so it was stopped."
    if checkpoint.repeats == _REPEATS_BEFORE_WARNING:
        return "The last calls repeated earlier ones, with the same answers. Do something else, or give up."
    return ""


def extend(checkpoint: Checkpoint, steps: int, most_extensions: int) -> bool:
    """Extend a budget that is used up, if the job is getting somewhere. Otherwise stop the job."""
    is_progressing = checkpoint.last_gain > steps - _RECENT_STEPS and checkpoint.repeats < _REPEATS_BEFORE_WARNING
    if is_progressing and checkpoint.extensions < most_extensions:
        checkpoint.extensions += 1
        checkpoint.step_limit += STEPS_PER_EXTENSION
        return True
    cause = "max_step_extensions allows no more" if is_progressing else "its last steps showed nothing new"
    checkpoint.stops_because = f"The job has used its {steps} steps, and {cause}."
    return False
