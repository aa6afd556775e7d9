"""A visible browser on a person's own machine, in which they sign in by hand."""

import asyncio
import contextlib

from patchright.async_api import Error

from capabilities.browser.capture import Capture
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.browser.state import session_of
from capabilities.egress.dialer import Dialer
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.web.urls import site_of
from vault.site_session import SiteSession

_LOOK_SECONDS = 0.3


async def sign_in_by_hand(url: str, options: BrowserOptions, dialer: Dialer, is_done: asyncio.Event) -> SiteSession:
    """The session as it stood when the person said so, or closed the window. The profile is thrown away."""
    gate = Gate(dialer)
    async with gate.running():
        chromium = Chromium(options, gate.port)
        try:
            context = await chromium.visible_context()
            capture, page = Capture(context), context.pages[0]
            try:
                await page.goto(url, wait_until="commit")
            except Error:
                await asyncio.sleep(0.1)  # the address that failed arrives as an event of its own
                failed = (capture.failed_navigation or (url,))[0]
                unreachable = Problem("site_unreachable", f"{site_of(failed)} did not load. Check the address.")
                raise gate.failure_for(failed) or unreachable from None
            session, is_last_look = SiteSession(), False
            # Nothing can be asked of a closed window, so the session is read while it is open.
            with contextlib.suppress(Error):
                while context.pages and not is_last_look:
                    await asyncio.sleep(_LOOK_SECONDS)
                    is_last_look = is_done.is_set()
                    seen = await session_of(context, await capture.exchanges())
                    session = seen if context.pages else session
            return session
        finally:
            await chromium.close()
