"""How a job ends. The model's word can make it partial, and is never enough to make it complete."""

from capabilities.agent.attempts import unresolved
from capabilities.agent.destinations import sites_in
from capabilities.agent.job import Job
from capabilities.basics import Json, now_ms
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.web.text import excerpt

_MOST_QUOTED = 20


def quoted_in(task: str) -> list[str]:
    """For a change. A read may well find nothing of what it was asked about."""
    found = [text for match in QUOTED.findall(task) for text in match if text.strip()]
    return list(dict.fromkeys(found))[:_MOST_QUOTED] if ParsedQuery(task).plainly_changes_a_site else []


def left_undone(job: Job) -> list[str]:
    progress, task, wish = job.progress, job.request.task[:300], ParsedQuery(job.request.task)
    done = [attempt for attempt in progress.attempts if attempt.state == "done"]
    if left := [each["step"] for each in progress.plan if not each["done"]] + unresolved(progress.attempts):
        return left
    writes = max(sum(d.writes for d in done if d.kind != other) for other in ("lesson", "page_write"))
    if writes < wish.fewest_writes:
        cause = "more than one change, and one write" if writes else "a change, and no write"
        return [f"{task}: it asks for {cause} is confirmed."]
    if not done and sites_in(job.request.task):
        return [f"{task}: it names a site, and none was read."]
    return [f"The task names {excerpt(value)}, and no step has used it." for value in progress.unmet]


def caveat(job: Job) -> str:
    """For a complete job that is not all checked."""
    done = [attempt for attempt in job.progress.attempts if attempt.state == "done"]
    if any(attempt.is_declared for attempt in done):
        return "A write counts as landed on the caller's word. No read has shown it."
    if any(attempt.kind != "visit" for attempt in done):
        return ""
    return "No tool was run or learned: the answer is the model's " + ("reading of a page." if done else "word alone.")


def conclude(job: Job, said: str, left: list[str]) -> Json:
    """Ends the job, and returns its last event."""
    job.progress.remaining, job.finished_at = left, now_ms()
    if not left:
        job.status, job.summary = "complete", said
        return {"type": "complete", "content": said}
    checked = (attempt.state == "done" and attempt.kind in ("run", "lesson") for attempt in job.progress.attempts)
    done = sum(each["done"] for each in job.progress.plan) if job.progress.plan else sum(checked)
    job.status, job.summary = "partial", "\n- ".join([f"{said}\n\nRemaining:", *left])
    counts = {"steps_completed": done, "steps_planned": done + len(left)}
    return {"type": "partial", "content": job.summary, **counts, "remaining_plan": left}


def break_off(job: Job, cause: str, *, is_cancelled: bool = False) -> Json:
    """It says what had been sent, since that is not undone."""
    sent = [attempt.what for attempt in job.progress.attempts if attempt.has_left and attempt.kind != "lesson"]
    job.status, job.finished_at = "cancelled" if is_cancelled else "failed", now_ms()
    job.summary = cause + (f" Sent before that, and not undone: {'; '.join(sent)[:2000]}" if sent else "")
    return {"type": "error", "content": job.summary}
