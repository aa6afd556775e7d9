"""A key with the policy `read` changes neither a site nor its workspace."""

import re

import pytest

from mcp_server.app import REST_ROUTES
from mcp_server.console.routes import PAGE_ROUTES
from mcp_server.daemon.routes import DAEMON_ROUTES
from mcp_server.rest.endpoints import ApiRoute
from mcp_server.tools.tool_list import ALL_TOOLS
from tests.support import desk_tasks
from tests.support.automation import add_schedule, add_workflow, grant, start_batch
from tests.support.desk_tasks import answer, ending, now, teach
from tests.support.servers import HTTP, wait_until
from tests.support.visitors import Visitor

NOTE = {"customer": "Ada Quill", "text": "Call back"}
LOGIN = {"origin": "https://shop.test", "username": "ada", "password": "Tr0ub4dor&3-horse"}
# A route or a tool that is added to these must change nothing but the key's own runs.
OPEN_ROUTES = {
    *(f"/api/v1/runs{rest}" for rest in ("", "/{id}/responses", "/{id}/cancel")),
    *(f"/api/v1/batches{rest}" for rest in ("", "/{id}/approve", "/{id}/cancel", "/{id}/retry")),
    *(f"/api/v1/{name}" for name in ("scrape", "map", "capabilities/search", "console/links", "functions/{name}")),
    *("/api/v1/sites/{host}/call/{tool}", "/webhook/skill/{id}", "/chat", "/chat/stream", "/embeddings/embed"),
    "/voice/transcribe",
    "/v1/goals/{id}/recap",
    *("/memory/query", "/memory/context"),
}
OPEN_TOOLS = {
    *("run", "inspect", "resume", "cancel", "runs", "discover", "usage", "scrape", "map", "batch", "schedule"),
    *("manage", "memory", "sites", "index.status", "credentials.list", "credentials.status"),
}


@pytest.fixture
def reader(server):
    return server.with_policy("read")


@pytest.fixture
def note(server, desk):
    return teach(server, desk, desk_tasks.add_note)


def search_tool(server, desk):
    return server.add(f"{desk.url}/api/customers", slots={"q": {}}, operation={"query": {"q": {"slot": "q"}}})


def is_refused(answered):
    return "only reads" in str(answered.get("error"))


def stored(server):
    lists = [server.rest("GET", path).json() for path in ("/pack", "/logins", "/schedules", "/batches")]
    runs = server.rest("GET", f"/runs?keyId={server.key_id}").json()
    return lists, runs, server.http("GET", "/jobs").json()


def test_no_route_changes_what_others_have_stored(server, reader, desk, note):
    server.rest("POST", "/logins", json=LOGIN)
    ids = {
        "runs": server.run(note, NOTE)["runId"],
        "batches": start_batch(server, note, [NOTE | {"text": "Another"}])["batchId"],
        "schedules": add_schedule(server, server.add(f"{desk.url}/api/customers"))["scheduleId"],
    }
    server.rest("PATCH", f"/schedules/{ids['schedules']}", json={"paused": True})
    before, admitted = stored(server), set()
    for route in (each for each in (*REST_ROUTES, *DAEMON_ROUTES) if isinstance(each, ApiRoute)):
        method, its_id = min(route.methods), ids.get(route.path.removeprefix("/api/v1").split("/")[1], note)
        body = {"answers": {"approval": True}} if route.path.endswith("responses") else {}
        if method != "GET" and not is_refused(reader.http(method, re.sub(r"{\w+}", "x", route.path), json={}).json()):
            admitted.add(route.path)
        answered = reader.http(method, re.sub(r"{\w+}", its_id, route.path), json=body)
        if method != "GET" and "{id}" in route.path and its_id in ids.values():
            assert answered.status_code == 403, route.path
    assert admitted == OPEN_ROUTES
    assert stored(server) == before and desk.received == []


def test_no_tool_changes_what_others_have_stored(server, reader, desk, note):
    run, batch = server.run(note, NOTE), start_batch(server, note, [NOTE | {"text": "Another"}])
    read = server.add(f"{desk.url}/api/customers")
    schedule = {"scheduleId": add_schedule(server, read)["scheduleId"]}
    server.tool("unbrowse_schedule", **schedule, action="pause")
    before, of_the_run, session = stored(server), {"runId": run["runId"]}, {"sessionId": "any"}
    yaml = reader.tool("unbrowse_manage", capability=note, action="export")["harness"]
    edits = {"update": {"harness": yaml}, "import": {"harness": yaml}, "rename": {"title": "Mine"}}
    edits |= {"outputs": {"outputs": {"a": 1}}, "inputs": {"inputs": {"text": {"optional": True}}}}
    edits |= {"rollback": {}, "relearn": {}, "forget": {}}
    changes = {
        "resume": [of_the_run | {"answers": {"approval": False}}],
        "cancel": [of_the_run],
        "reconcile": [of_the_run],
        "batch": [{"batchId": batch["batchId"], "action": "cancel"}, {"capability": note, "rows": [NOTE]}],
        "schedule": [
            {"capability": read, "everySeconds": 600},
            schedule | {"everySeconds": 900},
            *(schedule | {"action": action} for action in ("run", "pause", "resume", "delete")),
        ],
        "manage": [{"capability": note, "action": action, **more} for action, more in edits.items()],
        "memory": [{"action": "add", "content": "Mine"}, {"action": "delete", "id": "any"}],
        "forget": [{"capability": note}],
        "file": [{"name": "a.txt", "text": "a"}],
        "learn": [desk_tasks.shown(desk, desk_tasks.send_message)],
        "index": [{"url": desk.url}],
        "credentials.request": [{"origin": desk.url}],
        "browse.open": [{"url": desk.url}],
        "browse.act": [session | {"action": "back"}],
        **{f"browse.{name}": [session] for name in ("snapshot", "finish", "close")},
    }
    assert {tool.name.removeprefix("unbrowse.") for tool in ALL_TOOLS} == OPEN_TOOLS | changes.keys()
    for name, calls in changes.items():
        for arguments in calls:
            assert is_refused(reader.tool(f"unbrowse.{name}", **arguments)), (name, arguments)
            assert is_refused(reader.rest("POST", f"/functions/unbrowse.{name}", json=arguments).json()), name
    assert stored(server) == before and desk.received == []
    listed = {each["title"] for each in reader.rpc("tools/list", {}, "/api/mcp?tools=all")["result"]["tools"]}
    assert {name for name in listed if name.startswith("unbrowse.") and ".skill." not in name} == {
        f"unbrowse.{name}" for name in OPEN_TOOLS
    }
    assert reader.tool("unbrowse_schedule", **schedule)["paused"]
    assert reader.tool("unbrowse_schedule", **schedule, action="changes") == {"changes": []}


def test_it_reads_and_answers_and_stops_its_own_runs(server, reader, desk):
    search = search_tool(server, desk)
    assert answer(reader, reader.run(search), q="Ada")["status"] == "succeeded"
    assert reader.tool("unbrowse_cancel", runId=reader.run(search)["runId"])["status"] == "cancelled"
    assert start_batch(reader, search, [{"q": "Ada"}, {"q": "Bo"}])["counts"]["succeeded"] == 2
    assert "Lamp flickers" in reader.tool("unbrowse_scrape", url=f"{desk.url}/tickets")["markdown"]
    theirs = server.run(search)
    assert is_refused(reader.tool("unbrowse_resume", runId=theirs["runId"], answers={"q": "Ada"}))


def test_it_writes_to_no_site_even_with_an_earlier_grant_or_approval(server, desk, note):
    agent = server.with_policy("ask")
    chain = add_workflow(server, [{"id": "note", "capability": note, "input": NOTE}])
    ref, waiting = grant(agent, note), agent.run(note, NOTE)
    server.operator.rest("POST", f"/operator/keys/{agent.key_id}/policy", json={"policy": "read"})
    runs = [answer(server, waiting, approval=True)]
    runs += [agent.run(note, NOTE), agent.run(note, NOTE, authorizationRef=ref), agent.run(chain)]
    assert [ending(run) for run in runs] == [("failed", "forbidden")] * 4
    assert is_refused(agent.tool("unbrowse_batch", capability=note, rows=[NOTE], authorizationRef=ref))
    assert is_refused(agent.tool("unbrowse_batch", capability=note, rows=[NOTE], dryRun=True))
    granted = server.operator.rest("POST", "/operator/grants", json={"keyId": agent.key_id, "capability": note})
    assert is_refused(granted.json()) and desk.received == []


def test_its_task_makes_no_tool_and_starts_no_job(agent, model, desk):
    reader, url = agent.with_policy("read"), f"{desk.url}/tickets"
    assert ending(reader.do("Read this page", targetUrl=url)) == ("failed", "no_capability")
    assert agent.rest("GET", "/learned").json()["capabilities"] == agent.http("GET", "/jobs").json() == []
    made = agent.do("Read this page", targetUrl=url)
    again = reader.do("Read this page", targetUrl=url)
    assert (again["status"], again["capabilityId"]) == ("succeeded", made["capabilityId"])


def test_its_earlier_link_saves_no_login_but_the_run_goes_on_once_another_has(server, desk):
    reader = server.with_policy("ask")
    run = reader.run(server.add(desk.url, signIn={"origin": desk.url}))
    server.operator.rest("POST", f"/operator/keys/{reader.key_id}/policy", json={"policy": "read"})
    refused = HTTP.post(run["signIn"]["url"], data={"username": "mallory", "password": LOGIN["password"]})
    assert "only reads" in refused.text and server.rest("GET", "/logins").json()["logins"] == []
    server.rest("POST", "/logins", json=LOGIN | {"origin": desk.url})
    wait_until(lambda: now(reader, run)["requirements"][0]["state"] == "answered")


def test_deny_still_changes_the_workspace(server, desk):
    denied = server.with_policy("deny")
    assert denied.rest("POST", "/logins", json=LOGIN).status_code == 200
    assert denied.rest("DELETE", f"/learned/{denied.add(desk.url)}").status_code == 200


def test_the_console_takes_no_form_that_changes_what_others_have_stored(server, reader, desk, note):
    server.rest("POST", "/logins", json=LOGIN)
    run, batch = server.run(note, NOTE), start_batch(server, note, [NOTE | {"text": "Another"}])
    search, before, admitted = search_tool(server, desk), stored(server), set()
    forms = [each.path for each in (*PAGE_ROUTES, *DAEMON_ROUTES) if hasattr(each, "in_a_workspace")]
    with Visitor(base_url=server.console, follow_redirects=True) as person:
        token = {"csrf": person.enter(reader).fields("/keys")["csrf"]}
        for path in {each.removeprefix("/console") for each in forms} - {"/leave"}:
            answered = person.post(server.console + re.sub(r"{\w+}", note, path), data=token)
            if answered.status_code != 405 and "This key only reads, so it cannot change" not in answered.text:
                admitted.add(path)
        for path in (f"/runs/{run['runId']}", f"/batches/{batch['batchId']}"):
            assert "only reads" in person.post(path, data=token | {"action": "cancel"}).text
        assert admitted == {"/tools/{id}", "/runs/{id}", "/runs/{id}/again", "/batches/{id}"}
        assert stored(server) == before and desk.received == []
        person.post(f"/tools/{search}", data=token | {"input.q": "Ada"})
        assert reader.rest("GET", f"/runs?capability={search}").json()["runs"][0]["status"] == "succeeded"
        assert person.post("/leave", data=token).status_code == person.get("/keys").status_code == 403
