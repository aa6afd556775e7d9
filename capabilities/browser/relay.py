"""Send one read from a browser, for a site that turns other clients away. A CAPTCHA is handed back as it came."""

import asyncio
import base64
import contextlib
import time

from patchright.async_api import BrowserContext, Error, Page

from capabilities.browser.capture import Capture
from capabilities.browser.rendered_requests import RenderedRequests
from capabilities.browser.storage_state import cookies_of
from capabilities.browser.visible_html import VisibleHtml
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.replay.error_responses import detect_error
from capabilities.web.cookies import as_headers
from capabilities.web.fields import cookies_sent
from capabilities.web.messages import Request, Response
from capabilities.web.rendering import Rendering
from capabilities.web.urls import origin_of, site_of, without_query

_CHALLENGE_SECONDS = 8
_LARGEST_RESPONSE = 16 << 20
_POLL_SECONDS = 0.2
_SET_BY_BROWSER = ("cookie", "origin", "referer", "user-agent")
_FETCH = """async ([url, method, headers, body, redirect, most]) => {
  const content = body ? Uint8Array.from(atob(body), (sign) => sign.charCodeAt(0)) : undefined;
  const response = await fetch(url, {method, headers, body: content, redirect}), blob = await response.blob();
  const reader = new FileReader();
  await new Promise((done) => { reader.onload = done; reader.readAsDataURL(blob.slice(0, most)); });
  return [response.url, response.status, [...response.headers], reader.result.split("base64,").pop(), blob.size];
}"""


async def relay(context: BrowserContext, gate: Gate, request: Request, rendering: Rendering) -> Response:
    origin, capture = origin_of(request.url), Capture(context)
    for name, value in cookies_sent(request).items():
        with contextlib.suppress(Error):  # replay keeps some cookies that a browser would not
            await context.add_cookies([{"name": name, "value": value, "url": origin}])
    had = await cookies_of(context)
    permits = (f"{request.method} {without_query(request.url)}",)
    only_this_request = Rendering(permits=permits, check_destination=rendering.check_destination)
    await RenderedRequests(only_this_request, capture).install(context)
    page = await context.new_page()
    first_url = request.url if request.method == "GET" else f"{origin}/"
    if challenge := await _open_site(page, capture, gate, first_url):
        return challenge
    headers = {name: value for name, value in request.headers if name not in _SET_BY_BROWSER}
    # A browser takes a request's own headers along to wherever it is redirected.
    redirect = "follow" if headers.keys() <= {"accept", "accept-language", "content-type"} else "error"
    arguments = [request.url, request.method, headers, base64.b64encode(request.body).decode(), redirect]
    try:
        url, status, received, body, size = await page.evaluate(_FETCH, [*arguments, _LARGEST_RESPONSE])
    except Error:
        raise Problem("site_refused", f"{site_of(origin)} did not answer the browser either. Try later.") from None
    if size > _LARGEST_RESPONSE:
        raise Problem("too_large", f"{site_of(origin)} sent more than {_LARGEST_RESPONSE >> 20} MiB.")
    cookies = as_headers([each for each in await cookies_of(context) if each not in had], url)
    return Response(url, status, (*map(tuple, received), *cookies), base64.b64decode(body if size else ""))


async def _open_site(page: Page, capture: Capture, gate: Gate, url: str) -> Response | None:
    """Load a page, and wait for a challenge that a browser passes by itself. Returns the challenge if it stays."""
    with contextlib.suppress(Problem):  # a download loads no page
        await capture.load(page, url, gate, "domcontentloaded")
    if not page.url.startswith(origin_of(url)):
        await capture.load(page, f"{origin_of(url)}/", gate, "domcontentloaded")
    deadline = time.monotonic() + _CHALLENGE_SECONDS
    while True:
        await capture.settle(time.time() - 1, _POLL_SECONDS)
        with contextlib.suppress(Error):  # it navigated while being read
            error = detect_error(shown := await VisibleHtml().read(page))
            if not (error and error.code == "challenge"):
                return None
            if time.monotonic() > deadline:
                return shown
        if time.monotonic() > deadline + _CHALLENGE_SECONDS:
            return None
        await asyncio.sleep(_POLL_SECONDS)
