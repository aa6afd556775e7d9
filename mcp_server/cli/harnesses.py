"""Commands that explain a capability, and edit it."""

import sys
from collections.abc import Mapping
from pathlib import Path

import click

from capabilities.errors import Problem
from mcp_server.cli.client import connect, echo, json_flag, local_time, print_json, segment
from mcp_server.cli.learn import FILE, named_values, parsed_outputs, print_capability
from mcp_server.cli.workflows import explained_steps


def _valid_source(file: Path, as_json: bool = False) -> bytes | None:
    """The file's content, or None once its mistakes have been printed."""
    from capabilities.harness.yaml_format import LARGEST_HARNESS, load_harness

    with file.open("rb") as stream:
        source = stream.read(LARGEST_HARNESS + 1)
    try:
        load_harness(source)
    except Problem as problem:
        for mistake in problem.details or [{"line": 1, "column": 1, "message": problem.message}]:
            echo(f"{file}:{mistake['line']}:{mistake['column']}: {mistake['message']}", err=True)
        if as_json:
            print_json({"error": problem.to_json()})
        return None
    return source


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
def check(files: tuple[Path, ...]) -> None:
    """Check harness and workflow files, and report each mistake with its line and column. It needs no server."""
    valid = [file for file in files if _valid_source(file)]
    for file in valid:
        echo(f"{file}: ok")
    sys.exit(len(valid) < len(files))


@click.command()
@click.argument("capability")
def export(capability: str) -> None:
    """Print a capability's harness as YAML."""
    click.echo(connect().send("GET", f"/api/v1/learned/{segment(capability)}/harness.yaml").content, nl=False)


@click.command("import")
@click.argument("file", type=FILE)
@json_flag
def import_harness(file: Path, as_json: bool) -> None:
    """Add a harness or a workflow. If one has the same site and name, this becomes its next revision."""
    source = _valid_source(file, as_json) or sys.exit(1)
    print_capability(connect().import_harness(source), as_json)


@click.command()
@click.argument("capability")
@json_flag
def explain(capability: str, as_json: bool) -> None:
    """Say where each value comes from, what is checked, what was tested, and why each other request was dropped."""
    explained = connect().call("GET", f"/learned/{segment(capability)}/explanation")
    if as_json:
        print_json(explained)
        return
    echo(f"{explained['id']}  ({explained['lifecycle']}, revision {explained['revision']})")
    sections = explained_steps(explained.get("steps", ()))
    for request in explained["requests"]:
        heading = f"{request['operation']}: {request['method']} {request['url']}"
        if request["effect"] == "write":
            heading += " (writes)"
        sections[heading] = [
            *(f"{place}: {source}" for place, source in request.get("values", {}).items()),
            *request.get("actions", ()),
            *(f"checked: {check}" for check in request.get("checks", ())),
        ]
    more = {
        "Quarantined": [explained["quarantine"]] if explained.get("quarantine") else [],
        "If the site changes, in a browser": explained["repair"],
        "Notes": explained["notes"],
        "Experiments": ["{outcome}: {question} {detail}".format(**each) for each in explained.get("experiments", ())],
        "Dropped": [f"{each['request']} ({each['times']}): {each['reason']}" for each in explained["dropped"]],
        "Revisions": [
            f"{each['revision']}  {local_time(each['createdAt']):%Y-%m-%d %H:%M}  {each['note']}"
            for each in explained["revisions"]
        ],
    }
    sections |= {heading: lines for heading, lines in more.items() if lines}
    for heading, lines in sections.items():
        echo("\n  ".join([f"\n{heading}", *lines]))


@click.command()
@click.argument("capability")
@click.argument("file", type=FILE)
@click.option("--base-revision", type=click.IntRange(1), help="The revision that you edited. A newer one is kept.")
@json_flag
def update(capability: str, file: Path, base_revision: int | None, as_json: bool) -> None:
    """Make an edited harness the capability's next revision."""
    source = _valid_source(file, as_json) or sys.exit(1)
    path = f"/learned/{segment(capability)}/harness.yaml"
    query = {"baseRevision": base_revision} if base_revision else {}
    print_capability(connect().call("PUT", path, content=source, params=query), as_json)


@click.command()
@click.argument("capability")
@click.argument("title")
@json_flag
def rename(capability: str, title: str, as_json: bool) -> None:
    """Give a capability another title, and its tool a name after that. Its id stays."""
    print_capability(connect().call("PATCH", f"/learned/{segment(capability)}", json={"title": title}), as_json)


@click.command()
@click.argument("capability")
@click.argument("record", callback=parsed_outputs)
@json_flag
def outputs(capability: str, record: object, as_json: bool) -> None:
    """Return just some fields, typed. RECORD is JSON: one that the capability has given, or [{...}] for a list."""
    print_capability(connect().call("PATCH", f"/learned/{segment(capability)}", json={"outputs": record}), as_json)


@click.command()
@click.argument("capability")
@click.option("--optional", multiple=True, metavar="NAME", help="Let this input be left out.")
@click.option("--default", "defaults", multiple=True, metavar="NAME=VALUE", help="Give an input a default.")
@click.option("--rename", "names", multiple=True, metavar="OLD=NEW", help="Give an input another name.")
@json_flag
def inputs(
    capability: str, optional: tuple[str, ...], defaults: tuple[str, ...], names: tuple[str, ...], as_json: bool
) -> None:
    """Change a capability's inputs."""
    given: dict[str, Mapping[str, object]] = {
        "optional": dict.fromkeys(optional, True),
        "default": named_values(defaults),
        "rename": named_values(names),
    }
    changes: dict[str, dict[str, object]] = {}
    for key, values in given.items():
        for name, value in values.items():
            changes.setdefault(name, {})[key] = value
    if not changes:
        raise click.UsageError("Give --optional, --default or --rename.")
    print_capability(connect().call("PATCH", f"/learned/{segment(capability)}", json={"inputs": changes}), as_json)


@click.command()
@click.argument("capability")
@click.option("--revision", type=int, help="Which one; `unbrowse explain` lists them. Default: the one before.")
@json_flag
def rollback(capability: str, revision: int | None, as_json: bool) -> None:
    """Bring an earlier revision back, as the next one."""
    restored = connect().call("POST", f"/learned/{segment(capability)}/rollback", json={"revision": revision})
    print_capability(restored, as_json)


@click.command()
@click.argument("capability")
@json_flag
def relearn(capability: str, as_json: bool) -> None:
    """Learn a capability again from its stored trace, as its next revision. No write is sent."""
    print_capability(connect().call("POST", f"/learned/{segment(capability)}/relearn"), as_json)


@click.command()
def schema() -> None:
    """Print the JSON Schema of harnesses."""
    from capabilities.harness.schema import harness_schema

    print_json(harness_schema())


COMMANDS = [check, export, import_harness, explain, update, rename, outputs, inputs, rollback, relearn, schema]
