"""What every page shares: escaping, and headers that keep it out of frames and caches."""

import json
import secrets
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, quote

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from capabilities import __version__
from capabilities.basics import CONSOLE_PATH, digest_of
from capabilities.replay.preview import preview_text
from capabilities.runs.reconciler import ADVICE_IN_DOUBT

HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
NONCE_FIELD = "once"
STATIC = Mount(f"{CONSOLE_PATH}/static", StaticFiles(directory=Path(__file__).with_name("static")))
_LONGEST_LINE = 60
_CONTENT_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def _moment(unix_ms: int) -> Markup:
    at = datetime.fromtimestamp(unix_ms / 1000, UTC)
    return Markup('<time datetime="{}">{}</time>').format(at.isoformat("T", "seconds"), f"{at:%Y-%m-%d %H:%M} UTC")


def duration(ms: float | None) -> str:
    if ms is None:
        return ""
    if ms < 10:
        return f"{ms:.2g} ms"
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def _for_people(message: str) -> str:
    """An error's advice names an agent's tool, for which the console has a page."""
    advice = "Settle it on its run's page"
    message = message.replace(ADVICE_IN_DOUBT, f"Do not send it again. {advice}.")
    return message.replace("Settle it with unbrowse_reconcile", advice)


def _is_long_text(value: object) -> bool:
    """Whether it needs a textarea. A field of one line drops line breaks, and hides most of a paragraph."""
    return isinstance(value, str) and (len(value) > _LONGEST_LINE or "\n" in value or "\r" in value)


_LOADER = ChoiceLoader([PackageLoader("mcp_server.console"), PackageLoader("mcp_server.daemon")])
_TEMPLATES = Environment(loader=_LOADER, autoescape=True, trim_blocks=True, lstrip_blocks=True)
_TEMPLATES.globals |= {
    "console": CONSOLE_PATH,
    "static": STATIC.path,
    "version": __version__,
    "nonce": secrets.token_hex,
}
_TEMPLATES.filters |= {
    "moment": _moment,
    "digest": digest_of,
    "duration": duration,
    "for_people": _for_people,
    "in_words": preview_text,
    "segment": partial(quote, safe=":"),
    "pretty": partial(json.dumps, indent=2, ensure_ascii=False),
}
_TEMPLATES.tests["long_text"] = _is_long_text


def render(template: str, status: int = 200, *, leads_elsewhere: bool = False, **content: object) -> Response:
    """Render a page. One whose form leads elsewhere has no `form-action`, which binds its redirects too."""
    policy = _CONTENT_POLICY if leads_elsewhere else f"{_CONTENT_POLICY}; form-action 'self'"
    html = _TEMPLATES.get_template(template).render(**content).encode(errors="replace")
    return HTMLResponse(html, status, HEADERS | {"Content-Security-Policy": policy})


def wants_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def is_form(request: Request) -> bool:
    media_type = request.headers.get("content-type", "")
    return request.method == "POST" and media_type.startswith("application/x-www-form-urlencoded")


async def form_of(request: Request) -> dict[str, str]:
    """Read a form, without its empty fields. A browser sends each line break as CRLF."""
    fields = parse_qsl((await request.body()).decode(errors="replace"))
    return {name: value.replace("\r\n", "\n") for name, value in fields if name != NONCE_FIELD}
