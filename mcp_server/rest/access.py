"""Routes about access: who the caller is, and the operator's keys and allow list."""

from collections.abc import Awaitable, Callable

from pydantic import Field

from capabilities.basics import CONSOLE_PATH, OPERATOR, Arguments, Json, Policy
from capabilities.errors import Problem
from mcp_server.auth.keys import NewKey
from mcp_server.rest.endpoints import ApiCall, ApiRoute, Contract, always, route
from unbrowse_client import shapes
from vault.sealing import SHORTEST_MASTER_KEY


class _PolicyChange(Arguments):
    policy: Policy


class _NewGrant(Arguments):
    key_id: str
    capability: str
    days: float | None = Field(default=None, gt=0, le=36_500)


class _QuotaChange(Arguments):
    workspace: str
    quota: int | None = Field(default=None, ge=0, lt=1 << 53)


class _Rotation(Arguments):
    new_key: str | None = Field(default=None, min_length=SHORTEST_MASTER_KEY, repr=False)


class _HostChange(Arguments):
    host: str
    allowed: bool = True


def _operator_route(
    method: str, path: str, handler: Callable[[ApiCall], Awaitable[Json]], status: int = 200
) -> ApiRoute:
    async def guarded(call: ApiCall) -> Json:
        if call.caller.principal_id != OPERATOR:
            raise Problem(
                "forbidden", "Only the operator may do this, with the `unbrowse` command on the server's machine."
            )
        return await handler(call)

    return route(method, f"/operator{path}", guarded, status=status)


async def who_am_i(call: ApiCall) -> Json:
    whose = {"workspaceId": call.workspace_id, "principalId": call.caller.principal_id}
    return whose | {"policy": call.caller.policy, "site": call.caller.site, "serverUrl": call.public_url}


async def create_key(call: ApiCall) -> Json:
    return await call.keys.create(NewKey.parse(await call.json()))


async def list_keys(call: ApiCall) -> Json:
    return {"keys": await call.keys.all()}


async def revoke_key(call: ApiCall) -> Json:
    await call.keys.revoke(call.id)
    return {"revoked": call.id}


async def set_policy(call: ApiCall) -> Json:
    policy = _PolicyChange.parse(await call.json()).policy
    await call.keys.set_policy(call.id, policy)
    return {"id": call.id, "policy": policy}


async def create_grant(call: ApiCall) -> Json:
    wanted = _NewGrant.parse(await call.json())
    return await call.core.permissions.grant(wanted.key_id, wanted.capability, wanted.days)


async def list_grants(call: ApiCall) -> Json:
    return {"grants": await call.core.permissions.all_grants()}


async def revoke_grant(call: ApiCall) -> Json:
    await call.core.permissions.revoke(call.id)
    return {"revoked": call.id}


async def create_console_link(call: ApiCall) -> Json:
    """Issue a link that signs a browser in: as the owner for the operator, and otherwise with the key's rights."""
    key_id = None if call.caller.principal_id == OPERATOR else call.caller.principal_id
    token = await call.keys.tickets.issue("link", {"workspaceId": call.workspace_id}, key_id)
    return {"url": f"{call.public_url}{CONSOLE_PATH}/enter/{token}"}


async def end_console_sessions(call: ApiCall) -> Json:
    await call.keys.tickets.withdraw("link")
    return {"ended": await call.keys.tickets.withdraw("session")}


async def list_hosts(call: ApiCall) -> Json:
    return {"hosts": call.core.allow_list.hosts()}


async def change_hosts(call: ApiCall) -> Json:
    change = _HostChange.parse(await call.json())
    await call.core.allow_list.change(change.host, allowed=change.allowed)
    return await list_hosts(call)


async def rotate_vault(call: ApiCall) -> Json:
    return {"rewrapped": await call.core.vault.keyring.rotate(_Rotation.parse(await call.json()).new_key)}


async def set_quota(call: ApiCall) -> Json:
    change = _QuotaChange.parse(await call.json())
    return await call.core.meter.set_quota(change.workspace, change.quota)


async def stop(call: ApiCall) -> Json:
    call.request.app.state.stop()
    return {"stopping": True}


ROUTES = [
    route("GET", "/me", who_am_i, Contract("Say whose key this is", shapes.Me), site_key=always),
    route(
        "POST",
        "/console/links",
        create_console_link,
        Contract("Get a link into the console", shapes.Link, status=201),
        read_key=True,
    ),
    _operator_route("POST", "/keys", create_key, status=201),
    _operator_route("GET", "/keys", list_keys),
    _operator_route("DELETE", "/keys/{id}", revoke_key),
    _operator_route("POST", "/keys/{id}/policy", set_policy),
    _operator_route("POST", "/grants", create_grant, status=201),
    _operator_route("GET", "/grants", list_grants),
    _operator_route("DELETE", "/grants/{id}", revoke_grant),
    _operator_route("DELETE", "/console/sessions", end_console_sessions),
    _operator_route("GET", "/hosts", list_hosts),
    _operator_route("POST", "/hosts", change_hosts),
    _operator_route("POST", "/vault/rotate", rotate_vault),
    _operator_route("POST", "/quota", set_quota),
    _operator_route("POST", "/stop", stop),
]
