"""The one browser that the recorder and replay both name, and the headers that it adds to a request.

Some sites end a session when its client changes.
"""

import sys
from typing import Any

from capabilities.web.messages import Request
from capabilities.web.urls import is_same_site, is_trustworthy, is_web_url, origin_of

CHROME_VERSION = "154"
"""The transport's TLS handshake is that version's."""
# Pages choose their keyboard shortcuts by the system, so that has to be the true one.
_PLATFORM, _SYSTEM = {
    "darwin": ("macOS", "Macintosh; Intel Mac OS X 10_15_7"),
    "win32": ("Windows", "Windows NT 10.0; Win64; x64"),
}.get(sys.platform, ("Linux", "X11; Linux x86_64"))
USER_AGENT = (
    f"Mozilla/5.0 ({_SYSTEM}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{CHROME_VERSION}.0.0.0 Safari/537.36"
)
_BRANDS = {"Chromium": CHROME_VERSION, "Google Chrome": CHROME_VERSION, "Not A(Brand": "99"}
USER_AGENT_METADATA: dict[str, Any] = {
    "brands": [{"brand": brand, "version": version} for brand, version in _BRANDS.items()],
    "platform": _PLATFORM,
    "platformVersion": "",
    "architecture": "x86",
    "model": "",
    "mobile": False,
}
"""The client hints, as Chromium's DevTools protocol takes them."""
_CLIENT_HINTS = {
    "sec-ch-ua": ", ".join(f'"{brand}";v="{version}"' for brand, version in _BRANDS.items()),
    "sec-ch-ua-mobile": "?0",
    "sec-ch-ua-platform": f'"{_PLATFORM}"',
}
_ACCEPTS_A_PAGE = (
    "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,"
    "application/signed-exchange;v=b3;q=0.7"
)
_FORM_TYPES = ("", "application/x-www-form-urlencoded", "multipart/form-data")


def as_a_browser_sends(request: Request) -> dict[str, str]:
    """All of the request's headers, in Chrome's order. Its own take the place of the browser's."""
    own = dict(request.headers)
    is_navigation, is_secure = _is_navigation(request, own), is_trustworthy(request.url)
    headers = dict(_CLIENT_HINTS) if is_secure else {}
    if is_navigation:
        headers["upgrade-insecure-requests"] = "1"
    headers |= {"user-agent": USER_AGENT, "accept": _ACCEPTS_A_PAGE if is_navigation else "*/*"}
    if is_secure:
        source = own.get("origin") or own.get("referer")
        headers["sec-fetch-site"] = _relation(source, request.url) if source or not is_navigation else "none"
        if is_navigation:
            headers |= {"sec-fetch-mode": "navigate", "sec-fetch-user": "?1", "sec-fetch-dest": "document"}
        else:
            headers |= {"sec-fetch-mode": "cors", "sec-fetch-dest": "empty"}
    headers |= {"accept-encoding": "gzip, deflate, br, zstd", "accept-language": "en-US,en;q=0.9"}
    if request.url.startswith("https:"):  # Chrome sends it over HTTP/2 alone
        headers["priority"] = "u=0, i" if is_navigation else "u=1, i"
    return headers | own


def _is_navigation(request: Request, own: dict[str, str]) -> bool:
    """An operation has an `accept` header if a script sent it, and none if it loaded a page or sent a form."""
    is_plain = "accept" not in own and request.method in ("GET", "POST") and request.media_type in _FORM_TYPES
    return is_plain or "upgrade-insecure-requests" in own


def _relation(source: str | None, url: str) -> str:
    if source is None or not is_web_url(source) or origin_of(source) == origin_of(url):
        return "same-origin"
    return "same-site" if is_same_site(source, url) and source[:5] == url[:5] else "cross-site"
