"""The one path from a recording to a saved tool: compile, prove, keep.

Teaching, repair and indexing each subclass `LearningTask`, which holds all that differs between them.
"""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from capabilities.basics import Caller
from capabilities.browser.renderer import Renderer
from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Findings, Lesson, Report, SignedInWith, unreported
from capabilities.compiler.pipeline import compile_recordings
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness
from capabilities.harness.values import slots_in
from capabilities.learning.extension import with_extension
from capabilities.learning.lessons import Demonstrated, Teaching, compile_demonstration
from capabilities.learning.login_setup import LoginSetup, PreparedDrafts
from capabilities.learning.proof import prove, unproved
from capabilities.learning.proof.log import ExperimentLog
from capabilities.learning.proof.recompiler import Compile, Recompiler
from capabilities.learning.proof.trials import TrialRunner
from capabilities.learning.restricted_keys import within_rights
from capabilities.learning.workers import WorkerPool
from capabilities.offload.threads import in_a_thread, on_this_loop
from capabilities.recording.model import Recording
from capabilities.registry.capability import Capability, Revision
from capabilities.registry.catalog import Catalog
from capabilities.web.messages import Transport
from vault.login import Login


@dataclass(kw_only=True)
class LearningTask(ABC):
    caller: Caller
    drafts: list[Draft]
    """Likeliest first."""
    compile: Compile | None = None
    """Gives the drafts again, with what experiments have found."""
    report: Report = unreported
    login: Login | None = None
    """The one that the recorded browser used."""
    wants_proof: bool = True
    anonymous_transport: Transport | None = None
    """If given, the drafts are proved over it, and no login is looked for or saved."""
    replaces: Capability | None = None
    """Without it, the new tool replaces one for the same task, if there is one."""
    extends: Capability | None = None
    """The tool that gets the lesson's new inputs. It is also `replaces`."""
    matches_by_title: bool = False
    """Whether an equal title and inputs make it the same task, even if the requests differ."""

    @abstractmethod
    async def review(self, revision: Revision) -> Revision:
        """Complete what proving gave, or refuse it with a Problem."""

    @abstractmethod
    async def merge(self, old: Harness, new: Harness) -> Harness | None:
        """Return the harness that replaces `old`, or None to leave `old` as it is."""


@dataclass(frozen=True)
class LearnedTool:
    capability: Capability
    was_saved: bool
    """Otherwise the workspace had it already."""


class LearningPipeline:
    def __init__(self, catalog: Catalog, login_setup: LoginSetup, send: Renderer) -> None:
        self.workers = WorkerPool()
        self._catalog = catalog
        self._login_setup = login_setup
        self._send = send

    async def compile(self, recording: Recording, lesson: Lesson) -> list[Draft]:
        return await self.workers.run(compile_recordings, [recording], lesson)

    def compiler_of(self, recording: Recording, lesson: Lesson) -> Compile:
        return lambda findings: self.compile(recording, replace(lesson, findings=findings))

    async def compile_demonstration(
        self, recording: Recording, teaching: Teaching, account: SignedInWith
    ) -> Demonstrated:
        """Compile what our own browser recorded, which also gives its last page and a trace to store."""
        return await self.workers.run(compile_demonstration, recording, teaching, account)

    async def learn(self, task: LearningTask) -> LearnedTool:
        return await self.keep(task, await self.prove(task))

    async def prove(self, task: LearningTask) -> Revision:
        """Try the task's drafts against the site, and return the first that holds, as the task has reviewed it."""
        prepared, log = await self._prepare(task), ExperimentLog(task.report)
        if task.wants_proof and not prepared.why_unproved:
            send, rehearse = on_this_loop(task.anonymous_transport or self._send), on_this_loop(self._send.rehearse)
            trials = TrialRunner(send, prepared.call, prepared.session, log, _recompiler(task, prepared), rehearse)
            try:
                revision = await in_a_thread(prove(prepared.drafts, trials))
                if task.extends:
                    revision = await in_a_thread(with_extension(task.extends, revision, trials))
            finally:
                await self._login_setup.keep_renewed(prepared, trials.renewed_session)
        elif task.extends:
            why = prepared.why_unproved or "proving was turned off."
            raise Problem("cannot_extend", f"A tool is extended only by trying it on the site, and {why}")
        else:
            why = prepared.why_unproved or "proving was turned off."
            log.untested("Does the tool work on the site?", f"No experiment was made: {why}")
            revision = await asyncio.to_thread(unproved, prepared.drafts, why)
        verdict, *details = revision.notes
        notes = [verdict, *prepared.notes, *details]
        return await task.review(replace(revision, notes=notes, experiments=log.entries))

    async def replaced_by(self, task: LearningTask, revision: Revision) -> Capability | None:
        workspace_id, is_titled = task.caller.workspace_id, task.matches_by_title
        return task.replaces or await self._catalog.same_task(workspace_id, revision.harness, is_titled=is_titled)

    async def keep(self, task: LearningTask, revision: Revision) -> LearnedTool:
        """Save the revision as a new tool, or as the next revision of the tool that it replaces."""
        workspace_id = task.caller.workspace_id
        old = await self.replaced_by(task, revision)
        if old:
            merged = await task.merge(old.harness, revision.harness)
            if merged is None:
                return LearnedTool(old, was_saved=False)
            revision = _with_lost_checks_named(replace(revision, harness=merged), old, task.caller)
        saved = await self._catalog.save(workspace_id, revision, replace=old.id if old else None)
        for_the_teacher = replace(
            saved, example_result=revision.example_result, proposed_outputs=revision.proposed_outputs
        )
        return LearnedTool(for_the_teacher, was_saved=True)

    async def _prepare(self, task: LearningTask) -> PreparedDrafts:
        drafts = _usable(task.drafts, task.caller)
        if task.anonymous_transport:
            return PreparedDrafts(drafts)
        return await self._login_setup.prepare(task.caller, drafts, task.login, prove=task.wants_proof)


def _usable(drafts: list[Draft], caller: Caller) -> list[Draft]:
    if faults := lint(drafts[0].harness):
        raise Problem("nothing_learned", f"The recorded requests do not make a valid harness: {faults[0][1]}.")
    return [within_rights(caller, draft) for draft in drafts if not lint(draft.harness)]


def _recompiler(task: LearningTask, prepared: PreparedDrafts) -> Recompiler | None:
    if (compile_again := task.compile) is None:
        return None

    async def compile_and_prepare(findings: Findings) -> list[Draft]:
        return [prepared.in_the_same_form(each) for each in _usable(await compile_again(findings), task.caller)]

    return Recompiler(on_this_loop(compile_and_prepare))


def _with_lost_checks_named(revision: Revision, old: Capability, caller: Caller) -> Revision:
    """If the site dropped or cut a value in this demonstration, its tool would never again notice that."""
    new = revision.harness
    lost = sorted((slots_in(old.harness.outcome) & new.inputs.keys()) - slots_in((new.outcome, new.bindings)))
    if not (lost and new.writes) or old.quarantine:
        return revision
    cause = (
        f"{old.id} checked {', '.join(map(repr, lost))}, and no page of this demonstration shows that as it was sent."
    )
    if caller.job_id:
        raise Problem("nothing_learned", f"{cause} The site may have changed the value. Do not send it again.")
    advice = "It is no longer checked. Look at the record, and roll the tool back if the site changed the value."
    return replace(revision, notes=[*revision.notes, f"{cause} {advice}"])
