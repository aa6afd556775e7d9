"""Requests that are held for a moment while a page has a login: for HTTP Basic, and to stop a stray redirect."""

import contextlib
from collections.abc import Awaitable, Callable, Iterable

from patchright.async_api import BrowserContext, CDPSession, Error, Frame, Page

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.replay.session_secrets import withheld
from capabilities.web.urls import is_web_url, origin_of
from vault.login import Login
from vault.redaction import Redactor


class Interceptor:
    """It works on the browser's own protocol, since the library's routes see no redirects and leak headers to them."""

    def __init__(self, context: BrowserContext, logins: Callable[[], Iterable[Login]]) -> None:
        self.basic: dict[str, str] = {}
        """The Authorization header for each origin that has asked for one."""
        self.refused: set[str] = set()
        """Passwords that may still be in a field, and must not be sent again."""
        self.stopped: list[Problem] = []
        self.objection_to_page: Callable[[str], Awaitable[Problem | None]] | None = None
        self._context, self._logins = context, logins
        self._watched: set[Page | Frame] = set()

    async def watch(self, target: Page | Frame) -> None:
        if target in self._watched:
            return
        self._watched.add(target)
        with contextlib.suppress(Error):  # a frame in its parent's process is covered by the parent
            devtools = await self._context.new_cdp_session(target)
            devtools.on("Fetch.requestPaused", lambda event: self._decide(devtools, event))
            await devtools.send("Fetch.enable")

    async def watch_form(self, page: Page, frame: Frame | None) -> None:
        await self.watch(page)
        if frame and frame is not page.main_frame:
            await self.watch(frame)

    async def _decide(self, devtools: CDPSession, event: Json) -> None:
        request, which = event["request"], {"requestId": event["requestId"]}
        origin = origin_of(request["url"]) if is_web_url(request["url"]) else ""
        with contextlib.suppress(Error):  # the page has gone
            problem = self._objection(event, origin)
            if origin and self.objection_to_page and event["resourceType"] == "Document":
                problem = problem or await self.objection_to_page(request["url"])
            if problem:
                self.stopped.append(problem)
                await devtools.send("Fetch.failRequest", {**which, "errorReason": "Aborted"})
            elif origin in self.basic:
                headers = {"authorization": self.basic[origin]} | {k.lower(): v for k, v in request["headers"].items()}
                listed = [{"name": name, "value": value} for name, value in headers.items()]
                await devtools.send("Fetch.continueRequest", {**which, "headers": listed})
            else:
                await devtools.send("Fetch.continueRequest", which)

    def _objection(self, event: Json, origin: str) -> Problem | None:
        body = event["request"].get("postData", "")
        if Redactor.masking(self.refused)(body) != body:
            return Problem("login_required", "The form was not sent, since the site has refused that password.")
        hidden = (value for login in self._logins() if origin not in login.origins for value in login.hidden_values)
        sent = f"{event['request']['url']} {body}"
        return withheld(origin) if "redirectedRequestId" in event and Redactor.masking(hidden)(sent) != sent else None
