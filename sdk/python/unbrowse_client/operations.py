"""Each call, once: a generator that yields what to send and is given the answer. A client does the sending."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, Unpack
from urllib.parse import quote

import httpx2

from unbrowse_client import shapes
from unbrowse_client.arguments import (
    Account,
    BatchOptions,
    Credentials,
    Lesson,
    MapOptions,
    Response,
    RowStatus,
    RunOptions,
    ScheduleOptions,
    ScheduleUpdate,
    ScrapeOptions,
    SheetFormat,
)
from unbrowse_client.errors import UnbrowseError

T = TypeVar("T")
_WORKING = ("accepted", "working")
_POLL_SECONDS = 0.1
_LONG_POLL_SECONDS = 25


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    options: dict[str, Any] = field(repr=False)


Plan = Generator[Request | float, httpx2.Response, T]
"""A number is a pause, in seconds."""


def _at(text: str) -> str:
    return quote(text, safe=":")


def _given(**query: object) -> dict[str, object]:
    return {name: value for name, value in query.items() if value is not None}


def send(method: str, path: str, **options: Any) -> Plan[httpx2.Response]:
    """Any request to the server. `path` is from its root, and `options` are those of httpx."""
    return (yield Request(method, path, options))


def call(method: str, path: str, **options: Any) -> Plan[Any]:
    """Any route under /api/v1 that answers with JSON."""
    return call_at_root(method, f"/api/v1{path}", **options)


def call_at_root(method: str, path: str, **options: Any) -> Plan[Any]:
    """Any route that answers with JSON, by its path from the server's root."""
    answer = yield Request(method, path, options)
    try:
        return answer.json()
    except ValueError:
        raise UnbrowseError("server_unreachable", f"{answer.url.host} did not answer as Unbrowse would.") from None


def _until_stopped(path: str, timeout: float | None, **query: object) -> Plan[Any]:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        seconds = max(0, min(deadline - time.monotonic(), _LONG_POLL_SECONDS))
        found = yield from call("GET", path, params=query | {"deadlineMs": int(seconds * 1000)})
        if found["status"] not in _WORKING or time.monotonic() >= deadline:
            return found


def me() -> Plan[shapes.Me]:
    """Whose key this is, and what it may do."""
    return call("GET", "/me")


def usage() -> Plan[shapes.Usage]:
    """This month's verified calls, and the quota that is left."""
    return call("GET", "/usage")


def run(
    capability: str | None = None, input: Mapping[str, Any] | None = None, **options: Unpack[RunOptions]
) -> Plan[shapes.Run]:
    """Run a capability, or a `task` in words. After `deadline_ms` it is returned as it stands, and goes on."""
    return call("POST", "/runs", json={"capability": capability, "input": dict(input or {}), **options})


def get_run(run_id: str, *, select: Sequence[str] = ()) -> Plan[shapes.Run]:
    """The run as it stands."""
    return wait(run_id, select=select, timeout=0)


def wait(run_id: str, *, select: Sequence[str] = (), timeout: float | None = None) -> Plan[shapes.Run]:
    """The run once it has ended or needs an answer, or as it stands after `timeout` seconds."""
    return _until_stopped(f"/runs/{_at(run_id)}", timeout, select=select)


def list_runs(
    *,
    capability: str | None = None,
    status: str | None = None,
    since: int | str | None = None,
    until: int | str | None = None,
    key_id: str | None = None,
    limit: int = 50,
    cursor: str | None = None,
) -> Plan[shapes.Runs]:
    """Newest first, without their results. `since` and `until` are Unix milliseconds, or ISO dates."""
    query = _given(
        capability=capability, status=status, since=since, until=until, keyId=key_id, limit=limit, cursor=cursor
    )
    return call("GET", "/runs", params=query)


def resume(run_id: str, state_revision: int, responses: Sequence[Response]) -> Plan[shapes.Run]:
    """Answer requirements by their ids. If the run has moved past `state_revision`, nothing changes."""
    answer = {"expectedStateRevision": state_revision, "responses": responses}
    return call("POST", f"/runs/{_at(run_id)}/responses", json=answer)


def answer(waiting: shapes.RunSummary, answers: Mapping[str, Any]) -> Plan[shapes.Run]:
    """Answer this run as it was shown, by each requirement's `affectedAction`. {"approval": True} approves."""
    given = {"expectedStateRevision": waiting["stateRevision"], "answers": dict(answers)}
    return call("POST", f"/runs/{_at(waiting['runId'])}/responses", json=given)


def cancel(run_id: str) -> Plan[shapes.Run]:
    """Stop a run from sending anything more."""
    return call("POST", f"/runs/{_at(run_id)}/cancel")


def reconcile(run_id: str, outcome: Literal["landed", "not_landed"] | None = None) -> Plan[shapes.Run]:
    """Settle a write in doubt by reading the site. Give `outcome` only if someone has looked."""
    return call("POST", f"/runs/{_at(run_id)}/reconcile", json={"outcome": outcome})


def start_batch(
    capability: str,
    rows: Iterable[Mapping[str, Any]] | None = None,
    *,
    file: str | PathLike[str] | None = None,
    **options: Unpack[BatchOptions],
) -> Plan[shapes.Batch]:
    """Run a capability once for each row, of `rows`, a CSV, XLSX or JSON lines `file`, `file_id` or `from_run`."""
    if sum(each is not None for each in (rows, file, options.get("file_id"), options.get("from_run"))) != 1:
        raise UnbrowseError("invalid_request", "Give one of `rows`, `file`, `file_id` and `from_run`.")
    if file is not None:
        options["file_id"] = (yield from upload(Path(file).name, Path(file).read_bytes()))["id"]
    listed = None if rows is None else [dict(row) for row in rows]
    batch: shapes.Batch = yield from call(
        "POST", "/batches", json={"capability": capability, "rows": listed, **options}
    )
    return batch


def get_batch(batch_id: str) -> Plan[shapes.Batch]:
    """The batch as it stands."""
    return wait_for_batch(batch_id, timeout=0)


def wait_for_batch(batch_id: str, *, timeout: float | None = None) -> Plan[shapes.Batch]:
    """The batch once it has ended or needs an answer, or as it stands after `timeout` seconds."""
    return _until_stopped(f"/batches/{_at(batch_id)}", timeout)


def list_batches(*, limit: int = 50, cursor: str | None = None) -> Plan[shapes.Batches]:
    """Newest first."""
    return call("GET", "/batches", params=_given(limit=limit, cursor=cursor))


def approve_batch(waiting: shapes.Batch) -> Plan[shapes.Batch]:
    """Let this batch go on as it was shown: with its writes, or after a pause. If it has moved on, nothing changes."""
    shown = {"expectedStateRevision": waiting["stateRevision"]}
    return call("POST", f"/batches/{_at(waiting['batchId'])}/approve", json=shown)


def cancel_batch(batch_id: str) -> Plan[shapes.Batch]:
    """Begin no further row. A write that is out is not cut off."""
    return call("POST", f"/batches/{_at(batch_id)}/cancel")


def retry_batch(batch_id: str) -> Plan[shapes.Batch]:
    """Take up the rows that failed or were never begun. What has landed, or may have, is not sent again."""
    return call("POST", f"/batches/{_at(batch_id)}/retry")


def batch_rows(
    batch_id: str, *, status: RowStatus | None = None, limit: int | None = None, cursor: int | None = None
) -> Plan[shapes.BatchRows]:
    """Each row with its outcome, in order. Without `limit`, all come at once."""
    return call("GET", f"/batches/{_at(batch_id)}/rows", params=_given(status=status, limit=limit, cursor=cursor))


def batch_report(batch_id: str, *, format: SheetFormat = "csv", status: RowStatus | None = None) -> Plan[bytes]:
    """The rows as a file, with each one's status, message and record."""
    query = _given(format=format, status=status)
    return (yield from send("GET", f"/api/v1/batches/{_at(batch_id)}/rows", params=query)).content


def add_schedule(
    capability: str, input: Mapping[str, Any] | None = None, **options: Unpack[ScheduleOptions]
) -> Plan[shapes.NewSchedule]:
    """Run a capability by `cron` or `every_seconds`, and compare its records. Only this answer has the `secret`."""
    return call("POST", "/schedules", json={"capability": capability, "input": dict(input or {}), **options})


def get_schedule(schedule_id: str) -> Plan[shapes.Schedule]:
    """One schedule, with its last outcome."""
    return call("GET", f"/schedules/{_at(schedule_id)}")


def list_schedules(*, limit: int | None = None, cursor: str | None = None) -> Plan[shapes.Schedules]:
    """Newest first. Without `limit`, all come at once."""
    return call("GET", "/schedules", params=_given(limit=limit, cursor=cursor))


def update_schedule(schedule_id: str, **settings: Unpack[ScheduleUpdate]) -> Plan[shapes.Schedule]:
    """Replace the settings that are given. `paused` pauses and resumes."""
    return call("PATCH", f"/schedules/{_at(schedule_id)}", json=settings)


def remove_schedule(schedule_id: str) -> Plan[shapes.Removed]:
    """Delete a schedule, with its changes."""
    return call("DELETE", f"/schedules/{_at(schedule_id)}")


def run_schedule(schedule_id: str, *, deadline_ms: int | None = None) -> Plan[shapes.Comparison]:
    """Run a schedule now, and compare. After `deadline_ms` it is returned as `working`, and goes on."""
    return call("POST", f"/schedules/{_at(schedule_id)}/run", json={"deadlineMs": deadline_ms})


def schedule_changes(schedule_id: str, *, limit: int = 50, cursor: str | None = None) -> Plan[shapes.Changes]:
    """The records that its runs have found added, removed or changed, newest first."""
    return call("GET", f"/schedules/{_at(schedule_id)}/changes", params=_given(limit=limit, cursor=cursor))


def discover(query: str, *, site: str | None = None, limit: int | None = None) -> Plan[shapes.Discovered]:
    """Find the tools for a task."""
    return call("POST", "/capabilities/search", json={"query": query, "site": site, "limit": limit})


def scrape(url: str, **options: Unpack[ScrapeOptions]) -> Plan[shapes.ScrapedPage]:
    """Read a page, a PDF or a sheet once, by default as markdown. Any other file comes as one of `files`."""
    return call("POST", "/scrape", json={"url": url, **options})


def map_site(url: str, **options: Unpack[MapOptions]) -> Plan[shapes.SiteMap]:
    """A site's pages, from its sitemaps and this page's links."""
    return call("POST", "/map", json={"url": url, **options})


def upload(name: str, content: bytes) -> Plan[shapes.File]:
    """A file for a tool to send. Its `id` is the input."""
    return call("POST", "/files", params={"name": name, "purpose": "input"}, content=content)


def download(file_id: str) -> Plan[bytes]:
    """One of a result's `files`."""
    return (yield from send("GET", f"/api/v1/files/{_at(file_id)}")).content


def learn(
    *files: str | PathLike[str],
    file_ids: Sequence[str] = (),
    on_progress: Callable[[shapes.Progress], object] | None = None,
    **lesson: Unpack[Lesson],
) -> Plan[shapes.Capability]:
    """Learn from HAR files or traces: on disk, already uploaded, or parsed as `har` or `traces`."""
    ids = list(file_ids)
    for path in map(Path, files):
        named = {"name": path.name, "purpose": "recording"}
        ids.append((yield from call("POST", "/files", params=named, content=path.read_bytes()))["id"])
    job: shapes.Job = yield from call(
        "POST", "/learn", json={"fileIds": ids, **lesson}, headers={"Prefer": "respond-async"}
    )
    while job["status"] == "working":
        if on_progress:
            on_progress(job["progress"])
        yield _POLL_SECONDS
        job = yield from call("GET", f"/learn/{job['jobId']}")
    if job["status"] == "failed":
        raise UnbrowseError(job["error"]["code"], job["error"]["message"], job["error"].get("details"))
    return job["capability"]


def learned() -> Plan[shapes.Capabilities]:
    """The workspace's own capabilities."""
    return call("GET", "/learned")


def capability(capability_id: str) -> Plan[shapes.Capability]:
    """One capability, own or public."""
    return call("GET", f"/capabilities/{_at(capability_id)}")


def harness(capability_id: str) -> Plan[str]:
    """A capability's YAML."""
    return (yield from send("GET", f"/api/v1/learned/{_at(capability_id)}/harness.yaml")).text


def import_harness(yaml: str | bytes) -> Plan[shapes.Capability]:
    """Add a harness or a workflow, or the next revision of one."""
    return call("POST", "/learned", content=yaml)


def update_harness(
    capability_id: str, yaml: str | bytes, *, base_revision: int | None = None
) -> Plan[shapes.Capability]:
    """Save a capability's next revision. If it has moved past `base_revision`, nothing changes."""
    path = f"/learned/{_at(capability_id)}/harness.yaml"
    return call("PUT", path, content=yaml, params=_given(baseRevision=base_revision))


def forget(capability_id: str) -> Plan[shapes.Removed]:
    """Delete a capability."""
    return call("DELETE", f"/learned/{_at(capability_id)}")


def connect_account(origin: str, **login: Unpack[Credentials]) -> Plan[shapes.Connection]:
    """Save a login in the vault."""
    return call("POST", "/accounts/connections", json={"origin": origin, **login})


def register_account(origin: str, **account: Unpack[Account]) -> Plan[shapes.Connection]:
    """Save a login with a password that the server makes up, and nobody sees."""
    return call("POST", "/accounts/register", json={"origin": origin, **account})


def remove_account(ref: str) -> Plan[shapes.RemovedLogins]:
    """Delete a login, with its sessions."""
    return call("POST", "/logins/remove", json={"ref": ref})


def vault(*, limit: int = 50, cursor: str | None = None) -> Plan[shapes.Vault]:
    """The logins and their uses, without a secret."""
    return call("GET", "/vault", params=_given(limit=limit, cursor=cursor))


def sites(query: str | None = None, *, limit: int = 50, offset: int = 0) -> Plan[shapes.Sites]:
    """The sites that have tools."""
    return call("GET", "/sites", params=_given(q=query, limit=limit, offset=offset))


def site(host: str) -> Plan[shapes.Site]:
    """One site's tools."""
    return call("GET", f"/sites/{_at(host)}")


def call_tool(
    host: str, tool: str, arguments: Mapping[str, Any] | None = None, *, idempotency_key: str | None = None
) -> Plan[shapes.Run]:
    """Run one of a site's tools."""
    headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
    return call("POST", f"/sites/{_at(host)}/call/{_at(tool)}", json=dict(arguments or {}), headers=headers)


def functions(
    *, format: Literal["chat", "responses", "anthropic"] = "chat", site: str | None = None
) -> Plan[shapes.Functions]:
    """The tools as function definitions for a model's API, and the instructions that go with them."""
    return call("GET", "/functions", params=_given(format=format, site=site))


def call_function(name: str, arguments: str | Mapping[str, Any], *, site: str | None = None) -> Plan[shapes.Object]:
    """Make a model's call, with its arguments parsed or not. The answer, also a refusal, is for the model."""
    body = {"content": arguments} if isinstance(arguments, str) else {"json": dict(arguments)}
    return call("POST", f"/functions/{_at(name)}", params=_given(site=site), **body)
