"""A visible browser on a person's own machine, in which they sign in by hand."""

import asyncio
import contextlib

from patchright.async_api import Error

from capabilities.browser.capture import Capture
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.browser.login_forms import find_login_forms
from capabilities.browser.state import session_of
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.sign_in import find_sign_in
from capabilities.compiler.steps import steps_of
from capabilities.egress.dialer import Dialer
from capabilities.egress.gate import Gate
from capabilities.errors import Problem
from capabilities.recording.model import Exchange, Recording
from vault.site_session import SiteSession

_LOOK_SECONDS = 0.3


async def sign_in_by_hand(
    url: str, options: BrowserOptions, dialer: Dialer, is_done: asyncio.Event
) -> tuple[SiteSession, str | None]:
    """The session as it stood when the person said so or closed the window, and the name that they typed, if any."""
    gate = Gate(dialer)
    async with gate.running():
        chromium = Chromium(options, gate.port)
        try:
            context = await chromium.visible_context()
            capture, page = Capture(context), context.pages[0]
            await capture.load(page, url, gate, "commit")
            session, exchanges, is_last_look, shows_form = SiteSession(), tuple[Exchange, ...](), False, False
            # Nothing can be asked of a closed window, so the session is read while it is open.
            with contextlib.suppress(Error):
                while context.pages and not is_last_look:
                    await asyncio.sleep(_LOOK_SECONDS)
                    is_last_look, exchanges = is_done.is_set(), await capture.exchanges()
                    forms = [form for tab in context.pages[-1:] for form in await find_login_forms(tab)]
                    seen = await session_of(context, exchanges)
                    if context.pages:
                        session, shows_form = seen, any(not f.is_sign_up and not f.has("totp") for f in forms)
            if shows_form or not (session.cookies or session.tokens):
                cause = "The window still showed a login form" if shows_form else "The site gave no cookie or token"
                raise Problem("login_required", f"{cause}, so nothing was saved. Sign in first, then come back here.")
            recording = Recording(exchanges)
            shown = find_sign_in(steps_of(recording), recording, Lesson())
            found = shown.found if shown else {}
            return session, found.get("username") or found.get("email")
        finally:
            await chromium.close()
