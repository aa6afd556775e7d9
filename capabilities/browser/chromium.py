"""The one Chromium that sessions share. It starts when first needed, and again after a crash."""

import asyncio
import base64
import contextlib
import json
import socket
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from patchright.async_api import Browser, BrowserContext, Error, ProxySettings, ViewportSize, async_playwright

from capabilities.browser.installation import INSTALL_ADVICE, find_browser, is_root
from capabilities.egress.gate import Gate
from capabilities.egress.policy import show
from capabilities.errors import Problem
from capabilities.web.browser_headers import USER_AGENT

_FLAGS = (
    "--disable-quic",
    # A page restored from this cache fires no load event, and sends no request to record.
    "--disable-back-forward-cache",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Each element's role and name, for recording what a person does.
    "--enable-blink-features=ComputedAccessibilityInfo",
    # Names are the gate's to resolve.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
# Each window would render its address bar's pop-ups ahead of time, which costs more than most pages do. "@2" is off.
# They go in the profile, since a --disable-features flag would replace the driver's own.
_EXPERIMENTS = {"browser": {"enabled_labs_experiments": ["webui-omnibox-popup@2", "webui-omnibox-aim-popup@2"]}}
# No bar warns the person of the other flags.
_VISIBLE_FLAGS = ("--test-type",)
VIEWPORT: ViewportSize = {"width": 1440, "height": 1000}
_CLOSE_SECONDS = 5
_CONNECT_MS = 10_000


@dataclass(frozen=True)
class BrowserOptions:
    path: str | None = None
    sandbox: bool = True
    private_cas: Sequence[bytes] = ()
    url: str | None = field(default=None, repr=False)
    """The DevTools address of a browser that runs elsewhere."""


class Chromium:
    def __init__(self, options: BrowserOptions, gate: Gate) -> None:
        self._options, self._gate = options, gate
        self._proxy = _proxy_settings(f"127.0.0.1:{gate.port}")
        self._browser: Browser | None = None
        self._resources = contextlib.AsyncExitStack()
        self._lock = asyncio.Lock()

    async def new_context(self) -> BrowserContext:
        """A context costs far less than a launch. The price is that a crashed browser ends every open session."""
        async with self._lock:
            if self._browser is not None and self._browser.is_connected():
                # patchright reports the death of its own driver as a bare Exception.
                with contextlib.suppress(Exception):
                    return await self._context_in(self._browser)
            await self._release()
            try:
                if self._options.url:
                    self._browser = await self._connect(self._options.url)
                else:
                    self._browser = (await self._launch()).browser
            except BaseException:
                await self._release()
                raise
            assert self._browser is not None
            return await self._context_in(self._browser)

    async def visible_context(self) -> BrowserContext:
        return await self._launch(is_visible=True)

    async def close(self) -> None:
        async with self._lock:
            await self._release()

    async def _release(self) -> None:
        self._browser = None
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self._resources.aclose(), _CLOSE_SECONDS)

    async def _context_in(self, browser: Browser) -> BrowserContext:
        return await browser.new_context(
            proxy=self._proxy,
            user_agent=USER_AGENT,
            viewport=VIEWPORT,
            locale="en-US",
            accept_downloads=False,
        )

    async def _connect(self, url: str) -> Browser:
        """Connect to a remote browser. It uses this node's gate, so it reaches no more than a browser here would."""
        playwright = await self._resources.enter_async_context(async_playwright())
        parts = urlsplit(url)
        try:
            found = await asyncio.get_running_loop().getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)
            address = str(found[0][4][0])
            self._proxy = _proxy_settings(await self._resources.enter_async_context(self._gate.open_to(address)))
            if parts.scheme in ("http", "ws"):  # Chromium answers only to an address
                url = parts._replace(netloc=show(address, parts.port or 80)).geturl()
            browser = await playwright.chromium.connect_over_cdp(url, timeout=_CONNECT_MS)
            self._resources.push_async_callback(browser.close)
        except (Error, OSError):
            advice = "Start Chromium there with --remote-debugging-port, or unset UNBROWSE_BROWSER_URL."
            raise Problem(
                "browser_unavailable", f"The browser at {parts.netloc.rpartition('@')[2]} does not answer. {advice}"
            ) from None
        return browser

    async def _launch(self, is_visible: bool = False) -> BrowserContext:
        profile = self._resources.enter_context(
            tempfile.TemporaryDirectory(prefix="unbrowse-", ignore_cleanup_errors=True)
        )
        _trust_cas(Path(profile), self._options.private_cas)
        Path(profile, "Local State").write_text(json.dumps(_EXPERIMENTS))
        playwright = await self._resources.enter_async_context(async_playwright())
        executable = find_browser(self._options.path, playwright.chromium.executable_path)
        try:
            first = await playwright.chromium.launch_persistent_context(
                profile,
                executable_path=executable,
                args=(*_FLAGS, *_VISIBLE_FLAGS) if is_visible else _FLAGS,
                proxy=self._proxy,
                chromium_sandbox=self._options.sandbox and not is_root(),
                handle_sigint=False,
                headless=not is_visible,
                no_viewport=is_visible,
                user_agent=USER_AGENT,
            )
        except Error as error:
            if "sandboxing failed" in error.message or "usable sandbox" in error.message:
                advice = "If this machine has no usable sandbox, set UNBROWSE_BROWSER_SANDBOX=false."
            elif is_visible:
                advice = "It needs a screen: run this on your own machine, with UNBROWSE_BASE_URL set to the server."
            else:
                advice = INSTALL_ADVICE
            raise Problem(
                "browser_unavailable", f"{executable} did not start ({error.message.splitlines()[0]}). {advice}"
            ) from None
        self._resources.push_async_callback(first.close)
        return first


def _proxy_settings(gate_address: str) -> ProxySettings:
    # Without this bypass rule, Chromium would reach loopback addresses directly.
    return {"server": f"socks5://{gate_address}", "bypass": "<-loopback>"}


def _trust_cas(profile: Path, private_cas: Sequence[bytes]) -> None:
    """Add trust anchors through the profile. The command-line flag for this would skip name checks as well."""
    anchors = [base64.b64encode(certificate).decode() for certificate in private_cas]
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text(json.dumps({"certificates": {"ca_certificates": anchors}}))
