"""One request for a page, as a stranger or as an account. It is a harness of one read, so a run's checks apply."""

from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from capabilities.errors import Problem
from capabilities.harness.model import API_VERSION, Action, Harness, Metadata, Operation, Result, SignIn
from capabilities.harness.values import SecretValue
from capabilities.pages.addresses import may_write, not_a_read, without_tokens
from capabilities.pages.signs import is_login_wall
from capabilities.replay.error_responses import login_required
from capabilities.web.messages import REDIRECTS, Request, Response, Transport
from capabilities.web.parsing_cost import cost_of
from capabilities.web.urls import origin_of, site_of


def harness_for(url: str, *, in_browser: bool, sign_in: SignIn | None = None, authorization: str = "") -> Harness:
    """`authorization` names the secret for that header."""
    operation = Operation(
        id="page",
        effect="read",
        method="GET",
        url=url,
        headers={"authorization": SecretValue(secret=authorization)} if authorization else {},
        actions=(Action(action="goto", value=url),) if in_browser else (),
    )
    return Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=Metadata(name="one_off_read", title="Read a page", site=site_of(url)[:260]),
        sign_in=sign_in,
        operations=(operation,),
        result=Result(source="page", whole=True),  # an account's name is often only in the header
    )


@dataclass
class PageTransport:
    """Opens no address that may write, also after a redirect, and takes no login page for an answer."""

    send: Transport
    asked: str
    signed_in_at: tuple[str, ...] = ()
    """The origins at which the requests are an account's."""
    opened: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    """What the page tried to send from a browser, and was not let."""
    last_response: Response | None = None
    """With the session's secrets still in it."""

    async def __call__(self, request: Request) -> Response:
        is_signed_in = origin_of(request.url) in self.signed_in_at
        # A token that the site itself adds in a redirect admits to a file. It guards no form.
        is_redirected = urlsplit(request.url).path.strip("/") != urlsplit(self.asked).path.strip("/")
        if may_write(without_tokens(request.url) if is_redirected else request.url, is_signed_in=is_signed_in):
            raise not_a_read(request.url, is_signed_in=is_signed_in)
        if request.rendering:
            request = replace(request, rendering=replace(request.rendering, note_blocked=self.blocked.append))
        response = self.last_response = await self.send(request)
        self.opened.append(response.url)
        if response.status not in REDIRECTS and cost_of(response) <= 1 and is_login_wall(self.asked, response):
            raise login_required(response)
        return response


def in_words_for_a_page(problem: Problem, url: str, status: int) -> Problem:
    """A run's messages speak of inputs and of teaching, and a one-off read has neither."""
    answered = f"{site_of(url)} answered {status}" if status >= 400 else f"{site_of(url)} sent an error page"
    messages = {
        "login_required": f"{site_of(url)} asks for a login. Save one with `unbrowse login {origin_of(url)}`.",
        "not_found": f"{answered}: it has no such page. Check the address; unbrowse_map lists the site's pages.",
        "site_refused": f"{answered}: it does not give that page to this visitor. Check the address and the login.",
    }
    return Problem(problem.code, messages.get(problem.code, problem.message.replace("the inputs", "the address")))
