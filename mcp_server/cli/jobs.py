"""Commands that give the server's agent a job, and follow it."""

import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from mcp_server.cli.client import (
    connect,
    echo,
    json_flag,
    local_time,
    print_json,
    print_table,
    report,
    segment,
)
from unbrowse_client import Unbrowse, UnbrowseError
from unbrowse_client.shapes import JobEvent

_EXIT_CODES = {"complete": 0, "failed": 1, "partial": 3, "cancelled": 5, "queued": 6, "running": 6}
JOB_EXITS = "Exit codes: 0 complete, 1 failed, 3 partial, 5 cancelled, 6 still running."
approval_option = click.option(
    "--approval",
    type=click.Choice(["suggest", "auto-edit", "full-auto"]),
    help="Which writes are sent: none (a new job's default), all but deletes and payments, or all.",
)


def _events(client: Unbrowse, job_id: str) -> Iterator[JobEvent]:
    if client.get_job(job_id)["status"] != "cancelled":
        try:
            yield from client.job_events(job_id)
        except UnbrowseError:
            echo(f"The stream broke. To go on: unbrowse jobs follow {job_id}", err=True)


def follow_job(client: Unbrowse, job_id: str, as_json: bool) -> NoReturn:
    for event in _events(client, job_id):
        if event["type"] == "step":
            failure = "" if event["success"] else f" failed: {event['content']}"
            echo(f"{event['step_num']}. {event.get('summary') or event['tool_name']}{failure}", err=True)
        elif event["type"] == "system":
            echo(event["content"], err=True)
        elif event["type"] == "retry":
            echo(f"{event['content']} Trying again.", err=True)
    job = client.get_job(job_id)
    if as_json:
        print_json(job)
    else:
        echo(job["summary"] or "", err=job["status"] != "complete")
    if job["status"] in ("partial", "failed"):
        echo(f"The job is {job['status']}. To go on: unbrowse jobs resume {job_id}", err=True)
        for held in job["held_writes"]:
            echo(f"  To let only this through, add --approve {held['id']}: {held['what']}", err=True)
    sys.exit(_EXIT_CODES[job["status"]])


@click.command(epilog=JOB_EXITS)
@click.argument("task", nargs=-1, required=True)
@approval_option
@json_flag
def agent(task: tuple[str, ...], approval: str | None, as_json: bool) -> None:
    """Have the server's agent do a task in words, and print its answer. The server needs a model."""
    client = connect()
    job_id = client.send("POST", "/agent", json={"task": " ".join(task), "approval": approval}).json()["session_id"]
    echo(f"Job {job_id}. It goes on if you leave; `unbrowse jobs cancel` stops it.", err=True)
    follow_job(client, job_id, as_json)


@click.group()
def jobs() -> None:
    """List, follow, resume and cancel the agent's jobs."""


@jobs.command("list")
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="How many to list.")
@json_flag
def list_jobs(limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    listed = connect().list_jobs(limit=limit)
    if as_json:
        print_json(listed)
        return
    rows = []
    for job in listed:
        begun = f"{local_time(job['started_at']):%Y-%m-%d %H:%M:%S}"
        rows.append((job["session_id"], begun, job["status"], " ".join(job["task"].split())[:80]))
    print_table(("ID", "BEGUN", "STATUS", "TASK"), rows)


@jobs.command(epilog=JOB_EXITS)
@click.argument("job_id")
@json_flag
def follow(job_id: str, as_json: bool) -> None:
    """Show a job's steps, up to its end."""
    follow_job(connect(), job_id, as_json)


@jobs.command(epilog=JOB_EXITS)
@click.argument("job_id")
@click.argument("message", nargs=-1)
@approval_option
@click.option(
    "--outcome", type=click.Choice(["landed", "not_landed"]), help="Of an unconfirmed write, once you have looked."
)
@click.option("--approve", multiple=True, metavar="WRITE_ID", help="Send this held write, and no other. Repeatable.")
@json_flag
def resume(
    job_id: str,
    message: tuple[str, ...],
    approval: str | None,
    outcome: str | None,
    approve: tuple[str, ...],
    as_json: bool,
) -> None:
    """Go on with a partial or failed job. The message is for the model."""
    client = connect()
    options = {"message": " ".join(message), "approval": approval, "outcome": outcome, "approve": approve}
    client.send("POST", f"/jobs/{segment(job_id)}/resume", json=options)
    follow_job(client, job_id, as_json)


@jobs.command()
@click.argument("job_id")
@json_flag
def cancel(job_id: str, as_json: bool) -> None:
    """Stop a job. What it has sent is not undone."""
    job = connect().cancel_job(job_id)
    report(job, f"{job['status']}: {job['summary']} {job['caution'] or ''}".strip(), as_json)


COMMANDS = [agent, jobs]
