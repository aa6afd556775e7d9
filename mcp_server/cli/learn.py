"""Commands that learn, list and forget capabilities."""

import json
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from capabilities.basics import LARGEST_UPLOAD
from capabilities.errors import Problem
from mcp_server.cli.client import connect, echo, json_flag, print_json, print_table, report, segment
from mcp_server.downloads import FILE_ID
from unbrowse_client import Unbrowse

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PROGRESS_SECONDS = 3


def named_values(pairs: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise click.UsageError(f"{pair!r} is not NAME=VALUE. Quote a value with spaces: query='jade kettle'.")
        if values.setdefault(name, value) != value:
            raise click.UsageError(f"The input {name!r} is given twice.")
    return values


def print_capability(capability: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(capability)
        return
    schema = capability["inputSchema"]
    slots = {name: schema["properties"][name] for name in schema["required"]}
    # A write's example has been done already, and should not be one paste away from being done again.
    shown = {
        name: slot.get("examples", ["…"])[0] if capability["readOnly"] else "VALUE" for name, slot in slots.items()
    }
    examples = [
        f"--file {name}=PATH" if slots[name].get("format") == "file-id" else shlex.quote(f"{name}={value}")
        for name, value in shown.items()
    ]
    echo(f"{capability['id']}  ({capability['lifecycle']}, revision {capability['revision']})")
    for note in capability["notes"]:
        echo(f"  {note}")
    if warning := capability.get("warning"):
        echo(f"Warning:  {warning}")
    echo(f"MCP tool: {capability['tool']}")
    echo(" ".join(["Run it:   unbrowse run", shlex.quote(capability["id"]), *examples]))
    if optional := [name for name in schema["properties"] if name not in slots]:
        echo(f"Optional: {', '.join(optional)}")
    if outputs := capability.get("outputs"):
        echo(f"Outputs:  {', '.join(outputs)}")
    elif proposed := capability.get("proposedOutputs"):
        command = ["unbrowse", "outputs", capability["id"], json.dumps(proposed, ensure_ascii=False)]
        echo(f"For just the records, with the fields that you keep here: {shlex.join(command)}")


@dataclass
class _ProgressLine:
    """Prints a line now and then, so that a quick lesson prints none."""

    printed_at: float = field(default_factory=time.monotonic)

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() > self.printed_at + _PROGRESS_SECONDS:
            self.printed_at = time.monotonic()
            echo(f"{stage[:1].upper()}{stage[1:]}…" + (f" {100 * done // total}%" if total > 1 else ""), err=True)


def upload_recording(
    client: Unbrowse, file: Path, on_progress: Callable[[str, int, int], None] = lambda *_: None
) -> str:
    def chunks() -> Iterator[bytes]:
        with file.open("rb") as stream:
            while chunk := stream.read(1 << 20):
                on_progress("sending", stream.tell(), file.stat().st_size)
                yield chunk

    return str(
        client.call("POST", "/files", params={"name": file.name, "purpose": "recording"}, content=chunks())["id"]
    )


def parsed_outputs(_context: object, _option: object, text: str | None) -> object:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"""{error}. Write JSON in single quotes: '[{{"name": "Jade Kettle"}}]'""") from None


_LESSON_OPTIONS = (
    click.option(
        "-i", "--input", "inputs", multiple=True, metavar="NAME=VALUE", help="An input, and its value in the recording."
    ),
    click.option(
        "--example",
        "examples",
        multiple=True,
        metavar="NAME=VALUE",
        callback=lambda _context, _option, pairs: [named_values(pairs)] if pairs else [],
        help="Another real value of an input, to test the tool with. By default one is taken from the site.",
    ),
    click.option(
        "--outputs",
        metavar="JSON",
        callback=parsed_outputs,
        help="One record as the page showed it, or [{...}] for a list. The tool returns just those fields, typed.",
    ),
    click.option("--title", help="A few words; the tool is named after them."),
    click.option("--goal", help="What the task achieves; it becomes the tool's description."),
    click.option("--effect", type=click.Choice(["read", "write"]), help="Whether the task changes the site."),
    click.option("--replace", metavar="ID", help="Teach this capability afresh."),
    click.option("--extend", metavar="ID", help="Add the new inputs to this capability, as optional ones."),
    click.option("--prove/--no-prove", default=True, help="Try the tool against the live site (the default)."),
)


def lesson_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_LESSON_OPTIONS):
        command = option(command)
    return command


def learn_uploaded(client: Unbrowse, file_ids: list[str], lesson: Mapping[str, Any]) -> Mapping[str, Any]:
    progress_line = _ProgressLine()
    return client.learn(file_ids=file_ids, on_progress=lambda progress: progress_line(**progress), **lesson)


@click.command()
@click.argument("names", metavar="FILES...", nargs=-1, required=True)
@lesson_options
@json_flag
def learn(names: tuple[str, ...], inputs: tuple[str, ...], as_json: bool, **lesson: object) -> None:
    """Learn a capability from HAR files (also .har.zip and .har.gz) or traces, or by the ids of uploaded ones.

    Without --input, the inputs are what was typed, or what differs between two recordings.
    """
    ids = [name for name in names if FILE_ID.fullmatch(name)]
    files = [Path(str(FILE.convert(name, None, None))) for name in names if name not in ids]
    if sum(file.stat().st_size for file in files) > LARGEST_UPLOAD:
        raise Problem(
            "too_large", f"Recordings may be {LARGEST_UPLOAD >> 20} MiB at most. Record only the task itself."
        )
    lesson["inputs"] = named_values(inputs)
    client = connect()
    progress_line = _ProgressLine()
    ids += [upload_recording(client, file, progress_line) for file in files]
    print_capability(learn_uploaded(client, ids, lesson), as_json)


@click.command("list")
@json_flag
def list_capabilities(as_json: bool) -> None:
    """List what has been learned."""
    listed = connect().learned()
    if as_json:
        print_json(listed)
        return
    rows = [
        (each["id"], ", ".join(each["inputs"]), each["hints"]["health"], each["title"])
        for each in listed["capabilities"]
    ]
    if not rows:
        echo("Nothing has been learned yet.", err=True)
        return
    print_table(("ID", "INPUTS", "HEALTH", "TITLE"), rows)


@click.command()
@click.argument("capability")
@click.confirmation_option(prompt="Delete this capability, with all its revisions and traces?")
@json_flag
def forget(capability: str, as_json: bool) -> None:
    """Delete a capability. Its past runs stay."""
    forgotten = connect().forget(capability)
    report(forgotten, f"Forgot {forgotten['removed']}.", as_json)


@click.command()
@click.argument("trace_id")
def trace(trace_id: str) -> None:
    """Print a trace that the browser recorded, to keep or to learn from again."""
    click.echo(connect().send("GET", f"/api/v1/traces/{segment(trace_id)}").content)


COMMANDS = [learn, list_capabilities, forget, trace]
