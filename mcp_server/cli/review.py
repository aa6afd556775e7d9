"""The command that reviews a change to a pack."""

import sys
from pathlib import Path

import click

from capabilities.errors import Problem
from mcp_server.cli.client import echo, json_flag, print_json

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("old_folder", type=_FOLDER)
@click.argument("new_folder", type=_FOLDER)
@json_flag
def review(old_folder: Path, new_folder: Path, as_json: bool) -> None:
    """Say what a pack's new version changes: writes, origins, secrets and checks. It needs no server.

    It exits with 1 if the pack has a mistake that would stop its import, or a file could not be read.
    """
    from capabilities.review.findings import visible
    from capabilities.review.folders import review_folders

    if old_folder.samefile(new_folder):
        raise Problem("invalid_request", "Both folders are the same one. Give the pack before the change, and after.")
    found = review_folders(old_folder, new_folder)
    if as_json:
        findings = [each.model_dump() for each in found.findings]
        print_json({"findings": findings, "leftOut": found.left_out, "summary": found.summary})
    else:
        for each in found.findings:
            file = (old_folder if each.side == "old" else new_folder) / visible(each.file)
            said = f"{each.message}: {visible(each.quote)}" if each.quote else f"{each.message}."
            echo(f"{file}:{each.line}:{each.column}: {each.kind}: {said}")
        for path in found.left_out:
            echo(f"{new_folder / visible(path)}: left out, as no part of the pack")
        echo(found.summary)
    sys.exit(any(each.kind in ("error", "unread") for each in found.findings))


COMMANDS = [review]
