"""Commands for editing harnesses by hand."""

import sys
from pathlib import Path

import click

from capabilities.errors import Problem
from mcp_server.cli.client import connect, json_flag, print_json, segment
from mcp_server.cli.tasks import FILE, print_capability


def _sound_source(file: Path) -> bytes | None:
    """The file's content, or None once its mistakes have been printed."""
    from capabilities.harness.yaml_format import LARGEST_HARNESS, load_harness

    with file.open("rb") as stream:
        source = stream.read(LARGEST_HARNESS + 1)
    try:
        load_harness(source)
    except Problem as problem:
        for mistake in problem.details or [{"line": 1, "column": 1, "message": problem.message}]:
            click.echo(f"{file}:{mistake['line']}:{mistake['column']}: {mistake['message']}", err=True)
        return None
    return source


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
def check(files: tuple[Path, ...]) -> None:
    """Check harness files, and report each mistake with its line and column. It needs no server."""
    sound = [file for file in files if _sound_source(file)]
    for file in sound:
        click.echo(f"{file}: ok")
    sys.exit(len(sound) < len(files))


@click.command()
@click.argument("capability")
def export(capability: str) -> None:
    """Print a capability's harness as YAML."""
    click.echo(connect().send("GET", f"/api/v1/learned/{segment(capability)}/harness.yaml").content, nl=False)


@click.command("import")
@click.argument("file", type=FILE)
@json_flag
def import_harness(file: Path, as_json: bool) -> None:
    """Add a harness. If one has the same site and name, this becomes its next revision."""
    source = _sound_source(file) or sys.exit(1)
    print_capability(connect().call("POST", "/learned", content=source), as_json)


@click.command()
def schema() -> None:
    """Print the JSON Schema of harnesses."""
    from capabilities.harness.schema import harness_schema

    print_json(harness_schema())


COMMANDS = [check, export, import_harness, schema]
