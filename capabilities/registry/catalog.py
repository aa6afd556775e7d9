"""Each workspace's capabilities, and the public ones. A revision is never changed once it is written."""

import dataclasses
import difflib
from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeVar

from sqlalchemy import ColumnElement, Connection, Select, Update, delete, func, insert, or_, select, update

from capabilities.basics import PUBLIC, PUBLIC_PREFIX, Json, new_id, now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.registry.capability import (
    Capability,
    Revision,
    replacement_warning,
    second_tool_warning,
    shape_of_result,
    signature,
    without_lineage,
)
from capabilities.registry.tool_names import flat, tool_name
from capabilities.store.tables import adoptions, capabilities, publications, revisions, traces

T = TypeVar("T")
_MOST_CACHED = 1000
_CONTENT = [
    revisions.c[name] for name in ("harness", "source", "notes", "dropped", "experiments", "trace_id", "was_signed_in")
]


def current(*workspace_ids: str) -> Select[Any]:
    """Select these workspaces' capabilities at their current revisions, for `load`."""
    names = ("id", "tool_name", "lifecycle", "quarantine", "published_as", "seen_schema")
    return (
        select(*(capabilities.c[name] for name in names), revisions.c.number.label("revision"), *_CONTENT)
        .join_from(capabilities, revisions)
        .where(capabilities.c.workspace_id.in_(workspace_ids))
        .order_by(capabilities.c.workspace_id == PUBLIC, capabilities.c.created_at, capabilities.c.id)
    )


def load(connection: Connection, query: Select[Any]) -> list[Capability]:
    rows = connection.execute(query).mappings()
    return [Capability(**{**row, "harness": Harness.model_validate(row["harness"])}) for row in rows]


def holder_of(workspace_id: str, capability_id: str) -> str:
    return PUBLIC if capability_id.startswith(PUBLIC_PREFIX) else workspace_id


def _is_named(name: str) -> ColumnElement[bool]:
    if "__" in name or "." in name:
        return or_(capabilities.c.id == name, capabilities.c.tool_name == name)
    return func.replace(capabilities.c.tool_name, "__", "_") == name


def _called(connection: Connection, workspace_id: str, name: str) -> list[Capability]:
    """A renamed tool answers to the names that it had, too."""
    if found := load(connection, current(workspace_id, PUBLIC).where(_is_named(name))):
        return found
    earlier = revisions.alias()
    was_named = or_(earlier.c.tool_name == name, func.replace(earlier.c.tool_name, "__", "_") == name)
    last = select(earlier.c.capability_id).where(earlier.c.workspace_id == workspace_id, was_named)
    renamed = connection.scalar(last.order_by(earlier.c.created_at.desc()).limit(1))
    return load(connection, current(workspace_id).where(capabilities.c.id == renamed)) if renamed else []


class Catalog:
    def __init__(self, node: ClusterNode) -> None:
        self.listeners: list[Callable[[str], Awaitable[None]]] = []
        """Each is told the id of a workspace whose tool list has changed, or PUBLIC if any may have."""
        self.deletion_listeners: list[Callable[[], Awaitable[None]]] = []
        """Each is called after a tool has been deleted, on the node that deleted it."""
        self._node = node
        self._database = node.database
        self._cache: dict[tuple[str, str], Capability] = {}
        node.on("catalog", self._on_change)

    async def all(self, workspace_id: str) -> list[Capability]:
        return await self._database.read(lambda connection: load(connection, current(workspace_id)))

    async def count_by(self, column: Literal["site", "lifecycle"], *workspace_ids: str) -> dict[str, int]:
        group = capabilities.c[column]
        query = select(group, func.count()).where(capabilities.c.workspace_id.in_(workspace_ids)).group_by(group)
        return await self._database.read(lambda connection: {row[0]: row[1] for row in connection.execute(query)})

    async def get(self, workspace_id: str, name: str) -> Capability:
        if not (found := await self.find(workspace_id, name)):
            raise await self._not_found(workspace_id, name)
        return found

    async def find(self, workspace_id: str, name: str) -> Capability | None:
        """Look up the workspace's own capability, or a public one, by its id or its tool's name."""
        cache = self._cache
        if found := cache.get((workspace_id, name)):
            return found
        loaded = await self._database.read(lambda connection: _called(connection, workspace_id, name))
        if not loaded:
            return None
        if len(cache) >= _MOST_CACHED:
            del cache[next(iter(cache))]
        # A change during the read replaced the cache, so a stale row lands in the old one.
        cache[workspace_id, name] = loaded[0]
        return loaded[0]

    async def own(self, workspace_id: str, name: str) -> Capability:
        """Get one that the workspace may change."""
        if (found := await self.get(workspace_id, name)).is_public:
            advice = "Export its harness and import that, for a copy of your own."
            raise Problem("forbidden", f"{found.id} is public, and cannot be changed. {advice}")
        return found

    async def pinned(self, workspace_id: str, capability_id: str, number: int) -> Harness | None:
        found = await self.at_revision(workspace_id, capability_id, number)
        return found.harness if found else None

    async def at_revision(self, workspace_id: str, capability_id: str, number: int) -> Capability | None:
        naming = (revisions.c.capability_id.label("id"), revisions.c.tool_name, revisions.c.number.label("revision"))
        query = select(*naming, *_CONTENT).filter_by(
            workspace_id=holder_of(workspace_id, capability_id), capability_id=capability_id, number=number
        )
        return next(iter(await self._database.read(lambda connection: load(connection, query))), None)

    async def history(self, workspace_id: str, capability_id: str) -> list[Json]:
        """List the revisions, newest first."""
        query = select(revisions.c.number, revisions.c.created_at, revisions.c.notes, revisions.c.source.is_not(None))
        query = query.filter_by(workspace_id=holder_of(workspace_id, capability_id), capability_id=capability_id)
        rows = await self._database.read(lambda db: db.execute(query.order_by(revisions.c.number.desc())).all())
        history = []
        for number, created_at, notes, is_edited in rows:
            note = next(iter(without_lineage(notes, number)), "")
            history.append({"revision": number, "createdAt": created_at, "edited": is_edited, "note": note})
        return history

    async def edited_for_same_task(self, workspace_id: str, harness: Harness) -> Capability | None:
        """Find one that a lesson of this task would have replaced, had it not been edited by hand."""
        alike = current(workspace_id).where(
            revisions.c.source.is_not(None), capabilities.c.signature == signature(harness)
        )
        return next(iter(await self._database.read(lambda connection: load(connection, alike))), None)

    async def same_task(self, workspace_id: str, harness: Harness, *, is_titled: bool) -> Capability | None:
        """Find one with the same requests, or one that its teacher gave the same title, inputs and outputs."""

        def title_key(each: Harness) -> object:
            metadata = each.metadata
            return metadata.title, metadata.description, each.examples.keys(), bool(each.writes), shape_of_result(each)

        # What someone has edited by hand is replaced only when they ask.
        learned = current(workspace_id).where(revisions.c.source.is_(None))
        alike = learned.where(capabilities.c.signature == signature(harness))
        found = await self._database.read(lambda connection: load(connection, alike))
        if is_titled and not found:
            on_site = learned.where(capabilities.c.site == harness.metadata.site)
            others = await self._database.read(lambda connection: load(connection, on_site))
            found = [each for each in others if title_key(each.harness) == title_key(harness)]
        return next(iter(found), None)

    async def save(
        self,
        workspace_id: str,
        revision: Revision,
        *,
        replace: str | None = None,
        tool: str | None = None,
        based_on: Capability | None = None,
    ) -> Capability:
        """Save a revision. One written by hand is known by its site and name. `tool` is a new name, if it is free.

        With `based_on`, nothing is saved unless that is still the tool's current revision.
        """

        def change(connection: Connection) -> Capability:
            if based_on:
                _require_current(connection, workspace_id, based_on)
            capability_id = store(connection, workspace_id, revision, replace, tool)
            return load(connection, current(workspace_id).where(capabilities.c.id == capability_id))[0]

        return await self.change(change, workspace_id)

    async def with_replacement_warning(self, workspace_id: str, saved: Capability) -> Capability:
        """Tell the teacher if the revision that was just saved took another's place, or was kept from doing so."""
        if saved.revision > 1 and (replaced := await self.at_revision(workspace_id, saved.id, saved.revision - 1)):
            return dataclasses.replace(saved, warning=replacement_warning(replaced))
        if saved.source is None and (edited := await self.edited_for_same_task(workspace_id, saved.harness)):
            return dataclasses.replace(saved, warning=second_tool_warning(edited))
        return saved

    async def quarantine(self, workspace_id: str, capability_id: str, number: int, why: str) -> None:
        change = if_current(workspace_id, capability_id, number).values(lifecycle="quarantined", quarantine=why)
        await self.change(lambda connection: connection.execute(change), workspace_id)

    async def remove(self, workspace_id: str, name: str, *, based_on: Capability | None = None) -> str:
        """Delete a capability with its published copy. A public tool only leaves the workspace's tool list."""
        found = await self.get(workspace_id, name)

        def change(connection: Connection) -> None:
            if based_on:
                _require_current(connection, workspace_id, based_on)
            connection.execute(delete(adoptions).filter_by(workspace_id=workspace_id, capability_id=found.id))
            if not found.is_public:
                erase(connection, workspace_id, found.id)

        await self.delete(change, PUBLIC if found.published_as else workspace_id)
        return found.id

    async def delete(self, change: Callable[[Connection], None], workspace_id: str) -> None:
        """Make a change that erases a tool."""
        await self.change(change, workspace_id)
        for listener in self.deletion_listeners:
            await listener()

    async def change(self, change: Callable[[Connection], T], workspace_id: str | None) -> T:
        """Make any change to these tables. With a workspace, its tool list is announced as changed."""
        outcome = await self._node.write(change, "catalog", workspace_id or "")
        await self._on_change(workspace_id or "")
        return outcome

    async def announce(self, workspace_id: str) -> None:
        await self._node.announce("catalog", workspace_id)
        await self._notify_listeners(workspace_id)

    async def _on_change(self, workspace_id: str) -> None:
        self._cache = {}
        if workspace_id:
            await self._notify_listeners(workspace_id)

    async def _notify_listeners(self, workspace_id: str) -> None:
        for listener in self.listeners:
            await listener(workspace_id)

    async def _not_found(self, workspace_id: str, name: str) -> Problem:
        query = select(capabilities.c.id).filter_by(workspace_id=workspace_id).limit(_MOST_CACHED)
        known = await self._database.read(lambda connection: list(connection.scalars(query)))
        close = difflib.get_close_matches(name[:200], known, n=5, cutoff=0)
        if name.startswith(PUBLIC_PREFIX):
            advice = "Its publisher may have withdrawn it. unbrowse_discover finds the public tools."
        elif close:
            advice = f"The closest are: {', '.join(close)}."
        else:
            advice = "Nothing has been learned yet; unbrowse_discover finds public tools."
        return Problem("not_found", f"No capability is called {name[:200]!r}. {advice}")


def if_current(workspace_id: str, capability_id: str, number: int) -> Update:
    """Begin an update of a capability's row that applies only while this revision is its current one."""
    key = {"workspace_id": holder_of(workspace_id, capability_id), "capability_id": capability_id, "number": number}
    return update(capabilities).where(
        capabilities.c.revision_id == select(revisions.c.id).filter_by(**key).scalar_subquery()
    )


def _require_current(connection: Connection, workspace_id: str, seen: Capability) -> None:
    row = current(holder_of(workspace_id, seen.id)).where(capabilities.c.id == seen.id)
    number = connection.scalar(row.with_only_columns(revisions.c.number))
    if number != seen.revision:
        cause = f"is at revision {number} now, not {seen.revision}" if number else "has been deleted"
        raise Problem("stale_revision", f"{seen.id} {cause}, so nothing was changed. Look at it, and try again.")


def store(
    connection: Connection, workspace_id: str, revision: Revision, replace: str | None = None, tool: str | None = None
) -> str:
    """Save as `Catalog.save` does, within a larger change."""
    capability_id, named = _choose_id(connection, workspace_id, revision, replace)
    key = {"workspace_id": workspace_id, "capability_id": capability_id}
    number = (connection.scalar(select(func.max(revisions.c.number)).filter_by(**key)) or 0) + 1
    lineage = [f"Replaced revision {number - 1} of {capability_id}."] if number > 1 else []
    row = {"workspace_id": workspace_id, "id": capability_id}
    naming = {"tool_name": _tool_name_for(connection, row, named, tool)}
    content: Json = {name: getattr(revision, name) for name in ("source", "trace_id", "was_signed_in")}
    content |= {"harness": named.to_document(), "notes": [*lineage, *revision.notes], "dropped": list(revision.dropped)}
    content["experiments"] = list(revision.experiments)
    revision_id = new_id("rev")
    connection.execute(
        insert(revisions).values(id=revision_id, number=number, created_at=now_ms(), **key, **content, **naming)
    )
    state = {"signature": signature(named), "revision_id": revision_id, "quarantine": revision.quarantine, **naming}
    state |= {"lifecycle": "observed" if named.unexplained else revision.lifecycle, "seen_schema": None}
    if number > 1:
        connection.execute(update(capabilities).filter_by(**row).values(state))
    else:
        connection.execute(insert(capabilities).values(created_at=now_ms(), site=named.metadata.site, **row, **state))
    return capability_id


def erase(connection: Connection, workspace_id: str, capability_id: str) -> None:
    row = {"workspace_id": workspace_id, "id": capability_id}
    key = {"workspace_id": workspace_id, "capability_id": capability_id}
    if copy := connection.scalar(select(capabilities.c.published_as).filter_by(**row)):
        erase(connection, PUBLIC, copy)
    connection.execute(delete(traces).where(traces.c.id.in_(select(revisions.c.trace_id).filter_by(**key))))
    connection.execute(delete(capabilities).filter_by(**row))
    connection.execute(delete(revisions).filter_by(**key))
    connection.execute(delete(publications).filter_by(capability_id=capability_id))


def _choose_id(
    connection: Connection, workspace_id: str, revision: Revision, replace: str | None
) -> tuple[str, Harness]:
    """Return the id to save under, and the harness with the name that goes with it."""
    harness = revision.harness
    ids = select(capabilities.c.id).filter_by(workspace_id=workspace_id)
    prefix = PUBLIC_PREFIX if workspace_id == PUBLIC else "learned."
    base = capability_id = f"{prefix}{harness.metadata.site}.{harness.metadata.name}"
    if revision.source is not None:
        return base, harness
    # Two lessons of one task may end at the same moment. Two publishers of one task do not share a copy.
    if not replace and workspace_id != PUBLIC:
        same_task = ids.filter_by(signature=signature(harness)).join(revisions).where(revisions.c.source.is_(None))
        replace = connection.scalar(same_task)
    if replace:
        capability_id = replace
    else:
        number = 1
        while connection.scalar(ids.filter_by(id=capability_id)):
            number += 1
            capability_id = f"{base}_{number}"
    name = capability_id.rpartition(".")[2]
    return capability_id, harness.model_copy(update={"metadata": harness.metadata.model_copy(update={"name": name})})


def _tool_name_for(connection: Connection, row: dict[str, str], harness: Harness, wanted: str | None) -> str:
    def is_free(name: str) -> bool:
        holders = select(capabilities.c.id).filter_by(workspace_id=row["workspace_id"]).where(_is_named(flat(name)))
        # A program that still calls another tool by its old name must not reach this one.
        former = select(revisions.c.capability_id).filter_by(workspace_id=row["workspace_id"], tool_name=name)
        is_former = name != present and connection.scalar(former.where(revisions.c.capability_id != row["id"]))
        return connection.scalar(holders) in (None, row["id"]) and not is_former

    site, name = harness.metadata.site, harness.metadata.name
    present = connection.scalar(select(capabilities.c.tool_name).filter_by(**row))
    is_public = row["workspace_id"] == PUBLIC
    for candidate in (wanted, present, tool_name(site, name, is_public=is_public)):
        if candidate and is_free(candidate):
            return str(candidate)
    return tool_name(site, name, is_public=is_public, distinct=True)
