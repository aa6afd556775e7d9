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


class _ResponseAdapter:
    """A response, as http.cookiejar wants to be handed one."""

    def __init__(self, response: Response) -> None:
        self._response = response

    def info(self) -> "_ResponseAdapter":
        return self

    def get_all(self, name: str, default: object) -> list[str]:
        return self._response.header_values(name)


class _BrowserCookiePolicy(cookiejar.DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def return_ok_secure(self, cookie: cookiejar.Cookie, request: urllib.request.Request) -> bool:
        is_loopback = endpoint_of(request.full_url)[0] in ("localhost", "127.0.0.1", "::1")
        return not cookie.secure or request.type == "https" or is_loopback


class CookieJar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._jar = cookiejar.CookieJar(_BrowserCookiePolicy())
        self._dotless: set[str] = set()
        self.add(cookies)

    def add(self, cookies: Iterable[Cookie]) -> None:
        for each in cookies:
            is_shared = each.domain.startswith(".")
            expires = int(each.expires) if each.expires > 0 else None
            attributes: dict[str, str] = {"SameSite": each.same_site}
            if each.http_only:
                attributes["HttpOnly"] = ""
            self._jar.set_cookie(
                cookiejar.Cookie(
                    0, each.name, each.value, None, False, self._library_domain(each.domain), is_shared, is_shared,
                    each.path, True, each.secure, expires, expires is None, None, None, attributes,
                )
            )  # fmt: skip

    def take_from(self, response: Response) -> None:
        if response.header("set-cookie"):
            adapter: Any = _ResponseAdapter(response)
            self._library_domain(endpoint_of(response.url)[0])
            self._jar.extract_cookies(adapter, urllib.request.Request(response.url))

    def header_for(self, url: str) -> str | None:
        if not len(self._jar):
            return None
        request = urllib.request.Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def all(self) -> list[Cookie]:
        return [self._to_cookie(each) for each in self._jar if each.value is not None and not each.is_expired()]

    def _library_domain(self, domain: str) -> str:
        if "." in domain:
            return domain
        self._dotless.add(domain + _LOCAL)
        return domain + _LOCAL

    def _to_cookie(self, cookie: cookiejar.Cookie) -> Cookie:
        attributes = {name.lower(): (value or "").title() for name, value in vars(cookie)["_rest"].items()}
        host = cookie.domain.lstrip(".")
        return Cookie(
            name=cookie.name,
            value=cookie.value or "",
            domain=host.removesuffix(_LOCAL) if host in self._dotless else cookie.domain,
            path=cookie.path,
            expires=cookie.expires or -1,
            http_only="httponly" in attributes,
            secure=cookie.secure,
            same_site=_SAME_SITE.get(attributes.get("samesite", ""), "Lax"),
        )


def as_headers(cookies: Iterable[Cookie], url: str) -> list[tuple[str, str]]:
    """Write the Set-Cookie headers with which this address would have set its own cookies."""
    host = endpoint_of(url)[0]
    return [("set-cookie", _set_cookie(cookie)) for cookie in cookies if cookie.covers(host)]


def _set_cookie(cookie: Cookie) -> str:
    parts = [f"{cookie.name}={cookie.value}", f"Path={cookie.path}"]
    if cookie.domain.startswith("."):
        parts.append(f"Domain={cookie.domain}")
    if cookie.expires > 0:
        parts.append(f"Max-Age={int(cookie.expires - time.time())}")
    if cookie.secure:
        parts.append("Secure")
    if cookie.http_only:
        parts.append("HttpOnly")
    return "; ".join([*parts, f"SameSite={cookie.same_site}"])
