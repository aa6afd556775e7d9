"""The operator's commands: keys and the allow list."""

from datetime import datetime

import click

from mcp_server.cli.client import current_settings, json_flag, operator, print_json, segment
from mcp_server.connecting import connection_advice


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.option("--name", default="", help="What the key is for.")
@click.option("--workspace", default="default", show_default=True, help="A new name makes a new, empty workspace.")
def create(name: str, workspace: str) -> None:
    """Print a new key. It cannot be shown again."""
    client = operator()
    made = client.call("POST", "/operator/keys", json={"name": name, "workspace": workspace})
    click.echo(made["key"])
    advice = connection_advice(current_settings().public_url or client.url, made["key"])
    click.echo(f"\nThis is {made['id']}, of the workspace {workspace}. It is shown only this once.\n{advice}", err=True)


@keys.command("list")
@json_flag
def list_keys(as_json: bool) -> None:
    """List the keys, without their secrets."""
    listed = operator().call("GET", "/operator/keys")
    if as_json:
        print_json(listed)
        return
    for key in listed["keys"]:
        made = datetime.fromtimestamp(key["createdAt"] / 1000).date()
        state = "revoked" if key["revokedAt"] else "active "
        click.echo(f"{key['id']}  {key['hint']}  {made}  {state}  {key['workspace']}  {key['name']}")
    if not listed["keys"]:
        click.echo("There are no keys yet. Make one with `unbrowse keys create`.", err=True)


@keys.command()
@click.argument("key_id")
def revoke(key_id: str) -> None:
    """Revoke a key by its id, at once."""
    click.echo(f"Revoked {operator().call('DELETE', f'/operator/keys/{segment(key_id)}')['revoked']}.")


@click.command()
@click.argument("hosts", nargs=-1)
@click.option("--remove", is_flag=True, help="Close these hosts again.")
def allow(hosts: tuple[str, ...], remove: bool) -> None:
    """Open private or loopback HOSTS (name, host:port or CIDR), with no restart. Prints the allow list."""
    client = operator()
    for host in hosts:
        client.call("POST", "/operator/hosts", json={"host": host, "allowed": not remove})
    listed = client.call("GET", "/operator/hosts")["hosts"]
    click.echo(f"Allowed: {', '.join(listed)}" if listed else "No private host is allowed.")


COMMANDS = [keys, allow]
