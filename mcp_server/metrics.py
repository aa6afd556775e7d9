"""Runs as lines of the log and as Prometheus metrics. Neither has an input or a result, and metrics name nobody."""

import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import Response

from capabilities import __version__
from capabilities.core import Core
from capabilities.runs.run import Run
from mcp_server.auth.middleware import caller_of

log = logging.getLogger(__name__)
_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Monitor:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("unbrowse_build", "The server's version.", registry=registry).info({"version": __version__})
        self._ended = Counter("unbrowse_runs", "Runs that ended.", ["status", "via", "code"], registry=registry)
        self._seconds = Histogram(
            "unbrowse_run_duration_seconds",
            "The time that succeeded runs worked.",
            ["via"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._unfinished = Gauge(
            "unbrowse_unfinished_runs", "Runs that work, wait or are in doubt.", ["status"], registry=registry
        )
        self._nodes = Gauge("unbrowse_nodes", "Nodes that share the database, with this one.", registry=registry)
        Gauge("unbrowse_browser_sessions", "Open browser sessions.", registry=registry).set_function(
            core.sessions.count
        )
        core.ledger.listeners.append(self._on_run)

    def _on_run(self, run: Run) -> None:
        code = run.error["code"] if run.error else None
        via = run.via
        is_waiting = run.status == "input_required"
        ids = {"runId": run.id, "workspaceId": run.workspace_id, "principalId": run.principal_id}
        outcome = {"capabilityId": run.capability_id, "status": run.status, "code": code, "via": via}
        level = logging.WARNING if run.status == "outcome_unknown" else logging.INFO
        log.log(
            level, "run waits" if is_waiting else "run ended", extra={**ids, **outcome, "durationMs": run.duration_ms}
        )
        if not is_waiting:
            self._ended.labels(run.status, via, code or "").inc()
        if run.status == "succeeded" and run.duration_ms is not None:
            self._seconds.labels(via).observe(run.duration_ms / 1000)

    async def metrics(self, request: Request) -> Response:
        if (caller := caller_of(request.scope)).site:
            raise caller.beyond_its_site()
        for status, count in (await self._core.ledger.unfinished()).items():
            self._unfinished.labels(status).set(count)
        self._nodes.set(len(await self._core.node.peers()) + 1)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(self._registry), media_type=media_type)
