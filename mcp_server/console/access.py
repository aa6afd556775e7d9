"""The console's page for keys and usage."""

from starlette.responses import Response

from capabilities.basics import Arguments, Json, Policy
from capabilities.errors import Problem
from mcp_server.auth.keys import NewKey
from mcp_server.client_setup import CLIENTS, ConnectionTarget
from mcp_server.console.form_fields import parse_form
from mcp_server.console.page_request import PageRequest, page

_LABELS = {"name": "Name", "workspace": "Workspace", "site": "Only for this site", "policy": "What it may do"}


class _ChosenPolicy(Arguments):
    policy: Policy


def key_in_form(form: dict[str, str]) -> NewKey:
    """The key that a form asks for. A field that is left empty must not fall back to the default workspace."""
    fields = {name: form[name].strip() for name in _LABELS if form.get(name, "").strip()}
    if lacking := [name for name in ("name", "workspace") if name not in fields]:
        raise Problem("invalid_request", f"{_LABELS[lacking[0]]}: fill this in.")
    return parse_form(NewKey, fields, _LABELS)


def _version_of(key: Json) -> list[object]:
    return [key["policy"], key["revokedAt"]]


async def show_keys(call: PageRequest, status: int = 200, fault: str = "", **more: object) -> Response:
    is_owner = call.caller.is_owner
    keys = [each for each in await call.keys.all() if is_owner or each["id"] == call.caller.principal_id]
    usage = {name: await call.core.meter.describe(workspace_id) for workspace_id, name in call.workspaces.items()}
    shown = {"keys": sorted(keys, key=lambda key: bool(key["revokedAt"])), "usage": usage, "version_of": _version_of}
    return call.show("keys.html", status, fault=fault, **shown, **more)


async def create_key(call: PageRequest) -> Response:
    call.require_owner()
    try:
        made = await call.keys.create(key_in_form(call.form))
    except Problem as problem:
        return await show_keys(call, 422, problem.message, typed=call.form)
    target = ConnectionTarget(call.public_url, made["key"], made["site"])
    return await show_keys(call, 201, made=made, setups=[setup_for(target) for setup_for in CLIENTS.values()])


async def change_key(call: PageRequest) -> Response:
    call.require_owner()
    if not (key := next((each for each in await call.keys.all() if each["id"] == call.id), None)):
        raise Problem("not_found", "There is no such key.")
    try:
        call.require_unchanged(_version_of(key))
        await call.keys.set_policy(call.id, parse_form(_ChosenPolicy, call.form, _LABELS).policy)
    except Problem as problem:
        return await show_keys(call, 409 if problem.code == "stale_revision" else 422, problem.message)
    return call.go_to(f"/keys?changed={key['id']}")


async def revoke_key(call: PageRequest) -> Response:
    call.require_owner()
    await call.keys.revoke(call.id)
    return call.go_to("/keys")


ROUTES = [
    page("GET", "/keys", show_keys),
    page("POST", "/keys", create_key),
    page("POST", "/keys/{id}", change_key),
    page("POST", "/keys/{id}/revoke", revoke_key),
]
