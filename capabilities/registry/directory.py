"""What a workspace can call, as lists: its tools, its skills and its sites."""

import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select, tuple_

from capabilities.basics import PUBLIC, PUBLIC_PREFIX, Caller, Json
from capabilities.errors import Problem
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog, current, load
from capabilities.registry.tool_names import HASH_SUFFIX_LENGTH, skill_names
from capabilities.store.database import Database
from capabilities.store.tables import adoptions, capabilities, revisions
from capabilities.web.text import excerpt
from capabilities.web.urls import as_site


def is_offered(workspace_id: str) -> ColumnElement[bool]:
    """Whether a row is the workspace's own, or is public and no copy of its own."""
    own = capabilities.alias()
    copies = select(own.c.published_as).where(own.c.workspace_id == workspace_id, own.c.published_as.is_not(None))
    return and_(capabilities.c.workspace_id.in_((workspace_id, PUBLIC)), capabilities.c.id.not_in(copies))


@dataclass(frozen=True)
class ToolDirectory:
    database: Database
    catalog: Catalog

    async def tools(
        self, workspace_id: str, site: str | None, cursor: str | None, limit: int
    ) -> tuple[list[Capability], str | None]:
        """List a page of one site's tools, or of its own and the public ones that it has used, the newest last."""
        used = select(adoptions.c.created_at).filter_by(workspace_id=workspace_id, capability_id=capabilities.c.id)
        since = capabilities.c.created_at if site else func.coalesce(used.scalar_subquery(), capabilities.c.created_at)
        mine = or_(
            capabilities.c.workspace_id == workspace_id, and_(capabilities.c.workspace_id == PUBLIC, used.exists())
        )
        wanted = and_(is_offered(workspace_id), capabilities.c.site == site) if site else mine
        keys = select(since, capabilities.c.id).where(wanted).order_by(since, capabilities.c.id).limit(limit + 1)
        if cursor:
            if not (place := re.fullmatch(r"([0-9]{1,15}) (\S+)", cursor)):
                raise Problem("invalid_request", "That is no cursor of this list. Begin again without one.")
            keys = keys.where(tuple_(since, capabilities.c.id) > (int(place[1]), place[2]))

        def query(connection: Connection) -> tuple[list[Capability], str | None]:
            rows = connection.execute(keys).all()
            next_cursor = "{} {}".format(*rows[limit - 1]) if len(rows) > limit else None
            return by_ids(connection, workspace_id, [row.id for row in rows[:limit]]), next_cursor

        return await self.database.read(query)

    async def named_like(self, workspace_id: str, text: str, site: str | None, limit: int) -> list[str]:
        """The ids of the tools that have this text in their title, name or id, its own first."""
        names = (revisions.c.harness["metadata", "title"].as_string(), capabilities.c.tool_name, capabilities.c.id)
        query = current(workspace_id, PUBLIC).with_only_columns(capabilities.c.id).limit(limit)
        query = query.where(is_offered(workspace_id), or_(*(name.icontains(text, autoescape=True) for name in names)))
        if site:
            query = query.where(capabilities.c.site == site)
        return await self.database.read(lambda connection: list(connection.scalars(query)))

    async def offered(self, workspace_id: str) -> list[Capability]:
        query = current(workspace_id, PUBLIC).where(is_offered(workspace_id))
        return await self.database.read(lambda connection: load(connection, query))

    async def with_trigger(self, workspace_id: str, trigger: str) -> list[Capability]:
        """List only its own: nobody else decides what a workspace's webhook runs."""
        query = current(workspace_id).where(revisions.c.harness["metadata", "webhookTrigger"].as_string() == trigger)
        return await self.database.read(lambda connection: load(connection, query))

    async def sites(self, workspace_id: str) -> list[Json]:
        query = select(capabilities.c.site.label("host"), func.count().label("toolCount"))
        query = query.where(is_offered(workspace_id)).group_by(capabilities.c.site).order_by(capabilities.c.site)
        return await self.database.read(lambda connection: [dict(row) for row in connection.execute(query).mappings()])

    async def require_site(self, workspace_id: str, host: str) -> str:
        site = as_site(host)
        query = select(capabilities.c.id).where(is_offered(workspace_id), capabilities.c.site == site).limit(1)
        if not await self.database.read(lambda connection: connection.scalar(query)):
            advice = "`unbrowse sites` lists those that have, and `unbrowse index URL` finds some."
            raise Problem("not_found", f"The site {excerpt(site, 100)} has no tools. {advice}")
        return site

    async def site_for(self, caller: Caller, host: str | None) -> str | None:
        """The site whose tools the caller asks for, or None for all of them."""
        if caller.site and not (host and as_site(host) == caller.site):
            raise caller.beyond_its_site()
        return await self.require_site(caller.workspace_id, host) if host else None

    async def on_site(self, workspace_id: str, site: str) -> list[Capability]:
        query = current(workspace_id, PUBLIC).where(is_offered(workspace_id), capabilities.c.site == site)
        return await self.database.read(lambda connection: load(connection, query))

    async def tool_on_site(self, workspace_id: str, site: str, name: str) -> Capability:
        """Get a tool by its id, its name, or the last part of its id."""
        for each in (name, f"learned.{site}.{name}", f"{PUBLIC_PREFIX}{site}.{name}"):
            if (found := await self.catalog.find(workspace_id, each)) and found.site == site:
                return found
        names = ", ".join(each.tool_name for each in (await self.on_site(workspace_id, site))[:20]) or "none"
        raise Problem("not_found", f"{excerpt(site, 100)} has no tool {excerpt(name, 100)}. Its tools are: {names}.")

    async def skill_name(self, workspace_id: str, capability_id: str) -> str:
        """Name a skill. The oldest capability of a name keeps it, so that a name does not change its meaning."""
        plain, distinct = skill_names(capability_id)
        return plain if await self.skill_called(workspace_id, plain) == capability_id else distinct

    async def skill_called(self, workspace_id: str, name: str) -> str | None:
        alike = capabilities.c.id.contains(f".{name[:-HASH_SUFFIX_LENGTH]}", autoescape=True)
        query = select(capabilities.c.id).where(is_offered(workspace_id), alike).order_by(capabilities.c.created_at)
        ids = await self.database.read(lambda connection: list(connection.scalars(query.order_by(capabilities.c.id))))
        return next((each for each in ids if name in skill_names(each)), None)


def by_ids(connection: Connection, workspace_id: str, ids: list[str]) -> list[Capability]:
    """Load capabilities in the order given, without those that have gone."""
    found = {c.id: c for c in load(connection, current(workspace_id, PUBLIC).where(capabilities.c.id.in_(ids)))}
    return [found[each] for each in ids if each in found]
