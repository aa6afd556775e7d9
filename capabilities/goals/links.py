"""A goal's links: to work of its own workspace, and notes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sqlalchemy import Connection, Select, delete, insert, select, update

from capabilities.accounts.vault import Vault
from capabilities.agent.job import Job
from capabilities.basics import Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.goals.goal import Goal, GoalLinkRequest, LinkKind
from capabilities.goals.store import require_goal
from capabilities.goals.work import DELETED, TABLE_OF, LinkedWork, work_among
from capabilities.memory.masking import SecretMask
from capabilities.registry.catalog import Catalog
from capabilities.store.database import Database
from capabilities.store.tables import goal_links, goal_pins, goals
from vault.redaction import MASK

_IS_TO_WORK = goal_links.c.kind.in_(TABLE_OF)
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class GoalLink:
    id: str
    goal_id: str
    kind: LinkKind
    target_id: str
    linked_at: int
    note: str | None
    work: LinkedWork | None = None
    """None for a note or a recap, whose target is the caller's own reference."""
    sub_goal: str = ""
    """The title of its goal, where it is listed for a goal above that."""

    @property
    def noun(self) -> str:
        return "job" if self.kind == "session" else self.kind

    def masked(self, mask: SecretMask) -> Self:
        link = replace(self, note=self.note and mask(self.note), sub_goal=mask(self.sub_goal))
        if not (work := self.work):
            return replace(link, target_id=mask(self.target_id))
        if not mask.is_complete:  # a task, unlike a note, was not masked on its way in
            return replace(link, work=replace(work, title="", detail=""))
        # It is cut last, since half of a secret would not be known.
        return replace(link, work=replace(work, title=mask(work.title)[:_LONGEST_TITLE], detail=mask(work.detail)))

    def describe(self) -> Json:
        fields = {name: getattr(self, name) for name in goal_links.c.keys()}  # noqa: SIM118
        work = self.work
        fields["masked"] = MASK in f"{self.target_id} {self.note} {work.title if work else ''}"
        return fields | ({"status": work.status, "title": work.title, "detail": work.detail} if work else {})


def _insert(connection: Connection, goal_id: str, kind: LinkKind, target_id: str, note: str = "") -> str:
    link_id, now = new_id("link"), now_ms()
    values = {"id": link_id, "goal_id": goal_id, "kind": kind, "target_id": target_id, "note": note or None}
    connection.execute(insert(goal_links).values(linked_at=now, **values))
    connection.execute(update(goals).filter_by(id=goal_id).values(updated_at=now))
    return link_id


def link_new_job(connection: Connection, job: Job) -> None:
    """Link a job, as it is stored, to the goal that it names, or else its label's pin, or else the pin without one."""
    if goal_id := job.request.goal_id:
        require_goal(connection, job.workspace_id, goal_id)
    else:
        query = select(goal_pins).filter_by(workspace_id=job.workspace_id)
        pins = {row.label: row.goal_id for row in connection.execute(query)}
        goal_id = pins.get(job.request.workspace.strip(), pins.get(""))
    if goal_id:
        _insert(connection, goal_id, "job", job.id)


@dataclass(frozen=True)
class GoalLinks:
    database: Database
    catalog: Catalog
    vault: Vault

    async def add(self, goal: Goal, wanted: GoalLinkRequest) -> GoalLink:
        """Work that is linked already keeps its link, and gets the new note."""
        kind, target_id, table = wanted.kind, wanted.target_id, TABLE_OF.get(wanted.kind)
        if not target_id and not (kind == "note" and wanted.note):
            raise Problem("invalid_request", "Give a target_id, or for a note its text.")
        has_new_text = bool(wanted.note) or table is None
        mask = await (SecretMask.open if has_new_text else SecretMask.for_stored_text)(self.vault, goal.workspace_id)
        note = mask(wanted.note)

        def change(connection: Connection) -> str:
            require_goal(connection, goal.workspace_id, goal.id)
            if table is None:
                return _insert(connection, goal.id, kind, mask(target_id), note)
            if not connection.scalar(select(table.c.id).filter_by(workspace_id=goal.workspace_id, id=target_id)):
                raise Problem("not_found", f"target_id: this workspace has no {kind} with that id.")
            same = select(goal_links.c.id).filter_by(goal_id=goal.id, target_id=target_id).where(_IS_TO_WORK)
            if not (link_id := connection.scalar(same)):
                return _insert(connection, goal.id, kind, target_id, note)
            if note:
                connection.execute(update(goal_links).filter_by(id=link_id).values(note=note))
            return str(link_id)

        return await self.get(goal, id=await self.database.write(change, goal.workspace_id))

    async def get(self, goal: Goal, **columns: str) -> GoalLink:
        if all(map(str.isprintable, columns.values())) and (found := await self.of(goal, **columns)):
            return found[0]
        raise Problem("not_found", "The goal has no such link.")

    async def remove(self, goal: Goal, link_id: str) -> None:
        removal = delete(goal_links).filter_by(id=(await self.get(goal, id=link_id)).id)
        await self.database.write(lambda connection: connection.execute(removal), goal.workspace_id)

    async def of(self, goal: Goal, **columns: str) -> list[GoalLink]:
        """Newest first, each with its work as it stands now."""
        return await self._load(goal, select(goal_links).filter_by(goal_id=goal.id, **columns))

    async def of_sub_goals(self, goal: Goal, own: Sequence[GoalLink]) -> list[GoalLink]:
        """The work of the goals under it, at any depth: each piece once, and none that is among its own links."""
        rows = select(goals.c.id, goals.c.title).filter_by(workspace_id=goal.workspace_id)
        under = rows.filter_by(parent_goal_id=goal.id).cte("under", recursive=True)
        under = under.union(rows.where(goals.c.parent_goal_id == under.c.id))
        query = select(goal_links, under.c.title.label("sub_goal")).where(goal_links.c.goal_id == under.c.id)
        listed = {link.target_id for link in own if link.work}
        found = await self._load(goal, query.where(_IS_TO_WORK))
        return list({link.target_id: link for link in found if link.target_id not in listed}.values())

    async def _load(self, goal: Goal, query: Select[Any]) -> list[GoalLink]:
        targets = query.with_only_columns(goal_links.c.target_id).where(_IS_TO_WORK)

        def read(connection: Connection) -> tuple[list[GoalLink], dict[str, LinkedWork]]:
            rows = connection.execute(query.order_by(goal_links.c.id.desc())).mappings()
            links = [GoalLink(**row) for row in rows]
            return links, work_among(connection, targets) if links else {}

        links, work = await self.database.read(read)
        for target_id, each in work.items():
            if each.capability_id and not each.title:
                tool = await self.catalog.find(goal.workspace_id, each.capability_id)
                work[target_id] = replace(each, title=tool.harness.metadata.title if tool else each.capability_id)
        links = [
            replace(link, work=work.get(link.target_id, DELETED)) if link.kind in TABLE_OF else link for link in links
        ]
        mask = await SecretMask.for_stored_text(self.vault, goal.workspace_id)
        return await asyncio.to_thread(lambda: [link.masked(mask) for link in links])
