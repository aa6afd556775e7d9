"""How a job ends. The model's word can make it partial, and is never enough to make it complete."""

import re
from collections import Counter

from capabilities.agent.attempts import unresolved
from capabilities.agent.destinations import sites_in
from capabilities.agent.job import Job
from capabilities.basics import Json, now_ms
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.web.text import excerpt

_MOST_QUOTED = 20
_MOST_LEFT = 50
_FILE_ID = re.compile(r"\bfile_[0-9a-f]{24}\b")


def quoted_in(task: str) -> list[str]:
    """The values that a task for a change quotes. A read has none: it may well find nothing of what it asks about."""
    found = [text for match in QUOTED.findall(task) for text in match if text.strip()]
    return list(dict.fromkeys(found))[:_MOST_QUOTED] if ParsedQuery(task).plainly_changes_a_site else []


def named_in(task: str) -> list[str]:
    """What some step must use: the quoted values, and the files that the task gives."""
    return list(dict.fromkeys([*quoted_in(task), *_FILE_ID.findall(task)[:_MOST_QUOTED]]))


def left_undone(job: Job) -> list[str]:
    """Describe what is left of the task, by the server's own records."""
    progress, task = job.progress, job.request.task[:300]
    done = [attempt for attempt in progress.attempts if attempt.state == "done"]
    open_steps = [each["step"] for each in progress.plan if not each["done"]]
    if left := open_steps + unresolved(progress.attempts):
        return left if len(left) <= _MOST_LEFT else [*left[:_MOST_LEFT], f"And {len(left) - _MOST_LEFT} more."]
    if progress.is_already_so:
        return []
    done += [attempt for attempt in progress.attempts if attempt.state == "unneeded"]
    by_kind = Counter(attempt.kind for attempt in done if attempt.writes)
    # A lesson and the browser's writes that it confirms are the same changes.
    writes = by_kind["run"] + max(by_kind["lesson"], by_kind["page_write"])
    if writes < max(ParsedQuery(job.request.task).fewest_writes, int(progress.is_said_to_ask_for_a_change)):
        cause = "more than one change, and one write" if writes else "a change, and no write"
        return [f"{task}: it asks for {cause} is confirmed."]
    if not done and sites_in(job.request.task):
        return [f"{task}: it names a site, and none was read."]
    return [f"The task names {excerpt(value)}, and no step has used it." for value in progress.unmet]


def conclude(job: Job, summary: str, left: list[str]) -> Json:
    """End the job as complete, or as partial if something is left, and return its last event."""
    job.progress.remaining, job.finished_at = left, now_ms()
    if not left:
        job.status, job.summary = "complete", summary
        return {"type": "complete", "content": summary}
    checked = (attempt.state == "done" and attempt.kind in ("run", "lesson") for attempt in job.progress.attempts)
    done = sum(each["done"] for each in job.progress.plan) if job.progress.plan else sum(checked)
    job.status, job.summary = "partial", "\n- ".join([f"{summary}\n\nRemaining:", *left])
    counts = {"steps_completed": done, "steps_planned": done + len(left)}
    return {"type": "partial", "content": job.summary, **counts, "remaining_plan": left}


def abort(job: Job, cause: str, *, is_cancelled: bool = False) -> Json:
    """End the job as failed or cancelled, and return its last event. That says what was sent, which is not undone."""
    sent = [attempt.what for attempt in job.progress.attempts if attempt.has_left and attempt.kind != "lesson"]
    job.status = "cancelled" if is_cancelled else "failed"
    job.finished_at = now_ms()
    job.summary = cause + (f" Sent before that, and not undone: {'; '.join(sent)[:2000]}" if sent else "")
    return {"type": "error", "content": job.summary}
