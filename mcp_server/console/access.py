"""The console's pages for logins, keys and usage."""

from typing import get_args

from starlette.responses import Response

from capabilities.accounts.requests import NewLogin, Removal
from capabilities.basics import Json, Policy
from capabilities.errors import Problem
from mcp_server.auth.keys import NewKey
from mcp_server.client_setup import CLIENTS, ConnectionTarget
from mcp_server.console.page_request import PageRequest, page
from mcp_server.rest.logins import show_vault


async def show_logins(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    return call.show("logins.html", status, fault=fault, vault=await show_vault(call))


async def save_login(call: PageRequest) -> Response:
    try:
        await call.core.vault.save(call.caller, NewLogin.parse(call.form))
    except Problem as problem:
        return await show_logins(call, 422, problem.message)
    return call.go_to("/logins")


async def remove_login(call: PageRequest) -> Response:
    await call.core.vault.remove(call.caller, Removal.parse(call.form))
    return call.go_to("/logins")


async def show_keys(call: PageRequest, status: int = 200, fault: str = "", made: Json | None = None) -> Response:
    is_owner = call.caller.is_owner
    keys = [each for each in await call.keys.all() if is_owner or each["id"] == call.caller.principal_id]
    usage = {name: await call.core.meter.describe(workspace_id) for workspace_id, name in call.workspaces.items()}
    target = ConnectionTarget(call.public_url, made["key"], made["site"]) if made else None
    setups = [setup_for(target) for setup_for in CLIENTS.values()] if target else []
    shown = {"keys": sorted(keys, key=lambda key: bool(key["revokedAt"])), "usage": usage, "setups": setups}
    return call.show("keys.html", status, fault=fault, made=made, **shown)


async def create_key(call: PageRequest) -> Response:
    call.require_owner()
    try:
        made = await call.keys.create(NewKey.parse(call.form))
    except Problem as problem:
        return await show_keys(call, 422, problem.message)
    return await show_keys(call, 201, made=made)


async def change_key(call: PageRequest) -> Response:
    call.require_owner()
    if policy := next((each for each in get_args(Policy) if each == call.form.get("policy")), None):
        await call.keys.set_policy(call.id, policy)
    return call.go_to("/keys")


async def revoke_key(call: PageRequest) -> Response:
    call.require_owner()
    await call.keys.revoke(call.id)
    return call.go_to("/keys")


ROUTES = [
    page("GET", "/logins", show_logins),
    page("POST", "/logins", save_login),
    page("POST", "/logins/remove", remove_login),
    page("GET", "/keys", show_keys),
    page("POST", "/keys", create_key),
    page("POST", "/keys/{id}", change_key),
    page("POST", "/keys/{id}/revoke", revoke_key),
]
