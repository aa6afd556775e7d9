"""The calls of the agent's routes, which stand at the server's root."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, Unpack
from urllib.parse import quote

from unbrowse_client import shapes
from unbrowse_client.arguments import JobOptions, ModelChoice
from unbrowse_client.errors import UnbrowseError
from unbrowse_client.operations import Plan, Request, call_at_root

T = TypeVar("T")
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class EventStream(Generic[T]):
    """A request that is answered with server-sent events. A client does the reading."""

    request: Request
    read: Callable[[str, str], tuple[list[T], bool]]
    """From an event's name and data: what to yield, and whether the stream is at its end."""


def _job_at(job_id: str) -> str:
    return f"/jobs/{quote(job_id, safe='')}"


def health() -> Plan[shapes.Object]:
    """The server's state and version."""
    return call_at_root("GET", "/health")


def chat(messages: Sequence[shapes.ChatMessage], **model: Unpack[ModelChoice]) -> Plan[str]:
    """One turn with the server's model, which has no tools in it."""
    answer = yield from call_at_root("POST", "/chat", json={"messages": list(messages), **model})
    return str(answer["content"])


def chat_stream(messages: Sequence[shapes.ChatMessage], **model: Unpack[ModelChoice]) -> EventStream[str]:
    """Like `chat`, piece by piece."""

    def read(name: str, data: str) -> tuple[list[str], bool]:
        if name == "error":
            raise UnbrowseError("model_error", data)
        return [data] if data else [], name == "done"

    return EventStream(Request("POST", "/chat/stream", {"json": {"messages": list(messages), **model}}), read)


def start_job(task: str, *, context: str = "", **options: Unpack[JobOptions]) -> Plan[shapes.AgentJob]:
    """Give the server's agent a task in words. By default it sends no write."""
    begun = yield from call_at_root("POST", "/agent", json={"task": task, "context": context, **options})
    return (yield from get_job(begun["session_id"]))


def get_job(job_id: str) -> Plan[shapes.AgentJob]:
    """The job as it stands."""
    return call_at_root("GET", _job_at(job_id))


def wait_for_job(job_id: str, *, timeout: float | None = None) -> Plan[shapes.AgentJob]:
    """The job once it has ended, or as it stands after `timeout` seconds."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while (job := (yield from get_job(job_id)))["finished_at"] is None and time.monotonic() < deadline:
        yield _POLL_SECONDS
    return job


def job_events(job_id: str) -> EventStream[shapes.JobEvent]:
    """A job's events since its start or its last resume, up to its end. A cancelled job has none."""

    def read(_: str, data: str) -> tuple[list[shapes.JobEvent], bool]:
        events = [json.loads(data)] if data else []
        return events, any(each["type"] in ("complete", "partial", "error") for each in events)

    return EventStream(Request("GET", f"/stream/{quote(job_id, safe='')}", {}), read)


def list_jobs(*, limit: int = 50, before: int | None = None) -> Plan[list[shapes.AgentJob]]:
    """Newest first. `before` is a job's `started_at`."""
    return call_at_root("GET", "/jobs", params={"limit": limit} | ({} if before is None else {"before": before}))


def cancel_job(job_id: str) -> Plan[shapes.AgentJob]:
    """Stop a job. What it has sent is not undone."""
    return call_at_root("POST", f"{_job_at(job_id)}/cancel")


def resume_job(
    job_id: str,
    message: str = "",
    *,
    outcome: Literal["landed", "not_landed"] | None = None,
    approve: Sequence[str] = (),
    **options: Unpack[JobOptions],
) -> Plan[shapes.AgentJob]:
    """Go on with a partial or failed job. Give `outcome` only if someone has looked at the site.

    `approve` takes ids from the job's `held_writes`, and lets only those through.
    """
    given = {"message": message, "outcome": outcome, "approve": list(approve), **options}
    return call_at_root("POST", f"{_job_at(job_id)}/resume", json=given)


def acp_capabilities() -> Plan[shapes.Object]:
    """The agent's name and tools, as the Agent Client Protocol has them."""
    return call_at_root("GET", "/acp/v1/capabilities")


def start_acp_task(task: str, context: object = "") -> Plan[shapes.AcpTask]:
    """Begin a job that may send any write."""
    return call_at_root("POST", "/acp/v1/tasks", json={"task": task, "context": context})


def get_acp_task(task_id: str) -> Plan[shapes.AcpTask]:
    """The task as it stands."""
    return call_at_root("GET", f"/acp/v1/tasks/{quote(task_id, safe='')}")


def trigger_webhook(
    trigger: str, input: Mapping[str, Any] | None = None, *, idempotency_key: str | None = None
) -> Plan[shapes.Triggered]:
    """Run the tool whose harness has this `webhookTrigger`."""
    headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
    return call_at_root("POST", f"/webhook/skill/{quote(trigger, safe='')}", json=dict(input or {}), headers=headers)


def open_room(capability: str | None = None) -> Plan[shapes.CollabRoom]:
    """A room for shared editing: the capability's, or an empty one. Whoever has its `url` can write in it."""
    return call_at_root("POST", "/collab/rooms", json={"capability": capability})


def list_rooms() -> Plan[list[shapes.CollabRoom]]:
    """The workspace's rooms, oldest first."""
    return list((yield from call_at_root("GET", "/collab/rooms"))["rooms"])


def room_peers(room_id: str) -> Plan[list[shapes.CollabPeer]]:
    """Who is connected to a room."""
    return list((yield from call_at_root("GET", f"/collab/rooms/{quote(room_id, safe='')}/peers"))["peers"])


def pairing_link() -> Plan[shapes.Object]:
    """A link and a code, by which the owner can let another device in."""
    return call_at_root("GET", "/pair")


def embed(
    texts: Sequence[str], *, kind: Literal["document", "query"] = "document", **model: Unpack[ModelChoice]
) -> Plan[shapes.Embeddings]:
    """A vector for each text."""
    return call_at_root("POST", "/embeddings/embed", json={"texts": list(texts), "kind": kind, **model})


def embedding_models() -> Plan[shapes.Object]:
    """The providers and models that can embed."""
    return call_at_root("GET", "/embeddings/models")


def embedding_index() -> Plan[shapes.Object]:
    """The state of the vectors that discovery uses."""
    return call_at_root("GET", "/index/status")


def build_embedding_index(**model: Unpack[ModelChoice]) -> Plan[shapes.Object]:
    """Embed the tools that lack a vector."""
    return call_at_root("POST", "/index/build", json=model)


def transcribe(audio: bytes, media_type: str, *, language: str | None = None) -> Plan[shapes.Transcript]:
    """What is said in a recording. The text is empty if nothing is."""
    query = {"language": language} if language else {}
    return call_at_root("POST", "/voice/transcribe", content=audio, headers={"Content-Type": media_type}, params=query)


def voice_status() -> Plan[shapes.Object]:
    """Whether the server `can_transcribe`, and with which `engines`."""
    return call_at_root("GET", "/voice/status")
