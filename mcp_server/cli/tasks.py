"""Commands that learn, list, run and forget capabilities."""

import json
import shlex
import sys
import time
from pathlib import Path
from typing import Any

import click

from capabilities.errors import Problem
from mcp_server.cli.client import connect, json_flag, print_json, print_table, segment
from mcp_server.limits import LARGEST_UPLOAD

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _named_values(pairs: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise click.UsageError(f"{pair!r} is not NAME=VALUE. Quote a value with spaces: query='jade kettle'.")
        if values.setdefault(name, value) != value:
            raise click.UsageError(f"The input {name!r} is given twice.")
    return values


def print_capability(capability: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(capability)
        return
    slots = capability["inputSchema"]["properties"]
    examples = [shlex.quote(f"{name}={slot.get('examples', ['…'])[0]}") for name, slot in slots.items()]
    click.echo(f"{capability['id']}  ({capability['lifecycle']}, revision {capability['revision']})")
    for note in capability["notes"]:
        click.echo(f"  {note}")
    click.echo(f"MCP tool: {capability['tool']}")
    click.echo(" ".join(["Run it:   unbrowse run", shlex.quote(capability["id"]), *examples]))


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "-i",
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME=VALUE",
    help="An input, and the value that it had in the recording.",
)
@click.option("--title", help="A few words; the tool is named after them.")
@click.option("--goal", help="What the task achieves; it becomes the tool's description.")
@click.option("--effect", type=click.Choice(["read", "write"]), help="Say read if a POST in the task changes nothing.")
@click.option("--replace", metavar="ID", help="Teach this capability afresh.")
@click.option("--prove/--no-prove", default=True, help="Try the tool against the live site (the default).")
@json_flag
def learn(files: tuple[Path, ...], inputs: tuple[str, ...], as_json: bool, **lesson: object) -> None:
    """Learn a capability from HAR files or traces."""
    from capabilities.web.messages import parse_document

    if sum(file.stat().st_size for file in files) > LARGEST_UPLOAD:
        raise Problem(
            "too_large", f"Recordings may be {LARGEST_UPLOAD >> 20} MiB at most. Record only the task itself."
        )
    body: dict[str, Any] = {**lesson, "inputs": _named_values(inputs), "har": [], "traces": []}
    for file in files:
        document = parse_document(file.read_bytes(), str(file))
        body["traces" if isinstance(document, dict) and "exchanges" in document else "har"].append(document)
    print_capability(connect().call("POST", "/learn", content=json.dumps(body, separators=(",", ":"))), as_json)


@click.command()
@click.argument("capability")
@click.argument("pairs", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("-i", "--input", "more_pairs", multiple=True, metavar="NAME=VALUE", help="Another way to give an input.")
@click.option("--select", multiple=True, metavar="PATH", help="Keep only this part, e.g. 'items[].{name,price}'.")
@click.option("--account", metavar="REF", help="A login's ref or label, if the site has several.")
@click.option("--idempotency-key", metavar="KEY", help="A repeated key returns the first run.")
@json_flag
def run(
    capability: str,
    pairs: tuple[str, ...],
    more_pairs: tuple[str, ...],
    select: tuple[str, ...],
    account: str | None,
    idempotency_key: str | None,
    as_json: bool,
) -> None:
    """Run a capability, by id or tool name, and print its result. Exits with 1 unless it succeeded."""
    client = connect()
    request = {
        "capability": capability,
        "input": _named_values(pairs + more_pairs),
        "select": select,
        "accountRefs": account,
        "idempotencyKey": idempotency_key,
    }
    answer = client.call("POST", "/runs", json=request)
    told = None
    while answer["status"] in ("accepted", "working") or ("signIn" in answer and sys.stdin.isatty() and not as_json):
        if answer.get("signIn", told) != told:
            told = answer["signIn"]
            click.echo(f"{told['message']}\nWaiting. The sign-in page: {told['url']}", err=True)
        time.sleep(0.5)
        answer = client.call("GET", f"/runs/{answer['runId']}", params={"select": select})
    if as_json or answer["status"] == "succeeded":
        print_json(answer if as_json else answer["result"])
    if "warning" in answer:
        click.echo(f"Warning: {answer['warning']}", err=True)
    if answer["status"] != "succeeded":
        click.echo(_why_not(answer), err=True)
        sys.exit(1)


def _why_not(run: dict[str, Any]) -> str:
    if error := run["error"]:
        return f"Failed: {error['message']} [{error['code']}]"
    if "signIn" in run:
        return f"{run['signIn']['message']}\nThe sign-in page: {run['signIn']['url']}"
    if run["status"] == "input_required":
        options = "".join(
            f"\n  --account {each['value']}  ({each['label']})" for each in run["requirements"][-1]["options"]
        )
        return f"The site has several logins. Run it again with one of:{options}"
    return f"The run was {run['status']}."


@click.command("list")
@json_flag
def list_capabilities(as_json: bool) -> None:
    """List what has been learned."""
    listed = connect().call("GET", "/learned")
    if as_json:
        print_json(listed)
        return
    rows = [(c["id"], ", ".join(c["inputs"]), c["hints"]["health"], c["title"]) for c in listed["capabilities"]]
    if not rows:
        click.echo("Nothing has been learned yet.", err=True)
        return
    print_table(("ID", "INPUTS", "HEALTH", "TITLE"), rows)


@click.command()
@click.argument("capability")
@click.confirmation_option(prompt="Delete this capability, with all its revisions and traces?")
def forget(capability: str) -> None:
    """Delete a capability. Its past runs stay."""
    click.echo(f"Forgot {connect().call('DELETE', f'/learned/{segment(capability)}')['removed']}.")


@click.command()
@click.argument("trace_id")
def trace(trace_id: str) -> None:
    """Print a trace that the browser recorded, to keep or to learn from again."""
    click.echo(connect().send("GET", f"/api/v1/traces/{segment(trace_id)}").content)


COMMANDS = [learn, run, list_capabilities, forget, trace]
