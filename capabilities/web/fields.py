"""A recorded request as a tree of addressable values, with encodings inside encodings opened up."""

import base64
import binascii
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from email import message_from_bytes, policy
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from capabilities.codecs.form import unescape
from capabilities.codecs.json import NOT_JSON, parse_json
from capabilities.codecs.tree import FileInput, as_text
from capabilities.web.messages import Request, Response
from vault.recognition import names_password

Where = tuple[str | int, ...]
ORDINARY_HEADERS = frozenset({"accept", "accept-language", "content-type", "origin", "referer", "x-requested-with"})
_FORM = re.compile(r"[\w.\[\]%$:-]+=[^&\s]*(&[\w.\[\]%$:-]+=[^&\s]*)+")
_BROWSER_HEADERS = re.compile(
    r"host|connection|keep-alive|cookie|user-agent|accept-encoding|content-length|transfer-encoding|te|dnt|priority"
    r"|pragma|cache-control|range|expect|upgrade.*|if-.*|sec-.*|proxy-.*|traceparent|tracestate|baggage"
)


@dataclass(frozen=True)
class Nested:
    """Text that holds structured data."""

    encoding: Literal["json", "form"]
    data: Any
    text: str
    base64: bool = False


@dataclass(frozen=True)
class Field:
    where: Where
    value: object

    @property
    def zone(self) -> str:
        return str(self.where[0])

    @property
    def name(self) -> str:
        """The nearest key. A path segment has none."""
        return next((key for key in reversed(self.where[1:]) if isinstance(key, str)), "")

    @property
    def text(self) -> str:
        return as_text(self.value)


def _grouped(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    groups: dict[str, list[object]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def _form(text: str, codec: str | None = None) -> dict[str, object]:
    parts = (part.partition("=") for part in text.split("&") if part)
    return _grouped(
        (unescape(name, codec), unescape(value, codec) if equals else None) for name, equals, value in parts
    )


def _multipart(request: Request) -> dict[str, object]:
    head = f"Content-Type: {request.header('content-type')}\r\n\r\n".encode(errors="replace")
    parts = message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
    fields: list[tuple[str, object]] = []
    for part in parts:
        name, body = str(part.get_param("name", header="content-disposition")), part.get_payload(decode=True)
        # A file field that was left empty has an empty name.
        if isinstance(body, bytes) and (file_name := part.get_filename()) != "":
            fields.append(
                (name, FileInput(file_name, part.get_content_type()) if file_name else body.decode(errors="replace"))
            )
    return _grouped(fields)


def _opened(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _opened(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_opened(item) for item in data]
    if not isinstance(data, str) or isinstance(data, FileInput):
        return data
    if data.startswith(("{", "[")) and (inner := parse_json(data)) is not NOT_JSON:
        return Nested("json", _opened(inner), data)
    if data.startswith("eyJ"):  # {" in base64
        try:
            inner = parse_json(base64.b64decode(data.encode(), validate=True))
        except binascii.Error:
            return data
        return data if inner is NOT_JSON else Nested("json", _opened(inner), data, base64=True)
    return Nested("form", _opened(_form(data)), data) if _FORM.fullmatch(data) else data


def _body(request: Request, codec: str | None) -> dict[str, Any]:
    if not request.body:
        return {}
    if request.media_type == "multipart/form-data":
        return {"multipart": _multipart(request)}
    text = request.body.decode(errors="replace")
    # Scripts send JSON under other media types to avoid a preflight.
    if isinstance(data := parse_json(text), dict | list):
        return {"json": data}
    return {"form": _form(text, codec)} if request.media_type == "application/x-www-form-urlencoded" else {"body": text}


def decode(request: Request, codec: str | None = None) -> dict[str, Any]:
    """The request by zone: path, query, headers, and one of json, form, multipart and body."""
    parts = urlsplit(request.url)
    headers = {name.lower(): value for name, value in request.headers if not _BROWSER_HEADERS.fullmatch(name.lower())}
    path = [unquote(segment) for segment in parts.path.split("/")[1:]]
    return {"path": path, **_opened({"query": _form(parts.query, codec), **_body(request, codec)}), "headers": headers}


def fields_of(tree: Any, where: Where = ()) -> Iterator[Field]:
    if isinstance(tree, Nested):
        yield from fields_of(tree.data, where)
    elif isinstance(tree, dict | list):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from fields_of(value, (*where, key))
    elif tree is not None:
        yield Field(where, tree)


def password_fields(responses: Iterable[Response | None]) -> set[str]:
    """The names that these pages give their password fields, which may be as bare as `p`."""
    # The body first, since asking for the format parses and keeps every JSON answer of a long recording.
    pages = (each.page for each in responses if each and b"password" in each.body and each.format == "html")
    return {node.attributes["name"] or "" for page in pages for node in page.document.css("input[type=password][name]")}


def is_password(field: Field, known_names: Container[str]) -> bool:
    # A form's own name for it counts only in a body: `p` in a query is a page number.
    is_named = names_password(field.name) or (field.name in known_names and field.zone not in ("path", "query"))
    return is_named and isinstance(field.value, str) and bool(field.value)


def cookies_sent(request: Request) -> dict[str, str]:
    parts = (part.strip().partition("=") for header in request.header_values("cookie") for part in header.split(";"))
    return {name: value for name, _, value in parts if name}


def cookies_set(response: Response) -> dict[str, str]:
    parts = (header.partition(";")[0].strip().partition("=") for header in response.header_values("set-cookie"))
    return {name: value for name, _, value in parts if name}
