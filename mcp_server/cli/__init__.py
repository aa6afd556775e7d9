"""The `unbrowse` command. Commands import the heavy parts when they run, so that each starts quickly."""

from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from capabilities import __version__
from capabilities.errors import Problem
from capabilities.web.text import without_controls
from mcp_server.cli import (
    access,
    backups,
    batches,
    connect,
    doctor,
    goals,
    harnesses,
    jobs,
    learn,
    local_browser,
    logins,
    memory,
    pages,
    registry,
    review,
    runs,
    schedules,
    server,
    streams,
    voice,
)
from mcp_server.cli.client import HAS_PRINTED_JSON, print_json
from unbrowse_client import UnbrowseError


class _CommandGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        wants_json = "--json" in takewhile(lambda word: word != "--", ctx.args)
        try:
            return super().invoke(ctx)
        except (Problem, UnbrowseError) as problem:
            fault = Problem(problem.code, problem.message, problem.details)
            shown = click.ClickException(f"{without_controls(problem.message)} [{problem.code}]")
        except OSError as error:
            if error.filename is None:
                raise
            advice = "Check that it exists, and that this user may write there."
            shown = click.ClickException(f"{error.filename} cannot be used: {error.strerror}. {advice}")
            fault = Problem("invalid_request", shown.message)
        except click.ClickException as error:
            fault, shown = Problem("invalid_request", error.format_message()), error
        # One document at most. The words still go to standard error, for whoever reads a log.
        if wants_json and not ctx.meta.get(HAS_PRINTED_JSON):
            print_json({"error": fault.to_json()})
        raise shown


@click.group(cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="unbrowse")
@click.option("--home", type=Path, metavar="DIR", help="The data folder (UNBROWSE_HOME).")
@click.option("--base-url", metavar="URL", help="Use this server, not the one on this machine (UNBROWSE_BASE_URL).")
@click.option("--api-key", metavar="KEY", help="The key to send (UNBROWSE_API_KEY).")
@click.pass_context
def main(context: click.Context, /, **flags: object) -> None:
    """Show a task on a website once, then call it as a tool.

    Commands use the server on this machine, and start it in the background if it is not running.
    """
    streams.use_utf8()
    context.obj = flags


for _module in (
    server,
    connect,
    doctor,
    backups,
    access,
    logins,
    learn,
    local_browser,
    runs,
    batches,
    schedules,
    pages,
    jobs,
    goals,
    voice,
    memory,
    harnesses,
    registry,
    review,
):
    for _command in _module.COMMANDS:
        main.add_command(_command)
