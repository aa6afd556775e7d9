"""The public registry: what enters it, and what leaves."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select, update

from capabilities.basics import PUBLIC, PUBLIC_PREFIX, Caller, Json, now_ms
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.slots import check_inputs
from capabilities.harness.values import Scalar
from capabilities.harness.yaml_format import load_harness
from capabilities.offload.reads import try_read
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.catalog import Catalog, erase, if_current, store
from capabilities.registry.public_copy import is_fresh, public_copy, require_publishable, similar_values
from capabilities.registry.successes import SuccessRecorder
from capabilities.replay.execution import Execution
from capabilities.replay.trials import NOT_ASKED
from capabilities.store.database import Database
from capabilities.store.tables import capabilities, publications, revisions, runs
from capabilities.web.messages import Transport
from capabilities.web.text import excerpt

_MOST_TRIES = 3
_RECENT_RUNS = 50


@dataclass(frozen=True)
class PublicRegistry:
    database: Database
    catalog: Catalog
    successes: SuccessRecorder
    send: Transport

    async def publish(self, caller: Caller, name: str, given: Mapping[str, object]) -> Capability:
        """Prove a public copy with fresh inputs, and save it. Publishing again makes its next revision."""
        own = await self.catalog.own(caller.workspace_id, name)
        _require_unrestricted(caller)
        require_publishable(own)
        failure = "The lesson's own examples do not count."
        async for inputs, may_be_shown in self._fresh_inputs(caller.workspace_id, own, given):
            copy = public_copy(own.harness, inputs if may_be_shown else {})
            trial = await try_read(Execution(copy, inputs, self.send))
            if not (trial.problem or trial.is_empty):
                public = await self._store(caller.workspace_id, own, copy, inputs)
                await self.successes.note_success(PUBLIC, public.id, public.revision, trial.result)
                return await self.catalog.get(PUBLIC, public.id)
            failure = f"It tried {excerpt(as_text(inputs))}. " if may_be_shown and inputs else ""
            failure += trial.problem.message if trial.problem else "That found nothing."
            if trial.code in NOT_ASKED:
                break
        needed = ", ".join(name for name, slot in own.harness.inputs.items() if slot.is_required)
        advice = f" Give `inputs` with other values for {needed}; they become its examples." if needed else ""
        raise Problem("proof_failed", f"A copy must pass with fresh inputs before it is public. {failure}{advice}")

    async def withdraw(self, caller: Caller, name: str) -> str:
        """Delete a public copy, for its publisher or for the operator."""
        found = await self.catalog.get(caller.workspace_id, name)
        public_id = found.id if found.is_public else found.published_as
        if not public_id:
            raise Problem("not_found", f"{found.id} is not published.")
        _require_unrestricted(caller)
        query = select(publications.c.publisher).filter_by(capability_id=public_id)
        if not (publisher := await self.database.read(lambda connection: connection.scalar(query))):
            raise Problem("forbidden", f"{public_id} is in the starter pack, which UNBROWSE_STARTER_PACK chooses.")
        if publisher != caller.workspace_id and not caller.is_owner:
            raise Problem("forbidden", "Only the workspace that published it, or the operator, can withdraw it.")

        def change(connection: Connection) -> None:
            original = update(capabilities).filter_by(workspace_id=publisher, published_as=public_id)
            connection.execute(original.filter_by(lifecycle="published").values(lifecycle="validated"))
            connection.execute(original.values(published_as=None))
            erase(connection, PUBLIC, public_id)

        await self.catalog.delete(change, PUBLIC)
        return public_id

    async def stock(self, files: Mapping[str, str]) -> None:
        """Make these harnesses the starter pack. Nobody is contacted, and a file that is known is not read again."""
        stocked = (
            select(revisions.c.source, capabilities.c.id)
            .join_from(capabilities, revisions)
            .where(capabilities.c.workspace_id == PUBLIC, revisions.c.source.is_not(None))
        )
        stocked_before = dict(await self.database.read(lambda connection: connection.execute(stocked).tuples().all()))
        new = [_starter_revision(name, source) for name, source in files.items() if source not in stocked_before]

        def change(connection: Connection) -> None:
            known = dict(connection.execute(stocked).tuples().all())  # another node may have begun beside this one
            kept = {known[source] for source in files.values() if source in known}
            for revision in (each for each in new if each.source not in known):
                metadata = revision.harness.metadata
                row = {"capability_id": f"{PUBLIC_PREFIX}{metadata.site}.{metadata.name}"}
                if not connection.scalar(select(publications.c.publisher).filter_by(**row)):
                    kept.add(store(connection, PUBLIC, revision))
                    _record_publication(connection, row["capability_id"], None, revision.harness.examples)
            for capability_id in set(known.values()) - kept:
                erase(connection, PUBLIC, capability_id)

        await self.catalog.change(change, PUBLIC)

    async def _fresh_inputs(
        self, workspace_id: str, own: Capability, given: Mapping[str, object]
    ) -> AsyncIterator[tuple[dict[str, Scalar], bool]]:
        """Yield inputs to try, and whether they may be shown: the site's words may, and earlier runs' may not."""
        harness = own.harness
        needed = [name for name, slot in harness.inputs.items() if slot.is_required]
        if given or not needed:
            check_inputs(harness.inputs, given)
            if (inputs := _if_fresh(harness, given)) is not None:
                yield inputs, True
            return
        if len(needed) == 1 and needed[0] in harness.examples:
            example = await try_read(Execution(harness, harness.examples, self.send))
            if example.problem and example.code in NOT_ASKED:
                raise example.problem
            for value in similar_values(harness.examples[needed[0]], example.result)[:_MOST_TRIES]:
                if inputs := _if_fresh(harness, {needed[0]: value}):
                    yield inputs, True
        query = select(runs.c.request).filter_by(workspace_id=workspace_id, capability_id=own.id, status="succeeded")
        query = query.order_by(runs.c.id.desc()).limit(_RECENT_RUNS)
        requests = await self.database.read(lambda connection: list(connection.scalars(query)))
        earlier = [inputs for request in requests if (inputs := _if_fresh(harness, request.get("input", {})))]
        for inputs in earlier[:_MOST_TRIES]:
            yield inputs, False

    async def _store(self, workspace_id: str, own: Capability, copy: Harness, inputs: Json) -> Capability:
        revision = Revision(copy, "published", ["A workspace of this server published it. Its words are theirs."])
        row = {"workspace_id": workspace_id, "id": own.id}

        def change(connection: Connection) -> str:
            mark = if_current(workspace_id, own.id, own.revision).values(lifecycle="published")
            if not connection.execute(mark).rowcount:
                raise Problem("stale_revision", f"{own.id} was changed meanwhile. Publish it again.")
            earlier = connection.scalar(select(capabilities.c.published_as).filter_by(**row))
            public_id = store(connection, PUBLIC, revision, earlier)
            connection.execute(update(capabilities).filter_by(**row).values(published_as=public_id))
            _record_publication(connection, public_id, workspace_id, inputs)
            return public_id

        return await self.catalog.get(PUBLIC, await self.catalog.change(change, PUBLIC))


def _require_unrestricted(caller: Caller) -> None:
    if caller.is_restricted:
        raise Problem("forbidden", "A key that may not write cannot change the public registry. Ask the operator.")


def _if_fresh(harness: Harness, given: Mapping[str, object]) -> dict[str, Scalar] | None:
    try:
        inputs = {name: value for name, value in check_inputs(harness.inputs, given).items() if name in given}
    except Problem:
        return None
    return inputs if is_fresh(harness, inputs) else None


def _starter_revision(name: str, source: str) -> Revision:
    try:
        revision = Revision(load_harness(source), notes=["From the starter pack."], source=source)
        require_publishable(revision)
    except Problem as problem:
        raise Problem("invalid_settings", f"UNBROWSE_STARTER_PACK: {name}: {problem.message}") from None
    return revision


def _record_publication(connection: Connection, capability_id: str, publisher: str | None, inputs: Json) -> None:
    state = {"inputs": inputs, "checked_at": now_ms() if publisher else None, "failures": 0}
    if not connection.execute(update(publications).filter_by(capability_id=capability_id).values(state)).rowcount:
        connection.execute(insert(publications).values(capability_id=capability_id, publisher=publisher, **state))
