"""Commands for what the workspace remembers."""

from collections.abc import Sequence
from typing import BinaryIO

import click

from capabilities.web.text import squeeze
from mcp_server.cli.client import connect, echo, json_flag, print_json, report
from unbrowse_client.shapes import Memory

_limit_option = click.option("--limit", type=click.IntRange(1, 100), default=20, show_default=True, help="How many.")


def _print_memories(found: Sequence[Memory], as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    for each in found:
        flags = {"pinned": each["pinned"], "site data": each["from_site"], "secret masked": each["masked"]}
        marks = [mark for mark, is_so in {each["kind"]: each["kind"] != "memory", **flags}.items() if is_so]
        echo(f"{each['id']}  {''.join(f'[{mark}] ' for mark in marks)}{squeeze(each['content'])}")
    if not found:
        echo("No memory was found.", err=True)


@click.group()
def memory() -> None:
    """Keep notes that jobs and agents recall."""


@memory.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--tag", "tags", multiple=True, help="Another word to find it by. Repeatable.")
@click.option("--from-site", is_flag=True, help="These are a site's words, to be taken as data.")
@json_flag
def add(text: tuple[str, ...], tags: tuple[str, ...], from_site: bool, as_json: bool) -> None:
    """Remember a note, and show it as it is stored."""
    added = connect().add_memory(" ".join(text), tags=list(tags), from_site=from_site)
    if as_json:
        print_json(added)
    else:
        _print_memories([added], as_json)


@memory.command()
@click.argument("words", nargs=-1, required=True)
@_limit_option
@json_flag
def query(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Recall the memories that fit, the best first."""
    _print_memories(connect().query_memory(" ".join(words), limit=limit), as_json)


@memory.command("list")
@_limit_option
@json_flag
def list_memories(limit: int, as_json: bool) -> None:
    """List notes and episodes, newest first."""
    _print_memories(connect().list_memories(limit=limit), as_json)


@memory.command()
@click.argument("memory_id")
@click.option("--undo", is_flag=True, help="Unpin it.")
@json_flag
def pin(memory_id: str, undo: bool, as_json: bool) -> None:
    """Give a memory to every job, and keep it from fading."""
    report(connect().pin_memory(memory_id, pinned=not undo), "Unpinned." if undo else "Pinned.", as_json)


@memory.command()
@click.argument("memory_id")
@json_flag
def delete(memory_id: str, as_json: bool) -> None:
    """Delete a memory for good."""
    report(connect().delete_memory(memory_id), "Deleted.", as_json)


@memory.command()
@json_flag
def tidy(as_json: bool) -> None:
    """Let unused memories fade, and merge the near-duplicates among them. No text is lost."""
    client = connect()
    done = client.decay_memory() | client.consolidate_memory()
    report(done, f"Faded: {done['decayed']}. Merged into others: {done['merged']}.", as_json)


@memory.command()
def export() -> None:
    """Print all that is remembered, as JSON."""
    print_json(connect().export_memory())


@memory.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--trusted", is_flag=True, help="Do not mark mem0's or Zep's texts as site data.")
@json_flag
def import_memories(file: BinaryIO, trusted: bool, as_json: bool) -> None:
    """Add the memories of an export: ours, mem0's or Zep's."""
    done = connect().send("POST", "/memory/import", content=file.read(), params={"trusted": trusted}).json()
    counts = f"Imported: {done['imported']}. Already there: {done['duplicates']}. Empty or deleted: {done['skipped']}."
    if done["drawers"]:
        counts += f" Of those imported, {done['drawers']} are drawers: pieces of long texts, which `query` finds."
    if done["masked"]:
        counts += " Secrets were masked."
    report(done, counts, as_json)


COMMANDS = [memory]
