"""Read HAR files, as browsers and proxies really export them."""

import base64
import binascii
from datetime import datetime
from typing import Any
from urllib.parse import unquote_plus, urldefrag, urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from capabilities.errors import Problem, describe_invalid
from capabilities.recording.model import Exchange, Recording, decoded_response, kind_of
from capabilities.web.messages import REDIRECTS, Headers, Request, Response
from capabilities.web.urls import is_web_url

EXPORT_ADVICE = "In the browser's developer tools, open Network, do the task, and export the HAR with content."


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class _Pair(_Part):
    name: str = ""
    value: str = ""


class _PostData(_Part):
    mime_type: str = ""
    text: str = ""
    params: list[_Pair] = []


class _Request(_Part):
    method: str = Field(pattern=r"^[A-Za-z-]+$")
    url: str
    headers: list[_Pair] = []
    post_data: _PostData = _PostData()


class _Content(_Part):
    mime_type: str = ""
    text: str = ""
    encoding: str = ""


class _Response(_Part):
    status: int = 0
    headers: list[_Pair] = []
    content: _Content = _Content()
    redirect_url: str = Field(default="", alias="redirectURL")


class _Entry(_Part):
    started_date_time: datetime | None = None
    request: _Request
    response: _Response = _Response()
    resource_type: str = Field(default="", alias="_resourceType")


def read_har(document: object) -> Recording:
    log = document.get("log") if isinstance(document, dict) else None
    entries = log.get("entries") if isinstance(log, dict) else None
    if not isinstance(entries, list):
        raise Problem("invalid_recording", f"This is not a HAR: it has no log.entries list. {EXPORT_ADVICE}")
    exchanges: list[Exchange] = []
    for index, raw in enumerate(entries):
        try:
            entry = _Entry.model_validate(raw)
            if is_web_url(entry.request.url):
                exchanges.append(_exchange(entry, exchanges[-1].at if exchanges else 0))
        except ValidationError as error:
            where = describe_invalid(error, f"log.entries[{index}]")
            raise Problem("invalid_recording", f"The HAR is broken at {where}. Export it again.") from None
        except binascii.Error:
            where = f"log.entries[{index}].response.content.text"
            raise Problem("invalid_recording", f"The HAR is broken at {where}: not base64. Export it again.") from None
    return Recording(tuple(sorted(exchanges, key=lambda exchange: exchange.at)))


def _headers(pairs: list[_Pair], **defaults: str) -> Headers:
    # HTTP/2 pseudo headers repeat the URL, and Firefox joins repeated headers with line breaks.
    found = [(p.name.lower(), line) for p in pairs if not p.name.startswith(":") for line in p.value.split("\n")]
    names = {name for name, _ in found}
    given = ((name.replace("_", "-"), value) for name, value in defaults.items() if value)
    return (*found, *((name, value) for name, value in given if name not in names))


def _request(recorded: _Request) -> Request:
    data = recorded.post_data
    headers, body = _headers(recorded.headers, content_type=data.mime_type if data.text else ""), data.text
    if not body and data.params:
        # Charles gives a form as params alone. Exporters differ on whether those are still encoded.
        body = urlencode([(unquote_plus(param.name), unquote_plus(param.value)) for param in data.params])
        others = [(name, value) for name, value in headers if name != "content-type"]
        headers = (*others, ("content-type", "application/x-www-form-urlencoded"))
    return Request(recorded.method.upper(), urldefrag(recorded.url).url, headers, body.encode(errors="replace"))


def _response(url: str, recorded: _Response) -> Response | None:
    if recorded.status <= 0:
        return None
    content = recorded.content
    headers = _headers(recorded.headers, content_type=content.mime_type, location=recorded.redirect_url)
    # A 304 is exported with the cached body, which is what a clean session would be sent.
    status = 200 if recorded.status == 304 else recorded.status
    if content.encoding == "base64":
        return Response(url, status, headers, base64.b64decode(content.text.encode(errors="replace")))
    return decoded_response(url, status, headers, content.text)


def _exchange(entry: _Entry, previous_start: float) -> Exchange:
    request = _request(entry.request)
    response = _response(request.url, entry.response)
    may_be_empty = response is None or response.status in (*REDIRECTS, 204) or response.header("content-length") == "0"
    return Exchange(
        at=entry.started_date_time.timestamp() * 1000 if entry.started_date_time else previous_start,
        kind=kind_of(entry.resource_type, request, response),
        request=request,
        response=response,
        lacks_request_body=not request.body and request.header("content-length") not in ("", "0"),
        lacks_response_body=not entry.response.content.text and not may_be_empty,
    )
