"""The queue of sites to index, as rows. One is crawled at a time, and one that a stop cut short begins again."""

import asyncio
import logging

from sqlalchemy import Connection, delete, func, insert, select, update

from capabilities.basics import Json, new_id, now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem, internal_error
from capabilities.learning.indexing.crawl import Crawl
from capabilities.learning.indexing.crawl_policy import LimitedTransport, PoliteTransport
from capabilities.learning.indexing.explorer import SiteExplorer
from capabilities.learning.pipeline import LearningPipeline
from capabilities.registry.capability import site_in
from capabilities.store.tables import indexings
from capabilities.web.messages import Transport
from capabilities.web.urls import require_web_url, site_of

log = logging.getLogger(__name__)
_MOST_REQUESTS_PER_SITE = 100
_LONGEST_SECONDS = 600
_MOST_WAITING = 20
_KEPT_MS = 30 * 86_400_000
_UNFINISHED = indexings.c.status.in_(("queued", "running"))


class Indexer:
    def __init__(self, node: ClusterNode, pipeline: LearningPipeline, send: Transport, rate: float) -> None:
        self._node = node
        self._database = node.database
        self._pipeline = pipeline
        self._send = send
        self._pause_seconds = 1 / rate if rate else 0
        self._arrived = asyncio.Event()
        node.on("node_gone", self._wake)

    async def _wake(self, _: str) -> None:
        self._arrived.set()

    async def start(self, workspace_id: str, url: str) -> str:
        """Queue an address, unless it is waiting already, and return the id of its indexing."""
        require_web_url(url)
        waiting = select(indexings.c.id).filter_by(workspace_id=workspace_id).where(_UNFINISHED)
        row = {"id": new_id("index"), "workspace_id": workspace_id, "url": url, "created_at": now_ms()}

        def change(connection: Connection) -> str:
            connection.execute(delete(indexings).where(indexings.c.created_at < now_ms() - _KEPT_MS))
            if known := connection.scalar(waiting.filter_by(url=url)):
                return str(known)
            if (connection.scalar(select(func.count()).select_from(waiting.subquery())) or 0) >= _MOST_WAITING:
                message = f"{_MOST_WAITING} sites are waiting to be indexed. Try when some are done."
                raise Problem("rate_limited", message)
            connection.execute(insert(indexings).values(status="queued", report={}, **row))
            return str(row["id"])

        indexing_id = await self._database.write(change)
        self._arrived.set()
        return indexing_id

    async def report(self, workspace_id: str, indexing_id: str) -> Json:
        """Say how far an indexing has come, with the ids of its capabilities."""
        query = select(indexings).filter_by(workspace_id=workspace_id, id=indexing_id)
        if not (row := await self._database.read(lambda connection: connection.execute(query).first())):
            raise Problem("not_found", "No indexing has that id. One is kept for 30 days.")
        empty = {"host": site_of(row.url), "capabilities": [], "notes": [], "requests": 0}
        return {"id": row.id, "status": row.status, **empty, **row.report}

    async def do_the_next(self) -> None:
        self._arrived.clear()
        query = select(indexings).where(_UNFINISHED).order_by(indexings.c.id).limit(1)
        async with self._node.lock("indexing"):
            if row := await self._database.read(lambda connection: connection.execute(query).first()):
                return await self._index(row.id, row.workspace_id, row.url)
        await self._arrived.wait()
        return None

    async def _index(self, indexing_id: str, workspace_id: str, url: str) -> None:
        async def save_report(status: str = "running", **more: Json) -> None:
            report = {"capabilities": list(crawl.found), "notes": list(crawl.notes), "requests": limited.sent, **more}
            if crawl.found:  # a site may redirect to its true name
                report["host"] = site_in(crawl.found[0])
            change = update(indexings).filter_by(id=indexing_id).values(status=status, report=report)
            await self._database.write(lambda connection: connection.execute(change))

        limited = LimitedTransport(self._send, _MOST_REQUESTS_PER_SITE)
        explorer = SiteExplorer(self._pipeline, workspace_id, PoliteTransport(limited, self._pause_seconds))
        crawl = Crawl(explorer, save_report)
        await save_report()
        advice = "Teach a task with the browse tools, or from a HAR file."
        failure = Problem("nothing_learned", f"No search or page could be made a tool; the notes say why. {advice}")
        try:
            async with asyncio.timeout(_LONGEST_SECONDS):
                await crawl.run(url)
        except Exception as error:
            failure = _as_problem(error)
            if crawl.found:
                crawl.notes.append(f"Stopped early: {failure.message}")
        if crawl.found:
            await save_report("done")
        else:
            await save_report("failed", error=failure.to_json())


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, TimeoutError):
        return Problem("timeout", f"A site is indexed for {_LONGEST_SECONDS} s at most.")
    log.error("indexing broke", exc_info=error)
    return internal_error()
