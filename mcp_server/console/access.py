"""The console's pages for logins, keys and usage."""

from typing import get_args

from starlette.responses import Response

from capabilities.accounts.requests import NewLogin, Removal
from capabilities.basics import Json, Policy
from capabilities.errors import Problem
from mcp_server.auth.keys import NewKey
from mcp_server.client_setup import CLIENTS, ConnectionTarget
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.responses import go_to
from mcp_server.rest.logins import show_vault


async def show_logins(visit: PageRequest, status: int = 200, fault: str = "") -> Response:
    return visit.show("logins.html", status, fault=fault, vault=await show_vault(visit))


async def save_login(visit: PageRequest) -> Response:
    try:
        await visit.core.vault.save(visit.caller, NewLogin.parse(visit.form))
    except Problem as problem:
        return await show_logins(visit, 422, problem.message)
    return go_to("/logins")


async def remove_login(visit: PageRequest) -> Response:
    await visit.core.vault.remove(visit.caller, Removal.parse(visit.form))
    return go_to("/logins")


async def show_keys(visit: PageRequest, status: int = 200, fault: str = "", made: Json | None = None) -> Response:
    is_owner = visit.caller.is_owner
    keys = [each for each in await visit.keys.all() if is_owner or each["id"] == visit.caller.principal_id]
    usage = {name: await visit.core.meter.describe(workspace_id) for workspace_id, name in visit.workspaces.items()}
    target = made and ConnectionTarget(visit.public_url, made["key"], made["site"])
    setups = [setup_for(target) for setup_for in CLIENTS.values()] if target else []
    shown = {"keys": sorted(keys, key=lambda key: bool(key["revokedAt"])), "usage": usage, "setups": setups}
    return visit.show("keys.html", status, fault=fault, made=made, **shown)


async def create_key(visit: PageRequest) -> Response:
    visit.require_owner()
    try:
        made = await visit.keys.create(NewKey.parse(visit.form))
    except Problem as problem:
        return await show_keys(visit, 422, problem.message)
    return await show_keys(visit, 201, made=made)


async def change_key(visit: PageRequest) -> Response:
    visit.require_owner()
    if policy := next((each for each in get_args(Policy) if each == visit.form.get("policy")), None):
        await visit.keys.set_policy(visit.id, policy)
    return go_to("/keys")


async def revoke_key(visit: PageRequest) -> Response:
    visit.require_owner()
    await visit.keys.revoke(visit.id)
    return go_to("/keys")


ROUTES = [
    page("GET", "/logins", show_logins),
    page("POST", "/logins", save_login),
    page("POST", "/logins/remove", remove_login),
    page("GET", "/keys", show_keys),
    page("POST", "/keys", create_key),
    page("POST", "/keys/{id}", change_key),
    page("POST", "/keys/{id}/revoke", revoke_key),
]
