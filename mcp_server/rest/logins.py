"""Routes for saved logins."""

from capabilities.accounts import NewLogin, Removal
from capabilities.basics import Json
from mcp_server.rest.endpoints import Call, route


async def save_login(call: Call) -> Json:
    return await call.core.accounts.save(call.workspace_id, NewLogin.parse(await call.json()))


async def list_logins(call: Call) -> Json:
    return {"logins": await call.core.accounts.all(call.workspace_id)}


async def remove_logins(call: Call) -> Json:
    return {"removed": await call.core.accounts.remove(call.workspace_id, Removal.parse(await call.json()))}


ROUTES = [
    route("POST", "/accounts/connections", save_login, status=201),
    route("GET", "/logins", list_logins),
    route("POST", "/logins/remove", remove_logins),
]
