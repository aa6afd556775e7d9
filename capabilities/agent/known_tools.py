"""Tools as the model is shown them: with the fields of their results, so that it can plan and `select` unseen."""

from collections.abc import Sequence

from capabilities.agent.job import Job
from capabilities.agent.models.chat import ChatMessage
from capabilities.agent.transcript import KNOWN_TOOLS
from capabilities.basics import Json
from capabilities.codecs.json import as_json
from capabilities.registry.capability import Capability

_FIELDS = ("id", "title", "site", "readOnly", "inputSchema")
_MOST_TOOLS = 12


def result_fields(tool: Capability) -> Json:
    """Empty for a write without outputs, whose result depends on the read that confirms it."""
    return {"returns": outline} if (outline := tool.result_outline) else {}


def brief(tool: Capability) -> Json:
    described = tool.describe()
    return {name: described[name] for name in _FIELDS} | result_fields(tool)


def opening(job: Job, candidates: Sequence[Capability], remembered: Sequence[str]) -> ChatMessage:
    """The first message. It lists the tools that may serve, so that a task that has been learned takes one call."""
    parts = [job.request.task]
    if job.request.context:
        parts.append(f"Context:\n{job.request.context}")
    parts += remembered
    working = {each.id: each for each in candidates if not each.quarantine}
    tools = [brief(each) for each in list(working.values())[:_MOST_TOOLS]]
    parts.append(f"{KNOWN_TOOLS}{as_json(tools)}" if tools else "No known tool fits this task.")
    return ChatMessage("user", "\n\n".join(parts))
