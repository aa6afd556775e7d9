"""Tools that list saved logins, and ask a person for one. None of them takes or gives a secret."""

from functools import partial

from pydantic import Field

from capabilities.accounts.login_requests import LoginRequest, LoginRequests
from capabilities.accounts.requests import WantedLogin
from capabilities.basics import Arguments, Caller, Json
from capabilities.core import Core
from capabilities.errors import Problem
from capabilities.runs.sign_in_links import SIGN_IN_PATH
from capabilities.runs.sign_in_lookup import run_that_asked
from capabilities.web.urls import as_site, is_web_url, origin_of, site_of
from mcp_server.tools.answers import LARGEST_ANSWER, items_within
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.waiting import WaitArguments, wait_while

_ROOM_FOR_THE_CURSOR = 200
_STATUS_BY_STATE = {"open": "pending", "answered": "fulfilled", "declined": "declined"}
_UNKNOWN = "No login request of the last day has that id. unbrowse_credentials_request makes one."


class LoginListArguments(Arguments):
    origin: str = Field(default="", max_length=4000, description="Only this site's: a host or a URL.")
    query: str = Field(default="", max_length=200, description="Text in the origin, the label or a hint.")
    limit: int = Field(default=50, ge=1, le=500)
    cursor: str = ""


class RequestStatusArguments(WaitArguments):
    request_id: str = Field(pattern=r"^\w{1,100}$")


def origins_of(login: Json) -> list[str]:
    """Where a described login may be sent, and where it has a session."""
    return [login["origin"], *login.get("otherOrigins", ()), *login["sessions"]]


async def list_logins(core: Core, caller: Caller, request: LoginListArguments) -> Json:
    logins = await core.vault.logins.describe_all(caller.workspace_id)
    if request.origin:
        sites = {as_site(request.origin)}
        if is_web_url(request.origin):  # with single sign-on, the login is the provider's
            sites.add(site_of(await core.vault.login_origin(caller.workspace_id, origin_of(request.origin))))
        logins = [each for each in logins if sites.intersection(map(site_of, origins_of(each)))]
    logins = [each for each in logins if request.query.casefold() in _searched_text(each)]
    rest = [each for each in logins if each["ref"] > request.cursor]
    shown = items_within(rest[: request.limit], LARGEST_ANSWER - _ROOM_FOR_THE_CURSOR) or rest[:1]
    more = {"nextCursor": shown[-1]["ref"]} if len(shown) < len(rest) else {}
    return {"logins": shown, "total": len(logins), **more}


def _searched_text(login: Json) -> str:
    return "\n".join([*origins_of(login), login.get("label", ""), *login["hints"].values()]).casefold()


def _described(request: LoginRequest) -> Json:
    about = {"requestId": request.id, "status": request.status, "origin": request.origin}
    return about | ({"ref": request.ref} if request.ref else {"expiresAt": request.expires_at})


async def request_login(core: Core, caller: Caller, wanted: WantedLogin) -> Json:
    factory = core.requirement_factory
    request, token = await LoginRequests(core.database, core.vault).add(caller, wanted, factory.expiration)
    advice = "Give `url` to the user, who saves the login there. Then wait with unbrowse_credentials_status."
    return _described(request) | {"url": f"{factory.public_url}{SIGN_IN_PATH}/request/{token}", "next": advice}


async def request_status(core: Core, caller: Caller, asked: RequestStatusArguments) -> Json:
    workspace_id, request_id = caller.workspace_id, asked.request_id
    look = partial(_status_of_a_request, core, workspace_id, request_id)
    if request_id.startswith("req_") and (run_id := await run_that_asked(core.database, workspace_id, request_id)):
        look = partial(_status_in_a_run, core, workspace_id, run_id, request_id)
    return await wait_while(("pending",), look, asked.wait_seconds)


async def _status_of_a_request(core: Core, workspace_id: str, request_id: str) -> Json:
    if not (request := await LoginRequests(core.database, core.vault).find(workspace_id, request_id)):
        raise Problem("not_found", _UNKNOWN)
    return _described(request)


async def _status_in_a_run(core: Core, workspace_id: str, run_id: str, request_id: str) -> Json:
    run = await core.runner.get(workspace_id, run_id)
    if not (asked := next((each for each in run.requirements if each.id == request_id and each.is_sign_in), None)):
        raise Problem("not_found", _UNKNOWN)
    status = _STATUS_BY_STATE.get(asked.state, "expired")
    answer = {"requestId": request_id, "status": status, "origin": asked.login_origin, "runId": run_id}
    if status == "fulfilled":
        answer["next"] = "The run has gone on by itself. Do not start it again: unbrowse_inspect has its result."
    return answer


TOOLS = [
    BuiltInTool(
        "unbrowse.credentials.list",
        "List the saved logins, each with its `ref` and the names of its fields, and never their values.",
        LoginListArguments,
        list_logins,
        read_only=True,
        read_key=True,
    ),
    BuiltInTool(
        "unbrowse.credentials.request",
        "Get a one-time `url` at which the user saves a site's login, unseen by you. Then call "
        "unbrowse.credentials.status.",
        WantedLogin,
        request_login,
    ),
    BuiltInTool(
        "unbrowse.credentials.status",
        "Wait for a login request, or a run's `signIn.requestId`, to be `fulfilled`, `declined` or `expired`.",
        RequestStatusArguments,
        request_status,
        read_only=True,
        read_key=True,
    ),
]
