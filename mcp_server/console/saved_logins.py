"""The console's pages for logins: listing, saving, changing and removing them."""

from starlette.responses import Response

from capabilities.accounts.requests import NewLogin, Removal
from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.console.form_fields import parse_form
from mcp_server.console.page_request import PageRequest, page
from mcp_server.rest.logins import show_vault
from vault.login import REF_PREFIX, Login

LOGIN_LABELS = {
    "origin": "Site",
    "otherOrigins": "Other addresses",
    "username": "Username or email",
    "email": "Email",
    "password": "Password",
    "totp": "Setup key",
    "token": "API token",
    "label": "Label",
}
_GONE = "That login has been removed."


def _version_of(*logins: Json) -> list[object]:
    return [(login["ref"], login.get("rotatedAt")) for login in logins]


def _refused(problem: Problem) -> tuple[int, str]:
    return 409 if problem.code == "stale_revision" else 422, problem.message


def _typed(call: PageRequest, *names: str) -> Json:
    return {name: call.form[name] for name in names if name in call.form}


async def _described(call: PageRequest, ref: str) -> Json | None:
    logins = await call.core.vault.logins.describe_all(call.workspace_id)
    return next((each for each in logins if each["ref"] == ref), None)


async def show_logins(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    vault = await show_vault(call)
    names = await call.core.run_lister.key_names(call.workspace_id)
    return call.show("logins.html", status, fault=fault, vault=vault, key_names=names, version_of=_version_of)


async def _new_login(call: PageRequest) -> NewLogin:
    fields = _typed(call, "origin", "username", "password", "totp", "label")
    if others := call.form.get("otherOrigins", "").split():
        fields["otherOrigins"] = others
    given = parse_form(NewLogin, fields, LOGIN_LABELS)
    if not given.password:
        raise Problem("invalid_request", "Password: fill this in.")
    if given.username:
        return given
    if any(login.names for login in await call.core.vault.logins.at(call.workspace_id, given.origin)):
        raise Problem("invalid_request", "Username or email: fill this in, since this site's other logins have one.")
    if "is_nameless" not in call.form:
        raise Problem("invalid_request", "Username or email: fill this in, or tick that the site takes no name.")
    return given


async def save_login(call: PageRequest) -> Response:
    logins = call.core.vault.logins
    try:
        given = await _new_login(call)
        if old := await logins.find(call.workspace_id, given):
            call.require_unchanged(_version_of(*await logins.describe_all(call.workspace_id)))
            if await logins.origins_lost_by(call.workspace_id, given):
                cause = "This account is saved already, for more addresses than that, so nothing was changed."
                return await _show_login(call, old.ref, 409, f"{cause} Check them, and type the password again.")
        await call.core.vault.save(call.caller, given)
    except Problem as problem:
        return await show_logins(call, *_refused(problem))
    return call.go_to("/logins")


async def _show_login(
    call: PageRequest, ref: str, status: int = 200, fault: str = "", typed: Json | None = None
) -> Response:
    if not (login := await _described(call, ref)):
        return await show_logins(call, 404, _GONE)
    return call.show("saved_login.html", status, fault=fault, login=login, drawn_for=_version_of(login), typed=typed)


async def show_login(call: PageRequest) -> Response:
    return await _show_login(call, REF_PREFIX + call.id)


async def _changed_login(call: PageRequest, old: Login) -> NewLogin:
    """The form shows every origin, so a new secret goes only where the person has seen that it will."""
    fields = {name: old.secrets[name] for name in ("username", "email") if name in old.secrets}
    listed = call.form.get("origins", "").split()
    if not (first := next((each for each in listed if each in old.origins), None)):
        raise Problem("invalid_request", "Addresses: keep at least one of them. For another site, save a new login.")
    origins = {"origin": first, "otherOrigins": listed}
    typed = _typed(call, "password", "totp", "token", "label")
    if not (fields or typed.keys() - {"label"}):
        raise Problem("invalid_request", "This login has no username, so give its password or token with any change.")
    given = parse_form(NewLogin, fields | origins | typed, LOGIN_LABELS | {"otherOrigins": "Addresses"})
    if await call.core.vault.logins.find(call.workspace_id, given) != old:
        raise Problem("invalid_request", "The site has another login for this account. Remove one of the two.")
    return given


async def change_login(call: PageRequest) -> Response:
    ref, vault = REF_PREFIX + call.id, call.core.vault
    described = await _described(call, ref)
    at_its_site = await vault.logins.at(call.workspace_id, described["origin"]) if described else []
    if not (described and (old := next((each for each in at_its_site if each.ref == ref), None))):
        return await show_logins(call, 404, _GONE)
    try:
        call.require_unchanged(_version_of(described))
        await vault.save(call.caller, await _changed_login(call, old))
    except Problem as problem:
        # After someone else's change, the form shows theirs.
        typed = None if problem.code == "stale_revision" else call.form
        return await _show_login(call, ref, *_refused(problem), typed)
    return call.go_to("/logins")


async def remove_login(call: PageRequest) -> Response:
    if not (login := await _described(call, REF_PREFIX + call.id)):
        return await show_logins(call, 404, _GONE)
    try:
        call.require_unchanged(_version_of(login))
    except Problem as problem:
        return await show_logins(call, *_refused(problem))
    await call.core.vault.remove(call.caller, Removal(ref=login["ref"]))
    return call.go_to("/logins")


ROUTES = [
    page("GET", "/logins", show_logins),
    page("POST", "/logins", save_login),
    page("GET", "/logins/{id}", show_login),
    page("POST", "/logins/{id}", change_login),
    page("POST", "/logins/{id}/remove", remove_login),
]
