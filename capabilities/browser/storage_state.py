"""A browser's cookies and storage as a kept session, and back."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from patchright.async_api import BrowserContext, Error

from capabilities.recording.model import Exchange
from capabilities.recording.sessions import origins_in, tokens_in
from capabilities.web.urls import is_web_url
from vault.site_session import Cookie, SiteSession

_STORAGE = "() => [self.origin, Object.fromEntries(Object.entries(localStorage))]"
_LARGEST_ITEM = 20_000  # a larger one is a cache, not a token
_FRAME_SECONDS = 2


async def cookies_of(context: BrowserContext) -> tuple[Cookie, ...]:
    return tuple(map(Cookie.model_validate, await context.cookies()))


async def session_of(context: BrowserContext, exchanges: Sequence[Exchange]) -> SiteSession:
    storage = {}
    for frame in (frame for page in context.pages for frame in page.frames):
        with contextlib.suppress(Error, TimeoutError):
            origin, items = await asyncio.wait_for(frame.evaluate(_STORAGE), _FRAME_SECONDS)
            small = {name: value for name, value in items.items() if len(value) <= _LARGEST_ITEM}
            if small and is_web_url(origin):
                storage[origin] = small
    tokens = await asyncio.to_thread(tokens_in, exchanges)
    return SiteSession(cookies=await cookies_of(context), origins=origins_in(exchanges), tokens=tokens, storage=storage)


async def restore(context: BrowserContext, session: SiteSession) -> None:
    if session.storage:
        origins = [
            {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in items.items()]}
            for origin, items in session.storage.items()
        ]
        state: Any = {"cookies": [], "origins": origins}
        await context.set_storage_state(state)
    for cookie in session.cookies:
        described: Any = cookie.model_dump(by_alias=True)
        with contextlib.suppress(Error):  # replay keeps some cookies that a browser would not
            await context.add_cookies([described])
