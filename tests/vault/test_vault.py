"""Logins at rest: saving, sealing, the master key and its rotation."""

import os
import pty
import sqlite3
import subprocess
import sys

import pytest
from starlette.responses import HTMLResponse

from capabilities.browser.installation import find_browser
from tests.support.club import PASSWORD, SEED, open_club
from tests.support.club_tasks import learn, record, save_login, titles
from tests.support.servers import UNBROWSE, command, environment, unbrowse, wait_until

LOGIN = {"origin": "https://Shop.test:443/login", "username": "ada", "password": PASSWORD}
# Rotates as the server does, and dies as by kill -9 on the nth call of one of the steps that make a change last.
DYING_ROTATION = """
import asyncio, os, pathlib, sys
from sqlalchemy import make_url
from capabilities.accounts.keyring import Keyring
from capabilities.cluster.node import ClusterNode
from capabilities.store.database import Database
from vault.key_file import KeySource
from vault.sealing import MasterKey

home, calls_left = pathlib.Path(sys.argv[1]), int(sys.argv[2])
def fatal(step):
    def counted(*arguments):
        global calls_left
        calls_left -= 1
        return step(*arguments) if calls_left else os.kill(os.getpid(), 9)
    return counted
pathlib.Path.replace, MasterKey.rewrap = fatal(pathlib.Path.replace), fatal(MasterKey.rewrap)
database = Database(make_url(f"sqlite:///{home}/unbrowse.db"))
asyncio.run(Keyring(ClusterNode(database), KeySource(None, home / "vault.key")).rotate(None))
"""


def logins(server):
    return server.rest("GET", "/logins").json()["logins"]


def test_a_login_is_saved_updated_and_removed(server):
    saved = server.rest("POST", "/accounts/connections", json=LOGIN).json()
    assert saved["origin"] == "https://shop.test" and saved["ref"].startswith("vault://")
    spaced = " ".join(SEED[n : n + 4].lower() for n in range(0, len(SEED), 4))
    again = server.rest(
        "POST", "/logins", json={"origin": "https://shop.test", "username": " ADA ", "totp": spaced}
    ).json()
    assert again["updated"] and again["login"] == logins(server)[0] and again["login"]["ref"] == saved["ref"]
    assert (again["login"]["fields"], again["login"]["hints"]) == (["username", "password", "totp"], {"username": "A…"})
    assert server.rest("POST", "/logins/remove", json={"origin": saved["origin"]}).json() == {"removed": 1}
    first = server.rest("GET", "/vault?limit=2").json()
    rest = server.rest("GET", "/vault", params={"cursor": first["nextCursor"]}).json()
    assert [each["action"] for each in first["audit"] + rest["audit"]] == ["removed", "updated", "saved"]


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"origin": "shop.test"}, "with its scheme"),
        ({"totp": "123456"}, "not a code"),
        ({"password": "two\nlines"}, "line break"),
        ({"password": "x" * 5000}, "4096"),
        ({"username": "", "password": ""}, "at least one"),
        ({"pasword": "x"}, "unknown field"),
    ],
)
def test_a_login_that_cannot_work_is_refused_by_its_cause(server, wrong, said):
    answer = server.rest("POST", "/logins", json=LOGIN | wrong)
    assert answer.status_code == 422 and said in answer.json()["error"]["message"] and logins(server) == []


def test_the_audit_shows_each_use_and_who_made_it(server):
    with open_club() as club:
        tool = learn(server, record(club).har())["id"]
        club.sessions.clear()
        run = server.run(tool, {"title": "Winter"})
    own = [
        (e["action"], e["fields"]) for e in server.rest("GET", "/vault").json()["audit"] if e["actor"] == run["runId"]
    ]
    assert own[::-1] == [
        ("session_used", []),
        ("sent", ["password", "username"]),
        ("signed_in", []),
        ("session_used", []),
    ]


def test_a_vault_that_does_not_open_is_an_error_and_is_not_overwritten(home, library):
    key_file = home / "vault.key"
    with unbrowse(home) as server:
        assert key_file.stat().st_mode & 0o777 == 0o600
        server.rest("POST", "/accounts/connections", json=LOGIN)
        key = key_file.read_text()
        key_file.unlink()
        assert "is missing" in server.rest("GET", "/logins").json()["error"]["message"] and not key_file.exists()
    with unbrowse(home, vault_key="another key " * 4) as server:
        assert "UNBROWSE_VAULT_KEY is not the key" in server.log
        for answer in (server.rest("GET", "/vault"), server.rest("POST", "/accounts/connections", json=LOGIN)):
            assert (answer.status_code, answer.json()["error"]["code"]) == (503, "vault_unavailable")
        assert server.run(server.add(f"{library.url}/"))["status"] == "succeeded"
    new_key = "the key after that " * 3
    with unbrowse(home, vault_key=key + "\r\n") as server:
        assert "UNBROWSE_VAULT_NEW_KEY" in command(home, "vault", "rotate").stderr
        assert command(home, "vault", "rotate", vault_new_key=new_key).returncode == 0
    with unbrowse(home, vault_key=new_key) as server:
        assert len(logins(server)) == 1
        with sqlite3.connect(home / "unbrowse.db") as database:
            database.execute("update logins set origin = 'https://evil.test'")
        assert server.rest("GET", "/logins").status_code == 503


def test_rotation_survives_being_killed_at_each_step(home):
    def rotate_dying_at(step):
        return subprocess.run([sys.executable, "-c", DYING_ROTATION, home, str(step)], check=False).returncode

    with open_club() as club:
        with unbrowse(home) as server:
            tool = learn(server, record(club).har())["id"]
        first_key = (home / "vault.key").read_text()
        # The steps: the new key's file, the login, the session, and that file taking the old one's place.
        assert [rotate_dying_at(step) for step in (1, 2, 3, 4)] == [-9] * 4
        assert (home / "vault.key").read_text() == first_key
        with unbrowse(home) as server:
            second_key = (home / "vault.key").read_text()
            assert "2 entries" in command(home, "vault", "rotate").stdout
            assert len({first_key, second_key, (home / "vault.key").read_text()}) == 3
            club.tries.clear()
            assert titles(server.run(tool, {"title": "Café"})) == ["Winter Café"] and club.tries == []
            club.sessions.clear()
            assert titles(server.run(tool, {"title": "Café"})) == ["Winter Café"] and club.tries == [True]


def typed_at_a_terminal(server, arguments, answers):
    """Returns all that the terminal showed."""
    ours, theirs = pty.openpty()
    variables = environment(server.home, api_key=server.key)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*UNBROWSE, *arguments], env=variables, start_new_session=True, **streams):
        shown = b""
        for prompt, answer in [*answers, (b"vault://", None)]:
            while prompt not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, answer.encode() + b"\n" if answer else b"")
    for descriptor in (ours, theirs):
        os.close(descriptor)
    return shown.decode()


def test_the_login_command_hides_the_password_and_also_takes_a_pipe(server):
    with open_club() as club:
        tool = learn(server, record(club).har())["id"]
        server.cli("vault", "remove", club.url, "--yes")
        assert "/sign-in/" in server.cli("run", tool, "title=Café").stderr
        shown = typed_at_a_terminal(server, ["login", club.url], [(b"none):", "ada"), (b"Password:", PASSWORD)])
        assert "ada" in shown and "7391" not in shown
        assert titles(server.run(tool, {"title": "Café"})) == ["Winter Café"]
        variables, lines = environment(server.home, api_key=server.key), f"bo\r\n{club.passwords['bo']}\r\n"
        subprocess.run(
            [*UNBROWSE, "login", club.url, "--label", "work"], env=variables, input=lines.encode(), check=True
        )
        bo = logins(server)[1]["ref"]
        assert f"{bo}  (work)" in server.cli("run", tool, "title=Winter").stderr
        assert "Winter Meadow" in server.cli("run", tool, "title=Winter", "--account", bo).stdout


def test_a_session_made_by_hand_is_handed_to_the_vault(server, tmp_path):
    # A test has no screen, so the browser that would be visible is told to do without.
    unseen = tmp_path / "browser"
    unseen.write_text(
        f'#!/bin/sh\nexec "{find_browser(os.environ.get("UNBROWSE_BROWSER_PATH"), "")}" --headless "$@"\n'
    )
    unseen.chmod(0o700)
    with open_club() as club:
        tool = learn(server, record(club).har())["id"]
        save_login(server, club, password="a passkey took its place")
        club.sessions.clear()
        waiting = server.run(tool, {"title": "Café"})
        approved = {
            "/login": HTMLResponse("<script>location = '/approved'</script>"),
            "/approved": club.admit("ada", "/"),
        }
        club.override = lambda request, data: approved.get(request.url.path)
        club.received.clear()
        variables = environment(server.home, api_key=server.key, browser_path=unseen)
        with subprocess.Popen(
            [*UNBROWSE, "login", club.url, "--browser"], env=variables, stdin=subprocess.PIPE
        ) as login:
            wait_until(lambda: len(club.received) >= 4)
            login.communicate(b"\n")
        path = f"/runs/{waiting['runId']}"
        assert titles(wait_until(lambda: (now := server.rest("GET", path).json())["status"] != "working" and now))
