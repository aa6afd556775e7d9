"""What was seen while a task was shown, whoever recorded it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from capabilities.web.messages import Headers, Request, Response

ResourceKind = Literal["document", "fetch", "script", "asset", "beacon", "socket"]
_KINDS: dict[str, ResourceKind] = {
    "document": "document",
    "xhr": "fetch",
    "fetch": "fetch",
    "empty": "fetch",
    "script": "script",
    "ping": "beacon",
    "beacon": "beacon",
    "preflight": "beacon",
    "cspviolationreport": "beacon",
    "iframe": "document",
    "frame": "document",
    "websocket": "socket",
}


@dataclass(frozen=True)
class Exchange:
    at: float
    kind: ResourceKind
    request: Request
    response: Response | None
    lacks_request_body: bool = False
    lacks_response_body: bool = False


@dataclass(frozen=True)
class RecordedAction:
    at: float
    action: str
    role: str = ""
    label: str = ""
    value: str = ""
    input: str = ""
    vault: str = ""
    """The fields of a login that were filled in, between spaces."""
    url: str = ""
    """Of the page that it was done on."""
    nth: int = 0
    """Which of the elements with this role and label."""
    row: str = ""
    """The text around an element that has such twins."""


@dataclass(frozen=True)
class Recording:
    """A HAR file has exchanges alone. A trace also has the actions, and the text that the page showed in the end."""

    exchanges: tuple[Exchange, ...]
    actions: tuple[RecordedAction, ...] = ()
    shown: str | None = None
    task: str = ""
    page: Response | None = None
    """What was visible in the end, as HTML."""

    @cached_property
    def scripts(self) -> list[str]:
        return [each.response.text for each in self.exchanges if each.kind == "script" and each.response]

    @property
    def is_stripped(self) -> bool:
        """Whether it may be an export with its cookies and Authorization headers taken out, as Chrome's default is."""
        messages = (message for each in self.exchanges for message in (each.request, each.response) if message)
        names = {name.lower() for message in messages for name, _ in message.headers}
        return self.shown is None and names.isdisjoint({"cookie", "set-cookie", "authorization"})


def kind_of(label: str, request: Request, response: Response | None) -> ResourceKind:
    """From the recorder's label or the browser's own header, or else from what was sent and received."""
    label = label.lower() if label.lower() not in ("", "other") else request.header("sec-fetch-dest")
    if label == "script" and response and response.format == "json":
        return "fetch"  # JSONP
    if label:
        return _KINDS.get(label, "asset")
    media_type = response.media_type if response else ""
    if "javascript" in media_type and response and response.format != "json":
        return "script"
    if media_type.startswith(("image/", "font/", "audio/", "video/", "text/css")):
        return "asset"
    asks_for_page = request.header("accept").startswith("text/html") or not request.header("accept")
    is_page = "html" in media_type or (response is not None and 300 <= response.status < 400)
    return "document" if is_page and asks_for_page and not request.header("x-requested-with") else "fetch"


def decoded_response(url: str, status: int, headers: Headers, text: str) -> Response:
    return Response(url, status, headers, text.encode(errors="replace"), is_recoded=True)


def html_response(url: str, html: str, status: int = 200) -> Response:
    return Response(url, status, (("content-type", "text/html; charset=utf-8"),), html.encode(errors="replace"))
