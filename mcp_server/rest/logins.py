"""Routes for the vault. None of them gives a secret back."""

from capabilities.accounts.requests import NewLogin, Registration, Removal
from capabilities.basics import Json
from mcp_server.rest.endpoints import ApiCall, Contract, PageQuery, route
from unbrowse_client import shapes


async def connect_account(call: ApiCall) -> Json:
    given = NewLogin.parse(await call.json())
    login, _ = await call.core.vault.save(call.caller, given)
    return {"ref": login.ref, "origin": given.origin}


async def register_account(call: ApiCall) -> Json:
    given = Registration.parse(await call.json())
    return {"ref": (await call.core.vault.logins.register(call.caller, given)).ref, "origin": given.origin}


async def save_login(call: ApiCall) -> Json:
    given = NewLogin.parse(await call.json())
    dropped = await call.core.vault.logins.origins_lost_by(call.workspace_id, given)
    login, was_there = await call.core.vault.save(call.caller, given)
    described = await call.core.vault.logins.describe_all(call.workspace_id)
    saved = {"login": next((each for each in described if each["ref"] == login.ref), None), "updated": was_there}
    return saved | ({"droppedOrigins": dropped} if dropped else {})


async def list_logins(call: ApiCall) -> Json:
    return {"logins": await call.core.vault.logins.describe_all(call.workspace_id)}


async def remove_logins(call: ApiCall) -> Json:
    return {"removed": await call.core.vault.remove(call.caller, Removal.parse(await call.json()))}


async def show_vault(call: ApiCall) -> Json:
    paging, vault = PageQuery.parse(call.query), call.core.vault
    audit = await vault.audit.page(call.workspace_id, paging.cursor, paging.limit + 1)
    flows = await vault.flows.all(call.workspace_id)
    return {
        "entries": await vault.logins.describe_all(call.workspace_id),
        "signIns": [
            {"origin": flow.origin, "loginOrigin": flow.login_origin, "via": "http" if flow.operations else "browser"}
            for flow in flows.values()
        ],
        "audit": audit[: paging.limit],
        "nextCursor": audit[-2]["id"] if len(audit) > paging.limit else None,
    }


ROUTES = [
    route(
        "POST",
        "/accounts/connections",
        connect_account,
        Contract("Save a login", shapes.Connection, NewLogin, status=201),
    ),
    route(
        "POST",
        "/accounts/register",
        register_account,
        Contract("Save a login with a generated password", shapes.Connection, Registration, status=201),
    ),
    route("GET", "/vault", show_vault, Contract("List the logins and their uses", shapes.Vault, query=PageQuery)),
    route("GET", "/logins", list_logins, Contract("List the logins", shapes.Logins)),
    route("POST", "/logins", save_login, Contract("Save or update a login", shapes.SavedLogin, NewLogin)),
    route("POST", "/logins/remove", remove_logins, Contract("Delete logins", shapes.RemovedLogins, Removal)),
]
