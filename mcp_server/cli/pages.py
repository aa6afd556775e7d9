"""Commands for one-off reads."""

from pathlib import Path
from typing import get_args

import click

from capabilities.errors import Problem
from mcp_server.cli.client import connect, echo, json_flag, print_json
from unbrowse_client.arguments import PageFormat, Render

_account_option = click.option(
    "--account", "accounts", multiple=True, metavar="REF", help="The login to use, by its ref or label."
)
_fresh_flag = click.option("--fresh", is_flag=True, help="Use no saved login.")


@click.command()
@click.argument("url")
@click.option("--format", "kind", type=click.Choice(get_args(PageFormat)), default="markdown", show_default=True)
@click.option("--whole", is_flag=True, help="Keep the navigation, header and footer.")
@click.option("--render", type=click.Choice(get_args(Render)), default="auto", help="Whether to use a browser.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Save it as this file.")
@_account_option
@_fresh_flag
@json_flag
def scrape(
    url: str,
    kind: PageFormat,
    whole: bool,
    render: Render,
    out: Path | None,
    accounts: tuple[str, ...],
    fresh: bool,
    as_json: bool,
) -> None:
    """Print a page, a PDF or a sheet as markdown."""
    client = connect()
    page = client.scrape(
        url, formats=[kind], only_main_content=not whole, render=render, account_refs=accounts, fresh=fresh
    )
    if "warning" in page:
        echo(f"Warning: {page['warning']}", err=True)
    text = "\n".join(page["links"]) if kind == "links" else page[kind]
    files = page.get("files", [])
    if out:
        out.write_bytes(client.download(files[0]["id"]) if files else f"{text}\n".encode())
        echo(f"Saved {out}", err=True)
    if as_json:
        print_json(page)
    elif files and not out:
        raise Problem("invalid_request", f"{files[0]['name']} comes as a file. Save it with --out FILE.")
    elif not out:
        echo(text)


@click.command("map")
@click.argument("url")
@click.option("--search", default="", metavar="WORDS", help="Only addresses or links with these words.")
@click.option("--limit", type=int, default=5000, show_default=True, help="How many to list.")
@_account_option
@_fresh_flag
@json_flag
def map_site(url: str, search: str, limit: int, accounts: tuple[str, ...], fresh: bool, as_json: bool) -> None:
    """List a site's pages, from its sitemaps and the page's links."""
    found = connect().map_site(url, search=search, limit=limit, account_refs=accounts, fresh=fresh)
    if as_json:
        print_json(found)
        return
    for each in found["urls"]:
        echo(each)
    if not found["complete"]:
        echo(found.get("warning", "There are more. Raise --limit."), err=True)
    elif not found["urls"]:
        echo("No page has those words in its address or link.", err=True)


COMMANDS = [scrape, map_site]
