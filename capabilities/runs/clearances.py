"""The cookies that a site gave a person for passing its CAPTCHA.

They are kept in memory alone: sites tie them to this machine's address, and let them lapse within hours.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from capabilities.web.cookies import CookieJar
from capabilities.web.fields import cookies_sent
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.urls import origin_of
from vault.site_session import Cookie

_KEPT_SECONDS = 24 * 3600


class Clearances:
    def __init__(self) -> None:
        self._jars: dict[tuple[str, str], tuple[CookieJar, float]] = {}

    def keep(self, workspace_id: str, origins: Sequence[str], cookies: Sequence[Cookie]) -> None:
        now = time.monotonic()
        self._jars = {key: kept for key, kept in self._jars.items() if kept[1] > now}
        self._jars |= {(workspace_id, origin): (CookieJar(cookies), now + _KEPT_SECONDS) for origin in origins}

    def added_to(self, send: Transport, workspace_id: str) -> Transport:
        """A transport that adds them. A request's own cookies, such as an account's, stay as they are."""

        async def send_cleared(request: Request) -> Response:
            jar, until = self._jars.get((workspace_id, origin_of(request.url)), (None, 0))
            if jar is None or until < time.monotonic():
                return await send(request)
            own = cookies_sent(request)
            added = CookieJar(each for each in jar.all() if each.name not in own).header_for(request.url)
            header = "; ".join(filter(None, (request.header("cookie"), added)))
            others = tuple(each for each in request.headers if each[0].lower() != "cookie")
            return await send(replace(request, headers=(*others, ("cookie", header))) if added else request)

        return send_cleared
