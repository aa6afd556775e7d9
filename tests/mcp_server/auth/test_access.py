"""Keys, and the checks that every request passes."""

import re
import stat
from dataclasses import replace

import pytest

from mcp_server.app import REST_ROUTES
from tests.support.servers import command, unbrowse, wait_until

ROUTES = [("POST", "/mcp"), ("POST", "/api/mcp")] + [
    (min(route.methods), route.path.replace("{id}", "x")) for route in REST_ROUTES
]


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_is_behind_the_door(server, method, path):
    assert replace(server, key="ub_live_wrong").http(method, path).json()["error"]["code"] == "unauthorized"
    assert server.http(method, path, {"Host": "rebound.test"}).status_code == 421
    assert server.http(method, path, {"Origin": "http://elsewhere.test"}).status_code == 403
    if "/operator/" in path:
        assert server.http(method, path).status_code == 403


def test_health_needs_no_key_but_does_check_the_host(server):
    health = server.http("GET", "/health", {"Authorization": "", "Origin": server.url}).json()
    assert health.keys() == {"status", "service", "version", "embedding"} and (health["status"], health["service"]) == (
        "ok",
        "unbrowse",
    )
    assert server.http("GET", "/health", {"Host": "rebound.test"}).status_code == 421
    assert server.http("GET", "/health", {"Origin": "null"}).status_code == 403


@pytest.mark.parametrize(("path", "megabytes"), [("/api/v1/runs", 1), ("/mcp", 16)])
def test_a_body_past_the_limit_is_refused_with_or_without_a_length(server, path, megabytes):
    body = b" " * ((megabytes << 20) + 1)
    for content in (body, iter([body])):
        answer = server.http("POST", path, content=content)
        assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too_large")


def test_rates_are_limited_per_key_and_a_public_name_is_accepted(home):
    with unbrowse(home, rate_limit=3, public_url="https://unbrowse.test") as server:
        other = server.in_new_workspace()
        assert [server.rest("GET", "/me").status_code for _ in range(4)] == [200, 200, 200, 429]
        assert 0 < int(server.http("POST", "/mcp").headers["retry-after"]) <= 60
        assert other.rest("GET", "/me", headers={"Host": "unbrowse.test"}).status_code == 200
        assert [replace(server, key="guess").rest("GET", "/me").status_code for _ in range(4)] == [401, 401, 401, 429]


def test_the_first_start_prints_a_key_once_and_stores_only_its_hash(home):
    with unbrowse(home, key=None) as server:
        key = wait_until(lambda: re.search(r"ub_live_\w+", server.log))[0]
        assert (
            f"claude mcp add --transport http --scope user unbrowse {server.url}/mcp" in server.log
            and "Cursor" in server.log
        )
        assert replace(server, key=key).rest("GET", "/me").status_code == 200
        assert key.encode() not in stored(home)
        assert [stat.S_IMODE(path.stat().st_mode) for path in (home, home / "unbrowse.db")] == [0o700, 0o600]
        assert stat.S_IMODE((home / "server.json").stat().st_mode) == 0o600
        second = command(home, "serve")
        assert second.returncode == 1 and server.url in second.stderr
    assert server.process.returncode == 0
    home.with_suffix(".log").unlink()
    with unbrowse(home, key=None) as server:
        assert replace(server, key=key).rest("GET", "/me").status_code == 200
    assert "ub_live_" not in server.log


def test_a_key_is_created_listed_and_revoked_at_once(server):
    made = replace(server, key=server.cli("keys", "create", "--name", "laptop", "--workspace", "team").stdout.strip())
    key_id = made.rest("GET", "/me").json()["principalId"]
    listing = server.cli("keys", "list").stdout
    assert re.search(rf"{key_id} .* active .* team +laptop", listing) and made.key not in listing
    assert server.cli("keys", "revoke", key_id).returncode == 0
    assert made.rest("GET", "/me").status_code == 401
