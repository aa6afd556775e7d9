"""The conversation, as the model is shown it."""

from collections.abc import Sequence

from capabilities.agent.job import Job
from capabilities.agent.models.chat import ChatMessage, ToolCall
from capabilities.agent.models.providers import ModelProvider
from capabilities.agent.shortening import shortened
from capabilities.agent.tools import INSTRUCTIONS

KNOWN_TOOLS = "Known tools that may fit: "
_ROOM_FOR_RESULTS = 60_000  # characters, for a context of 32,000 tokens
_HOSTED_ROOM_FOR_RESULTS = 200_000
_MOST_DONE_LISTED = 50
_APPROVALS = {
    "suggest": "In this job no write will be sent.",
    "auto-edit": "In this job you may create and change things, but neither delete nor pay.",
    "full-auto": "In this job you may write.",
}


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
    if approved := [f"{each.what}\n{each.preview}" for each in job.progress.held if each.is_approved]:
        exception = "As an exception, the caller has approved these. Make each again, with the very same values:"
        parts.append("\n- ".join([exception, *approved]))
    if message:
        parts.append(f"The caller adds: {message}")
    return ChatMessage("user", "\n\n".join(parts))


def for_the_model(job: Job, messages: Sequence[ChatMessage], provider: ModelProvider) -> list[ChatMessage]:
    """Add the instructions, and shorten old results to what the provider's models have room for."""
    room = _HOSTED_ROOM_FOR_RESULTS if provider.is_hosted else _ROOM_FOR_RESULTS
    return [ChatMessage("system", f"{INSTRUCTIONS} {_APPROVALS[job.request.approval]}"), *shortened(messages, room)]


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
