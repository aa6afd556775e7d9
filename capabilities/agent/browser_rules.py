"""Session rules for a job's browser: where it may go, and what it may send.

Each write is on disk before it leaves, and leaves once.
"""

import contextlib
from dataclasses import replace

from capabilities.agent import destinations
from capabilities.agent.approval import fingerprint, label_of, objection
from capabilities.agent.attempts import Attempt, comparable_inputs, was_sent_before
from capabilities.agent.context import JobContext
from capabilities.agent.held_writes import HeldJobWrite, held_id, hold
from capabilities.agent.store import Superseded
from capabilities.agent.verdict import quoted_in
from capabilities.basics import Json, Policy
from capabilities.browser.request_filter import PausedRequest
from capabilities.browser.session import BrowserSession
from capabilities.effects.classification import classify
from capabilities.effects.request_policy import RESTRICTED_SESSION
from capabilities.errors import NeverSent, Problem
from capabilities.replay.preview import preview_text
from capabilities.replay.write_responses import is_refusal_status
from capabilities.runs.delegation import Approval
from capabilities.web.messages import Request
from capabilities.web.text import comparable
from capabilities.web.urls import origin_of, site_of
from vault.redaction import MASK

_UNCONFIRMED = (
    "it was sent from the browser, and nothing has confirmed it. It may have landed: "
    'look at the site, and resume the job with the outcome "landed" or "not_landed".'
)
_LONGEST_PREVIEW = 2000
# A page that polls many addresses would otherwise fill the model's context.
_MOST_BACKGROUND_NOTICES = 20


class JobBrowserRules:
    key_policy: Policy = "deny"
    """Any key's job may use the session, since each write is checked against the key's rights at that time."""

    def __init__(self, context: JobContext, site: str, *, is_free: bool) -> None:
        self.request_policy = replace(RESTRICTED_SESSION, allows_sockets=is_free)
        self.target: Json | None = None
        """The element that the model is acting on, or has just acted on."""
        self.guesses: list[Attempt] = []
        """The writes that may be reads after all."""
        self.sent: list[tuple[Attempt, Request]] = []
        """The model's writes, by which a lesson finds each in the recording."""
        self.refusal: Problem | None = None
        self._context, self._site = context, site
        self._login_origins: set[str] = set()
        self._notified: set[str] = set()

    async def check_page(self, page_url: str) -> Problem | None:
        """Why the browser may not open this page. A login for an allowed site may add the origins of its sign-in."""
        job, origin = self._context.job, origin_of(page_url)
        if destinations.is_among(site_of(page_url), destinations.allowed_for(job)):
            with contextlib.suppress(Problem):  # the vault is not available
                for login in await self._context.services.vault.logins.at(job.workspace_id, origin):
                    self._login_origins.update(login.origins)
            return None
        if origin in self._login_origins and job.request.allowed_destinations is None:
            return None
        self.refusal = refusal = destinations.refusal(job, site_of(page_url))
        with contextlib.suppress(Problem, Superseded):
            await self._notify_once(refusal.message)
        return refusal

    async def review(self, paused: PausedRequest, session: BrowserSession) -> None:
        try:
            may_send, attempt = await self._decide(paused, session)
        except (Problem, Superseded):  # what cannot be recorded is not sent
            may_send, attempt = False, None
        if not may_send:
            await paused.block()
        elif attempt is None:
            await paused.allow()
        elif paused.lacks_body:
            attempt.state = "sent"
            await paused.allow()
        else:
            await self._send(paused, attempt, session.interceptor.basic.get(origin_of(paused.request.url)))

    async def _decide(self, paused: PausedRequest, session: BrowserSession) -> tuple[bool, Attempt | None]:
        """Whether the request may be sent, and its stored attempt if the model's action caused it."""
        context = self._context
        if context.job.progress.checkpoint.stops_because:
            return False, None
        write = paused.preview(session.account.secrets)
        policy = (await context.caller()).policy
        label = label_of(write)
        may_be_read = classify(paused.facts) != "write"
        if not self._is_caused_by_model(paused, session, may_be_read):
            if cause := self._objection_to_write(write, policy, context.job.request.approval):
                await self._notify_once(f"The page's own {label} was rejected, since {cause}.")
            else:
                await self._notify_once(f"The page sent {label} by itself.")
            return not cause, None

        attempt = Attempt("page_write", "in_doubt", label, self._site, writes=True, why=_UNCONFIRMED)
        attempt.requests, attempt.fingerprints = [label], [fingerprint(write)]
        attempt.inputs = comparable_inputs({name: text for name, text in write["body"].items() if text != MASK})
        quoted = map(comparable, quoted_in(context.job.request.task))
        attempt.quoted = [value for value in quoted if value in attempt.inputs.values()]
        if was_sent_before(context.attempts, attempt.fingerprints):
            await context.notify(f"{label} was not sent: this job has sent the same write already.")
            return False, None
        # A body that the browser does not hand over cannot be shown, and so cannot be approved.
        write_id, whole_preview = "" if paused.lacks_body else held_id(write), preview_text([write])
        preview = whole_preview[:_LONGEST_PREVIEW]
        if cause := self._objection_to_write(write, policy, context.approval_for(write_id)):
            if write_id:
                hold(context.job.progress.held, HeldJobWrite(write_id, label, whole_preview))
            if context.is_for_a_change or not may_be_read:
                attempt.state, attempt.why = "failed", f"it was not sent, since {cause}."
                context.add_attempt(attempt)
            await context.notify(f"A write was rejected, since {cause}. It would have sent:\n{preview}")
            return False, None
        attempt.has_left = True
        context.add_attempt(attempt)
        self.sent.append((attempt, paused.request))
        if may_be_read:
            self.guesses.append(attempt)
        await context.note_sending(write_id, preview)
        return True, attempt

    def _objection_to_write(self, write: Json, policy: Policy, approval: Approval) -> str:
        element = self.target or {}
        caption = "" if element.get("role") == "textbox" else element.get("name", "")
        cause = objection(approval, policy, [write], caption)
        if policy == "owner" and not cause:
            return "only the server's owner approves this key's writes, and only those of a tool"
        return cause

    def _is_caused_by_model(self, paused: PausedRequest, session: BrowserSession, may_be_read: bool) -> bool:
        """Pages also post by themselves, to poll or to fetch their parts. A link that leads nowhere is a button."""
        if paused.is_navigation or session.controlled_by:  # the model must not repeat what a person has sent
            return True
        if self.target is None:
            return False
        has_followed_link = self.target.get("role") == "link" and session.has_navigated
        return not (may_be_read and has_followed_link)

    async def _send(self, paused: PausedRequest, attempt: Attempt, authorization: str | None) -> None:
        context, request = self._context, paused.as_write(authorization)
        try:
            response = await context.services.send(request)
        except NeverSent as problem:
            attempt.state, attempt.has_left, attempt.why = "failed", False, problem.message
            await paused.block()
        except Problem:
            context.stop(f"{attempt.what} got no answer and may have landed, so nothing more was sent.")
            await paused.block()
        else:
            if is_refusal_status(response.status):
                attempt.state, attempt.why = "failed", f"the site refused it with a {response.status}."
                attempt.code = "rejected"
            elif response.status >= 400:
                context.stop(f"{attempt.what} got a {response.status} and may have landed, so nothing more was sent.")
            else:
                attempt.state = "sent"
            paused.record_as_sent(request, response)
            await paused.fulfill(response)

    async def _notify_once(self, text: str) -> None:
        if text not in self._notified and len(self._notified) < _MOST_BACKGROUND_NOTICES:
            self._notified.add(text)
            await self._context.notify(text)
