"""What a job's browser may send, and where it may go. Each write is on disk before it leaves, and leaves once."""

import contextlib
from collections.abc import Callable

from patchright.async_api import BrowserContext, Route

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.agent import destinations
from capabilities.agent.approval import fingerprint, label_of, objection
from capabilities.agent.attempts import Attempt, was_sent_before
from capabilities.agent.context import JobContext
from capabilities.agent.store import Superseded
from capabilities.basics import Json
from capabilities.browser.capture import Capture
from capabilities.browser.owner_approval import Restraint
from capabilities.browser.request_filter import as_a_write, hand_back
from capabilities.compiler.effects import classify
from capabilities.compiler.steps import Step
from capabilities.errors import NeverSent, Problem
from capabilities.replay.preview import preview_text
from capabilities.web.messages import Request
from capabilities.web.urls import origin_of, site_of

_UNCONFIRMED = (
    "it was sent from the browser, and nothing has confirmed it. It may have landed: "
    'look at the site, and resume the job with the outcome "landed" or "not_landed".'
)


class Leash(Restraint):
    limits_pages = True

    def __init__(self, context: JobContext, site: str, *, is_free: bool) -> None:
        super().__init__("deny", str)
        self.permits_sockets = is_free
        self.touched: Json | None = None
        """The element that the model is acting on, or has just acted on."""
        self._pages: Callable[[], list[str]] = list
        self._pages_then: list[str] = []
        self.guesses: list[Attempt] = []
        """The writes that may be reads after all."""
        self.refusal: Problem | None = None
        self._context, self._site = context, site
        self._logins_origins: set[str] = set()
        self._out: dict[int, Attempt] = {}
        self._told: set[str] = set()

    async def watch(self, context: BrowserContext, capture: Capture, account: BrowserAccount) -> None:
        self._pages = lambda: [page.url.rstrip("#") for page in context.pages]
        await super().watch(context, capture, account)

    def touch(self, element: Json | None) -> None:
        self.touched, self._pages_then = element, self._pages()

    async def objection_to(self, page_url: str) -> Problem | None:
        """A login that is saved for an allowed site may name the other origins of its sign-in."""
        job, origin = self._context.job, origin_of(page_url)
        if destinations.is_among(site_of(page_url), destinations.allowed_for(job)):
            with contextlib.suppress(Problem):  # the vault is not available
                logins = await self._context.services.vault.logins.at(job.workspace_id, origin)
                self._logins_origins.update(each for login in logins for each in login.origins)
            return None
        if origin in self._logins_origins and job.request.allowed_destinations is None:
            return None
        self.refusal = refusal = destinations.refusal(job, site_of(page_url))
        with contextlib.suppress(Problem, Superseded):
            await self._tell_once(refusal.message)
        return refusal

    async def permits(self, step: Step, write: Json) -> bool:
        try:
            return not self._context.job.progress.checkpoint.stops_because and await self._decide(step, write)
        except (Problem, Superseded):  # what cannot be recorded is not sent
            return False

    async def _decide(self, step: Step, write: Json) -> bool:
        context, policy, touched = self._context, (await self._context.caller()).policy, self.touched
        is_a_guess, label = classify(step, set()) != "write", label_of(write)
        # Pages also post by themselves, to poll or to fetch their parts. A link that leads nowhere is a button.
        has_arrived = touched is not None and touched.get("role") == "link" and self._pages() != self._pages_then
        is_meant = step.is_document or (touched is not None and not (is_a_guess and has_arrived))
        attempt = Attempt("page_write", "in_doubt", label, self._site, True, _UNCONFIRMED)
        attempt.requests, attempt.fingerprints = [label], [fingerprint(write)]
        if is_meant and was_sent_before(context.attempts, attempt.fingerprints):
            await context.notify(f"{label} was not sent: this job has sent the same write already.")
            return False
        caption = touched.get("name", "") if touched and touched.get("role") != "textbox" else ""
        cause = objection(context.job.request.approval, policy, [write], caption)
        if policy == "owner" and not cause:
            cause = "only the server's owner approves this key's writes, and only those of a tool"
        if cause and is_meant:
            if context.is_for_a_change or not is_a_guess:
                attempt.state, attempt.why = "failed", f"it was not sent, since {cause}."
                context.add_attempt(attempt)
            await context.notify(
                f"A write was rejected, since {cause}. It would have sent:\n{preview_text([write])[:2000]}"
            )
        elif cause:
            await self._tell_once(f"The page's own {label} was rejected, since {cause}.")
        elif is_meant:
            attempt.has_left, self._out[id(step.request)] = True, context.add_attempt(attempt)
            self.guesses += [attempt] * is_a_guess
            await context.log(f'Sending, under "{context.job.request.approval}":\n{preview_text([write])[:2000]}')
        else:
            await self._tell_once(f"The page sent {label} by itself.")
        return not cause

    async def let_out(self, route: Route, request: Request, capture: Capture, account: BrowserAccount) -> None:
        """The server sends it, since Chromium repeats a request whose connection breaks."""
        attempt = self._out.pop(id(request), None)
        # The browser does not hand over a body that is a file or a stream.
        if attempt is None or (request.header("content-type") and route.request.post_data_buffer is None):
            if attempt:
                attempt.state = "sent"
            return await route.continue_()
        basic = account.interceptor.basic.get(origin_of(request.url))
        headers = (*[("authorization", basic or "")] * bool(basic), *request.headers)
        request = as_a_write(Request(request.method, request.url, headers, request.body))
        try:
            answer = await self._context.services.send(request)
        except NeverSent as problem:
            attempt.state, attempt.has_left, attempt.why = "failed", False, problem.message
        except Problem:
            self._context.stop(f"{attempt.what} got no answer and may have landed, so nothing more was sent.")
        else:
            if answer.status >= 500:
                self._context.stop(
                    f"{attempt.what} got a {answer.status} and may have landed, so nothing more was sent."
                )
            elif answer.status >= 400:
                attempt.state, attempt.why = "failed", f"the site refused it with a {answer.status}."
            else:
                attempt.state = "sent"
            capture.note_sent_for(route.request, request, answer)
            return await hand_back(route, answer)
        capture.forget(route.request)
        return await route.abort("aborted")

    async def _tell_once(self, text: str) -> None:
        if text not in self._told and len(self._told) < 20:
            self._told.add(text)
            await self._context.notify(text)
