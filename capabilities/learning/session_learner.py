"""Finish a browser session by learning a tool from it."""

from dataclasses import dataclass

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.basics import Caller, Json
from capabilities.browser.sessions import BrowserSessions
from capabilities.compiler.lesson import Report, unreported
from capabilities.errors import Problem
from capabilities.learning.learner import Learner
from capabilities.learning.lessons import Teaching
from capabilities.registry.views import CapabilityViews


@dataclass(frozen=True)
class SessionLearner:
    sessions: BrowserSessions[BrowserAccount]
    learner: Learner
    views: CapabilityViews

    async def finish(
        self,
        caller: Caller,
        session_id: str,
        teaching: Teaching,
        *,
        keep_on_failure: bool,
        must_see_write: bool = False,
        report: Report = unreported,
    ) -> Json:
        """Learn from the session, and close it.

        With `keep_on_failure` it stays open if nothing is learned, so that the teacher can go on. With
        `must_see_write`, a write teaches nothing until a page has shown its change.
        """
        async with self.sessions.use(caller, session_id) as session:
            recording = await session.recording()
            await session.keep_sign_in()
        account = session.account
        outcome = await self.learner.learn_demonstration(
            caller, recording, teaching, account.for_lesson, account.login, must_see_write=must_see_write, report=report
        )
        answer: Json = {
            "result": outcome.result,
            "capability": None,
            "traceId": outcome.trace_id,
            "knownEffects": outcome.effects,
        }
        if isinstance(outcome.learned, Problem):
            answer["learnError"] = outcome.learned.to_json()
            if keep_on_failure:
                session.is_abandonable = True
                answer["next"] = "The session is still open: act further and finish again, or close it with discard."
                return answer
        else:
            answer["capability"] = await self.views.describe(caller.workspace_id, outcome.learned)
        await self.sessions.close(session)
        return answer
