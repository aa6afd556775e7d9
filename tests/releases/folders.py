"""A server's data as text files, and the sites that it refers to. Shared by `make.py` and the tests."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tests.support.club import Club, open_club
from tests.support.cluster import VAULT_KEY
from tests.support.desk import Desk, open_desk
from tests.support.forwarding_proxy import forwarding_proxy
from tests.support.models import Model, open_model
from tests.support.servers import unbrowse

RELEASES = Path(__file__).parent
DESK, CLUB = "http://127.0.7.1:8001", "http://127.0.7.2:8002"
"""Nothing listens there: the server reaches them through the forwarding proxy."""
_ROW = r"INSERT INTO (?:[^';]|'[^']*')*;"
_NOISE = r"--.*|\\.*|SET (?!check_function_bodies|standard_conforming_strings).*;|"
"""Lines to leave out: comments, psql's own commands, settings that not every PostgreSQL has, and blank lines."""
_DAY_MS = 86_400_000
_AGE_MS = 120_000
"""Long enough that the release's node counts as gone, and too short for anything to have expired."""


@dataclass(frozen=True)
class Sites:
    desk: Desk
    club: Club
    model: Model
    proxy_url: str


@contextlib.contextmanager
def open_sites():
    with (
        open_desk() as desk,
        open_club() as club,
        open_model() as model,
        forwarding_proxy({DESK: desk.url, CLUB: club.url}) as proxy_url,
    ):
        club.url = CLUB
        yield Sites(desk, club, model, proxy_url)


def serve(home, sites, database_url, **settings):
    if database_url:
        settings |= {"database_url": database_url, "vault_key": VAULT_KEY}
    network = {"allow_hosts": "127.0.7.0/24", "upstream_proxy": sites.proxy_url, "site_rate": 0}
    return unbrowse(home, **network, **sites.model.settings(), **settings)


def answer_to(server, path):
    """What a GET gives, less what differs from one start of a server to the next."""
    response = server.http("GET", path)
    assert response.status_code == 200, (path, response.text)
    text = re.sub(r"http://127\.0\.0\.1:\d+", "SERVER", response.text)
    return json.loads(text, object_hook=_without_later_checks) if "json" in response.headers["content-type"] else text


def _without_later_checks(value):
    """The server reads the site again for a write in doubt, on a schedule, and notes each time in the run."""
    if value.get("status") == "outcome_unknown":
        changing = ("stateRevision", "events", "cost", "durationMs", "routingExplanation")
        return {name: part for name, part in value.items() if name not in changing}
    return value


def dump_sqlite(home, folder):
    shutil.copy(home / "vault.key", folder)
    for file in home.glob("*.db"):
        with contextlib.closing(sqlite3.connect(file)) as connection:
            (folder / f"{file.stem}.sql").write_text("\n".join(connection.iterdump()) + "\n")


def dump_postgres(postgres, url, folder):
    options = ("--inserts", "--no-owner", "--no-privileges", "--no-comments")
    dump = subprocess.run([postgres.programs / "pg_dump", *options, url], check=True, capture_output=True, text=True)
    (folder / "unbrowse.sql").write_text(re.sub(f"(?m)^({_ROW})|^(?:{_NOISE})\n", r"\1", dump.stdout))


def save_facts(folder, facts):
    (folder / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")


def restore(folder, home, postgres=None):
    """Put the data in place as if it had just been made. Returns its facts, and the URL of its database if any."""
    made_at = json.loads((folder / "facts.json").read_text())["made_at"]
    shift = time.time_ns() // 1_000_000 - _AGE_MS - made_at

    def read(file):
        return _with_times_shifted(file.read_text(), made_at, shift)

    facts = json.loads(read(folder / "facts.json"))
    if postgres:
        postgres.ask(url := postgres.new_database(), read(folder / "unbrowse.sql"))
        return facts, url
    home.mkdir(mode=0o700)
    shutil.copy(folder / "vault.key", home)
    for file in folder.glob("*.sql"):
        with contextlib.closing(sqlite3.connect(home / f"{file.stem}.db")) as connection:
            connection.executescript(read(file))
    return facts, None


def _with_times_shifted(text, made_at, shift):
    """Moves each time in Unix milliseconds, and the month of the usage, so that nothing expires or is pruned."""

    def shifted(number):
        is_a_time = made_at - _DAY_MS < int(number[0]) < made_at + 400 * _DAY_MS
        return str(int(number[0]) + shift) if is_a_time else number[0]

    month_then = f"{datetime.fromtimestamp(made_at / 1000, UTC):%Y-%m}"
    text = re.sub(rf"""(?<=['"]){month_then}(?=['"])""", f"{datetime.now(UTC):%Y-%m}", text)
    return re.sub(r"(?<![\w.])\d{13}(?![\w.])", shifted, text)
