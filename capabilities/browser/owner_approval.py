"""For a key that may not write by itself: stop what its pages send, unless that only reads or signs in."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from patchright.async_api import BrowserContext, Error, Route, WebSocketRoute

from capabilities.accounts.browser_account import BrowserAccount
from capabilities.basics import Json, Policy, node_local_id
from capabilities.browser.capture import Capture
from capabilities.compiler.effects import classify, is_plain_read
from capabilities.compiler.sign_in import is_part_of_sign_in
from capabilities.compiler.steps import Step
from capabilities.errors import Problem
from capabilities.recording.model import Exchange
from capabilities.web.dates import UNIX_TIME
from capabilities.web.messages import Request
from capabilities.web.urls import is_web_url, without_query
from vault.recognition import names_credential, names_password
from vault.redaction import MASK, Redactor

_MOST_HELD = 20


@dataclass
class HeldWrite:
    """A write that was stopped. Once the owner has approved it, the very same write may pass, once."""

    write: Json
    id: str = field(default_factory=lambda: node_local_id("held"))
    is_approved: bool = False


class Restraint:
    permits_sockets = limits_pages = False

    def __init__(self, policy: Policy, page_for: Callable[[str], str]) -> None:
        self.policy = policy
        self.held: dict[str, HeldWrite] = {}
        self.notices: list[str] = []
        self._page_for = page_for

    async def watch(self, context: BrowserContext, capture: Capture, account: BrowserAccount) -> None:
        async def decide(route: Route) -> None:
            sent = route.request
            request = Request(sent.method, sent.url, tuple(sent.headers.items()), sent.post_data_buffer or b"")
            step = Step(0, [Exchange(0, "document" if sent.is_navigation_request() else "fetch", request, None)])
            with contextlib.suppress(Error):  # the page has gone
                if not is_web_url(sent.url):
                    return await route.continue_()
                if not (step.is_document and await self.objection_to(sent.url)):
                    if is_plain_read(request) or is_part_of_sign_in(step, account.secrets):
                        return await route.continue_()
                    write = _shown(step, Redactor.masking(account.secrets))
                    if not _is_telemetry(request) and await self.permits(step, write):
                        return await self.let_out(route, request, capture, account)
                capture.forget(sent)
                await route.abort("aborted")
            return None

        await context.route("**/*", decide)
        if not self.permits_sockets:
            await context.route_web_socket(re.compile(""), self._refuse_socket)

    async def objection_to(self, page_url: str) -> Problem | None:
        return None

    async def let_out(self, route: Route, request: Request, capture: Capture, account: BrowserAccount) -> None:
        await route.continue_()

    async def _refuse_socket(self, socket: WebSocketRoute) -> None:
        self.notices.append("A WebSocket was not opened: this session may not write freely, and a socket could.")
        await socket.close()

    async def permits(self, step: Step, write: Json) -> bool:
        stopped = f"{step.label} was not sent"
        if self.policy != "owner":
            self.notices.append(f"{stopped}: it may change the site, and this key may not write.")
            return False
        held = next((each for each in self.held.values() if each.write == write), None) or HeldWrite(write)
        if held.is_approved:
            del self.held[held.id]
            return True
        self.held = dict([*self.held.items(), (held.id, held)][-_MOST_HELD:])
        self.notices.append(
            f"{stopped}. Have the server's owner approve it at {self._page_for(held.id)}, then do it again."
        )
        return False


def _is_telemetry(request: Request) -> bool:
    return classify(Step(0, [Exchange(0, "fetch", request, None)]), set()) == "telemetry"


def _shown(step: Step, redact: Redactor) -> Json:
    """Without the tokens and clock readings that a second try would change."""
    fields = {
        ".".join(map(str, each.where[1:])) or "body": (
            MASK if names_credential(each.name) or names_password(each.name) else redact(each.text)
        )
        for each in step.fields
        if each.zone not in ("path", "headers") and not (each.zone == "query" and UNIX_TIME.fullmatch(each.text))
    }
    return {"method": step.request.method, "url": redact(without_query(step.request.url)), "body": fields}
