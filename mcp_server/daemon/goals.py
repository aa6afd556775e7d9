"""Goals, and the short views of them that a watch shows."""

from capabilities.agent.arguments import ModelArguments
from capabilities.basics import Json
from capabilities.goals.goal import (
    Goal,
    GoalFilter,
    GoalJobRequest,
    GoalLabel,
    GoalLinkRequest,
    GoalPinRequest,
    GoalTreeQuery,
    NewGoal,
)
from capabilities.goals.recap import recap_of
from capabilities.goals.store import GoalPin
from mcp_server.daemon.common import agent_of, root_route
from mcp_server.rest.endpoints import ApiCall

_MOST_ON_A_WATCH = 25


async def _goal_of(call: ApiCall) -> Goal:
    return await call.core.goals.get(call.workspace_id, call.id)


async def add_goal(call: ApiCall) -> Json:
    """Add a goal."""
    return (await call.core.goals.add(Goal.of(call.workspace_id, NewGoal.parse(await call.json())))).describe()


async def list_goals(call: ApiCall) -> Json:
    """List goals, by `status`, `workspace` or `tag`."""
    found = await call.core.goals.page(call.workspace_id, GoalFilter.parse(_given(call.query)))
    return {"goals": [goal.describe() for goal in found], "count": len(found)}


def _given(query: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in query.items() if value}


async def get_goal(call: ApiCall) -> Json:
    """A goal, and its links with their statuses."""
    goal = await _goal_of(call)
    return {"goal": goal.describe(), "links": [link.describe() for link in await call.core.goal_links.of(goal)]}


async def update_goal(call: ApiCall) -> Json:
    """Change a goal. Null clears a field."""
    return (await call.core.goals.edit(await _goal_of(call), await call.json())).describe()


async def remove_goal(call: ApiCall) -> Json:
    """Delete a goal. Its children move up."""
    await call.core.goals.remove(await _goal_of(call))
    return {"id": call.id, "removed": True}


async def plan_goal(call: ApiCall) -> Json:
    """Have the model write a plan."""
    goal, wanted, models = await _goal_of(call), ModelArguments.parse(await call.json()), agent_of(call.request).models
    planned = await call.core.goal_planner.plan(goal, models, models.choose(wanted.provider, wanted.model))
    return planned.describe() | {
        "plan_provider_override_applied": models.requested(wanted.provider, wanted.model) is not None,
        "plan_provider_requested": wanted.provider,
        "plan_model_requested": wanted.model,
    }


async def link_goal(call: ApiCall) -> Json:
    """Link work, or add a note."""
    return (await call.core.goal_links.add(await _goal_of(call), GoalLinkRequest.parse(await call.json()))).describe()


async def unlink_goal(call: ApiCall) -> Json:
    """Remove a link."""
    link_id = call.request.path_params["link"]
    await call.core.goal_links.remove(await _goal_of(call), link_id)
    return {"id": link_id, "removed": True}


async def _start(call: ApiCall, wanted: GoalJobRequest) -> Json:
    goal = await _goal_of(call)
    job = await agent_of(call.request).start(call.caller, await call.core.goals.job_request(goal, wanted))
    link = await call.core.goal_links.get(goal, target_id=job.id)
    return {"session_id": job.id, "link_id": link.id, "goal_id": goal.id}


async def start_goal(call: ApiCall) -> Json:
    """Start a job for a goal."""
    return await _start(call, GoalJobRequest.parse(await call.json()))


async def recap_goal(call: ApiCall) -> Json:
    """Say how the linked work stands."""
    goal, wanted = await _goal_of(call), ModelArguments.parse(await call.json())
    links = await call.core.goal_links.of(goal)
    links += await call.core.goal_links.of_sub_goals(goal, links)
    return await recap_of(goal, links, agent_of(call.request), wanted, await call.core.goals.mask_of(goal))


async def goal_children(call: ApiCall) -> Json:
    """A goal's children."""
    children = [each["goal"] for each in (await call.core.goals.tree(await _goal_of(call), 1))["children"]]
    return {"parent_goal_id": call.id, "children": children, "count": len(children)}


async def goal_tree(call: ApiCall) -> Json:
    """The goals under one, to `depth` levels."""
    goal, depth = await _goal_of(call), GoalTreeQuery.parse(_given(call.query)).depth
    return {"root": goal.describe(), "depth": depth, "tree": await call.core.goals.tree(goal, depth)}


def _describe_pin(label: str, pin: GoalPin | None) -> Json:
    found = {"goal_id": pin.goal.id, "pinned_at": pin.pinned_at, "goal": pin.goal.describe()} if pin else {}
    return {"workspace": label or None, "goal_id": None, **found}


async def pinned_goal(call: ApiCall) -> Json:
    """The pinned goal."""
    label = GoalLabel.parse(call.query).workspace
    return _describe_pin(label, await call.core.goals.pinned(call.workspace_id, label))


async def pin_goal(call: ApiCall) -> Json:
    """Pin the goal that new jobs are linked to."""
    wanted = GoalPinRequest.parse(await call.json())
    pin = await call.core.goals.pin(call.workspace_id, wanted.workspace, wanted.goal_id)
    return _describe_pin(wanted.workspace, pin)


async def unpin_goal(call: ApiCall) -> Json:
    """Remove the pin."""
    label = GoalLabel.parse(call.query).workspace
    return {"workspace": label or None, "removed": await call.core.goals.unpin(call.workspace_id, label=label)}


async def watch_goals(call: ApiCall) -> Json:
    """Up to 25 active goals, in short."""
    found = await call.core.goals.page(call.workspace_id, GoalFilter(status="active", limit=_MOST_ON_A_WATCH))
    pinned = await call.core.goals.pinned_ids(call.workspace_id)
    shown = []
    for goal in found:
        fields = {name: getattr(goal, name) for name in ("id", "title", "status", "updated_at")}
        shown.append(fields | {"workspace_label": goal.workspace or None, "pinned": goal.id in pinned})
    return {"goals": shown}


async def watch_goal(call: ApiCall) -> Json:
    """A goal, its links, and whether it is pinned."""
    return await get_goal(call) | {"pinned": call.id in await call.core.goals.pinned_ids(call.workspace_id)}


async def start_from_watch(call: ApiCall) -> Json:
    """Start a job that sends no write."""
    return await _start(call, GoalJobRequest(task=GoalJobRequest.parse(await call.json()).task))


ROUTES = [
    root_route("POST", "/v1/goals", add_goal, status=201),
    root_route("GET", "/v1/goals", list_goals),
    root_route("GET", "/v1/goals/current", pinned_goal),
    root_route("PUT", "/v1/goals/current", pin_goal),
    root_route("DELETE", "/v1/goals/current", unpin_goal),
    root_route("GET", "/v1/goals/{id}", get_goal),
    root_route("PATCH", "/v1/goals/{id}", update_goal),
    root_route("DELETE", "/v1/goals/{id}", remove_goal),
    root_route("POST", "/v1/goals/{id}/plan", plan_goal),
    root_route("POST", "/v1/goals/{id}/link", link_goal),
    root_route("DELETE", "/v1/goals/{id}/link/{link}", unlink_goal),
    root_route("POST", "/v1/goals/{id}/start", start_goal),
    root_route("POST", "/v1/goals/{id}/recap", recap_goal, read_key=True),
    root_route("GET", "/v1/goals/{id}/children", goal_children),
    root_route("GET", "/v1/goals/{id}/tree", goal_tree),
    root_route("GET", "/watch/goals", watch_goals),
    root_route("GET", "/watch/goals/{id}", watch_goal),
    root_route("POST", "/watch/goals/{id}/start", start_from_watch),
]
