"""The conversation, as the model is shown it."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.agent.job import Job
from capabilities.agent.models.chat import ChatMessage, ToolCall
from capabilities.agent.tools import INSTRUCTIONS
from capabilities.codecs.json import as_json
from capabilities.registry.capability import Capability

KNOWN_TOOLS = "Known tools that may fit: "
_ROOM_FOR_RESULTS, _CLIPPED = 60_000, 300
_OF_A_TOOL, _MOST_TOOLS = ("id", "title", "site", "readOnly", "inputSchema"), 12
_APPROVALS = {
    "suggest": "In this job no write will be sent.",
    "auto-edit": "In this job you may create and change things, but neither delete nor pay.",
    "full-auto": "In this job you may write.",
}


def opening(job: Job, fitting: Sequence[Capability]) -> ChatMessage:
    """With the tools that may serve, so that a task that has been learned takes one call."""
    parts = [job.request.task, job.request.context and f"Context:\n{job.request.context}"]
    working = {each.id: each.describe() for each in fitting if not each.quarantine}
    tools = [{name: each[name] for name in _OF_A_TOOL} for each in list(working.values())[:_MOST_TOOLS]]
    known = f"{KNOWN_TOOLS}{as_json(tools)}" if tools else "No known tool fits this task."
    return ChatMessage("user", "\n\n".join(filter(None, [*parts, known])))


def briefing(job: Job, left: Sequence[str], message: str) -> ChatMessage:
    """At a resume. A person may have approved or settled something meanwhile."""
    done = [attempt.what for attempt in job.progress.attempts if attempt.state == "done" and attempt.kind != "visit"]
    parts = [
        f'The job has been resumed, and its approval is now "{job.request.approval}". No browser is open.',
        done and "Done by now, and not to be repeated:\n- " + "\n- ".join(done[-50:]),
        "Open, with what stood in its way then:\n- " + "\n- ".join(left) if left else "Finish the task, and answer.",
        message and f"The caller adds: {message}",
    ]
    return ChatMessage("user", "\n\n".join(part for part in parts if isinstance(part, str) and part))


def for_the_model(job: Job, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """The newest results stay whole. An old snapshot is large, and its refs are stale."""
    room, shown = _ROOM_FOR_RESULTS, []
    for message in reversed(messages):
        room -= len(message.content) if message.role == "tool" else 0
        is_cut = message.role == "tool" and room < 0 and len(message.content) > _CLIPPED
        shown.append(replace(message, content=f"{message.content[:_CLIPPED]}… (left out)") if is_cut else message)
    return [ChatMessage("system", f"{INSTRUCTIONS} {_APPROVALS[job.request.approval]}"), *reversed(shown)]


def unanswered(messages: Sequence[ChatMessage]) -> Sequence[ToolCall]:
    for answered, message in enumerate(reversed(messages)):
        if message.role != "tool":
            return message.calls[answered:]
    return ()


def left_out(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Providers refuse a conversation in which a call has no result."""
    return [
        ChatMessage("tool", "Not done: the job stopped.", answers=call.id, is_error=True)
        for call in unanswered(messages)
    ]
