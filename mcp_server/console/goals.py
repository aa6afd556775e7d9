"""Goals: the list, and a goal's page with its tree, its plan and the work that serves it."""

from collections.abc import Sequence

from starlette.responses import Response

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.goals.goal import Goal, GoalFilter, GoalJobRequest, GoalLinkRequest, NewGoal
from capabilities.goals.links import GoalLink
from capabilities.goals.recap import headline_of
from mcp_server.console.page_request import PageRequest, page
from mcp_server.console.polling import polled_stream
from mcp_server.daemon.common import agent_of

_PAGE_SIZE = 100
_TREE_DEPTH = 3
_POLL_SECONDS = 2
_LOOKS = {"needs_attention": "badge warn", "succeeded": "badge good"}
_KINDS_BY_PREFIX = {"run": "run", "batch": "batch", "schedule": "schedule"}


def _fields_in(form: dict[str, str]) -> Json:
    """A form leaves out its empty fields, which must clear what they held."""
    fields: Json = {name: form.get(name, "") for name in ("title", "statement", "parent_goal_id")}
    return fields | {"success_criteria": [line for line in form.get("criteria", "").splitlines() if line.strip()]}


def _link_request(form: dict[str, str]) -> GoalLinkRequest:
    """Take an id, or the address of its page. The id says of what kind it is."""
    target_id = form.get("target", "").strip().partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]
    kind = _KINDS_BY_PREFIX.get(target_id.partition("_")[0], "job") if target_id else "note"
    return GoalLinkRequest.parse({"kind": kind, "target_id": target_id, "note": form.get("note")})


async def _live_parts(call: PageRequest, goal: Goal, links: Sequence[GoalLink], shown: Sequence[GoalLink]) -> Json:
    below = await call.core.goal_links.of_sub_goals(goal, links)
    texts, looks = {"headline": headline_of([*links, *below])}, {}
    for link in shown:
        if work := link.work:
            texts |= {link.id: work.status.replace("_", " "), f"{link.id} detail": work.detail}
            looks[link.id] = _LOOKS.get(work.outlook, "badge")
    return {"texts": texts, "looks": looks}


def _up_to(links: Sequence[GoalLink], first_id: str) -> Sequence[GoalLink]:
    """A page of links, and one more if there is another page."""
    return [link for link in links if link.id <= first_id][: _PAGE_SIZE + 1]


async def _possible_parents(call: PageRequest) -> list[Goal]:
    return await call.core.goals.page(call.workspace_id, GoalFilter(limit=1000))


async def list_goals(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    wanted, store = GoalFilter.parse(call.query | {"limit": _PAGE_SIZE + 1}), call.core.goals
    found, parents = await store.page(call.workspace_id, wanted), await _possible_parents(call)
    shown = {"goals": found[:_PAGE_SIZE], "has_more": len(found) > _PAGE_SIZE, "wanted": wanted, "parents": parents}
    return call.show("goals.html", status, fault=fault, pin=await store.pinned(call.workspace_id), **shown)


async def add(call: PageRequest) -> Response:
    try:
        goal = await call.core.goals.add(Goal.of(call.workspace_id, NewGoal.parse(_fields_in(call.form))))
    except Problem as problem:
        return await list_goals(call, 422, problem.message)
    return call.go_to(f"/goals/{goal.id}")


async def show_goal(call: PageRequest, status: int = 200, fault: str = "") -> Response:
    store = call.core.goals
    goal = await store.get(call.workspace_id, call.id)
    links = await call.core.goal_links.of(goal)
    first_id = call.query.get("from") or (links[0].id if links else "")
    on_the_page = _up_to(links, first_id)
    return call.show(
        "goal.html",
        status,
        fault=fault,
        goal=goal,
        parent=await store.get(call.workspace_id, goal.parent_goal_id) if goal.parent_goal_id else None,
        parents=await _possible_parents(call),
        tree=await store.tree(goal, _TREE_DEPTH),
        pin=await store.pinned(call.workspace_id),
        links=on_the_page[:_PAGE_SIZE],
        older=on_the_page[_PAGE_SIZE:],
        followed={"from": first_id, "newest": links[0].id if links else ""},
        lacks=agent_of(call.request).models.missing_setting,
        **await _live_parts(call, goal, links, on_the_page),
    )


async def _act(call: PageRequest, goal: Goal) -> str:
    """Do what the form asks, and return the page to go to."""
    core, form, agent = call.core, call.form, agent_of(call.request)
    action = form.get("action")
    if action not in ("link", "unlink"):  # the others overwrite the goal, or act on what it said
        call.require_unchanged(goal.editable)
    match action:
        case "start":
            request = await core.goals.job_request(goal, GoalJobRequest.parse(form))
            return f"/jobs/{(await agent.start(call.caller, request)).id}"
        case "delete":
            await core.goals.remove(goal)
            return "/goals"
        case "edit":
            await core.goals.edit(goal, _fields_in(form))
        case "status":
            await core.goals.edit(goal, {"status": form.get("status")})
        case "plan":
            await core.goal_planner.plan(goal, agent.models, agent.models.choose())
        case "pin":
            await core.goals.pin(call.workspace_id, "", goal.id)
        case "unpin":
            await core.goals.unpin(call.workspace_id, label="", goal_id=goal.id)
        case "link":
            await core.goal_links.add(goal, _link_request(form))
        case "unlink":
            await core.goal_links.remove(goal, form.get("link", ""))
        case _:
            raise Problem("invalid_request", "That form names no action. Load the page again.")
    return f"/goals/{goal.id}"


async def change(call: PageRequest) -> Response:
    goal = await call.core.goals.get(call.workspace_id, call.id)
    try:
        return call.go_to(await _act(call, goal))
    except Problem as problem:
        return await show_goal(call, 409 if problem.code == "stale_revision" else 422, problem.message)


async def follow(call: PageRequest) -> Response:
    """The page is never loaded again by this, since someone may be typing in one of its forms."""
    goal = await call.core.goals.get(call.workspace_id, call.id)

    async def look() -> Json:
        links = await call.core.goal_links.of(goal)
        parts = await _live_parts(call, goal, links, _up_to(links, call.query.get("from", "")))
        has_newer = links and links[0].id > call.query.get("newest", "")
        parts["texts"]["newer"] = "There are new links. Load the page again to see them." if has_newer else ""
        return {"stage": "open", **parts}

    return polled_stream(look, _POLL_SECONDS)


ROUTES = [
    page("GET", "/goals", list_goals),
    page("POST", "/goals", add),
    page("GET", "/goals/{id}", show_goal),
    page("POST", "/goals/{id}", change),
    page("GET", "/goals/{id}/events", follow),
]
