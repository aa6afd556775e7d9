"""Commands that run a tool for each row of a file, and look after such batches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click

from mcp_server.cli.batch_follower import BatchFollower
from mcp_server.cli.batch_output import checked_report_path, counts_in_words, write_report
from mcp_server.cli.client import connect, echo, json_flag, local_time, print_json, print_table
from mcp_server.cli.flag_names import refusals_with_flags, with_flags
from mcp_server.cli.learn import FILE
from mcp_server.cli.options import (
    account_option,
    file_option,
    grant_option,
    input_values,
    limit_option,
    max_items_option,
    pairs_argument,
    select_option,
    upload_file,
)
from unbrowse_client.arguments import RowStatus

_EXITS = (
    "Exit codes: 0 every row succeeded or was skipped (in a dry run: was previewed), 1 a row failed, "
    "3 input_required, 4 a row is in doubt, 5 cancelled, 6 still working."
)
_REPORT: dict[str, Any] = {
    "type": click.Path(dir_okay=False, readable=False, path_type=Path),
    "callback": checked_report_path,
    "help": "Write the report here: a .csv, .xlsx or .jsonl file.",
}
_out_option = click.option("--out", **_REPORT)
_yes_flag = click.option("-y", "--yes", is_flag=True, help="Approve the rows. It does not go on after failures.")
_id_argument = click.argument("batch_id")


def _columns(mapped: Sequence[str], skipped: Sequence[str]) -> dict[str, str | None]:
    columns: dict[str, str | None] = dict.fromkeys(skipped)
    for pair in mapped:
        heading, _, name = pair.rpartition("=")  # a heading may hold the sign, and an input's name cannot
        if not (heading and name):
            raise click.BadParameter(f"{pair!r} is not HEADING=INPUT.", param_hint="--column")
        if columns.setdefault(heading, name) != name:
            raise click.BadParameter(f"The column {heading!r} is given twice.", param_hint="--column")
    return columns


@click.command(epilog=_EXITS)
@click.argument("capability")
@click.argument("rows", type=FILE)
@pairs_argument
@_out_option
@click.option("-i", "--input", "more_pairs", multiple=True, metavar="NAME=VALUE", help="An input that all rows share.")
@file_option
@click.option("--key", multiple=True, metavar="INPUT", help="An input that identifies a row. A write's default: all.")
@click.option("--resend", is_flag=True, help="Also send rows that have succeeded before.")
@click.option("--dry-run", is_flag=True, help="Read what is needed, and show the writes without sending any.")
@click.option("--concurrency", type=int, metavar="N", help="Rows at once. Default: 1 for a write, 4 for a read.")
@click.option("--column", "mapped", multiple=True, metavar="HEADING=INPUT", help="Say which input a column is.")
@click.option("--skip-column", "skipped", multiple=True, metavar="HEADING", help="Leave a column out.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read a date such as 03/04/2026.")
@click.option("--decimal-sign", type=click.Choice([".", ","]), help="How to read a number such as 1,250.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
@click.option("--encoding", metavar="NAME", help="Of a text file that is not UTF-8, e.g. windows-1252.")
@select_option
@max_items_option
@account_option
@click.option("--idempotency-key", metavar="KEY", help="A repeated key returns the first batch.")
@grant_option
@_yes_flag
@json_flag
def batch(
    capability: str,
    rows: Path,
    pairs: tuple[str, ...],
    out: Path | None,
    more_pairs: tuple[str, ...],
    files: tuple[str, ...],
    mapped: tuple[str, ...],
    skipped: tuple[str, ...],
    account: str | None,
    grant: str | None,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run a capability for each row of a CSV, XLSX or JSON lines file. Writes ask for one approval first.

    \b
    unbrowse batch ID rows.csv --out report.csv
    unbrowse batch ID rows.xlsx town=Kirk --column "Item no.=sku" --dry-run

    The headings name the inputs, and NAME=VALUE gives one to all rows. A row that has been written is skipped from
    then on, so a corrected file, or the report itself, can be run again. Ctrl-C cancels, and still writes the report.

    It waits up to 5 minutes for a server that restarts. It exits as a run does, with 0 only if every row succeeded, was
    skipped or, in a dry run, was previewed.
    """
    if out and out.exists() and out.samefile(rows):
        raise click.BadParameter("That is the file with the rows. Give the report another name.", param_hint="--out")
    options |= {"columns": _columns(mapped, skipped), "account_refs": account, "authorization_ref": grant}
    client = connect()
    options |= {"input": input_values(client, pairs + more_pairs, files), "file_id": upload_file(client, rows)}
    with refusals_with_flags():
        BatchFollower(client, out=out, yes=yes, as_json=as_json).drive(
            lambda: client.start_batch(capability, **options)
        )


@click.group(invoke_without_command=True)
@click.pass_context
def batches(context: click.Context) -> None:
    """List batches, and show, follow, approve, cancel, retry or report one. Alone, it lists them."""
    if context.invoked_subcommand is None:
        context.invoke(list_batches)


@batches.command("list")
@limit_option
@json_flag
def list_batches(limit: int, as_json: bool) -> None:
    """List batches, newest first."""
    listed = connect().list_batches(limit=limit)
    if as_json:
        print_json(listed)
    elif not listed["batches"]:
        echo("There are no batches. `unbrowse batch` starts one.", err=True)
    else:
        rows = []
        for each in listed["batches"]:
            begun = f"{local_time(each['createdAt']):%Y-%m-%d %H:%M:%S}"
            rows.append((each["batchId"], begun, each["status"], each["capabilityId"], counts_in_words(each)))
        print_table(("ID", "BEGUN", "STATUS", "CAPABILITY", "ROWS"), rows)


@batches.command(epilog=_EXITS)
@_id_argument
@json_flag
def show(batch_id: str, as_json: bool) -> None:
    """Show a batch as it stands: its counts, its first failed rows, and what it waits for."""
    client = connect()
    BatchFollower(client, out=None, yes=False, as_json=as_json).finish(client.get_batch(batch_id))


@batches.command(epilog=_EXITS)
@_id_argument
@_out_option
@json_flag
def follow(batch_id: str, out: Path | None, as_json: bool) -> None:
    """Wait for a batch to end. Ctrl-C leaves it going."""
    client = connect()
    BatchFollower(client, out=out, yes=False, as_json=as_json).watch(client.get_batch(batch_id))


@batches.command(epilog=_EXITS)
@_id_argument
@_out_option
@json_flag
def approve(batch_id: str, out: Path | None, as_json: bool) -> None:
    """Approve a batch's rows, or let it go on after a pause, and follow it."""
    client = connect()
    waiting = client.get_batch(batch_id)
    for asked in waiting["requirements"]:
        echo(with_flags(asked["reason"]), err=True)
    with refusals_with_flags():
        BatchFollower(client, out=out, yes=False, as_json=as_json).drive(lambda: client.approve_batch(waiting))


@batches.command(epilog=_EXITS)
@_id_argument
@_out_option
@_yes_flag
@json_flag
def retry(batch_id: str, out: Path | None, yes: bool, as_json: bool) -> None:
    """Take up the rows that failed or were never begun. What has landed, or may have, is not sent again."""
    client = connect()
    BatchFollower(client, out=out, yes=yes, as_json=as_json).drive(lambda: client.retry_batch(batch_id))


@batches.command(epilog=_EXITS)
@_id_argument
@_out_option
@json_flag
def cancel(batch_id: str, out: Path | None, as_json: bool) -> None:
    """Stop a batch from sending anything more. What it has sent is not undone."""
    client = connect()
    follower, stopped = BatchFollower(client, out=out, yes=False, as_json=as_json), client.cancel_batch(batch_id)
    if stopped["status"] != "cancelled":
        echo("There was nothing left to stop.", err=True)
    follower.finish(follower.settled(stopped))


@batches.command()
@_id_argument
@click.option("--out", required=True, **_REPORT)
@click.option("--status", type=click.Choice(get_args(RowStatus)), help="Only rows with this status.")
def report(batch_id: str, out: Path, status: RowStatus | None) -> None:
    """Write a batch's rows to a file, with each one's status, message and record."""
    write_report(connect(), batch_id, out, status)


COMMANDS = [batch, batches]
