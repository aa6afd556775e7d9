"""A cookie jar whose content can be kept, and handed to or taken from a browser."""

import time
import urllib.request
from collections.abc import Iterable
from http import cookiejar
from typing import Any, Literal

from capabilities.web.messages import Response
from capabilities.web.urls import endpoint_of
from vault.site_session import Cookie

# The library's own name for a host without a dot, such as localhost.
_LOCAL = ".local"
_SAME_SITE: dict[str, Literal["Strict", "Lax", "None"]] = {"Strict": "Strict", "None": "None"}


class _SetCookies:
    """A response, as http.cookiejar wants to be handed one."""

    def __init__(self, response: Response) -> None:
        self._response = response

    def info(self) -> "_SetCookies":
        return self

    def get_all(self, name: str, default: object) -> list[str]:
        return self._response.header_values(name)


class _AsInBrowsers(cookiejar.DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def return_ok_secure(self, cookie: cookiejar.Cookie, request: urllib.request.Request) -> bool:
        is_loopback = endpoint_of(request.full_url)[0] in ("localhost", "127.0.0.1", "::1")
        return not cookie.secure or request.type == "https" or is_loopback


class CookieJar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._jar = cookiejar.CookieJar(_AsInBrowsers())
        self._dotless: set[str] = set()
        self.add(cookies)

    def add(self, cookies: Iterable[Cookie]) -> None:
        for each in cookies:
            is_shared, expires = each.domain.startswith("."), int(each.expires) if each.expires > 0 else None
            marks = {"SameSite": each.same_site} | ({"HttpOnly": ""} if each.http_only else {})
            self._jar.set_cookie(
                cookiejar.Cookie(
                    0, each.name, each.value, None, False, self._known_as(each.domain), is_shared, is_shared,
                    each.path, True, each.secure, expires, expires is None, None, None, marks,
                )
            )  # fmt: skip

    def take_from(self, response: Response) -> None:
        if response.header("set-cookie"):
            adapter: Any = _SetCookies(response)
            self._known_as(endpoint_of(response.url)[0])
            self._jar.extract_cookies(adapter, urllib.request.Request(response.url))

    def header_for(self, url: str) -> str | None:
        if not len(self._jar):
            return None
        carrier = urllib.request.Request(url)
        self._jar.add_cookie_header(carrier)
        return carrier.get_header("Cookie")

    def all(self) -> list[Cookie]:
        return [self._described(each) for each in self._jar if each.value is not None and not each.is_expired()]

    def _known_as(self, domain: str) -> str:
        if "." in domain:
            return domain
        self._dotless.add(domain + _LOCAL)
        return domain + _LOCAL

    def _described(self, cookie: cookiejar.Cookie) -> Cookie:
        marks = {name.lower(): (value or "").title() for name, value in vars(cookie)["_rest"].items()}
        host = cookie.domain.lstrip(".")
        return Cookie(
            name=cookie.name,
            value=cookie.value or "",
            domain=host.removesuffix(_LOCAL) if host in self._dotless else cookie.domain,
            path=cookie.path,
            expires=cookie.expires or -1,
            http_only="httponly" in marks,
            secure=cookie.secure,
            same_site=_SAME_SITE.get(marks.get("samesite", ""), "Lax"),
        )


def as_headers(cookies: Iterable[Cookie], url: str) -> list[tuple[str, str]]:
    """The Set-Cookie headers with which this address would have set those of the cookies that are its own."""
    headers = []
    for each in (each for each in cookies if each.covers(endpoint_of(url)[0])):
        marks = {
            f"Path={each.path}": True,
            f"Domain={each.domain}": each.domain.startswith("."),
            f"Max-Age={int(each.expires - time.time())}": each.expires > 0,
            "Secure": each.secure,
            "HttpOnly": each.http_only,
            f"SameSite={each.same_site}": True,
        }
        headers.append(("set-cookie", "; ".join([f"{each.name}={each.value}", *filter(marks.get, marks)])))
    return headers
