"""What the REST routes share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import pydantic_core
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.web.messages import parse_document
from mcp_server.auth.door import caller_of
from mcp_server.auth.keys import Keys


class Paging(Arguments):
    limit: int = Field(default=50, ge=1, le=200)
    cursor: str | None = None


@dataclass(frozen=True)
class Call:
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

    async def json(self) -> Any:
        return parse_document(await self.request.body(), "The request's body")


def route(method: str, path: str, handler: Callable[[Call], Awaitable[Json | Response]], status: int = 200) -> Route:
    async def endpoint(request: Request) -> Response:
        answer = await handler(Call(request, caller_of(request.scope), request.app.state.core, request.app.state.keys))
        if isinstance(answer, Response):
            return answer
        # A site's number can overflow a float, which JSON then has no way to write.
        return Response(pydantic_core.to_json(answer, inf_nan_mode="null"), status, media_type="application/json")

    return Route(f"/api/v1{path}", endpoint, methods=[method])
