"""What a visit that nobody watches may send, and how fast."""

import asyncio
import re
import time
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, unquote, urlsplit

from protego import Protego

from capabilities import __version__
from capabilities.errors import Problem
from capabilities.replay.redirects import RedirectFollower
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.names import name_words
from capabilities.web.page import label_of
from capabilities.web.text import words
from capabilities.web.urls import origin_of, without_query
from vault.recognition import is_credential, names_password

AGENT = f"unbrowse/{__version__}"
_ORDERS = frozenset(
    words(
        "accept activate add addtocart approve ban bump buy cancel checkout claim clear close confirm create "
        "deactivate del delete destroy disable dismiss downvote empty enable fave flag follow hide increment join "
        "leave like logoff logout mark move pay publish purge reject remove rename reopen reset restart restore revert "
        "revoke rm save send set shutdown signout star stop submit subscribe toggle trash unfollow unsubscribe update "
        "unwatch upvote vote watch wish put notify favorite favourite bookmark remind rate pin"
    )
)
_VERB_FIELDS = frozenset(words("a act action cmd command do method mode op task"))
_DONE = re.compile(
    r"(?i)(?<!last )(?<!recently )\b(added|removed|deleted|saved|(un)?subscribed|cancell?ed|confirmed|thank you)\b"
)
_LONGEST_ORDER = 3
_LONGEST_DELAY = 30
_ROBOTS_BYTES = 500 << 10


def gives_an_order(text: str) -> bool:
    """`delete`, `add-to-cart` and `item_remove` do. A longer phrase is an article's title."""
    said = [word for word in name_words(text) if word not in ("php", "aspx", "jsp", "do", "html")]
    return 0 < len(said) <= _LONGEST_ORDER and not _ORDERS.isdisjoint({said[0], said[-1], "".join(said)})


def is_labelled_as_an_order(label: str) -> bool:
    """So is a link with only a sign on it, such as a heart."""
    return not words(label) or gives_an_order(label) or (len(words(label)) <= 5 and gives_an_order(words(label)[0]))


def reports_a_change(response: Response) -> bool:
    """What a site says after a GET that has changed something."""
    if response.format != "html":
        return len(response.body) < 200 and bool(_DONE.search(response.text))
    headings = response.page.document.css("h1, [role=status], [role=alert]")
    brief = [text for text in (response.page.text, *map(label_of, headings)) if len(text) < 100]
    return any(map(_DONE.search, brief))


def may_change_something(url: str) -> bool:
    """A link that carries a token is guarded against forgery, which only a write needs."""
    parts = urlsplit(url)
    fields = parse_qsl(parts.query, keep_blank_values=True)
    named = [*unquote(parts.path).split("/"), *(name for name, _ in fields)]
    named += [value for name, value in fields if name.lower().strip("_") in _VERB_FIELDS]
    return any(map(gives_an_order, named)) or any(is_credential(*each) or names_password(each[0]) for each in fields)


class BudgetExceeded(Problem):
    def __init__(self, most: int) -> None:
        super().__init__("budget_exceeded", f"Looking at the site would take more than {most} requests.")


@dataclass
class LimitedTransport:
    """A transport for a bounded number of plain GETs. Redirects and proofs pass it too."""

    send: Transport
    most: int
    sent: int = 0

    async def __call__(self, request: Request) -> Response:
        if request.method != "GET" or request.rendering or may_change_something(request.url):
            raise Problem("not_a_read", f"{without_query(request.url)[:200]} may change something, so it was not sent.")
        if self.sent >= self.most:
            raise BudgetExceeded(self.most)
        self.sent += 1
        return await self.send(request)


@dataclass
class PoliteTransport:
    """A transport that names itself, obeys each origin's robots.txt (RFC 9309), and pauses between requests."""

    send: Transport
    pause: float
    _rules: dict[str, Protego] = field(default_factory=dict)
    _last: float = 0

    async def __call__(self, request: Request) -> Response:
        origin = origin_of(request.url)
        if origin not in self._rules:
            self._rules[origin] = await self._rules_of(origin)
        if not self._rules[origin].can_fetch(request.url, AGENT):
            raise Problem("robots_disallowed", f"robots.txt keeps programs from {without_query(request.url)[:200]}.")
        return await self._paced(request)

    async def _paced(self, request: Request) -> Response:
        await asyncio.sleep(self._last + self.pause - time.monotonic())
        headers = (*(each for each in request.headers if each[0] != "user-agent"), ("user-agent", AGENT))
        try:
            response = await self.send(replace(request, headers=headers))
        finally:
            self._last = time.monotonic()
        if response.status == 429:
            raise Problem("site_busy", f"{origin_of(request.url)} asked for fewer requests. Try later.")
        return response

    async def _rules_of(self, origin: str) -> Protego:
        response = await RedirectFollower(self._paced, SessionSecrets()).fetch(Request("GET", f"{origin}/robots.txt"))
        if response.status >= 500:
            raise Problem("robots_disallowed", f"{origin}/robots.txt answered {response.status}, which allows nothing.")
        rules = Protego.parse(response.text[:_ROBOTS_BYTES] if response.status == 200 else "")
        if (delay := rules.crawl_delay(AGENT) or 0) > _LONGEST_DELAY:
            raise Problem("robots_disallowed", f"robots.txt asks for {delay:g} s between requests, which is too slow.")
        self.pause = max(self.pause, delay)
        return rules
