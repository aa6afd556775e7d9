"""The conversation, as the model is shown it."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.agent.job import Job
from capabilities.agent.models.chat import ChatMessage, ToolCall
from capabilities.agent.tools import INSTRUCTIONS
from capabilities.codecs.json import as_json
from capabilities.registry.capability import Capability

KNOWN_TOOLS = "Known tools that may fit: "
_ROOM_FOR_RESULTS = 60_000  # characters
_CLIPPED_LENGTH = 300
_TOOL_FIELDS = ("id", "title", "site", "readOnly", "inputSchema")
_MOST_TOOLS = 12
_MOST_DONE_LISTED = 50
_APPROVALS = {
    "suggest": "In this job no write will be sent.",
    "auto-edit": "In this job you may create and change things, but neither delete nor pay.",
    "full-auto": "In this job you may write.",
}


def opening(job: Job, candidates: Sequence[Capability]) -> ChatMessage:
    """The first message. It lists the tools that may serve, so that a task that has been learned takes one call."""
    parts = [job.request.task]
    if job.request.context:
        parts.append(f"Context:\n{job.request.context}")
    working = {each.id: each.describe() for each in candidates if not each.quarantine}
    tools = [{name: each[name] for name in _TOOL_FIELDS} for each in list(working.values())[:_MOST_TOOLS]]
    parts.append(f"{KNOWN_TOOLS}{as_json(tools)}" if tools else "No known tool fits this task.")
    return ChatMessage("user", "\n\n".join(parts))


def briefing(job: Job, left: Sequence[str], message: str) -> ChatMessage:
    """The message at a resume. It says where things stand, since a person may have approved or settled something."""
    parts = [f'The job has been resumed, and its approval is now "{job.request.approval}". No browser is open.']
    done = [attempt.what for attempt in job.progress.attempts if attempt.state == "done" and attempt.kind != "visit"]
    if done:
        parts.append("Done by now, and not to be repeated:\n- " + "\n- ".join(done[-_MOST_DONE_LISTED:]))
    if left:
        parts.append("Open, with what stood in its way then:\n- " + "\n- ".join(left))
    else:
        parts.append("Finish the task, and answer.")
    if message:
        parts.append(f"The caller adds: {message}")
    return ChatMessage("user", "\n\n".join(parts))


def for_the_model(job: Job, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Add the instructions, and clip all but the newest results: an old snapshot is large, and its refs are stale."""
    room = _ROOM_FOR_RESULTS
    shown = []
    for message in reversed(messages):
        if message.role == "tool":
            room -= len(message.content)
        is_cut = message.role == "tool" and room < 0 and len(message.content) > _CLIPPED_LENGTH
        clipped = f"{message.content[:_CLIPPED_LENGTH]}… (left out)"
        shown.append(replace(message, content=clipped) if is_cut else message)
    return [ChatMessage("system", f"{INSTRUCTIONS} {_APPROVALS[job.request.approval]}"), *reversed(shown)]


def unanswered(messages: Sequence[ChatMessage]) -> Sequence[ToolCall]:
    """The model's latest calls that have no result yet."""
    for answered, message in enumerate(reversed(messages)):
        if message.role != "tool":
            return message.calls[answered:]
    return ()


def results_for_unanswered(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Answer the open calls as not done. Providers refuse a conversation in which a call has no result."""
    return [
        ChatMessage("tool", "Not done: the job stopped.", answers=call.id, is_error=True)
        for call in unanswered(messages)
    ]
