"""Who may write: each key's policy, and the operator's standing grants."""

from typing import Any

from sqlalchemy import Connection, Select, delete, func, insert, or_, select

from capabilities.basics import DAY_MS, OPERATOR, OWNER, Approver, Json, Policy, new_id, now_ms
from capabilities.errors import Problem, only_reads
from capabilities.registry.catalog import Catalog
from capabilities.runs.run import Run
from capabilities.store.database import Database
from capabilities.store.tables import api_keys, grants, revisions


def _current_grants() -> Select[Any]:
    return (
        select(
            grants.c.id.label("ref"), grants.c.key_id.label("keyId"), revisions.c.capability_id.label("capabilityId")
        )
        .add_columns(revisions.c.number.label("revision"), grants.c.expires_at.label("expiresAt"))
        .join_from(grants, revisions)
        .where(or_(grants.c.expires_at.is_(None), grants.c.expires_at > now_ms()))
        .order_by(grants.c.id)
    )


def refuse_if_only_reading(policy: Policy) -> None:
    """Unlike `deny`, this policy is not lifted by a grant."""
    if policy == "read":
        raise only_reads("write to a site")


def refuse_if_denied(policy: Policy) -> None:
    refuse_if_only_reading(policy)
    if policy == "deny":
        advice = "The operator can change that with `unbrowse keys policy` or `unbrowse grants create`."
        raise Problem("forbidden", f"This key may not write. {advice}")


def covers(approver: Approver | None, policy: Policy) -> bool:
    """Whether an approval that was given earlier is enough under the key's present policy."""
    return approver == "owner" or (approver == "caller" and policy != "owner")


class WritePermissions:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database, self._catalog = database, catalog

    async def policy_of(self, principal_id: str) -> Policy:
        """It is read anew each time, since it may have become stricter while a run waited."""
        if principal_id in (OPERATOR, OWNER):
            return "ask"
        query = select(api_keys.c.policy).filter_by(id=principal_id, revoked_at=None)
        policy: Policy | None = await self._database.read(lambda connection: connection.scalar(query))
        if policy is None:
            raise Problem("forbidden", "The key that began this run has been revoked.")
        return policy

    async def only_reads(self, principal_id: str) -> bool:
        return await self.policy_of(principal_id) == "read"

    async def policy_for(self, run: Run) -> Policy:
        """The policy for the run's write, or a Problem if it is denied."""
        policy = await self.policy_of(run.principal_id)
        refuse_if_only_reading(policy)
        if ref := run.request.authorization_ref:
            await self.require_grant(ref, run.principal_id, *run.pinned_revision)
            return "allow"
        approver = run.parent.approved_by if run.parent else None
        if approver == "grant":
            return "allow"
        refuse_if_denied(policy)
        if covers(approver, policy):
            return "allow"
        # A job's own `approval` decides for each write, once it is known what would be sent.
        return "ask" if run.by_job and policy == "allow" else policy

    async def grant(self, key_id: str, name: str, days: float | None) -> Json:
        """Let a key write with one revision of a tool. Whoever can edit the tool could otherwise send anything."""
        query = select(api_keys.c.workspace_id).filter_by(id=key_id, revoked_at=None)
        if not (workspace_id := await self._database.read(lambda connection: connection.scalar(query))):
            raise Problem("not_found", "No active key has that id. `unbrowse keys list` shows the ids.")
        if await self.only_reads(key_id):
            raise Problem("invalid_request", "That key only reads. For a grant, give it the policy `deny` first.")
        capability = await self._catalog.get(workspace_id, name)
        if not capability.harness.changes_a_site:
            raise Problem("invalid_request", f"{capability.id} only reads, so it needs no grant.")
        if capability.lifecycle == "observed":
            raise Problem("invalid_request", f"{capability.id} has values to explain first. Run it once to be asked.")
        revision = {"workspace_id": workspace_id, "capability_id": capability.id, "number": capability.revision}
        revision_id = select(revisions.c.id).filter_by(**revision).scalar_subquery()
        times = {"created_at": now_ms(), "expires_at": now_ms() + int(days * DAY_MS) if days else None}
        ref = new_id("grant")

        def change(connection: Connection) -> Json:
            connection.execute(insert(grants).values(id=ref, key_id=key_id, revision_id=revision_id, **times))
            return dict(connection.execute(_current_grants().where(grants.c.id == ref)).mappings().one())

        return await self._database.write(change)

    async def all_grants(self) -> list[Json]:
        return await self._database.read(lambda db: [dict(row) for row in db.execute(_current_grants()).mappings()])

    async def revoke(self, ref: str) -> None:
        if not await self._database.write(lambda db: db.execute(delete(grants).filter_by(id=ref)).rowcount):
            raise Problem("not_found", "No grant has that ref. `unbrowse grants list` shows them.")

    async def require_grant(self, ref: str, key_id: str, workspace_id: str, capability_id: str, revision: int) -> None:
        refuse_if_only_reading(await self.policy_of(key_id))
        query = _current_grants().add_columns(grants.c.created_at).where(grants.c.id == ref, grants.c.key_id == key_id)
        found = await self._database.read(lambda connection: connection.execute(query).first())
        if not found or found.capabilityId != capability_id:
            cause = "authorizationRef is not a current grant for this key and this capability."
        elif found.revision != revision:
            cause = f"The grant is for revision {found.revision} of this capability, which has changed since."
        elif await self._steps_changed_at(workspace_id, capability_id, revision) > found.created_at:
            cause = "A tool that this workflow writes with has changed since the grant was made."
        else:
            return
        raise Problem("forbidden", f"{cause} Leave it out, or ask the operator for a new one.")

    async def _steps_changed_at(self, workspace_id: str, capability_id: str, revision: int) -> int:
        harness = await self._catalog.pinned(workspace_id, capability_id, revision)
        if not (harness and harness.writing_steps):
            return 0
        newest = select(func.max(revisions.c.created_at)).where(
            revisions.c.workspace_id == workspace_id,
            revisions.c.capability_id.in_([step.capability for step in harness.writing_steps]),
        )
        return await self._database.read(lambda connection: connection.scalar(newest)) or 0
