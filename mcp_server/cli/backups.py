"""Commands that copy a server's data, and put a copy back. They work on its files, on its machine."""

import contextlib
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from capabilities.errors import Problem
from mcp_server.cli.client import current_settings, json_flag, report
from mcp_server.cli.learn import FILE
from mcp_server.settings import Settings


@contextlib.contextmanager
def _local_settings() -> Iterator[Settings]:
    if (settings := current_settings()).base_url:
        raise Problem(
            "forbidden", "Run this on the server's machine, with its UNBROWSE_HOME and without UNBROWSE_BASE_URL."
        )
    os.umask(0o077)
    try:
        yield settings
    except OSError as error:
        raise click.ClickException(f"{error.strerror or error}: {error.filename or 'the backup'}") from None


@click.command()
@click.argument("given", metavar="[FILE.zip_OR_FOLDER]", type=Path, default=Path())
@click.option("--with-key", is_flag=True, help="Add vault.key. Whoever has the file can then read the logins.")
@json_flag
def backup(given: Path, with_key: bool, as_json: bool) -> None:
    """Copy everything that the server has stored into one file. It can go on running."""
    from mcp_server.backups import back_up

    target = given if given.suffix == ".zip" else given / f"unbrowse-{datetime.now():%Y%m%d-%H%M%S}.zip"
    if target.exists() or not target.parent.is_dir():
        cause = f"{target} exists already" if target.exists() else f"There is no folder {target.parent}"
        raise Problem("invalid_request", f"{cause}. Give a folder that exists, or a new name that ends in .zip.")
    with _local_settings() as settings:
        needs_key = back_up(settings, target, with_key=with_key) and not with_key
    size = target.stat().st_size
    message = f"Wrote {target} ({size // 1000:,} kB)."
    if needs_key:
        key = "UNBROWSE_VAULT_KEY" if settings.vault_key else settings.key_source.file
        message += f" Its logins open only with {key}, which is not in it: keep a copy of that elsewhere."
    report({"file": str(target), "size": size, "needsKey": needs_key}, message, as_json)


@click.command()
@click.argument("file", type=FILE)
@json_flag
def restore(file: Path, as_json: bool) -> None:
    """Put a backup in place of the data, which is moved aside. The server must be stopped."""
    from capabilities.memory.masking import IF_THE_KEY_IS_LOST, SHUT_VAULT
    from mcp_server import backups

    with _local_settings() as settings:
        done = backups.restore(settings, file)
    lines = [f"Restored {file}."]
    if done.earlier_data:
        lines.append(f"The earlier data is in {done.earlier_data}. Keys that were revoked since the backup work again.")
    if not done.opens_vault:
        lines.append(f"The logins stay shut until their key is in {settings.key_source.file} or UNBROWSE_VAULT_KEY.")
        lines.append(f"{SHUT_VAULT} Jobs leave no episodes. {IF_THE_KEY_IS_LOST}")
    if writes := ", ".join(done.unfinished_writes):
        lines.append(
            f"These writes were open, and may have landed since. None will be sent now. Look at the site: {writes}"
        )
    earlier = str(done.earlier_data) if done.earlier_data else None
    answer = {"unfinishedWrites": done.unfinished_writes, "opensVault": done.opens_vault, "earlierData": earlier}
    report(answer, "\n".join(lines), as_json)


@click.command()
@click.argument("url")
@json_flag
def move(url: str, as_json: bool) -> None:
    """Move the data from SQLite to the empty PostgreSQL database at URL. The server must be stopped.

    Give its password in PGPASSWORD or ~/.pgpass, to keep it out of the process list.
    """
    from mcp_server import backups

    target = None
    with contextlib.suppress(Problem):
        target = current_settings(database_url=url)
    if not (target and target.is_on_postgres):
        raise Problem("invalid_request", "Give postgresql://user@host/name, with any password in it percent-encoded.")
    with _local_settings() as settings:
        rows, aside = backups.move(settings, target.database)
    key = "" if settings.vault_key else f", and UNBROWSE_VAULT_KEY to the text of {settings.key_source.file}"
    advice = f"Before you start a node, set UNBROWSE_DATABASE_URL to that address{key}."
    report(
        {"rows": rows, "earlierData": str(aside)},
        f"Moved {rows:,} rows. The old files are in {aside}.\n{advice}",
        as_json,
    )


COMMANDS = [backup, restore, move]
