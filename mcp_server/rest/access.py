"""Routes about access: who the caller is, and the operator's keys and allow list."""

from collections.abc import Awaitable, Callable

from pydantic import Field
from starlette.routing import Route

from capabilities.basics import Arguments, Json
from capabilities.errors import Problem
from mcp_server.auth.keys import DEFAULT_WORKSPACE, OPERATOR
from mcp_server.rest.endpoints import Call, route
from vault.sealing import SHORTEST_MASTER_KEY


class _NewKey(Arguments):
    name: str = Field(default="", max_length=100)
    workspace: str = Field(default=DEFAULT_WORKSPACE, pattern=r"^[\w.-]{1,64}$")


class _Rotation(Arguments):
    new_key: str | None = Field(default=None, min_length=SHORTEST_MASTER_KEY, repr=False)


class _HostChange(Arguments):
    host: str
    allowed: bool = True


def _operator_route(method: str, path: str, handler: Callable[[Call], Awaitable[Json]], status: int = 200) -> Route:
    async def guarded(call: Call) -> Json:
        if call.caller.principal_id != OPERATOR:
            raise Problem(
                "forbidden", "Only the operator may do this, with the `unbrowse` command on the server's machine."
            )
        return await handler(call)

    return route(method, f"/operator{path}", guarded, status)


async def who_am_i(call: Call) -> Json:
    return {"workspaceId": call.workspace_id, "principalId": call.caller.principal_id}


async def create_key(call: Call) -> Json:
    wanted = _NewKey.parse(await call.json())
    return await call.keys.create(wanted.name, wanted.workspace)


async def list_keys(call: Call) -> Json:
    return {"keys": await call.keys.all()}


async def revoke_key(call: Call) -> Json:
    await call.keys.revoke(call.id)
    return {"revoked": call.id}


async def list_hosts(call: Call) -> Json:
    return {"hosts": call.core.allow_list.hosts()}


async def change_hosts(call: Call) -> Json:
    change = _HostChange.parse(await call.json())
    await call.core.allow_list.change(change.host, allowed=change.allowed)
    return await list_hosts(call)


async def rotate_vault(call: Call) -> Json:
    return {"rewrapped": await call.core.vault.keyring.rotate(_Rotation.parse(await call.json()).new_key)}


async def stop(call: Call) -> Json:
    call.request.app.state.stop()
    return {"stopping": True}


ROUTES = [
    route("GET", "/me", who_am_i),
    _operator_route("POST", "/keys", create_key, status=201),
    _operator_route("GET", "/keys", list_keys),
    _operator_route("DELETE", "/keys/{id}", revoke_key),
    _operator_route("GET", "/hosts", list_hosts),
    _operator_route("POST", "/hosts", change_hosts),
    _operator_route("POST", "/vault/rotate", rotate_vault),
    _operator_route("POST", "/stop", stop),
]
