"""Learn from a teacher: an uploaded recording, a demonstration in our browser, or a harness written by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from capabilities.basics import LARGEST_UPLOAD, Caller, Json
from capabilities.browser.renderer import Renderer
from capabilities.cluster.recordings import UploadedRecordings
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Findings, Report, SignedInWith, unreported
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.yaml_format import load_harness
from capabilities.learning.demonstrated_writes import WriteFinding, judge_writes
from capabilities.learning.extension import with_inputs_of
from capabilities.learning.lessons import (
    Compiled,
    LearnRequest,
    Teaching,
    compile_upload,
    read_stored_trace,
    teaching_of,
)
from capabilities.learning.login_setup import LoginSetup
from capabilities.learning.pipeline import LearningPipeline, LearningTask
from capabilities.learning.proof.recompiler import Compile
from capabilities.learning.restricted_keys import refuse_disguised_writes
from capabilities.learning.traces import TraceStore
from capabilities.recording.files import too_large
from capabilities.recording.model import Recording
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.catalog import Catalog
from capabilities.registry.workflows import linked
from capabilities.store.database import Database
from capabilities.store.spool import SpooledFile
from capabilities.web.messages import Request
from capabilities.web.text import excerpt
from vault.login import Login

# Beyond this, the worker's heap has grown so far that the process is not worth keeping.
_LARGE_UPLOAD_BYTES = 5 << 20


@dataclass(frozen=True)
class DemonstrationOutcome:
    learned: Capability | Problem
    result: Json | None
    """What the last page showed."""
    effects: list[Json]
    """What the demonstration itself sent that may have changed the site."""
    trace_id: str
    findings: Sequence[WriteFinding] = ()
    """One for each of the writes that were asked about."""


@dataclass(kw_only=True)
class _TeachTask(LearningTask):
    teaching: Teaching
    trace_id: str | None
    """None for an upload."""
    was_signed_in: bool
    is_relearned: bool = False

    async def review(self, revision: Revision) -> Revision:
        need = self.drafts[0].access.need
        # A session cookie in an upload may be an account's. Our own browser knows whether it had one.
        was_signed_in = self.was_signed_in or need == "certain" or (need == "likely" and self.trace_id is None)
        if tool := self.extends:  # its own recording is the one that it can be learned again from
            return replace(revision, trace_id=tool.trace_id, was_signed_in=was_signed_in or tool.was_signed_in)
        return replace(revision, trace_id=self.trace_id, was_signed_in=was_signed_in)

    async def merge(self, old: Harness, new: Harness) -> Harness:
        """Keep what the new lesson does not say: the title, and for the same task the actions that repair it."""
        if self.extends:
            return new
        new = with_inputs_of(old, new) if self.is_relearned else new
        metadata = {"webhook_trigger": old.metadata.webhook_trigger}
        repair = new.repair
        if not (self.teaching.title or self.teaching.goal):
            metadata["title"] = old.metadata.title
        if not self.teaching.replace:
            metadata["description"] = new.metadata.description or old.metadata.description
            if not (new.is_rendered or new.writes) and new.examples.keys() == old.examples.keys():
                repair = new.repair or old.repair
        return new.model_copy(update={"metadata": new.metadata.model_copy(update=metadata), "repair": repair})


class Learner:
    def __init__(
        self,
        database: Database,
        catalog: Catalog,
        recordings: UploadedRecordings,
        login_setup: LoginSetup,
        send: Renderer,
    ) -> None:
        self.pipeline = LearningPipeline(catalog, login_setup, send)
        self.traces = TraceStore(database)
        self._catalog = catalog
        self._recordings = recordings
        self._login_setup = login_setup

    async def learn_upload(self, caller: Caller, upload: SpooledFile | Json, report: Report = unreported) -> Capability:
        """Learn from a LearnRequest. It comes unparsed, since parsing a large one here would stall every other call."""
        files: list[SpooledFile] = []
        file_ids: list[str] = []

        async def compile_again(findings: Findings) -> list[Draft]:
            again = await self._compile(upload, files, unreported, findings)
            assert isinstance(again, Compiled)
            return again.drafts

        try:
            compiled = await self._compile(upload, files, report, Findings())
            while isinstance(compiled, LearnRequest):  # it names files, which only this process can look up
                file_ids = compiled.file_ids
                files = await self._uploaded_files(caller.workspace_id, file_ids)
                compiled = await self._compile(upload, files, report, Findings())
            if caller.is_restricted:  # an upload can call any request a sign-in, and the server would then send it
                drafts = [replace(each, access=replace(each.access, flow=None)) for each in compiled.drafts]
                compiled = replace(compiled, drafts=drafts)
            report("proving", 0, 1)
            capability = await self._learn(await self.task_for(caller, compiled, compile_again, report))
        finally:
            for file in files:
                if file.id not in file_ids:  # a copy from another node
                    self._recordings.spool.discard(file.id)
            if isinstance(upload, SpooledFile):
                self._recordings.spool.discard(upload.id)
        for file_id in file_ids:
            await self._recordings.use_up(file_id)
        return capability

    async def learn_demonstration(
        self,
        caller: Caller,
        recording: Recording,
        teaching: Teaching,
        account: SignedInWith,
        login: Login | None,
        *,
        writes_to_see: Sequence[Request] | None = None,
        report: Report = unreported,
    ) -> DemonstrationOutcome:
        """Learn from what our own browser recorded. Its trace is stored even if it gives no tool.

        With `writes_to_see`, each of them is judged, and a write teaches nothing until a page has shown its change.
        """
        demonstration = await self.pipeline.compile_demonstration(recording, teaching, account)
        trace_id = await self.traces.add(caller.workspace_id, demonstration.gzipped_trace)
        learned: Capability | Problem
        try:
            compiled = demonstration.compiled
            if isinstance(compiled, Problem):
                raise compiled
            if writes_to_see is not None and compiled.drafts[0].write_was_unseen:
                advice = "Go to a page that shows it, or load this one again, and then finish. Do not send it again."
                raise Problem("nothing_learned", f"No page has shown the change, so it may not have landed. {advice}")
            compile_again = self.pipeline.compiler_of(recording, replace(teaching.lesson, account=account))
            learned = await self._learn(await self.task_for(caller, compiled, compile_again, report, trace_id, login))
        except Problem as problem:
            learned = problem
        records = None if isinstance(learned, Problem) else learned.example_result
        findings: list[WriteFinding] = []
        if writes_to_see:
            lesson = replace(teaching.lesson, account=account)
            harness = None if isinstance(learned, Problem) else learned.harness
            findings = await self.pipeline.workers.run(judge_writes, recording, lesson, writes_to_see, harness)
        return DemonstrationOutcome(learned, records or demonstration.result, demonstration.effects, trace_id, findings)

    async def relearn(
        self, caller: Caller, name: str, report: Report = unreported, outputs: Json | list[Json] | None = None
    ) -> Capability:
        """Learn a tool again from its stored trace, with today's compiler and today's experiments."""
        old = await self._catalog.own(caller.workspace_id, name)
        if not old.trace_id:
            advice = f"Show the task again, or upload its HAR, with `replace: {old.id}`."
            raise Problem("invalid_request", f"{old.id} has no stored trace: only the browse tools keep one. {advice}")
        trace = await self.trace(caller.workspace_id, old.trace_id)
        recording, teaching = await self.pipeline.workers.run(read_stored_trace, trace), teaching_of(old)
        teaching = teaching.model_copy(update={"outputs": outputs or teaching.outputs})
        account = await self._login_setup.account_of(caller.workspace_id, old.harness)
        compile_with = self.pipeline.compiler_of(recording, replace(teaching.lesson, account=account))
        compiled = Compiled(await compile_with(Findings()), teaching)
        return await self._learn(
            await self.task_for(caller, compiled, compile_with, report, old.trace_id, relearned=old)
        )

    async def trace(self, workspace_id: str, trace_id: str) -> bytes:
        return await self.traces.get(workspace_id, trace_id)

    async def parse_harness(self, caller: Caller, source: bytes) -> Revision:
        harness = await self.pipeline.workers.run(load_harness, source)
        refuse_disguised_writes(caller, harness)
        try:
            return Revision(harness, source=source.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return Revision(harness, source="")  # YAML also allows UTF-16; such a file is exported afresh

    async def import_harness(self, caller: Caller, source: bytes) -> Capability:
        revision = await linked(self._catalog, caller.workspace_id, await self.parse_harness(caller, source))
        saved = await self._catalog.save(caller.workspace_id, revision)
        return await self._catalog.with_replacement_warning(caller.workspace_id, saved)

    async def _learn(self, task: LearningTask) -> Capability:
        return await self.keep(task, await self.pipeline.prove(task))

    async def keep(self, task: LearningTask, revision: Revision) -> Capability:
        learned = await self.pipeline.keep(task, revision)
        return await self._catalog.with_replacement_warning(task.caller.workspace_id, learned.capability)

    async def task_for(
        self,
        caller: Caller,
        compiled: Compiled,
        compile_again: Compile,
        report: Report,
        trace_id: str | None = None,
        login: Login | None = None,
        relearned: Capability | None = None,
    ) -> LearningTask:
        teaching = compiled.teaching
        named, verb = (teaching.extend, "extend") if teaching.extend else (teaching.replace, "replace")
        old = await self._catalog.own(caller.workspace_id, named) if named else None
        site = compiled.drafts[0].harness.metadata.site
        if old and old.harness.is_workflow:
            raise Problem("invalid_request", f"{old.id} is a workflow, which is written and not taught.")
        if old and old.site != site:
            message = f"This task is on {site}, so it cannot {verb} {old.id}. Leave out `{verb}`."
            raise Problem("invalid_request", message)
        return _TeachTask(
            caller=caller,
            drafts=compiled.drafts,
            compile=compile_again,
            report=report,
            login=login,
            wants_proof=compiled.prove,
            replaces=old,
            matches_by_title=bool(teaching.title or teaching.goal),
            teaching=teaching,
            trace_id=trace_id,
            was_signed_in=login is not None or bool(relearned and relearned.was_signed_in),
            is_relearned=relearned is not None,
            extends=old if teaching.extend else None,
        )

    async def _compile(
        self, upload: SpooledFile | Json, files: list[SpooledFile], report: Report, findings: Findings
    ) -> Compiled | LearnRequest:
        size = sum(each.size for each in (upload, *files) if isinstance(each, SpooledFile) and each.path.exists())
        is_large = size > _LARGE_UPLOAD_BYTES
        return await self.pipeline.workers.run(compile_upload, upload, files, report, findings, is_large=is_large)

    async def _uploaded_files(self, workspace_id: str, file_ids: list[str]) -> list[SpooledFile]:
        files = []
        for file_id in file_ids:
            if not (found := await self._recordings.find(workspace_id, file_id)):
                advice = "One is kept for an hour, or until it has been learned. Upload it with purpose=recording."
                raise Problem("invalid_request", f"No recording has the id {excerpt(file_id, 60)}. {advice}")
            files.append(found)
        if sum(each.size for each in files) > LARGEST_UPLOAD:
            raise too_large()
        return files
