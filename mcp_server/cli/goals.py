"""Commands for goals."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from capabilities.web.text import squeeze
from mcp_server.cli.client import connect, echo, json_flag, print_json, print_table, report
from mcp_server.cli.jobs import JOB_EXITS, approval_option, follow_job
from mcp_server.cli.options import limit_option
from unbrowse_client.shapes import Goal, GoalLinkKind, GoalStatus, GoalTree

_STATUS = click.Choice(get_args(GoalStatus))
_id_argument = click.argument("goal_id")
_statement_option = click.option("--statement", metavar="TEXT", help="What is wanted. It is a job's default task.")
_criteria_option = click.option(
    "--criterion", "success_criteria", multiple=True, metavar="TEXT", help="What counts as success. Repeatable."
)
_tags_option = click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable.")
_parent_option = click.option("--parent", "parent_goal_id", metavar="GOAL_ID", help="The goal that this is part of.")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _warn_if_masked(is_masked: bool) -> None:
    if is_masked:
        echo("A secret was masked. Save it as a login instead.", err=True)


def _plan_lines(goal: Goal) -> Iterator[str]:
    for number, step in enumerate(goal["current_plan"]["steps"] if goal["current_plan"] else [], 1):
        yield f"{number}. {step['description']}" + (f" [{step['tool']}]" if step["tool"] else "")


def _tree_lines(tree: GoalTree, indent: str = "") -> Iterator[str]:
    goal, more = tree["goal"], f", and {tree['direct_child_count']} under it" if "truncated" in tree else ""
    yield f"{indent}{goal['title']} ({goal['status']}) {goal['id']}{more}"
    for child in tree["children"]:
        yield from _tree_lines(child, indent + "  ")


@click.group()
def goals() -> None:
    """Gather the work that serves one aim."""


@goals.command()
@click.argument("title")
@_statement_option
@_criteria_option
@_tags_option
@_parent_option
@json_flag
def add(title: str, as_json: bool, **fields: Any) -> None:
    """Add a goal, and print its id."""
    goal = connect().add_goal(title, **_given(fields))
    report(goal, goal["id"], as_json)
    _warn_if_masked(goal["masked"])


@goals.command("list")
@click.option("--status", type=_STATUS, help="Only those with this status.")
@click.option("--tag", metavar="TAG", help="Only those with this tag.")
@limit_option
@json_flag
def list_goals(as_json: bool, **wanted: Any) -> None:
    """List goals, the last changed first."""
    client = connect()
    listed = client.list_goals(**_given(wanted))
    if as_json:
        print_json(listed)
    elif not listed:
        echo("No goal was found. `unbrowse goals add` makes one.", err=True)
    else:
        marks = {client.pinned_goal()["goal_id"]: ", pinned"}
        rows = [(each["id"], each["status"] + marks.get(each["id"], ""), each["title"]) for each in listed]
        print_table(("ID", "STATUS", "TITLE"), rows)


@goals.command()
@_id_argument
@json_flag
def show(goal_id: str, as_json: bool) -> None:
    """Show a goal with its sub-goals, plan and links."""
    client = connect()
    found = client.get_goal(goal_id)
    if as_json:
        print_json(found)
        return
    goal, rows = found["goal"], []
    criteria = [f"Criterion: {each}" for each in goal["success_criteria"]]
    echo("\n".join(filter(None, [*_tree_lines(client.goal_tree(goal_id)), goal["statement"], *criteria])))
    for line in _plan_lines(goal):
        echo(line)
    for each in found["links"]:
        what = "; ".join(filter(None, [each.get("title", "")[:80], each.get("detail"), each["note"]]))
        rows.append((each["id"], each["kind"], each["target_id"], each.get("status", ""), squeeze(what)))
    if rows:
        print_table(("LINK", "KIND", "TARGET", "STATUS", "WHAT"), rows)


@goals.command()
@_id_argument
@click.option("--title", metavar="TEXT", help="A new title.")
@click.option("--status", type=_STATUS, help="A new status.")
@_statement_option
@_criteria_option
@_tags_option
@_parent_option
@json_flag
def edit(goal_id: str, as_json: bool, **changes: Any) -> None:
    """Change a goal. Criteria and tags replace the old ones, and an empty text clears."""
    given: dict[str, Any] = {name: None if value == ("",) else value for name, value in _given(changes).items()}
    if not given:
        raise click.UsageError("Give an option, for what to change.")
    goal = connect().update_goal(goal_id, **given)
    report(goal, f"{goal['title']} ({goal['status']})", as_json)
    _warn_if_masked(goal["masked"])


@goals.command()
@_id_argument
@json_flag
def plan(goal_id: str, as_json: bool) -> None:
    """Have the model write a plan. Nothing is run."""
    goal = connect().plan_goal(goal_id)
    report(goal, "\n".join(_plan_lines(goal)), as_json)


@goals.command(epilog=JOB_EXITS)
@_id_argument
@click.argument("task", nargs=-1)
@approval_option
@json_flag
def start(goal_id: str, task: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Start a job for a goal, and follow it. Without a task, that is the goal's statement."""
    client = connect()
    job_id = client.start_goal(goal_id, " ".join(task), **_given(options))["session_id"]
    echo(f"Job {job_id}. It goes on if you leave; `unbrowse jobs cancel` stops it.", err=True)
    follow_job(client, job_id, as_json)


@goals.command()
@_id_argument
@json_flag
def recap(goal_id: str, as_json: bool) -> None:
    """Say how a goal's work stands."""
    found = connect().recap_goal(goal_id)
    report(found, "\n- ".join([found["headline"], *found["bullets"]]), as_json)
    if "warning" in found:
        echo(f"Made without the model. {found['warning']}", err=True)


@goals.command()
@_id_argument
@click.argument("kind", type=click.Choice(["job", "run", "batch", "schedule", "note"]))
@click.argument("target", metavar="ID_OR_NOTE")
@json_flag
def link(goal_id: str, kind: GoalLinkKind, target: str, as_json: bool) -> None:
    """Link work to a goal, or add a note. Print the link's id."""
    target_id, note = ("", target) if kind == "note" else (target, "")
    made = connect().link_goal(goal_id, kind, target_id, note=note)
    report(made, made["id"], as_json)
    _warn_if_masked(made["masked"])


@goals.command()
@_id_argument
@click.argument("link_id")
@json_flag
def unlink(goal_id: str, link_id: str, as_json: bool) -> None:
    """Remove a link. The work itself stays."""
    report(connect().unlink_goal(goal_id, link_id), "Unlinked.", as_json)


@goals.command()
@_id_argument
@json_flag
def pin(goal_id: str, as_json: bool) -> None:
    """Link each new job to this goal."""
    pinned = connect().pin_goal(goal_id)
    report(pinned, f"New jobs are linked to: {pinned['goal']['title']}", as_json)


@goals.command()
@json_flag
def unpin(as_json: bool) -> None:
    """Stop linking new jobs to a goal."""
    answer = connect().unpin_goal()
    report(answer, "Unpinned." if answer["removed"] else "No goal was pinned.", as_json)


@goals.command()
@_id_argument
@click.confirmation_option(prompt="Delete this goal, with its links and notes?")
@json_flag
def remove(goal_id: str, as_json: bool) -> None:
    """Delete a goal. Its work stays, and its sub-goals move up."""
    report(connect().remove_goal(goal_id), f"Removed {goal_id}.", as_json)


COMMANDS = [goals]
