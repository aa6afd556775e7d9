"""Routes for files: those that a write sends, recordings, and downloads."""

from typing import Literal

from pydantic import Field
from starlette.responses import Response

from capabilities.basics import Arguments, Json
from capabilities.codecs.body import parse_content_type
from capabilities.errors import Problem
from capabilities.store.files import plain_name
from mcp_server.limits import is_recording
from mcp_server.rest.endpoints import ApiCall, Contract, always, attachment, route
from unbrowse_client import shapes

_ANY_BYTES = "application/octet-stream"


class _UploadQuery(Arguments):
    name: str = ""
    purpose: Literal["input", "recording"] | None = Field(
        default=None,
        description="A recording can only be learned from, within an hour. It is the default for a HAR's name.",
    )


async def upload(call: ApiCall) -> Json:
    request, files = call.request, call.core.files
    name = plain_name(_UploadQuery.parse(dict(request.query_params)).name)
    media_type = parse_content_type(request.headers.get("content-type", ""))[0]
    if media_type.startswith("multipart/"):
        raise Problem("invalid_request", "Send the file itself as the body, as with curl --data-binary @FILE.")
    if not is_recording(request.query_params):
        return await files.add(call.workspace_id, name, media_type, await request.body(), call.caller.site)
    if call.caller.site:
        raise call.caller.beyond_its_site()
    spooled = await files.spool.add(call.workspace_id, name, request.stream())
    return {"id": spooled.id, "name": name, "size": spooled.size}


async def download(call: ApiCall) -> Response:
    file = await call.core.files.use(call.workspace_id, call.id, call.caller.site)
    # Never as its own type: an uploaded page would otherwise run on this server's origin.
    return attachment(file, _ANY_BYTES)


_UPLOAD = Contract("Upload a file", shapes.File, _ANY_BYTES, query=_UploadQuery, status=201)
ROUTES = [
    route("POST", "/files", upload, _UPLOAD, site_key=always),
    route("GET", "/files/{id}", download, Contract("Get a file's content", _ANY_BYTES), site_key=always),
]
