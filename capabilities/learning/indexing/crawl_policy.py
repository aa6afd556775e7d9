"""What a crawl that nobody watches may send, and how fast."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from protego import Protego

from capabilities import __version__
from capabilities.effects.links import may_change_something
from capabilities.errors import Problem
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.replay.trials import NOT_ASKED
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.urls import origin_of, without_query

USER_AGENT = f"unbrowse/{__version__}"
# At a slower pace, a crawl would not get far within its time limit.
_LONGEST_CRAWL_DELAY_SECONDS = 30
# The least that RFC 9309 asks a crawler to read.
_ROBOTS_BYTES = 500 << 10


class BudgetExceeded(Problem):
    def __init__(self, most_requests: int) -> None:
        super().__init__("budget_exceeded", f"Looking at the site would take more than {most_requests} requests.")


def ends_the_crawl(problem: Problem) -> bool:
    """Whether no other page of the site can be had either."""
    return isinstance(problem, BudgetExceeded) or problem.code in NOT_ASKED - {"destination_refused"}


@dataclass
class LimitedTransport:
    """Sends a bounded number of plain GETs. Redirects and proofs pass through it too."""

    send: Transport
    most_requests: int
    sent: int = 0

    async def __call__(self, request: Request) -> Response:
        if request.method != "GET" or request.rendering or may_change_something(request.url):
            raise Problem("not_a_read", f"{without_query(request.url)[:200]} may change something, so it was not sent.")
        if self.sent >= self.most_requests:
            raise BudgetExceeded(self.most_requests)
        self.sent += 1
        return await self.send(request)


@dataclass
class PoliteTransport:
    """Names itself, obeys each origin's robots.txt (RFC 9309), and pauses between requests."""

    send: Transport
    pause_seconds: float
    _robots: dict[str, Protego] = field(default_factory=dict)
    _last_sent_at: float = 0

    async def __call__(self, request: Request) -> Response:
        origin = origin_of(request.url)
        if origin not in self._robots:
            self._robots[origin] = await self._fetch_robots(origin)
        if not self._robots[origin].can_fetch(request.url, USER_AGENT):
            raise Problem("robots_disallowed", f"robots.txt keeps programs from {without_query(request.url)[:200]}.")
        return await self._send_paced(request)

    async def _send_paced(self, request: Request) -> Response:
        await asyncio.sleep(self._last_sent_at + self.pause_seconds - time.monotonic())
        headers = [(name, value) for name, value in request.headers if name != "user-agent"]
        try:
            response = await self.send(replace(request, headers=(*headers, ("user-agent", USER_AGENT))))
        finally:
            self._last_sent_at = time.monotonic()
        if response.status == 429:
            raise Problem("site_busy", f"{origin_of(request.url)} asked for fewer requests. Try later.")
        return response

    async def _fetch_robots(self, origin: str) -> Protego:
        url = f"{origin}/robots.txt"
        response = await RedirectFollower(self._send_paced, SessionSecrets()).fetch(Request("GET", url))
        if response.status >= 500:
            raise Problem("robots_disallowed", f"{url} answered {response.status}, which allows nothing.")
        rules = Protego.parse(response.text[:_ROBOTS_BYTES] if response.status == 200 else "")
        delay = rules.crawl_delay(USER_AGENT) or 0
        if delay > _LONGEST_CRAWL_DELAY_SECONDS:
            raise Problem("robots_disallowed", f"robots.txt asks for {delay:g} s between requests, which is too slow.")
        self.pause_seconds = max(self.pause_seconds, delay)
        return rules
