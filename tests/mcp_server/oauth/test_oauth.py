"""OAuth 2.1: discovery, consent, tokens, and where each is good."""

import asyncio
import contextlib
import sqlite3
from dataclasses import replace

import httpx2
import pytest
import trustme
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from starlette.responses import JSONResponse

from tests.mcp_server.auth.test_access import stored
from tests.mcp_server.tools.test_mcp import ERAS, connected
from tests.support.earlier_databases import BACK_TO_0011
from tests.support.hars import search_har
from tests.support.servers import HTTP, free_port, hosting, unbrowse
from tests.support.visitors import CALLBACK, Application, Visitor

OF_THE_SITE = "/api/v1/sites/library.test/mcp"
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def status(server, tokens, path="/mcp"):
    return replace(server, key=tokens["access_token"]).http("POST", path, json=LISTING).status_code


def connections(server, application):
    return [
        key for key in server.operator.rest("GET", "/operator/keys").json()["keys"] if key["clientId"] == application.id
    ]


@pytest.mark.anyio
@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("is_for_a_site", [False, True])
async def test_the_official_client_calls_a_learned_tool_by_key_and_by_oauth(server, library, era, is_for_a_site):
    tool = server.rest(
        "POST", "/learn", json={"har": search_har(library.url), "inputs": {"query": "silent river"}}
    ).json()
    path, answering = f"/api/v1/sites/{tool['site']}/mcp" if is_for_a_site else "/mcp", []

    def answer(url):
        with Visitor() as person:
            person.press(str(person.get(url, follow_redirects=True).url), "allow", key=server.key)

    async def open_url(url):
        answering.append(asyncio.create_task(asyncio.to_thread(answer, url)))

    async def total(client):
        name = next(each.name for each in (await client.list_tools()).tools if each.title == tool["title"])
        return (await client.call_tool(name, {"query": "café"})).structured_content["result"]["total"]

    async with (
        connected(server, path, ERAS[era]) as by_key,
        httpx2.AsyncClient(auth=BrowserAuth("Notes", open_url=open_url), trust_env=False, timeout=60) as http,
        Client(streamable_http_client(server.url + path, http_client=http), mode=ERAS[era]) as by_oauth,
    ):
        assert [await total(by_key), await total(by_oauth)] == [4, 4]
    assert len(await asyncio.gather(*answering)) == 1


@pytest.mark.parametrize("path", ["/mcp", OF_THE_SITE, "/api/v1/sites/no-tools.test/mcp"])
def test_a_refusal_leads_to_the_endpoints_own_metadata(server, path):
    challenge = HTTP.post(server.url + path).headers["www-authenticate"]
    resource = HTTP.get(challenge.split('resource_metadata="')[1].rstrip('"'), headers={"origin": "https://app.test"})
    assert resource.json()["resource"] == server.url + path and resource.headers["access-control-allow-origin"] == "*"
    issuer = HTTP.get(f"{resource.json()['authorization_servers'][0]}/.well-known/oauth-authorization-server").json()
    assert issuer["issuer"] == server.url and issuer["code_challenge_methods_supported"] == ["S256"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("path", ["/mcp?names=flat", f"{OF_THE_SITE}?names=flat&q=a%20b,c"])
def test_a_client_that_wants_its_exact_address_as_the_resource_signs_in(server, library, host, path):
    """As Grok's does. It then sends that address, with its query, in each request for a token."""
    server.add(library.url)
    origin = server.url.replace("127.0.0.1", host)
    as_named = {"host": origin.removeprefix("http://")}
    challenge = HTTP.get(server.url + path, headers=as_named).headers["www-authenticate"]
    metadata_url = challenge.split('resource_metadata="')[1].rstrip('"')
    assert metadata_url.startswith(f"{origin}/")
    assert HTTP.get(metadata_url.replace(origin, server.url), headers=as_named).json()["resource"] == origin + path
    application = Application(server)
    application.resource = origin + path
    tokens = application.refresh(application.connect(), resource=application.resource)
    assert status(server, tokens, path) == 200 and status(server, tokens, "/api/mcp") == 401


def test_a_query_cannot_add_to_the_challenge(server):
    answer = HTTP.get(f"{server.url}/mcp", extensions={"target": b'/mcp?a=",scope="x\\'})
    assert answer.headers["www-authenticate"].endswith('/mcp?a=%22,scope=%22x%5C"')


def test_a_token_is_good_at_its_own_endpoint_alone(server, library):
    server.add(library.url)
    server.add(library.url, metadata={"site": "other.test"})
    whole, part = Application(server).connect(), Application(server, OF_THE_SITE).connect()
    paths = ("/mcp", OF_THE_SITE, "/api/v1/sites/other.test/mcp", "/api/v1/runs", "/api/v1/console/links")
    assert [status(server, whole, path) for path in paths] == [200, 401, 401, 401, 401]
    assert [status(server, part, path) for path in paths] == [401, 200, 401, 401, 401]
    assert status(server, {"access_token": whole["refresh_token"]}) == 401
    assert not any(whole[kind].encode() in stored(server.home) for kind in ("access_token", "refresh_token"))


def test_a_token_cannot_be_widened(server):
    application = Application(server, OF_THE_SITE)
    assert application.redeem(application.code(), resource=f"{server.url}/mcp")["error"] == "invalid_target"
    tokens = application.connect()
    assert application.refresh(tokens, resource=f"{server.url}/mcp")["error"] == "invalid_target"
    assert status(server, application.refresh(tokens)) == 401


def test_a_code_needs_its_verifier_its_client_and_its_address_and_works_once(server):
    application, other = Application(server), Application(server)
    code, other.verifier = application.code(), application.verifier
    for refused in (
        application.redeem(code, code_verifier="x" * 50),
        application.redeem(code, redirect_uri="http://127.0.0.1:9/other"),
        other.redeem(code),
    ):
        assert refused["error"] in ("invalid_grant", "invalid_request")
    tokens = application.redeem(code)
    assert status(server, tokens) == 200
    assert application.redeem(code)["error"] == "invalid_grant" and status(server, tokens) == 401


def test_refresh_tokens_rotate_and_a_late_second_use_ends_the_connection(server):
    application = Application(server)
    first = application.connect()
    second = application.refresh(first)
    assert application.refresh(first)["error"] == "invalid_grant" and status(server, second) == 200
    with sqlite3.connect(server.home / "unbrowse.db") as database:
        key_id = connections(server, application)[0]["id"]
        database.execute("update tickets set used_at = used_at - 60000 where key_id = ?", (key_id,))
    assert application.refresh(first)["error"] == "invalid_grant"
    assert status(server, second) == 401 and application.refresh(second)["error"] == "invalid_grant"


@pytest.mark.parametrize("way", ["access_token", "refresh_token", "its own key", "the key that let it in"])
def test_a_connection_is_revoked_at_once(server, way):
    application = Application(server)
    tokens = application.connect()
    assert status(server, tokens) == 200
    if way in tokens:
        Application(server).post("/revoke", token=tokens[way])
        assert status(server, tokens) == 200
        assert application.post("/revoke", token=tokens[way]).status_code == 200
    else:
        key_id = connections(server, application)[0]["id"] if way == "its own key" else server.key_id
        server.operator.rest("DELETE", f"/operator/keys/{key_id}")
    assert status(server, tokens) == 401 and application.refresh(tokens)["error"] == "invalid_grant"


def test_a_client_with_a_secret_needs_it(server):
    application = Application(server, token_endpoint_auth_method="client_secret_post")
    code = application.code()
    assert application.redeem(code, client_secret="guess")["error"] in ("invalid_client", "unauthorized_client")
    assert status(server, application.redeem(code)) == 200


@pytest.mark.parametrize(
    "changed",
    [
        {"redirect_uri": "https://elsewhere.test/callback"},
        {"redirect_uri": "http://127.0.0.1:9/other"},
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"resource": "https://elsewhere.test/mcp"},
        {"client_id": "nobody"},
        {"response_type": "token"},
    ],
    ids=str,
)
def test_a_faulty_request_is_shown_and_leads_nowhere(server, changed):
    with Visitor() as person:
        shown = person.get(Application(server).url(**changed))
    assert shown.status_code == 422 and "cannot be granted" in shown.text and "location" not in shown.headers


@pytest.mark.parametrize("address", ["http://elsewhere.test/cb", "javascript:alert(1)", "https://a.test/cb#part"])
def test_an_unsafe_return_address_is_not_registered(server, address):
    assert HTTP.post(f"{server.url}/register", json={"redirect_uris": [address]}).status_code == 400


def test_a_local_program_may_listen_on_any_port(server):
    application, elsewhere = Application(server), CALLBACK.replace(":9/", ":41234/")
    assert status(server, application.redeem(application.code(redirect_uri=elsewhere), redirect_uri=elsewhere)) == 200


def test_consent_takes_a_key_and_gives_no_more_than_its_rights(server):
    application, denied = Application(server, client_name="<i>Notes</i>\u202e"), server.with_policy("deny")
    for_a_site = server.operator.rest("POST", "/operator/keys", json={"site": "library.test"}).json()["key"]
    with Visitor() as person:
        page = person.get(application.url()).headers["location"]
        assert "<bdi>&lt;i&gt;Notes&lt;/i&gt;</bdi>" in person.get(page).text
        for key in ("", "ub_live_guess", server.operator.key, for_a_site):
            assert person.post(page, data={"action": "allow", "key": key}).status_code == 403
        refusal = person.consent(application.url(), "deny")
        assert refusal == {"error": "access_denied", "state": "s 1&", "iss": server.url}
        assert connections(server, application) == []
        person.enter(denied).consent(application.url(), policy="allow")
        assert person.post(page, data={"action": "allow"}).status_code == 403, "the form's token is missing"
    assert [(key["policy"], key["workspace"]) for key in connections(server, application)] == [
        ("deny", server.workspace)
    ]


def test_the_owner_chooses_the_workspace_and_the_policy(server):
    application, workspace_id = Application(server), server.rest("GET", "/me").json()["workspaceId"]
    with Visitor() as owner:
        owner.enter(server.operator).consent(application.url(), workspace=workspace_id, policy="owner")
    assert [(key["policy"], key["workspace"]) for key in connections(server, application)] == [
        ("owner", server.workspace)
    ]


def test_a_client_may_be_known_by_its_document_which_is_fetched_through_the_gate(home, tmp_path):
    authority, fetched = trustme.CA(), []
    authority.cert_pem.write_to_path(bundle := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "site.pem"
    )

    async def documents(scope, receive, send):
        fetched.append(scope["path"])
        own = f"https://127.0.0.1:{port}/client.json"
        await JSONResponse({"client_id": own, "client_name": "Notes", "redirect_uris": [CALLBACK]})(
            scope, receive, send
        )

    with (
        hosting(documents, ssl_certfile=pem) as port,
        hosting(documents, ssl_certfile=pem) as closed,
        Visitor() as person,
    ):
        with unbrowse(home, ca_bundle=bundle, allow_hosts=f"127.0.0.1:{port}") as server:
            application = Application(server, client_id=f"https://127.0.0.1:{port}/client.json")
            assert f"comes from <b>127.0.0.1:{port}" in person.get(application.url(), follow_redirects=True).text
            tokens = application.connect()
            for address in (f"{port}/another.json", f"{closed}/client.json"):
                assert person.get(application.url(client_id=f"https://127.0.0.1:{address}")).status_code == 422
            assert fetched == ["/client.json", "/client.json", "/another.json"]
        with unbrowse(home, port=server.url.rpartition(":")[2]) as restarted:
            assert status(restarted, tokens) == status(restarted, application.refresh(tokens)) == 200


def test_a_client_s_secret_is_not_stored(server):
    application = Application(server, token_endpoint_auth_method="client_secret_post")
    assert status(server, application.refresh(application.connect())) == 200
    files = b"".join(each.read_bytes() for each in server.home.glob("unbrowse.db*"))
    assert application.id.encode() in files and application.secret["client_secret"].encode() not in files


def test_a_secret_that_was_stored_in_clear_becomes_a_digest_and_still_works(home):
    port = free_port()
    with unbrowse(home, port=port) as server:
        application = Application(server, token_endpoint_auth_method="client_secret_post")
        tokens, secret = application.connect(), application.secret["client_secret"]
    with contextlib.closing(sqlite3.connect(home / "unbrowse.db")) as database, database:
        in_clear = "UPDATE tickets SET content = json_set(content, '$.client_secret', ?) WHERE kind IN (?, ?)"
        assert database.execute(in_clear, (secret, "applicant", "client")).rowcount
        for statement in BACK_TO_0011:
            database.execute(statement)
    with unbrowse(home, port=port) as server, contextlib.closing(sqlite3.connect(home / "unbrowse.db")) as database:
        assert secret not in str(database.execute("SELECT content FROM tickets").fetchall())
        assert status(server, application.refresh(tokens)) == 200
