"""A server on another machine: behind nginx as the manual sets it up, with a home that its clients do not share."""

import json
import socket
import ssl
from dataclasses import replace

import httpx2
import pytest
import trustme

from tests.mcp_server.oauth.test_oauth import status
from tests.support import desk_tasks, servers, visitors
from tests.support.by_hand import at_the_window
from tests.support.hars import search_har
from tests.support.programs import example, nginx
from tests.support.servers import command, free_port, unbrowse
from tests.support.visitors import Application, Visitor

NAME = "unbrowse.test"
# No name server knows that name, so each Python process is told.
RESOLVER = f"""import socket
resolve = socket.getaddrinfo
socket.getaddrinfo = lambda host, *rest, **more: resolve("127.0.0.1" if host == "{NAME}" else host, *rest, **more)
"""


@pytest.fixture(scope="module")
def far(tmp_path_factory):
    folder, authority, port = tmp_path_factory.mktemp("far"), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(NAME).private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    (folder / "sitecustomize.py").write_text(RESOLVER)
    with unbrowse(folder / "home", public_url=f"https://{NAME}:{port}") as server:
        block = example("connecting", "nginx").replace("443", f"127.0.0.1:{port}").replace("unbrowse.example.com", NAME)
        for part in ("fullchain", "privkey"):
            block = block.replace(f"/etc/letsencrypt/live/{NAME}/{part}.pem", str(folder / "site.pem"))
        with nginx(folder, block.replace("http://127.0.0.1:7878", server.url), port):
            yield replace(server, url=f"https://{NAME}:{port}")


@pytest.fixture
def trust(far):
    return ssl.create_default_context(cafile=far.home.with_name("ca.pem"))


@pytest.fixture
def server(far, trust, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest, **more: resolve(host.replace(NAME, "127.0.0.1"), *rest, **more)
    )
    monkeypatch.setenv("PYTHONPATH", str(far.home.parent))
    monkeypatch.setenv("no_proxy", NAME)
    with httpx2.Client(verify=trust, trust_env=False, timeout=60) as http:
        for module in (servers, visitors):
            monkeypatch.setattr(module, "HTTP", http)
        yield far.in_new_workspace()


@pytest.fixture
def client(server):
    return {"base_url": server.url, "api_key": server.key, "ca_bundle": server.home.with_name("ca.pem")}


def test_every_address_that_is_handed_out_is_the_public_one(server, trust, desk, home, client):
    tool = server.add(f"{desk.url}/tickets", signIn={"origin": desk.url})
    page = server.run(tool)["signIn"]["url"]
    assert page.startswith(f"{server.url}/") and servers.HTTP.get(page).status_code == 200
    for path in ("/openapi.json", "/sites/library.test/openapi.json"):
        assert server.rest("GET", path).json()["servers"][0]["url"].startswith(server.url)
    printed = json.loads(command(home, "connect", "cursor", **client).stdout)
    assert printed["mcpServers"]["unbrowse"]["url"] == f"{server.url}/mcp"
    assert command(server.home, "connect", "claude-desktop", "--oauth").stdout == f"{server.url}/mcp\n"
    with Visitor(verify=trust) as person:
        entered = person.get(command(home, "open", **client).stdout.strip())
        assert "Secure" in entered.headers["set-cookie"]
        front_page = person.get(f"{server.url}/console", follow_redirects=True)
        assert str(front_page.url).startswith(f"{server.url}/console/") and server.workspace in front_page.text
    assert server.http("GET", "/health", {"Host": "rebound.test"}).status_code == 421
    assert server.http("POST", "/mcp", {"Origin": "https://elsewhere.test"}).status_code == 403
    assert "leads to this server" in command(server.home, "doctor", ca_bundle=client["ca_bundle"]).stdout
    assert not home.exists()


def test_oauth_goes_through_the_proxy(server, trust):
    metadata = servers.HTTP.post(f"{server.url}/mcp").headers["www-authenticate"].split('metadata="')[1].rstrip('"')
    assert servers.HTTP.get(metadata).json()["authorization_servers"] == [server.url]
    application = Application(server)
    with Visitor(verify=trust) as person:
        person.headers["origin"] = server.url
        assert status(server, application.redeem(person.consent(application.url(), key=server.key)["code"])) == 200


def test_a_large_upload_and_a_stream_pass_the_proxy(server, library, desk, home, client, tmp_path):
    (har := tmp_path / "large.har").write_text(json.dumps(search_har(library.url)) + " " * (3 << 20))
    assert command(home, "learn", har, "--input", "query=silent river", **client).returncode == 0
    run = server.run(desk_tasks.teach(server, desk, desk_tasks.add_note))
    headers = {"Authorization": f"Bearer {server.key}", "Accept": "text/event-stream"}
    with servers.HTTP.stream("GET", f"{server.url}/api/v1/runs/{run['runId']}/events", headers=headers) as stream:
        assert any("RequirementIssued" in line for line in stream.iter_lines())


def test_the_browser_of_login_and_record_is_the_clients(server, desk, home, client):
    desk.needs_login = True

    def sign_in(tab):
        tab.locator("[name=username]").fill("ada")
        tab.locator("[name=password]").fill(desk_tasks.PASSWORD)
        tab.keyboard.press("Enter")
        tab.get_by_text("New ticket").wait_for()

    with at_the_window(home, "login", f"{desk.url}/login", "--browser", **client) as (tab, finish):
        sign_in(tab)
        assert finish().returncode == 0
    assert server.rest("GET", "/logins").json()["logins"][0]["sessions"] == [desk.url]
    with at_the_window(home, "record", f"{desk.url}/tickets", "--json", **client) as (tab, finish):
        sign_in(tab)
        tool = json.loads(finish().stdout)["id"]
    assert "Door sticks" in str(server.run(tool)["result"]) and not home.exists()
