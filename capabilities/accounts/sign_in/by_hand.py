"""A person signs in by hand, and the session is handed to the vault."""

import contextlib

from patchright.async_api import Error

from capabilities.accounts.sign_in.forms import shows_login_form
from capabilities.browser.storage_state import session_of
from capabilities.browser.window import Window
from capabilities.compiler.login.detection import login_in
from capabilities.errors import Problem
from capabilities.recording.model import Exchange, Recording
from vault.site_session import SiteSession


async def sign_in_by_hand(window: Window, url: str) -> tuple[SiteSession, str | None]:
    """The session as it stood when the person said so or closed the window, and the name that they typed, if any."""
    context, session, shows_form = window.context, SiteSession(), False
    exchanges: tuple[Exchange, ...] = ()
    await window.show(url)
    with contextlib.suppress(Error):
        async for _ in window.ticks():
            exchanges = await window.capture.exchanges()
            still_asks = await shows_login_form(context)
            seen = await session_of(context, exchanges)
            if context.pages:  # or it closed while being read
                session, shows_form = seen, still_asks
    if shows_form or not (session.cookies or session.tokens):
        cause = "The window still showed a login form" if shows_form else "The site gave no cookie or token"
        raise Problem("login_required", f"{cause}, so nothing was saved. Sign in first, then come back here.")
    found = login_in(Recording(exchanges))
    return session, found.get("username") or found.get("email")
