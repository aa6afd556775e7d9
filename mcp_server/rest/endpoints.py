"""The one way to declare a route that needs a key, for the REST API and the daemon alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.basics import Arguments, Caller
from capabilities.codecs.json import as_json, parse_document
from capabilities.codecs.tree import FileInput
from capabilities.core import Core
from capabilities.errors import only_reads
from capabilities.web.urls import as_site
from mcp_server.auth.keys import Keys
from mcp_server.auth.middleware import caller_of

API = "/api/v1"
YAML, MARKDOWN = "text/yaml", "text/markdown"


class PageQuery(Arguments):
    limit: int = Field(default=50, ge=1, le=200)
    cursor: str | None = None


@dataclass(frozen=True)
class ApiCall:
    request: Request
    caller: Caller
    core: Core
    keys: Keys

    @property
    def workspace_id(self) -> str:
        return self.caller.workspace_id

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    @property
    def public_url(self) -> str:
        return str(self.request.app.state.public_url)

    @property
    def query(self) -> dict[str, str]:
        return dict(self.request.query_params)

    def admit(self, method: str, *, read_key: bool) -> None:
        """Refuse a key that only reads whatever is not declared as a read."""
        if self.caller.only_reads and not (method == "GET" or read_key):
            raise only_reads()

    async def json(self) -> Any:
        """Parse the body. No body counts as an empty object."""
        return parse_document(await self.request.body() or b"{}", "The request's body", is_exact=True)


@dataclass(frozen=True)
class Contract:
    """What the OpenAPI document says of a route. A body is a type, or the media type of one that is not JSON."""

    summary: str
    gives: object
    takes: object = None
    query: type[Arguments] | None = None
    headers: tuple[str, ...] = ()
    status: int = 200
    also_gives: tuple[tuple[int, object], ...] = ()


class ApiRoute(Route):
    contract: Contract | None = None
    """The operator's and the daemon's routes have none."""


async def never(call: ApiCall, site: str) -> None:
    raise call.caller.beyond_its_site()


async def always(call: ApiCall, site: str) -> None:
    """Admit a site's key, for a handler that holds it to its site by itself."""


async def for_its_runs(call: ApiCall, site: str) -> None:
    await call.core.runner.require_on(site, call.workspace_id, call.id)


async def for_its_site(call: ApiCall, site: str) -> None:
    if as_site(call.request.path_params["host"]) != site:
        raise call.caller.beyond_its_site()


def route(
    method: str,
    path: str,
    handler: Callable[[ApiCall], Awaitable[object]],
    contract: Contract | None = None,
    *,
    status: int = 200,
    site_key: Callable[[ApiCall, str], Awaitable[None]] = never,
    read_key: bool = False,
    prefix: str = API,
) -> ApiRoute:
    """Route to a handler that returns a Response, or data for a JSON one.

    `site_key` raises unless a key that is limited to one site may make the call. A key that only reads may make a GET,
    and another call only with `read_key`, which says that the call changes nothing but that key's own runs.
    """
    status = contract.status if contract else status

    async def endpoint(request: Request) -> Response:
        call = ApiCall(request, caller_of(request.scope), request.app.state.core, request.app.state.keys)
        if call.caller.site:
            await site_key(call, call.caller.site)
        call.admit(method, read_key=read_key)
        answer = await handler(call)
        if isinstance(answer, Response):
            return answer
        return Response(as_json(answer), status, media_type="application/json")

    endpoint.__doc__ = handler.__doc__  # the manual's summary of a route that has no contract
    # The name becomes the operation's id in OpenAPI.
    api_route = ApiRoute(prefix + path, endpoint, methods=[method], name=handler.__name__ if contract else None)
    api_route.contract = contract
    return api_route


def attachment(file: FileInput, media_type: str) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file)}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(file.content, media_type=media_type, headers=headers)
