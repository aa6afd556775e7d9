"""Learn capabilities: compile off the event loop, prove against the site, keep."""

import gzip
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from capabilities.basics import LARGEST_UPLOAD, Caller, Json, new_id, now_ms
from capabilities.cluster.recordings import UploadedRecordings
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Lesson, SignedInWith, unreported
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness
from capabilities.harness.yaml_format import load_harness
from capabilities.learning.lessons import (
    Compiled,
    Demonstrated,
    Report,
    Teaching,
    compile_demonstration,
    compile_drafts,
    compile_upload,
    shows_the_same,
)
from capabilities.learning.login_setup import LoginSetup
from capabilities.learning.proof import prove, unproved
from capabilities.learning.restricted_keys import refuse_disguised_writes, within_rights
from capabilities.learning.workers import WorkerPool
from capabilities.recording.files import too_large
from capabilities.recording.model import Recording
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.catalog import Catalog
from capabilities.store.database import Database
from capabilities.store.spool import SpooledFile
from capabilities.store.tables import revisions, traces
from capabilities.web.messages import Transport
from capabilities.web.text import excerpt
from vault.login import Login

_LARGE_LESSON = 5 << 20
_UNUSED_TRACE_MS = 7 * 24 * 3600 * 1000


class Learner:
    def __init__(
        self,
        database: Database,
        catalog: Catalog,
        recordings: UploadedRecordings,
        admission: LoginSetup,
        send: Transport,
    ) -> None:
        self._database, self._catalog, self._recordings = database, catalog, recordings
        self._admission, self._send = admission, send
        self._workers = WorkerPool()

    async def learn_upload(self, caller: Caller, upload: SpooledFile | Json, report: Report = unreported) -> Capability:
        """`upload` is a LearnRequest, still unparsed, since parsing a large one would stall every other call."""
        files: list[SpooledFile] = []
        file_ids: list[str] = []
        try:
            while not isinstance(compiled := await self._compile(upload, files, report), Compiled):
                files = await self._uploaded(caller.workspace_id, file_ids := compiled.file_ids)
        finally:
            copies = [file for file in files if file.id not in file_ids]
            for each in (*copies, *([upload] if isinstance(upload, SpooledFile) else [])):
                self._recordings.spool.discard(each.id)
        if caller.is_restricted:  # an upload can call any request a sign-in, and the server would then send it
            drafts = [replace(each, access=replace(each.access, flow=None)) for each in compiled.drafts]
            compiled = replace(compiled, drafts=drafts)
        report("proving", 0, 1)
        capability = await self.keep(caller, compiled)
        for file_id in file_ids:
            await self._recordings.use_up(file_id)
        return capability

    async def _compile(self, upload: SpooledFile | Json, files: list[SpooledFile], report: Report) -> Any:
        size = sum(each.size for each in (upload, *files) if isinstance(each, SpooledFile) and each.path.exists())
        return await self._workers.run(compile_upload, upload, files, report, is_large=size > _LARGE_LESSON)

    async def _uploaded(self, workspace_id: str, file_ids: list[str]) -> list[SpooledFile]:
        files = []
        for file_id in file_ids:
            if not (found := await self._recordings.find(workspace_id, file_id)):
                advice = "One is kept for an hour, or until it has been learned. Upload it with purpose=recording."
                raise Problem("invalid_request", f"No recording has the id {excerpt(file_id, 60)}. {advice}")
            files.append(found)
        if sum(each.size for each in files) > LARGEST_UPLOAD:
            raise too_large()
        return files

    async def study(self, recording: Recording, teaching: Teaching, account: SignedInWith) -> Demonstrated:
        return await self._workers.run(compile_demonstration, recording, teaching, account)

    async def drafts_of(self, recording: Recording, lesson: Lesson) -> list[Draft]:
        return await self._workers.run(compile_drafts, recording, lesson)

    async def is_as_taught(self, workspace_id: str, trace_id: str, studied: Demonstrated) -> bool:
        return await self._workers.run(shows_the_same, await self.trace(workspace_id, trace_id), studied.result)

    async def keep(
        self, caller: Caller, compiled: Compiled, trace_id: str | None = None, login: Login | None = None
    ) -> Capability:
        workspace_id, teaching = caller.workspace_id, compiled.teaching
        old = await self._catalog.own(workspace_id, teaching.replace) if teaching.replace else None
        if old and old.harness.metadata.site != (site := compiled.drafts[0].harness.metadata.site):
            raise Problem(
                "invalid_request", f"This task is on {site}, so it cannot replace {old.id}. Leave out `replace`."
            )
        need = compiled.drafts[0].access.need
        # A session cookie in an upload may be an account's. Our own browser knows whether it had one.
        was_signed_in = login is not None or need == "certain" or (need == "likely" and trace_id is None)
        revision = replace(await self.proved(caller, compiled, login), trace_id=trace_id, was_signed_in=was_signed_in)
        is_titled = bool(teaching.title or teaching.goal)
        old = old or await self._catalog.same_task(workspace_id, revision.harness, is_titled=is_titled)
        if old:
            revision = replace(revision, harness=_building_on(old.harness, revision.harness, teaching))
        return await self._catalog.save(workspace_id, revision, replace=old.id if old else None)

    async def proved(self, caller: Caller, compiled: Compiled, login: Login | None) -> Revision:
        if faults := lint(compiled.drafts[0].harness):
            raise Problem("nothing_learned", f"The recorded requests do not make a valid harness: {faults[0][1]}.")
        drafts = [within_rights(caller, draft) for draft in compiled.drafts if not lint(draft.harness)]
        admitted = await self._admission.admit(caller, drafts, login, prove=compiled.prove)
        verdict = (
            await prove(admitted.drafts, self._send, admitted.call, admitted.session)
            if compiled.prove and not admitted.why_unproved
            else unproved(admitted.drafts, admitted.why_unproved or "proving was turned off.")
        )
        return replace(verdict, notes=[*verdict.notes[:1], *admitted.notes, *verdict.notes[1:]])

    async def authored(self, caller: Caller, source: bytes) -> Revision:
        harness = await self._workers.run(load_harness, source)
        refuse_disguised_writes(caller, harness)
        try:
            return Revision(harness, source=source.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return Revision(harness, source="")  # YAML also allows UTF-16; such a file is exported afresh

    async def import_harness(self, caller: Caller, source: bytes) -> Capability:
        return await self._catalog.save(caller.workspace_id, await self.authored(caller, source))

    async def keep_trace(self, workspace_id: str, gzipped: bytes) -> str:
        trace_id, now = new_id("trace"), now_ms()
        is_unused = traces.c.id.not_in(select(revisions.c.trace_id).where(revisions.c.trace_id.is_not(None)))

        def change(connection: Connection) -> None:
            connection.execute(delete(traces).where(traces.c.created_at < now - _UNUSED_TRACE_MS, is_unused))
            connection.execute(
                insert(traces).values(id=trace_id, workspace_id=workspace_id, gzipped=gzipped, created_at=now)
            )

        await self._database.write(change)
        return trace_id

    async def trace(self, workspace_id: str, trace_id: str) -> bytes:
        query = select(traces.c.gzipped).filter_by(workspace_id=workspace_id, id=trace_id)
        found = await self._database.read(lambda db: (gzipped := db.scalar(query)) and gzip.decompress(gzipped))
        if not found:
            raise Problem("not_found", "No such trace. Its id is the `traceId` that unbrowse_browse_finish returned.")
        return found


def _building_on(old: Harness, new: Harness, teaching: Teaching) -> Harness:
    """What the new lesson does not say stays: the title, and for the same task the actions that repair it."""
    named = {"title": old.metadata.title} if not teaching.title and not teaching.goal else {}
    described = {"description": new.metadata.description or old.metadata.description} if not teaching.replace else {}
    is_alike = not (teaching.replace or new.is_rendered or new.writes) and new.examples.keys() == old.examples.keys()
    repair = new.repair or (old.repair if is_alike else None)
    kept = {**named, **described, "webhook_trigger": old.metadata.webhook_trigger}
    return new.model_copy(update={"metadata": new.metadata.model_copy(update=kept), "repair": repair})
