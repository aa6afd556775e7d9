"""Downloads as MCP resources. They are linked from a run's answer, and not listed."""

import base64

import mcp_types as types
from mcp.shared.exceptions import MCPError

from capabilities.basics import Caller, Json
from capabilities.errors import Problem
from capabilities.store.files import FileStore
from mcp_server.downloads import downloads_in

_PREFIX = "unbrowse://files/"


def links_in(run: Json) -> list[types.ResourceLink]:
    return [
        types.ResourceLink(uri=_PREFIX + file["id"], name=file["name"], mime_type=file["mediaType"])
        for file in downloads_in(run)
    ]


async def list_none(*_: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[])


async def list_no_templates(*_: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read(files: FileStore, caller: Caller, uri: str) -> types.ReadResourceResult:
    try:
        file = await files.use(caller.workspace_id, uri.removeprefix(_PREFIX), caller.site)
    except Problem:
        raise MCPError(types.INVALID_PARAMS, "No such file. Run the tool again for a new link.") from None
    blob = base64.b64encode(file.content).decode()
    return types.ReadResourceResult(
        contents=[types.BlobResourceContents(uri=uri, mime_type=file.media_type, blob=blob)]
    )
