"""One run's visit to a site: its cookies, and the redirects that it follows."""

import urllib.request
from dataclasses import replace
from http.cookiejar import CookieJar
from typing import Any

from capabilities.errors import Problem
from capabilities.web.messages import REDIRECTS, Request, Response, Transport
from capabilities.web.urls import origin_of, resolve, site_of

MOST_REDIRECTS = 10
_HEADERS_FOR_ANYONE = frozenset({"accept", "accept-language"})


class _SetCookies:
    """A response, as http.cookiejar wants to be handed one."""

    def __init__(self, response: Response) -> None:
        self._response = response

    def info(self) -> "_SetCookies":
        return self

    def get_all(self, name: str, default: object) -> list[str]:
        return self._response.header_values(name)


class Visit:
    def __init__(self, send: Transport) -> None:
        self._send = send
        self._jar = CookieJar()

    def cookies(self, name: str) -> list[str]:
        return [cookie.value for cookie in self._jar if cookie.name == name and cookie.value is not None]

    async def fetch(self, request: Request) -> Response:
        for _ in range(MOST_REDIRECTS + 1):
            response = await self._send(self._with_cookies(request))
            if response.header("set-cookie"):
                adapter: Any = _SetCookies(response)
                self._jar.extract_cookies(adapter, urllib.request.Request(request.url))
            if response.status not in REDIRECTS:
                return response
            request = _redirected(request, response)
        message = f"{site_of(request.url)} redirected more than {MOST_REDIRECTS} times. Check the page in a browser."
        raise Problem("site_error", message)

    def _with_cookies(self, request: Request) -> Request:
        if not len(self._jar):
            return request
        carrier = urllib.request.Request(request.url)
        self._jar.add_cookie_header(carrier)
        cookie = carrier.get_header("Cookie")
        return replace(request, headers=(*request.headers, ("cookie", cookie))) if cookie else request


def _redirected(request: Request, response: Response) -> Request:
    location = response.header("location")
    url = resolve(request.url, location) if location else None
    if url is None:
        raise Problem(
            "destination_refused", f"{site_of(request.url)} redirected to something that is not a web address."
        )
    keeps_body = response.status in (307, 308) or request.method == "HEAD"
    headers = [(name, value) for name, value in request.headers if keeps_body or name != "content-type"]
    if origin_of(url) != origin_of(request.url):
        # Tokens were meant for the first origin alone.
        headers = [(name, value) for name, value in headers if name in _HEADERS_FOR_ANYONE or name == "content-type"]
    return Request(request.method if keeps_body else "GET", url, tuple(headers), request.body if keeps_body else b"")
