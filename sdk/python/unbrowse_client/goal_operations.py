"""The calls of the goals' routes. `workspace` is a free label within the key's workspace."""

from typing import Unpack
from urllib.parse import quote

from unbrowse_client import shapes
from unbrowse_client.arguments import GoalFields, GoalFilter, GoalUpdate, JobOptions, ModelChoice
from unbrowse_client.operations import Plan, call_at_root

_CURRENT = "/v1/goals/current"


def _at(goal_id: str) -> str:
    return f"/v1/goals/{quote(goal_id, safe='')}"


def add_goal(title: str, **fields: Unpack[GoalFields]) -> Plan[shapes.Goal]:
    """A title that is in use is refused."""
    return call_at_root("POST", "/v1/goals", json={"title": title, **fields})


def list_goals(**wanted: Unpack[GoalFilter]) -> Plan[list[shapes.Goal]]:
    """The one that was last changed comes first."""
    return list((yield from call_at_root("GET", "/v1/goals", params=wanted))["goals"])


def get_goal(goal_id: str) -> Plan[shapes.GoalWithLinks]:
    """The goal, and its links with their statuses now."""
    return call_at_root("GET", _at(goal_id))


def update_goal(goal_id: str, **changes: Unpack[GoalUpdate]) -> Plan[shapes.Goal]:
    """None clears a field. A new statement, or new criteria, clear the plan."""
    return call_at_root("PATCH", _at(goal_id), json=changes)


def remove_goal(goal_id: str) -> Plan[shapes.Object]:
    """Its children move up to its parent, and its work stays."""
    return call_at_root("DELETE", _at(goal_id))


def plan_goal(goal_id: str, **model: Unpack[ModelChoice]) -> Plan[shapes.Goal]:
    """Have the model write `current_plan`. Nothing is run."""
    return call_at_root("POST", f"{_at(goal_id)}/plan", json=model)


def link_goal(goal_id: str, kind: shapes.GoalLinkKind, target_id: str = "", *, note: str = "") -> Plan[shapes.GoalLink]:
    """Link work of this workspace, or add a note."""
    return call_at_root("POST", f"{_at(goal_id)}/link", json={"kind": kind, "target_id": target_id, "note": note})


def unlink_goal(goal_id: str, link_id: str) -> Plan[shapes.Object]:
    """The work itself stays."""
    return call_at_root("DELETE", f"{_at(goal_id)}/link/{quote(link_id, safe='')}")


def start_goal(goal_id: str, task: str = "", **options: Unpack[JobOptions]) -> Plan[shapes.GoalStart]:
    """Start a job for the goal. Without a task, that is its statement."""
    return call_at_root("POST", f"{_at(goal_id)}/start", json={"task": task, **options})


def recap_goal(goal_id: str, **model: Unpack[ModelChoice]) -> Plan[shapes.GoalRecap]:
    """How the linked work stands. It needs no model."""
    return call_at_root("POST", f"{_at(goal_id)}/recap", json=model)


def goal_tree(goal_id: str, depth: int = 3) -> Plan[shapes.GoalTree]:
    """The goal, and `depth` levels under it."""
    tree: shapes.GoalTree = (yield from call_at_root("GET", f"{_at(goal_id)}/tree", params={"depth": depth}))["tree"]
    return tree


def pinned_goal(workspace: str = "") -> Plan[shapes.GoalPin]:
    """The goal that new jobs are linked to."""
    return call_at_root("GET", _CURRENT, params={"workspace": workspace})


def pin_goal(goal_id: str, workspace: str = "") -> Plan[shapes.GoalPin]:
    """Link new jobs to this goal."""
    return call_at_root("PUT", _CURRENT, json={"goal_id": goal_id, "workspace": workspace})


def unpin_goal(workspace: str = "") -> Plan[shapes.Object]:
    """`removed` says whether a goal was pinned."""
    return call_at_root("DELETE", _CURRENT, params={"workspace": workspace})
