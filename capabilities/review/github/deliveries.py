"""The stored deliveries. A row outlives a restart, and says whether its review may have been posted."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from capabilities.basics import now_ms
from capabilities.review.github.events import PullRequest
from capabilities.store.database import Database
from capabilities.store.tables import review_deliveries as table

_SCOPE = "reviews"


@dataclass(frozen=True)
class ReviewDelivery:
    id: str
    pull: PullRequest
    status: Literal["queued", "reviewed", "failed"]
    attempts: int
    due_at: int
    sent_at: int | None
    """When a POST last left that GitHub has not refused."""
    findings: int
    summary: str
    """Of the review, or of what keeps it from being posted."""
    created_at: int


@dataclass(frozen=True)
class DeliveryStore:
    database: Database

    async def receive(self, delivery_id: str, pull: PullRequest) -> None:
        """Store a delivery. One that comes again is due at once, unless it has its review."""
        due = {"status": "queued", "attempts": 0, "due_at": now_ms()}

        def change(connection: Connection) -> None:
            status = connection.scalar(select(table.c.status).where(table.c.id == delivery_id))
            if status is None:
                row = {"pull": pull.model_dump(), "findings": 0, "summary": "", "created_at": now_ms()}
                connection.execute(insert(table).values(id=delivery_id, **row, **due))
            elif status != "reviewed":
                # A repository's webhook and an app's may both send it, and an app needs its installation.
                latest = {"pull": pull.model_dump()} if pull.installation_id else {}
                connection.execute(update(table).where(table.c.id == delivery_id).values(**due, **latest))

        await self.database.write(change, _SCOPE)

    async def get(self, delivery_id: str) -> ReviewDelivery:
        query = select(table).where(table.c.id == delivery_id)
        row = dict(await self.database.read(lambda connection: connection.execute(query).mappings().one()))
        return ReviewDelivery(pull=PullRequest.model_validate(row.pop("pull")), **row)

    async def latest_id_for(self, pull: PullRequest) -> str | None:
        """Find the last delivery for the same commit of this pull request."""
        query = select(table.c.id, table.c.pull).where(table.c.pull["head"].as_string() == pull.head)
        query = query.order_by(table.c.created_at.desc())
        for delivery_id, stored in await self.database.read(lambda connection: connection.execute(query).all()):
            if PullRequest.model_validate(stored).path == pull.path:
                return str(delivery_id)
        return None

    async def due_ids(self) -> list[str]:
        query = select(table.c.id).where(table.c.status == "queued", table.c.due_at <= now_ms())
        return await self.database.read(lambda connection: list(connection.scalars(query.order_by(table.c.due_at))))

    async def change(self, delivery_id: str, **values: object) -> None:
        statement = update(table).where(table.c.id == delivery_id, table.c.status != "reviewed").values(values)
        await self.database.write(lambda connection: connection.execute(statement), _SCOPE)

    async def claim_post(self, seen: ReviewDelivery) -> bool:
        """Note that a POST is about to leave, unless another node has noted one since the row was read."""
        is_as_seen = table.c.sent_at.is_not_distinct_from(seen.sent_at) & (table.c.status != "reviewed")
        statement = update(table).where(table.c.id == seen.id, is_as_seen).values(sent_at=now_ms())
        return await self.database.write(lambda connection: bool(connection.execute(statement).rowcount), _SCOPE)

    async def prune(self, before: int) -> None:
        statement = delete(table).where(table.c.created_at < before, table.c.status != "queued")
        await self.database.write(lambda connection: connection.execute(statement), _SCOPE)
