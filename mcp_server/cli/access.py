"""The operator's commands: keys, what they may write and use, and the allow list."""

from typing import get_args

import click

from capabilities.basics import Policy
from mcp_server.cli.client import (
    connect,
    echo,
    json_flag,
    local_time,
    operator,
    print_json,
    print_table,
    report,
    segment,
)
from mcp_server.client_setup import ConnectionTarget, connection_advice
from unbrowse_client import shapes

POLICIES = click.Choice(get_args(Policy))


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.option("--name", default="", help="What the key is for.")
@click.option("--workspace", default="default", show_default=True, help="A new name makes a new, empty workspace.")
@click.option("--policy", type=POLICIES, default="ask", show_default=True, help="See `unbrowse keys policy --help`.")
@click.option("--site", metavar="HOST", help="Let it run this site's tools, and do nothing else.")
@json_flag
def create(as_json: bool, **wanted: str | None) -> None:
    """Print a new key. It cannot be shown again."""
    client = operator()
    made = client.call("POST", "/operator/keys", json=wanted)
    report(made, made["key"], as_json)
    if not as_json:
        advice = connection_advice(ConnectionTarget(client.me()["serverUrl"], made["key"], made["site"]))
        about = f"This is {made['id']}, of the workspace {made['workspace']}. It is shown only this once."
        echo(f"\n{about}\n{advice}", err=True)


@keys.command("list")
@json_flag
def list_keys(as_json: bool) -> None:
    """List the keys and the OAuth clients, without their secrets."""
    listed = operator().call("GET", "/operator/keys")
    rows = [
        (
            key["id"],
            key["hint"],
            str(local_time(key["createdAt"]).date()),
            str(local_time(key["lastUsedAt"]).date()) if key.get("lastUsedAt") else "-",
            "revoked" if key["revokedAt"] else "active",
            key["policy"],
            key["site"] or "all",
            key["workspace"],
            key["name"],
        )
        for key in listed["keys"]
    ]
    if as_json:
        print_json(listed)
    elif rows:
        print_table(("ID", "KEY", "MADE", "USED", "STATE", "POLICY", "SITES", "WORKSPACE", "NAME"), rows)
    else:
        echo("There are no keys yet. Make one with `unbrowse keys create`.", err=True)


@keys.command()
@click.argument("key_id")
@json_flag
def revoke(key_id: str, as_json: bool) -> None:
    """Revoke a key or an OAuth client by its id, at once."""
    report(operator().call("DELETE", f"/operator/keys/{segment(key_id)}"), f"Revoked {key_id}.", as_json)


@keys.command("policy")
@click.argument("key_id")
@click.argument("policy", type=POLICIES)
@json_flag
def set_policy(key_id: str, policy: str, as_json: bool) -> None:
    """Say what a key may change.

    \b
    read   nothing: it runs reads, and changes no site, login, tool or schedule
    deny   it writes to no site, except under a grant
    owner  only you approve its writes, in a browser that `unbrowse open` has signed in
    ask    the caller confirms each write, so an agent can approve its own
    allow  its writes need no approval

    Every key but `read` can change and delete the workspace's logins and tools.
    """
    changed = operator().call("POST", f"/operator/keys/{segment(key_id)}/policy", json={"policy": policy})
    report(changed, f"{key_id} is now {policy}.", as_json)


@click.group()
def grants() -> None:
    """Let one key run one capability's writes without approval."""


@grants.command("create")
@click.argument("key_id")
@click.argument("capability")
@click.option("--days", type=float, help="When it ends. Default: when it is revoked, or the capability is changed.")
@json_flag
def create_grant(key_id: str, capability: str, days: float | None, as_json: bool) -> None:
    """Print a grant's ref, for that key to pass as authorizationRef."""
    wanted = {"keyId": key_id, "capability": capability, "days": days}
    made = operator().call("POST", "/operator/grants", json=wanted)
    report(made, made["ref"], as_json)


@grants.command("list")
@json_flag
def list_grants(as_json: bool) -> None:
    """List the grants that have not ended."""
    listed = operator().call("GET", "/operator/grants")
    if as_json:
        print_json(listed)
        return
    rows = [
        (
            grant["ref"],
            grant["keyId"],
            grant["capabilityId"],
            str(grant["revision"]),
            str(local_time(grant["expiresAt"]).date()) if grant["expiresAt"] else "",
        )
        for grant in listed["grants"]
    ]
    print_table(("REF", "KEY", "CAPABILITY", "REVISION", "ENDS"), rows)


@grants.command("revoke")
@click.argument("ref")
@json_flag
def revoke_grant(ref: str, as_json: bool) -> None:
    """End a grant, at once."""
    report(operator().call("DELETE", f"/operator/grants/{segment(ref)}"), f"Revoked {ref}.", as_json)


@click.command()
@click.argument("hosts", nargs=-1)
@click.option("--remove", is_flag=True, help="Close these hosts again.")
@json_flag
def allow(hosts: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Open private or loopback HOSTS (name, host:port or CIDR), with no restart. Prints the allow list."""
    client = operator()
    for host in hosts:
        client.call("POST", "/operator/hosts", json={"host": host, "allowed": not remove})
    listed = client.call("GET", "/operator/hosts")
    report(
        listed, f"Allowed: {', '.join(listed['hosts'])}" if listed["hosts"] else "No private host is allowed.", as_json
    )


def _print_usage(used: shapes.Usage) -> None:
    cost = used["passthrough"]
    quota = "none" if used["quota"] is None else f"{used['quota']} ({used['remaining']} left)"
    echo(f"Month:          {used['month']}\nVerified calls: {used['verifiedCalls']}")
    echo(f"Rendered runs:  {used['renderedRuns']}, costing {cost['value']:g} {cost['currency']}")
    echo(f"Quota:          {quota}")


@click.command()
@json_flag
def usage(as_json: bool) -> None:
    """Show this month's verified calls, and the quota that is left."""
    (print_json if as_json else _print_usage)(connect().usage())


@click.command()
@click.argument("calls", type=click.IntRange(0), required=False)
@click.option("--workspace", default="default", show_default=True)
@click.option("--remove", is_flag=True, help="Go by UNBROWSE_QUOTA again, which by default is no quota.")
@json_flag
def quota(calls: int | None, workspace: str, remove: bool, as_json: bool) -> None:
    """Limit a workspace to this many verified CALLS a month, at once."""
    if (calls is None) != remove:
        raise click.UsageError("Give either a number of calls, or --remove. `unbrowse usage` shows the quota.")
    used = operator().call("POST", "/operator/quota", json={"workspace": workspace, "quota": calls})
    (print_json if as_json else _print_usage)(used)


COMMANDS = [keys, grants, allow, usage, quota]
