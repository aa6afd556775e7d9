"""Commands for the vault. A secret is never an argument, which other users of the machine could read."""

import os
import sys
from typing import Any

import click

from capabilities.errors import Problem
from mcp_server.cli.client import connect, echo, json_flag, local_time, operator, print_json, print_table, report
from mcp_server.cli.local_browser import in_a_window, origin_given
from vault.redaction import is_distinctive


def ask(question: str, *, is_secret: bool = False) -> str:
    """Prompt for a value. Without a terminal, each answer is one line of standard input."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")
    return str(
        click.prompt(question, hide_input=is_secret, default=None if is_secret else "", show_default=False, err=True)
    )


def _account(login: dict[str, Any]) -> str:
    return " ".join([login.get("label", ""), *login["hints"].values()]).strip() or "unnamed"


def _by_hand(url: str, origins: list[str]) -> dict[str, Any]:
    from capabilities.accounts.sign_in.by_hand import sign_in_by_hand

    session, name = in_a_window(url, origins, sign_in_by_hand, "Sign in in the window that opens.")
    return {"session": session.model_dump(mode="json", by_alias=True)} | ({"username": name} if name else {})


@click.command()
@click.argument("url", metavar="ORIGIN")
@click.option("--username", help="Asked for if it is not given. Another username adds another account.")
@click.option("--email", help="For a site that asks for an address as well.")
@click.option("--label", help="A name to tell this account from the site's others.")
@click.option("--also", multiple=True, metavar="ORIGIN", help="Another origin that may be given this login.")
@click.option("--totp", is_flag=True, help="Also ask for an authenticator's setup key.")
@click.option("--token", is_flag=True, help="Ask for an API token instead of a password.")
@click.option("--browser", is_flag=True, help="Sign in by hand in a visible browser, and keep that session.")
@json_flag
def login(
    url: str,
    username: str | None,
    also: tuple[str, ...],
    totp: bool,
    token: bool,
    browser: bool,
    as_json: bool,
    **rest: str | None,
) -> None:
    """Save a login for ORIGIN, such as https://example.com. Piped in, each answer is one line."""
    origins, client = [origin_given(each) for each in (url, *also)], connect()
    client.call("GET", "/logins")  # a wrong key or a shut vault should show before anything is typed
    given: dict[str, Any] = {"origin": origins[0], "otherOrigins": origins[1:] or None, "username": username, **rest}
    if username is None and not (rest["email"] or token or browser):
        given["username"] = ask("Username or email (empty if the site has none)")
    questions = {}
    if not browser:
        questions = {"token": "API token"} if token else {"password": "Password"}
    if totp:
        questions["totp"] = "Setup key"
    for name, question in questions.items():
        if not (answer := ask(question, is_secret=True)):
            raise click.UsageError(
                f"No {question.lower()} was given, so nothing was saved. Give each answer on its own line."
            )
        given[name] = answer
    if browser:
        given |= _by_hand(url.strip(), origins)
    saved = client.call("POST", "/logins", json=given)
    kept = saved["login"]
    where = ", ".join([kept["origin"], *kept.get("otherOrigins", [])])
    report(
        saved, f"{'Updated' if saved['updated'] else 'Saved'} {kept['ref']} ({_account(kept)}) for {where}.", as_json
    )
    if dropped := saved.get("droppedOrigins"):
        echo(f"It no longer goes to {', '.join(dropped)}. If it should, save it again with --also.", err=True)
    if "password" in given and not is_distinctive(given["password"]):
        echo("That password is short or a plain word. It is masked wherever that word stands in a result.", err=True)


@click.group()
def vault() -> None:
    """List and remove logins, read the audit, and change the master key."""


@vault.command("list")
@json_flag
def list_logins(as_json: bool) -> None:
    """List the logins, without their secrets."""
    listed = connect().call("GET", "/logins")
    rows = [
        (
            each["ref"],
            " ".join([each["origin"], *each.get("otherOrigins", [])]),
            _account(each),
            ", ".join([*each["fields"], "session"] if each["sessions"] else each["fields"]),
            each["status"],
        )
        for each in listed["logins"]
    ]
    if as_json:
        print_json(listed)
    elif rows:
        print_table(("REF", "ORIGINS", "ACCOUNT", "HOLDS", "STATUS"), rows)
    else:
        echo("No login is saved. `unbrowse login ORIGIN` saves one.", err=True)


@vault.command()
@click.option("--limit", default=50, show_default=True, help="How many uses to show, newest first.")
@json_flag
def audit(limit: int, as_json: bool) -> None:
    """Show how the logins have been used."""
    shown = connect().vault(limit=limit)
    if as_json:
        print_json(shown)
        return
    rows = [
        (
            f"{local_time(entry['at']):%Y-%m-%d %H:%M:%S}",
            entry["ref"],
            entry["action"],
            ",".join(entry["fields"]),
            entry["origin"],
            entry["actor"],
        )
        for entry in shown["audit"]
    ]
    print_table(("TIME", "REF", "ACTION", "FIELDS", "ORIGIN", "BY"), rows)


@vault.command()
@click.argument("which", metavar="REF_OR_ORIGIN")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_flag
def remove(which: str, yes: bool, as_json: bool) -> None:
    """Delete one login, or all of an origin's, with their kept sessions."""
    request = {"ref": which} if which.startswith("vault://") else {"origin": origin_given(which)}
    what = which if "ref" in request else f"every login for {request['origin']}"
    if not yes:
        click.confirm(f"Delete {what}? A generated password has no other copy.", abort=True)
    if not (count := connect().call("POST", "/logins/remove", json=request)["removed"]):
        raise Problem("not_found", f"No login is saved as {which}. `unbrowse vault list` shows them.")
    report({"removed": count}, f"Removed {count} logins." if count > 1 else "Removed 1 login.", as_json)


@vault.command()
@json_flag
def rotate(as_json: bool) -> None:
    """Wrap everything in a new master key: a new key file, or the key in UNBROWSE_VAULT_NEW_KEY.

    A new key file is written as vault.key.next first, and after a crash the next start finishes or ignores it. With
    keys of your own, keep both until this has answered: after a crash, exactly one of them opens the whole vault.
    """
    new_key = os.environ.get("UNBROWSE_VAULT_NEW_KEY", "").strip() or None
    count = operator().call("POST", "/operator/vault/rotate", json={"newKey": new_key})["rewrapped"]
    then = "Set UNBROWSE_VAULT_KEY to it before the server's next start." if new_key else "Back up vault.key again."
    report({"rewrapped": count}, f"The vault's {count} entries now open with the new key alone. {then}", as_json)


COMMANDS = [login, vault]
