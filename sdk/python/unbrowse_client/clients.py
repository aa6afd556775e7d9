"""The two clients. Neither sends a request twice: give a write an `idempotency_key`, and you can."""

import functools
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import anyio
import httpx2

from unbrowse_client import agent_operations, goal_operations, memory_operations, operations
from unbrowse_client.agent_operations import EventStream
from unbrowse_client.errors import UnbrowseError
from unbrowse_client.operations import Plan, Request

P = ParamSpec("P")
T = TypeVar("T")
# Longer than the server lets a caller wait.
_TIMEOUT = httpx2.Timeout(660, connect=15)
_ENDED_EARLY = EOFError("the stream ended early")


class _Connection:
    def __init__(self, api_key: str | None, base_url: str | None) -> None:
        url = (base_url or os.environ.get("UNBROWSE_BASE_URL") or "http://127.0.0.1:7878").strip()
        self.url = re.sub(r"(/api/v1|/api/mcp|/mcp)?/*$", "", url, count=1)
        """The server's origin."""
        self._key = (api_key or os.environ.get("UNBROWSE_API_KEY", "")).strip()
        if not re.fullmatch("[!-~]+", self._key):
            raise UnbrowseError("unauthorized", "Give a key as `api_key`, or set UNBROWSE_API_KEY.")
        # A proxy from the environment must never see a key that is sent in clear.
        self._http_options: dict[str, Any] = {"trust_env": self.url.startswith("https:")}

    def _arguments(self, request: Request) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._key}", "Accept": "application/json"}
        sent = {"method": request.method, "url": self.url + request.path, "timeout": _TIMEOUT, **request.options}
        return sent | {"headers": headers | request.options.get("headers", {})}

    def _unreachable(self, error: Exception) -> UnbrowseError:
        cause, advice = (
            str(error) or type(error).__name__,
            "Start it with `unbrowse serve`, or check UNBROWSE_BASE_URL.",
        )
        return UnbrowseError("server_unreachable", f"The server at {self.url} did not answer ({cause}). {advice}")

    def _accepted(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success:
            return response
        try:
            fault = response.json()["error"]
            if isinstance(fault, str):  # the agent's routes give no code
                raise UnbrowseError(f"http_{response.status_code}", fault, status=response.status_code)
            raise UnbrowseError(str(fault["code"]), fault["message"], fault.get("details"), response.status_code)
        except (ValueError, LookupError, TypeError):
            message = f"{self.url} answered {response.status_code}, and not as Unbrowse would."
            raise UnbrowseError("server_unreachable", message, status=response.status_code) from None


def _blocking(operation: Callable[P, Plan[T]]) -> Callable[Concatenate["Unbrowse", P], T]:
    def method(client: "Unbrowse", /, *arguments: P.args, **named: P.kwargs) -> T:
        return client._follow(operation(*arguments, **named))

    return functools.update_wrapper(method, operation)


def _awaitable(operation: Callable[P, Plan[T]]) -> Callable[Concatenate["AsyncUnbrowse", P], Coroutine[Any, Any, T]]:
    async def method(client: "AsyncUnbrowse", /, *arguments: P.args, **named: P.kwargs) -> T:
        return await client._follow(operation(*arguments, **named))

    return functools.update_wrapper(method, operation)


def _iterator(operation: Callable[P, EventStream[T]]) -> Callable[Concatenate["Unbrowse", P], Iterator[T]]:
    def method(client: "Unbrowse", /, *arguments: P.args, **named: P.kwargs) -> Iterator[T]:
        return client._read(operation(*arguments, **named))

    return functools.update_wrapper(method, operation)


def _async_iterator(
    operation: Callable[P, EventStream[T]],
) -> Callable[Concatenate["AsyncUnbrowse", P], AsyncIterator[T]]:
    def method(client: "AsyncUnbrowse", /, *arguments: P.args, **named: P.kwargs) -> AsyncIterator[T]:
        return client._read(operation(*arguments, **named))

    return functools.update_wrapper(method, operation)


class Unbrowse(_Connection):
    """By default, UNBROWSE_API_KEY and UNBROWSE_BASE_URL. An `http` of your own is yours to close."""

    def __init__(
        self, api_key: str | None = None, base_url: str | None = None, *, http: httpx2.Client | None = None
    ) -> None:
        super().__init__(api_key, base_url)
        self._http, self._owns_http = http or httpx2.Client(**self._http_options), http is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def _follow(self, plan: Plan[T]) -> T:
        try:
            step = next(plan)
            while True:
                if isinstance(step, Request):
                    step = plan.send(self._accepted(self._http.request(**self._arguments(step))))
                else:
                    time.sleep(step)
                    step = next(plan)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._unreachable(error) from None

    def _read(self, stream: EventStream[T]) -> Iterator[T]:
        try:
            with self._http.stream(**self._arguments(stream.request)) as response:
                if response.status_code != 200:
                    response.read()
                    self._accepted(response)
                    return
                for event in httpx2.EventSource(response):
                    items, has_ended = stream.read(event.event, event.data)
                    yield from items
                    if has_ended:
                        return
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._unreachable(error) from None
        raise self._unreachable(_ENDED_EARLY)

    send = _blocking(operations.send)
    call = _blocking(operations.call)
    me = _blocking(operations.me)
    usage = _blocking(operations.usage)
    run = _blocking(operations.run)
    get_run = _blocking(operations.get_run)
    wait = _blocking(operations.wait)
    list_runs = _blocking(operations.list_runs)
    resume = _blocking(operations.resume)
    answer = _blocking(operations.answer)
    cancel = _blocking(operations.cancel)
    reconcile = _blocking(operations.reconcile)
    start_batch = _blocking(operations.start_batch)
    get_batch = _blocking(operations.get_batch)
    wait_for_batch = _blocking(operations.wait_for_batch)
    list_batches = _blocking(operations.list_batches)
    approve_batch = _blocking(operations.approve_batch)
    cancel_batch = _blocking(operations.cancel_batch)
    retry_batch = _blocking(operations.retry_batch)
    batch_rows = _blocking(operations.batch_rows)
    batch_report = _blocking(operations.batch_report)
    add_schedule = _blocking(operations.add_schedule)
    get_schedule = _blocking(operations.get_schedule)
    list_schedules = _blocking(operations.list_schedules)
    update_schedule = _blocking(operations.update_schedule)
    remove_schedule = _blocking(operations.remove_schedule)
    run_schedule = _blocking(operations.run_schedule)
    schedule_changes = _blocking(operations.schedule_changes)
    discover = _blocking(operations.discover)
    scrape = _blocking(operations.scrape)
    map_site = _blocking(operations.map_site)
    upload = _blocking(operations.upload)
    download = _blocking(operations.download)
    learn = _blocking(operations.learn)
    learned = _blocking(operations.learned)
    capability = _blocking(operations.capability)
    harness = _blocking(operations.harness)
    import_harness = _blocking(operations.import_harness)
    update_harness = _blocking(operations.update_harness)
    forget = _blocking(operations.forget)
    connect_account = _blocking(operations.connect_account)
    register_account = _blocking(operations.register_account)
    remove_account = _blocking(operations.remove_account)
    vault = _blocking(operations.vault)
    sites = _blocking(operations.sites)
    site = _blocking(operations.site)
    call_tool = _blocking(operations.call_tool)
    functions = _blocking(operations.functions)
    call_function = _blocking(operations.call_function)
    call_at_root = _blocking(operations.call_at_root)
    add_memory = _blocking(memory_operations.add_memory)
    query_memory = _blocking(memory_operations.query_memory)
    memory_context = _blocking(memory_operations.memory_context)
    list_memories = _blocking(memory_operations.list_memories)
    pin_memory = _blocking(memory_operations.pin_memory)
    delete_memory = _blocking(memory_operations.delete_memory)
    add_fact = _blocking(memory_operations.add_fact)
    list_facts = _blocking(memory_operations.list_facts)
    chunk_memory = _blocking(memory_operations.chunk_memory)
    link_memories = _blocking(memory_operations.link_memories)
    auto_link_memories = _blocking(memory_operations.auto_link_memories)
    decay_memory = _blocking(memory_operations.decay_memory)
    consolidate_memory = _blocking(memory_operations.consolidate_memory)
    export_memory = _blocking(memory_operations.export_memory)
    import_memory = _blocking(memory_operations.import_memory)
    memory_stats = _blocking(memory_operations.memory_stats)
    drawer_stats = _blocking(memory_operations.drawer_stats)
    benchmark_memory = _blocking(memory_operations.benchmark_memory)
    health = _blocking(agent_operations.health)
    chat = _blocking(agent_operations.chat)
    chat_stream = _iterator(agent_operations.chat_stream)
    start_job = _blocking(agent_operations.start_job)
    get_job = _blocking(agent_operations.get_job)
    wait_for_job = _blocking(agent_operations.wait_for_job)
    job_events = _iterator(agent_operations.job_events)
    list_jobs = _blocking(agent_operations.list_jobs)
    cancel_job = _blocking(agent_operations.cancel_job)
    resume_job = _blocking(agent_operations.resume_job)
    add_goal = _blocking(goal_operations.add_goal)
    list_goals = _blocking(goal_operations.list_goals)
    get_goal = _blocking(goal_operations.get_goal)
    update_goal = _blocking(goal_operations.update_goal)
    remove_goal = _blocking(goal_operations.remove_goal)
    plan_goal = _blocking(goal_operations.plan_goal)
    link_goal = _blocking(goal_operations.link_goal)
    unlink_goal = _blocking(goal_operations.unlink_goal)
    start_goal = _blocking(goal_operations.start_goal)
    recap_goal = _blocking(goal_operations.recap_goal)
    goal_tree = _blocking(goal_operations.goal_tree)
    pinned_goal = _blocking(goal_operations.pinned_goal)
    pin_goal = _blocking(goal_operations.pin_goal)
    unpin_goal = _blocking(goal_operations.unpin_goal)
    acp_capabilities = _blocking(agent_operations.acp_capabilities)
    start_acp_task = _blocking(agent_operations.start_acp_task)
    get_acp_task = _blocking(agent_operations.get_acp_task)
    trigger_webhook = _blocking(agent_operations.trigger_webhook)
    open_room = _blocking(agent_operations.open_room)
    list_rooms = _blocking(agent_operations.list_rooms)
    room_peers = _blocking(agent_operations.room_peers)
    pairing_link = _blocking(agent_operations.pairing_link)
    embed = _blocking(agent_operations.embed)
    embedding_models = _blocking(agent_operations.embedding_models)
    embedding_index = _blocking(agent_operations.embedding_index)
    build_embedding_index = _blocking(agent_operations.build_embedding_index)
    transcribe = _blocking(agent_operations.transcribe)
    voice_status = _blocking(agent_operations.voice_status)


class AsyncUnbrowse(_Connection):
    """The same calls, to be awaited."""

    def __init__(
        self, api_key: str | None = None, base_url: str | None = None, *, http: httpx2.AsyncClient | None = None
    ) -> None:
        super().__init__(api_key, base_url)
        self._http, self._owns_http = http or httpx2.AsyncClient(**self._http_options), http is None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def _follow(self, plan: Plan[T]) -> T:
        try:
            step = next(plan)
            while True:
                if isinstance(step, Request):
                    step = plan.send(self._accepted(await self._http.request(**self._arguments(step))))
                else:
                    await anyio.sleep(step)
                    step = next(plan)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._unreachable(error) from None

    async def _read(self, stream: EventStream[T]) -> AsyncIterator[T]:
        try:
            async with self._http.stream(**self._arguments(stream.request)) as response:
                if response.status_code != 200:
                    await response.aread()
                    self._accepted(response)
                    return
                async for event in httpx2.EventSource(response):
                    items, has_ended = stream.read(event.event, event.data)
                    for item in items:
                        yield item
                    if has_ended:
                        return
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._unreachable(error) from None
        raise self._unreachable(_ENDED_EARLY)

    send = _awaitable(operations.send)
    call = _awaitable(operations.call)
    me = _awaitable(operations.me)
    usage = _awaitable(operations.usage)
    run = _awaitable(operations.run)
    get_run = _awaitable(operations.get_run)
    wait = _awaitable(operations.wait)
    list_runs = _awaitable(operations.list_runs)
    resume = _awaitable(operations.resume)
    answer = _awaitable(operations.answer)
    cancel = _awaitable(operations.cancel)
    reconcile = _awaitable(operations.reconcile)
    start_batch = _awaitable(operations.start_batch)
    get_batch = _awaitable(operations.get_batch)
    wait_for_batch = _awaitable(operations.wait_for_batch)
    list_batches = _awaitable(operations.list_batches)
    approve_batch = _awaitable(operations.approve_batch)
    cancel_batch = _awaitable(operations.cancel_batch)
    retry_batch = _awaitable(operations.retry_batch)
    batch_rows = _awaitable(operations.batch_rows)
    batch_report = _awaitable(operations.batch_report)
    add_schedule = _awaitable(operations.add_schedule)
    get_schedule = _awaitable(operations.get_schedule)
    list_schedules = _awaitable(operations.list_schedules)
    update_schedule = _awaitable(operations.update_schedule)
    remove_schedule = _awaitable(operations.remove_schedule)
    run_schedule = _awaitable(operations.run_schedule)
    schedule_changes = _awaitable(operations.schedule_changes)
    discover = _awaitable(operations.discover)
    scrape = _awaitable(operations.scrape)
    map_site = _awaitable(operations.map_site)
    upload = _awaitable(operations.upload)
    download = _awaitable(operations.download)
    learn = _awaitable(operations.learn)
    learned = _awaitable(operations.learned)
    capability = _awaitable(operations.capability)
    harness = _awaitable(operations.harness)
    import_harness = _awaitable(operations.import_harness)
    update_harness = _awaitable(operations.update_harness)
    forget = _awaitable(operations.forget)
    connect_account = _awaitable(operations.connect_account)
    register_account = _awaitable(operations.register_account)
    remove_account = _awaitable(operations.remove_account)
    vault = _awaitable(operations.vault)
    sites = _awaitable(operations.sites)
    site = _awaitable(operations.site)
    call_tool = _awaitable(operations.call_tool)
    functions = _awaitable(operations.functions)
    call_function = _awaitable(operations.call_function)
    call_at_root = _awaitable(operations.call_at_root)
    add_memory = _awaitable(memory_operations.add_memory)
    query_memory = _awaitable(memory_operations.query_memory)
    memory_context = _awaitable(memory_operations.memory_context)
    list_memories = _awaitable(memory_operations.list_memories)
    pin_memory = _awaitable(memory_operations.pin_memory)
    delete_memory = _awaitable(memory_operations.delete_memory)
    add_fact = _awaitable(memory_operations.add_fact)
    list_facts = _awaitable(memory_operations.list_facts)
    chunk_memory = _awaitable(memory_operations.chunk_memory)
    link_memories = _awaitable(memory_operations.link_memories)
    auto_link_memories = _awaitable(memory_operations.auto_link_memories)
    decay_memory = _awaitable(memory_operations.decay_memory)
    consolidate_memory = _awaitable(memory_operations.consolidate_memory)
    export_memory = _awaitable(memory_operations.export_memory)
    import_memory = _awaitable(memory_operations.import_memory)
    memory_stats = _awaitable(memory_operations.memory_stats)
    drawer_stats = _awaitable(memory_operations.drawer_stats)
    benchmark_memory = _awaitable(memory_operations.benchmark_memory)
    health = _awaitable(agent_operations.health)
    chat = _awaitable(agent_operations.chat)
    chat_stream = _async_iterator(agent_operations.chat_stream)
    start_job = _awaitable(agent_operations.start_job)
    get_job = _awaitable(agent_operations.get_job)
    wait_for_job = _awaitable(agent_operations.wait_for_job)
    job_events = _async_iterator(agent_operations.job_events)
    list_jobs = _awaitable(agent_operations.list_jobs)
    cancel_job = _awaitable(agent_operations.cancel_job)
    resume_job = _awaitable(agent_operations.resume_job)
    add_goal = _awaitable(goal_operations.add_goal)
    list_goals = _awaitable(goal_operations.list_goals)
    get_goal = _awaitable(goal_operations.get_goal)
    update_goal = _awaitable(goal_operations.update_goal)
    remove_goal = _awaitable(goal_operations.remove_goal)
    plan_goal = _awaitable(goal_operations.plan_goal)
    link_goal = _awaitable(goal_operations.link_goal)
    unlink_goal = _awaitable(goal_operations.unlink_goal)
    start_goal = _awaitable(goal_operations.start_goal)
    recap_goal = _awaitable(goal_operations.recap_goal)
    goal_tree = _awaitable(goal_operations.goal_tree)
    pinned_goal = _awaitable(goal_operations.pinned_goal)
    pin_goal = _awaitable(goal_operations.pin_goal)
    unpin_goal = _awaitable(goal_operations.unpin_goal)
    acp_capabilities = _awaitable(agent_operations.acp_capabilities)
    start_acp_task = _awaitable(agent_operations.start_acp_task)
    get_acp_task = _awaitable(agent_operations.get_acp_task)
    trigger_webhook = _awaitable(agent_operations.trigger_webhook)
    open_room = _awaitable(agent_operations.open_room)
    list_rooms = _awaitable(agent_operations.list_rooms)
    room_peers = _awaitable(agent_operations.room_peers)
    pairing_link = _awaitable(agent_operations.pairing_link)
    embed = _awaitable(agent_operations.embed)
    embedding_models = _awaitable(agent_operations.embedding_models)
    embedding_index = _awaitable(agent_operations.embedding_index)
    build_embedding_index = _awaitable(agent_operations.build_embedding_index)
    transcribe = _awaitable(agent_operations.transcribe)
    voice_status = _awaitable(agent_operations.voice_status)
