"""What is done to each tab before its first page loads, and the wait for a page that is still loading."""

import asyncio
import contextlib
import re
import time

from patchright.async_api import CDPSession, Error, Page

from capabilities.web.browser_headers import USER_AGENT, USER_AGENT_METADATA
from capabilities.web.rendering import BUSY

# Nothing outside a closed root can read it, the accessibility snapshot included.
_OPEN_SHADOW_ROOTS = """Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply: (attach, host, [options]) => attach.call(host, {...options, mode: "open"}),
})"""
# A site's check for robots would notice what our flag adds. The recorder has a world of its own, and keeps them.
_HIDE_ADDITIONS = "delete Element.prototype.computedRole; delete Element.prototype.computedName"
_PROGRESS = """() => {
  const text = document.body?.innerText.trim() ?? "";
  const isBusy = [...document.querySelectorAll("[aria-busy=true]")].some((each) => each.checkVisibility());
  const hasControls = document.querySelector("input, button, a, img, iframe, canvas, frame") !== null;
  const hasShadow = [...document.querySelectorAll("body *")].slice(0, 200).some((each) => each.shadowRoot);
  const isBlank = !text && !hasControls && !hasShadow && document.scripts.length > 0;
  return [document.readyState !== "complete" || isBusy || isBlank, text.slice(0, 20000)];
}"""
_LOADING_SECONDS = 4
_POLL_SECONDS = 0.05


async def set_up_page(devtools: CDPSession) -> None:
    identity = {"userAgent": USER_AGENT, "acceptLanguage": "en-US,en", "userAgentMetadata": USER_AGENT_METADATA}
    await devtools.send("Emulation.setUserAgentOverride", identity)
    await devtools.send("Page.enable")
    await devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": f"{_OPEN_SHADOW_ROOTS}; {_HIDE_ADDITIONS}"})


class LoadingWait:
    """A page may be quiet on the network, and still be working."""

    def __init__(self) -> None:
        self._always_loading: set[str] = set()

    async def until_loaded(self, page: Page) -> bool:
        """Returns whether it had to wait. A page that never gets done is waited for once."""
        deadline, has_waited = time.monotonic() + _LOADING_SECONDS, False
        while page.url not in self._always_loading and await _is_loading(page):
            has_waited = True
            if time.monotonic() > deadline:
                self._always_loading.add(page.url)
            await asyncio.sleep(_POLL_SECONDS)
        return has_waited


async def _is_loading(page: Page) -> bool:
    with contextlib.suppress(Error, TimeoutError):  # it is navigating, or has closed
        is_loading, text = await asyncio.wait_for(page.evaluate(_PROGRESS), _LOADING_SECONDS)
        return bool(is_loading or re.search(BUSY, text))
    return False
