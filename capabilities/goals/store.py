"""Goals as rows, with their tree and pins. Each rule is checked in the transaction that could break it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic.alias_generators import to_snake
from sqlalchemy import Connection, Select, delete, func, insert, select, update

from capabilities.accounts.vault import Vault
from capabilities.agent.job import JobRequest
from capabilities.basics import Json, now_ms
from capabilities.errors import Problem
from capabilities.goals.goal import Goal, GoalFilter, GoalJobRequest, NewGoal
from capabilities.memory.masking import SecretMask
from capabilities.store.database import Database
from capabilities.store.tables import goal_links, goal_pins, goals
from capabilities.web.text import excerpt

MOST_GOALS = 10_000
_GOALS = select(*(each for each in goals.c if each is not goals.c.folded_title))
_LATEST_FIRST = (goals.c.updated_at.desc(), goals.c.id.desc())


@dataclass(frozen=True)
class GoalPin:
    goal: Goal
    pinned_at: int


def _load(connection: Connection, query: Select[Any]) -> list[Goal]:
    return [Goal(**row) for row in connection.execute(query).mappings()]


def _row(goal: Goal) -> Json:
    return asdict(goal) | {"folded_title": goal.title.casefold()}


def require_goal(connection: Connection, workspace_id: str, goal_id: str) -> Goal:
    if goal_id.isidentifier() and (found := _load(connection, _GOALS.filter_by(workspace_id=workspace_id, id=goal_id))):
        return found[0]
    raise Problem("not_found", "This workspace has no goal with that id. `unbrowse goals list` shows them.")


def _check_title(connection: Connection, goal: Goal) -> None:
    same = {"workspace_id": goal.workspace_id, "workspace": goal.workspace, "folded_title": goal.title.casefold()}
    if other := connection.scalar(select(goals.c.id).filter_by(**same).where(goals.c.id != goal.id)):
        raise Problem("title_in_use", f"The goal {other} has that title already. Choose another.")


def _check_parent(connection: Connection, goal: Goal) -> None:
    query = select(goals.c.id, goals.c.parent_goal_id).filter_by(workspace_id=goal.workspace_id)
    if not (ancestor := goal.parent_goal_id):
        return
    parents = {row.id: row.parent_goal_id for row in connection.execute(query)}
    if ancestor not in parents:
        raise Problem("invalid_request", "parent_goal_id: this workspace has no goal with that id.")
    while ancestor:
        if ancestor == goal.id:
            raise Problem("invalid_request", "parent_goal_id: a goal cannot be under itself, or under its sub-goals.")
        ancestor = parents[ancestor]


def _admitted(goal: Goal, mask: SecretMask) -> Goal:
    """It is checked again, since a mask can be longer than its secret and a goal past a limit could not be edited."""
    masked = goal.masked(mask)
    NewGoal.parse(masked.editable)
    return masked


def _edited(goal: Goal, changes: object) -> Goal:
    """An absent field stays, and null clears."""
    if not isinstance(changes, dict):
        raise Problem("invalid_request", "Send a JSON object with the fields to change.")
    fields = goal.editable | {to_snake(name[:80]): value for name, value in changes.items()}
    if fields["status"] is None:
        raise Problem("invalid_request", "status: it cannot be cleared. Give active, paused, done or abandoned.")
    edited = replace(goal, **NewGoal.parse(fields).model_dump())
    return edited if edited.asks_the_same_as(goal) else replace(edited, current_plan=None)


def _branch(goal: Goal, children: dict[str, list[Goal]], depth: int) -> Json:
    own = children[goal.id]
    if own and not depth:
        return {"goal": goal.describe(), "children": [], "truncated": True, "direct_child_count": len(own)}
    return {"goal": goal.describe(), "children": [_branch(each, children, depth - 1) for each in own]}


@dataclass(frozen=True)
class GoalStore:
    database: Database
    vault: Vault

    async def mask_of(self, goal: Goal) -> SecretMask:
        """For what is stored, and again for what a model is sent, since a login may have been saved in between."""
        return await SecretMask.open(self.vault, goal.workspace_id)

    async def _read(self, workspace_id: str, read: Callable[[Connection], list[Goal]]) -> list[Goal]:
        """Goals as they are shown: masked again, since a login may have been saved after them."""
        mask = await SecretMask.for_stored_text(self.vault, workspace_id)
        return await self.database.read(lambda connection: [goal.masked(mask) for goal in read(connection)])

    async def job_request(self, goal: Goal, wanted: GoalJobRequest) -> JobRequest:
        return goal.masked(await self.mask_of(goal)).job_request(wanted)

    async def add(self, goal: Goal) -> Goal:
        goal = _admitted(goal, await self.mask_of(goal))

        def change(connection: Connection) -> None:
            count = select(func.count()).select_from(goals).filter_by(workspace_id=goal.workspace_id)
            if (connection.scalar(count) or 0) >= MOST_GOALS:
                raise Problem("too_large", f"A workspace may have {MOST_GOALS:,} goals. Delete some first.")
            _check_title(connection, goal)
            _check_parent(connection, goal)
            connection.execute(insert(goals).values(_row(goal)))

        await self.database.write(change, goal.workspace_id)
        return goal

    async def get(self, workspace_id: str, goal_id: str) -> Goal:
        (goal,) = await self._read(workspace_id, lambda connection: [require_goal(connection, workspace_id, goal_id)])
        return goal

    async def edit(self, goal: Goal, changes: object) -> Goal:
        """A change that brings no new text needs no vault."""
        has_new_text = not _edited(goal, changes).texts <= goal.texts
        mask = await (SecretMask.open if has_new_text else SecretMask.for_stored_text)(self.vault, goal.workspace_id)
        return await self._replace(goal, mask, lambda stored: _admitted(_edited(stored, changes), mask))

    async def set_plan(self, goal: Goal, plan: Json) -> Goal:
        mask = await self.mask_of(goal)

        def with_plan(stored: Goal) -> Goal:
            if not stored.asks_the_same_as(goal):
                message = f"The goal {excerpt(stored.title)} was changed while the model planned. Ask again."
                raise Problem("stale_revision", message)
            return replace(stored, current_plan=plan).masked(mask)

        return await self._replace(goal, mask, with_plan)

    async def _replace(self, goal: Goal, mask: SecretMask, edit: Callable[[Goal], Goal]) -> Goal:
        def change(connection: Connection) -> Goal:
            stored = require_goal(connection, goal.workspace_id, goal.id).masked(mask)
            edited = replace(edit(stored), updated_at=now_ms())
            _check_title(connection, edited)
            _check_parent(connection, edited)
            connection.execute(update(goals).filter_by(id=goal.id).values(_row(edited)))
            if edited.has_ended:
                connection.execute(delete(goal_pins).filter_by(goal_id=goal.id))
            return edited

        return await self.database.write(change, goal.workspace_id)

    async def remove(self, goal: Goal) -> None:
        """Delete a goal with its links and pins. Its children move up to its parent."""

        def change(connection: Connection) -> None:
            parent_id = require_goal(connection, goal.workspace_id, goal.id).parent_goal_id
            children = update(goals).filter_by(workspace_id=goal.workspace_id, parent_goal_id=goal.id)
            connection.execute(children.values(parent_goal_id=parent_id))
            connection.execute(delete(goals).filter_by(id=goal.id))

        await self.database.write(change, goal.workspace_id)

    async def page(self, workspace_id: str, wanted: GoalFilter) -> list[Goal]:
        """The one that was last changed, or linked to, comes first."""
        columns = {"workspace_id": workspace_id, "status": wanted.status, "workspace": wanted.workspace}
        query = select(goals.c.id, goals.c.tags).filter_by(**{name: each for name, each in columns.items() if each})

        def read(connection: Connection) -> list[Goal]:
            rows = connection.execute(query.order_by(*_LATEST_FIRST))
            ids = [row.id for row in rows if not wanted.tag or wanted.tag in row.tags][wanted.offset :][: wanted.limit]
            return _load(connection, _GOALS.where(goals.c.id.in_(ids)).order_by(*_LATEST_FIRST))

        return await self._read(workspace_id, read)

    async def served_by(self, workspace_id: str, target_id: str) -> list[Goal]:
        linked = select(goal_links.c.goal_id).filter_by(target_id=target_id)
        query = _GOALS.filter_by(workspace_id=workspace_id).where(goals.c.id.in_(linked)).order_by(goals.c.id)
        return await self._read(workspace_id, lambda connection: _load(connection, query))

    async def tree(self, root: Goal, depth: int) -> Json:
        """The goal and `depth` levels under it, each level oldest first."""
        query = _GOALS.filter_by(workspace_id=root.workspace_id).order_by(goals.c.id)
        mask = await SecretMask.for_stored_text(self.vault, root.workspace_id)

        def read(connection: Connection) -> Json:
            children, level = defaultdict[str, list[Goal]](list), [root]
            for _ in range(depth + 1):  # the last level is only counted
                level = _load(connection, query.where(goals.c.parent_goal_id.in_([each.id for each in level])))
                for each in level:
                    children[each.parent_goal_id].append(each.masked(mask))
            return _branch(root, children, depth)

        return await self.database.read(read)

    async def pin(self, workspace_id: str, label: str, goal_id: str) -> GoalPin:
        place, now = {"workspace_id": workspace_id, "label": label}, now_ms()
        mask = await SecretMask.for_stored_text(self.vault, workspace_id)

        def change(connection: Connection) -> GoalPin:
            goal = require_goal(connection, workspace_id, goal_id)
            if goal.has_ended:
                raise Problem("invalid_request", f"This goal is {goal.status}. Make it active before you pin it.")
            connection.execute(delete(goal_pins).filter_by(**place))
            connection.execute(insert(goal_pins).values(goal_id=goal_id, pinned_at=now, **place))
            return GoalPin(goal.masked(mask), now)

        return await self.database.write(change, workspace_id)

    async def unpin(self, workspace_id: str, **columns: str) -> bool:
        removal = delete(goal_pins).filter_by(workspace_id=workspace_id, **columns)
        return await self.database.write(lambda connection: connection.execute(removal).rowcount > 0, workspace_id)

    async def pinned(self, workspace_id: str, label: str = "") -> GoalPin | None:
        query = _GOALS.add_columns(goal_pins.c.pinned_at).join(goal_pins, goal_pins.c.goal_id == goals.c.id)
        query = query.where(goal_pins.c.workspace_id == workspace_id, goal_pins.c.label == label)
        if not (row := await self.database.read(lambda connection: connection.execute(query).mappings().first())):
            return None
        fields = dict(row)
        pinned_at = fields.pop("pinned_at")
        return GoalPin(Goal(**fields).masked(await SecretMask.for_stored_text(self.vault, workspace_id)), pinned_at)

    async def pinned_ids(self, workspace_id: str) -> set[str]:
        """Under any label."""
        query = select(goal_pins.c.goal_id).filter_by(workspace_id=workspace_id)
        return await self.database.read(lambda connection: set(connection.scalars(query)))
