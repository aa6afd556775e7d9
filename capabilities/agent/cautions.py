"""What goes with a complete job's answer wherever that is shown, since nothing checks the answer's words."""

from collections.abc import Sequence

from capabilities.agent.attempts import Attempt

_NO_WRITE = "No write was sent, so this job changed nothing."
_ALREADY_SO = "Nothing was written: a read shows that what the task names is there."


def caution(attempts: Sequence[Attempt], *, is_already_so: bool) -> str:
    """That no write was sent is said of every task, since an answer may claim a change in any language."""
    has_written = any(attempt.has_left or (attempt.writes and attempt.state == "done") for attempt in attempts)
    doubt = caveat(attempts, is_already_so=is_already_so)
    return doubt if has_written or doubt == _ALREADY_SO else f"{_NO_WRITE} {doubt}".strip()


def caveat(attempts: Sequence[Attempt], *, is_already_so: bool) -> str:
    """A warning for a job that is not all checked."""
    done = [attempt for attempt in attempts if attempt.state == "done"]
    if any(attempt.is_declared for attempt in done):
        return "A write counts as landed on the caller's word. No read has shown it."
    if notes := [attempt.why for attempt in done if attempt.kind == "lesson" and attempt.why]:
        return " ".join(dict.fromkeys(notes))
    if unneeded := [attempt for attempt in attempts if attempt.state == "unneeded" and attempt.writes]:
        return "Not needed: " + " ".join(f"{attempt.what}: {attempt.why}" for attempt in unneeded)[:2000]
    if is_already_so:
        return _ALREADY_SO
    if any(attempt.kind != "visit" for attempt in done):
        return ""
    return "No tool was run or learned: the answer is the model's " + ("reading of a page." if done else "word alone.")
