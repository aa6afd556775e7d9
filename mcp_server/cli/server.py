"""Commands that run, stop and equip the server."""

import gc
import os
import sys
from collections.abc import Callable

import click

from capabilities.errors import Problem
from mcp_server import home
from mcp_server.cli.client import current_settings, echo, find_local, json_flag, report
from mcp_server.logs import start_logging
from mcp_server.settings import Settings


def _setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(Settings.model_fields.items()):
        default = ""
        if not field.default_factory and field.default not in (None, ""):
            default = f" Default: {str(field.default).lower()}."
        option = click.option(f"--{name.replace('_', '-')}", metavar="VALUE", help=f"{field.description}{default}")
        command = option(command)
    return command


@click.command()
@_setting_flags
@click.option("--background", is_flag=True, hidden=True)
def serve(background: bool, **flags: str | None) -> None:
    """Run the server. Each flag is also a variable: --allow-hosts is UNBROWSE_ALLOW_HOSTS."""
    # The libraries' objects live as long as the server. Collecting among them takes a quarter of the start.
    gc.disable()
    from mcp_server import server as serving

    gc.freeze()
    gc.set_threshold(20_000)  # above what the calls in flight hold, nearly all of which goes by itself
    gc.enable()
    sys.setswitchinterval(0.0005)  # how long the event loop waits for a thread that computes
    os.umask(0o077)  # the database holds every run's inputs and results
    settings = current_settings(**flags)
    start_logging(settings, settings.home / "server.log" if background else None)
    serving.run_async(serving.serve(settings, is_background=background))


@click.command()
@json_flag
def stop(as_json: bool) -> None:
    """Stop the server on this machine."""
    settings = current_settings()
    if not (client := find_local(settings)):
        report({"stopped": False}, "No server is running.", as_json)
        return
    client.call("POST", "/operator/stop")
    with home.occupy(settings.home, patience=30):
        report({"stopped": True}, "Stopped.", as_json)


@click.command()
@click.option("--site", metavar="HOST", help="Serve only this site's tools.")
def stdio(site: str | None) -> None:
    """Speak MCP on standard input and output."""
    import asyncio

    from mcp_server.cli.stdio import bridge

    asyncio.run(bridge(current_settings(), site))


@click.command()
def demo() -> None:
    """Learn a search on a bundled site, then call it over MCP. It needs no network, and keeps nothing."""
    from mcp_server.demo.walkthrough import walk_through
    from mcp_server.server import run_async

    run_async(walk_through(current_settings(), echo))


@click.command("install-browser")
def install_browser() -> None:
    """Find a browser for recording, or install one.

    Chromium, Chrome and Edge serve, except as snaps. Root gets Chromium from apt, and others as patchright's download.
    """
    from patchright.sync_api import sync_playwright

    from capabilities.browser.installation import find_browser, install_commands, run_installer

    configured = current_settings().browser_path
    with sync_playwright() as playwright:
        downloaded = playwright.chromium.executable_path
    installers = [] if configured else install_commands()
    for commands in installers:
        try:
            find_browser(None, downloaded)
            break
        except Problem:
            run_installer(commands)
    echo(f"Browser: {find_browser(configured, downloaded)}")


@click.command("install-model")
def install_model() -> None:
    """Download the models (245 MB) with which discovery goes by meaning, in many languages. It needs no restart."""
    from capabilities.registry.discovery import embedding

    settings = current_settings()
    if not embedding.is_installed(settings.model_path):
        if settings.model_folder is None:
            home.prepare(settings.home)
        embedding.download(settings.model_path)
    echo(f"Model: {embedding.MODEL} in {settings.model_path}")


COMMANDS = [serve, stop, stdio, demo, install_browser, install_model]
