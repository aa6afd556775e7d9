"""Lessons that a person gives in the live view. Each is proved first, and saved only when they have seen its result."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.accounts.runner import AccountCall, AccountRunner
from capabilities.basics import Json, cancel_all
from capabilities.browser.live.view import LiveView, Viewer
from capabilities.errors import Problem, internal_error
from capabilities.harness.slots import check_inputs
from capabilities.learning.learner import Learner
from capabilities.learning.lessons import Teaching
from capabilities.learning.pipeline import LearningTask
from capabilities.offload.reads import try_read
from capabilities.registry.capability import Capability, Revision
from capabilities.replay.browser_fallback import BrowserFallback
from capabilities.replay.execution import Execution
from capabilities.web.messages import Transport

log = logging.getLogger(__name__)
_KEPT_SECONDS = 3600
_TRY_SECONDS = 120
_AUDIT_ACTOR = "proving"


@dataclass(frozen=True)
class ProvedLesson:
    task: LearningTask
    revision: Revision
    result: Json | None
    """For the lesson's own inputs."""


@dataclass
class LiveLesson:
    viewer: Viewer
    form: Mapping[str, str]
    """As the teacher filled it in, so that they can correct it."""
    stage: str = "reading"
    outcome: ProvedLesson | Problem | None = None
    began: float = field(default_factory=time.monotonic)

    def report(self, stage: str, done: int, total: int) -> None:
        self.stage = stage


class LiveLessons:
    def __init__(self, learner: Learner, accounts: AccountRunner, send: Transport) -> None:
        self._learner, self._accounts, self._send = learner, accounts, send
        self._lessons: dict[str, LiveLesson] = {}
        self._proofs: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await cancel_all(self._proofs)

    def find(self, viewer: Viewer, session_id: str) -> LiveLesson | None:
        """A lesson outlasts its browser: a write cannot be shown a second time."""
        long_ago = time.monotonic() - _KEPT_SECONDS
        self._lessons = {key: each for key, each in self._lessons.items() if each.began > long_ago}
        lesson = self._lessons.get(session_id)
        if lesson and lesson.viewer.caller.workspace_id == viewer.caller.workspace_id:
            return lesson if viewer.caller.is_owner or viewer.id == lesson.viewer.id else None
        return None

    def begin(
        self, viewer: Viewer, view: LiveView[BrowserAccount], teaching: Teaching, form: Mapping[str, str]
    ) -> None:
        if (earlier := self.find(viewer, view.session.id)) and earlier.outcome is None:
            return
        lesson = self._lessons[view.session.id] = LiveLesson(viewer, form)

        async def conclude() -> None:
            try:
                lesson.outcome = await self._prove(lesson, view, teaching)
            except Problem as problem:
                lesson.outcome = problem
            except Exception:
                log.exception("a lesson broke")
                lesson.outcome = internal_error()

        self._proofs.add(proof := asyncio.create_task(conclude()))
        proof.add_done_callback(self._proofs.discard)

    async def _prove(self, lesson: LiveLesson, view: LiveView[BrowserAccount], teaching: Teaching) -> ProvedLesson:
        caller, learner, pipeline = lesson.viewer.caller, self._learner, self._learner.pipeline
        async with view.in_use_by(lesson.viewer) as session:
            if session.has_dialog:
                raise Problem("action_failed", "The page has asked a question. Answer it first.")
            recording = await session.recording()
            await session.account.keep_typed(caller)
            await session.keep_sign_in()
        account = session.account.for_lesson
        lesson.stage = "compiling"
        shown = await pipeline.compile_demonstration(recording, teaching, account)
        if isinstance(shown.compiled, Problem):
            raise shown.compiled
        trace_id = await learner.traces.add(caller.workspace_id, shown.gzipped_trace)
        again = pipeline.compiler_of(recording, replace(teaching.lesson, account=account))
        task = await learner.task_for(caller, shown.compiled, again, lesson.report, trace_id, session.account.login)
        lesson.stage = "proving"
        revision = await pipeline.prove(task)
        proved = ProvedLesson(task, revision, revision.example_result)
        if proved.result is None and not revision.harness.writes:
            with contextlib.suppress(Problem):  # the notes say why it is unproved
                return replace(proved, result=await self.try_out(proved, revision.harness.examples))
        return proved

    async def try_out(self, proved: ProvedLesson, given: Mapping[str, object]) -> Json:
        """Run a read that is not saved yet. A write goes only through a run, which keeps it from going twice."""
        harness, workspace_id = proved.revision.harness, proved.task.caller.workspace_id
        if harness.writes:
            raise Problem("invalid_request", "A write is tried once it is saved, and shows what it will send first.")
        inputs, send = check_inputs(harness.inputs, dict(given)), BrowserFallback(self._send)
        try:
            async with asyncio.timeout(_TRY_SECONDS):
                if harness.sign_in:
                    refs = [proved.task.login.ref] if proved.task.login else []
                    login = await self._accounts.choose(workspace_id, harness, refs)
                    trial = await self._accounts.run(AccountCall(harness, inputs, login, send, _AUDIT_ACTOR))
                else:
                    trial = await try_read(Execution(harness, inputs, send))
        except TimeoutError:
            raise Problem("timeout", f"The site gave no answer in {_TRY_SECONDS} s.") from None
        if trial.problem:
            raise trial.problem
        return trial.result

    async def would_replace(self, proved: ProvedLesson) -> Capability | None:
        return await self._learner.pipeline.replaced_by(proved.task, proved.revision)

    async def save(self, session_id: str, proved: ProvedLesson) -> Capability:
        saved = await self._learner.keep(proved.task, proved.revision)
        self.discard(session_id)
        return saved

    def discard(self, session_id: str) -> None:
        self._lessons.pop(session_id, None)
