"""The daemon's other routes: chat, ACP, webhooks, pairing, embeddings and pages, with and without a model."""

import os
from dataclasses import replace

import pytest

from mcp_server.daemon.routes import DAEMON_ROUTES
from tests.support import desk_tasks
from tests.support.jobs import follow, record_of, server_events, work
from tests.support.models import KEY, Refusal, Reply, call
from tests.support.servers import HTTP, MODEL_FOLDER, unbrowse
from tests.support.visitors import Visitor

HELLO = {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]}
KEYLESS = ("/pair", "/webhook/github", "/acp/v1/capabilities")


def refusal(answer):
    assert answer.json().keys() == {"error"}
    return answer.status_code, answer.json()["error"]


def test_every_route_is_behind_the_door_and_refuses_in_the_specifications_shape(server):
    site_key = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": "a.test"})
    for route in (each for each in DAEMON_ROUTES if not each.path.startswith("/console")):
        method, path = min(route.methods), route.path.replace("{id}", "x")
        status, said = refusal(server.http(method, path, {"Origin": "http://<b>.test"}))
        assert status == 403 and "<" not in said
        if path not in KEYLESS:
            unknown = refusal(replace(server, key="ub_live_wrong").http(method, path))
            assert unknown == (401, "Missing or invalid Authorization: Bearer <token>")
            assert refusal(replace(server, key=site_key.json()["key"]).http(method, path))[0] in (403, 404)
    assert refusal(server.http("GET", "/jobs/<i>a b%00" + "c" * 300)) == (404, f"No job has the id iab{'c' * 197}.")
    assert refusal(server.http("DELETE", "/jobs"))[0] == 405
    assert refusal(server.http("POST", "/chat", content=b" " * (1 << 21)))[0] == 413
    assert server.http("GET", "/memory/none").status_code == 404


def test_with_no_model_only_the_routes_that_call_one_are_refused(server):
    for path, body in (
        ("/chat", HELLO),
        ("/chat/stream", HELLO),
        ("/agent", {"task": "Hi"}),
        ("/acp/v1/tasks", {"task": "Hi"}),
    ):
        status, said = refusal(server.http("POST", path, json=body | {"provider": "ollama", "model": "m"}))
        assert status == 503 and "UNBROWSE_PROVIDER" in said and "UNBROWSE_MODEL" in said
    for path in ("/jobs", "/sessions", "/sessions.json", "/embeddings/models", "/index/status", "/acp/v1/capabilities"):
        assert server.http("GET", path).status_code == 200
    assert server.do("Polish the silver")["error"]["code"] == "no_capability"
    status, said = refusal(server.http("POST", "/embeddings/embed", json={"texts": ["a"]}))
    assert status == 503 and "install-model" in said


@pytest.mark.parametrize(
    ("path", "body", "said"),
    [
        ("/agent", "{", "not valid JSON"),
        ("/agent", "[]", "JSON object"),
        ("/agent", '{"task": " "}', "task"),
        ("/agent", '{"task": "a", "approval": "<yolo>"}', "full-auto"),
        ("/agent", '{"task": "a", "max_step_extensions": -1}', "max_step_extensions"),
        ("/acp/v1/tasks", "{}", "task"),
        ("/chat", '{"messages": []}', "messages"),
        ("/chat/stream", '{"messages": [{"role": "tool", "content": "a"}]}', "messages[0].role"),
        ("/embeddings/embed", '{"texts": ["a"], "provider": "<voyage>"}', "one of local"),
    ],
)
def test_a_bad_body_is_a_400_that_names_the_field(agent, path, body, said):
    status, error = refusal(agent.http("POST", path, content=body))
    assert status == 400 and said in error and "<" not in error


@pytest.mark.parametrize(
    ("named", "wire", "name"),
    [
        ({}, "openai", "scripted"),
        ({"provider": "anthropic", "model": "big"}, "anthropic", "big"),
        ({"provider": "ollama", "model": "small"}, "openai", "small"),
        ({"provider": "anthropic"}, "openai", "scripted"),
        ({"model": "big", "provider": ""}, "openai", "scripted"),
        ({"provider": "unheard-of", "model": "big"}, "openai", "scripted"),
        ({"provider": "xai", "model": "keyless"}, "openai", "scripted"),
    ],
)
def test_provider_and_model_count_only_together(agent, model, named, wire, name):
    text = " Two\n\nlines,  spaced ✓"
    model.script(text)
    assert agent.http("POST", "/chat", json=HELLO | named).json() == {"content": text}
    *pieces, last = server_events(agent, "POST", "/chat/stream", json=HELLO | named)
    assert "".join(each.data for each in pieces) == text and len(pieces) > 1 and last.event == "done"
    key = "none" if name == "small" else KEY
    assert {(each.wire, each.body["model"], each.system, each.key) for each in model.seen} == {
        (wire, name, "Be brief.", key)
    }


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_providers_fault_is_passed_on_without_its_key(agent, model, provider):
    body = HELLO | {"provider": provider, "model": "m"}
    model.script(Refusal(401), Refusal(429, {"retry-after": "7"}), Reply("Half", ending="broken"))
    status, said = refusal(agent.http("POST", "/chat", json=body))
    assert status == 502 and f"UNBROWSE_{provider.upper()}_KEY" in said and KEY not in said
    limited = agent.http("POST", "/chat", json=body)
    assert (*refusal(limited), limited.headers["retry-after"]) == (429, "Rate limit exceeded. Try again shortly.", "7")
    assert [each.event for each in server_events(agent, "POST", "/chat/stream", json=body)] == ["message", "error"]


def test_an_acp_task_is_a_job_in_full_auto(agent, model):
    model.script("Looked.")
    assert "unbrowse_run" in HTTP.get(f"{agent.url}/acp/v1/capabilities").json()["supported_tools"]
    made = agent.http("POST", "/acp/v1/tasks", json={"task": "Look", "context": {"colour": "teal"}})
    task = made.json()
    assert made.status_code == 201 and task["id"].startswith("acp-")
    assert task | {"id": 0} == {
        "id": 0,
        "status": "pending",
        "summary": "Task queued: Look",
        "files_modified": [],
        "steps_completed": 0,
    }
    follow(agent, task["id"])
    assert agent.http("GET", f"/acp/v1/tasks/{task['id']}").json() == task | {
        "status": "complete",
        "summary": f"Looked.\n\n{record_of(agent, task['id'])['caution']}",
    }
    assert record_of(agent, task["id"])["approval"] == "full-auto" and '{"colour":"teal"}' in model.seen[0].said[0]


def test_a_webhook_runs_the_tool_that_declares_it_once_for_each_delivery(server, trusted, desk):
    tool = desk_tasks.teach(server, desk, desk_tasks.new_ticket)
    source = server.rest("GET", f"/learned/{tool}/harness.yaml").text
    source = source.replace("metadata:\n", "metadata:\n  webhookTrigger: new-ticket\n")
    assert server.rest("PUT", f"/learned/{tool}/harness.yaml", content=source).status_code == 200
    assert (
        server.rest("POST", "/learn", json=desk_tasks.shown(desk, desk_tasks.new_ticket) | {"replace": tool}).json()[
            "id"
        ]
        == tool
    )
    body = '{"title": "Café", "priority": "Low", "sender": {"id": 1}}'.encode()
    for _ in range(2):
        answer = trusted.http("POST", "/webhook/skill/new-ticket", {"Idempotency-Key": "d1"}, content=body).json()
        assert (answer["triggered"], answer["skill"], answer["body_length"]) == (True, "new_ticket", len(body))
        assert (answer["ignored"], answer["run"]["status"], len(desk.received)) == (["sender"], "succeeded", 1)
    asking = server.http("POST", "/webhook/skill/new-ticket", json={"title": "Other", "priority": "Low"})
    assert asking.json()["run"]["status"] == "input_required" and len(desk.received) == 1
    assert refusal(trusted.http("POST", "/webhook/skill/new-ticket", json={"priority": "Low"}))[0] == 400
    assert refusal(server.in_new_workspace().http("POST", "/webhook/skill/new-ticket", content=body))[0] == 404
    server.add(desk.url, metadata={"webhookTrigger": "new-ticket"})
    assert refusal(trusted.http("POST", "/webhook/skill/new-ticket", content=body))[0] == 409


def test_a_pairing_link_grants_nothing_until_the_owner_confirms_and_then_works_once(server):
    link, page = HTTP.get(f"{server.url}/pair").json(), f"{server.url}/console/pair"
    assert link["url"] == f"{server.url}/pair?token={link['token']}" and link["instructions"]
    assert replace(server, key=link["token"]).rest("GET", "/me").status_code == 401
    typed = {
        "code": f" {link['code'].lower().replace('-', ' ')}",
        "name": "Phone",
        "workspace": server.workspace,
        "policy": "deny",
    }
    with Visitor() as holder, Visitor() as owner, Visitor() as device:
        csrf = holder.enter(server).fields(f"{server.url}/console")
        assert holder.post(page, data=csrf | typed).status_code == 403
        assert HTTP.get(link["url"]).json() == {"status": "waiting", "code": link["code"]}
        assert link["code"] in device.get(link["url"]).text
        csrf = owner.enter(server.operator).fields(page)
        assert owner.post(page, data=csrf | typed | {"code": "AAAA-AAAA"}).status_code == 404
        assert owner.post(page, data=csrf | typed).status_code == 200
        assert HTTP.get(f"{server.url}/pair?token={link['code']}").status_code == 404
        paired = replace(server, key=HTTP.get(link["url"]).json()["key"])
        assert (
            device.get(link["url"]).status_code == owner.post(page, data=owner.fields(page) | typed).status_code == 404
        )
    assert paired.rest("GET", "/me").json()["workspaceId"] == server.rest("GET", "/me").json()["workspaceId"]


def test_pages_show_a_job_as_text_and_the_console_starts_and_resumes_one(agent, model):
    hostile = "<script>alert(1)</script>"
    model.script(Reply(hostile, call("unbrowse_discover", query=hostile).calls), call("give_up", reason=hostile))
    job = work(agent, f"Mind {hostile}")
    pages = [agent.http("GET", path) for path in ("/sessions", f"/view/{job.id}", f"/share/{job.id}")]
    assert all(
        "&lt;script&gt;alert" in each.text and hostile not in each.text and "<form" not in each.text for each in pages
    )
    assert ["<b>Shared</b>" in each.text for each in pages] == [False, False, True] and "abstained" in pages[1].text
    model.script("Minded.")
    with Visitor() as person:
        assert person.get(f"{agent.url}/share/{job.id}", follow_redirects=True).status_code == 403
        shared = person.enter(agent).get(f"{agent.url}/share/{job.id}", follow_redirects=True).text
        assert "<b>Shared</b>" in shared and "Resume" not in shared
        person.press(f"{agent.url}/console/jobs/{job.id}", "resume", message="Just say so.", approval="auto-edit")
        assert follow(agent, job.id).ending["type"] == "complete" and "Just say so." in model.seen[0].said[-1]
        started = person.press(f"{agent.url}/console/jobs", "", task="Mind the gap", approval="suggest")
        assert "The model: Minded." in person.get(f"{started.url}/events").text


def test_each_model_has_its_own_index_and_discovery_outlives_the_provider(home, model):
    settings = {"embedding_provider": "ollama", "embedding_model": "nomic-embed-text", "model_folder": MODEL_FOLDER}
    with unbrowse(home, **model.settings(), **settings) as server:
        server.add("http://library.test/", "feed_the_ducks", metadata={"title": "Duck feeding times"})
        keyless = HTTP.get(f"{server.url}/health").json()["embedding"]
        assert keyless == {
            "status": "not_indexed",
            "provider": "ollama",
            "model": "nomic-embed-text",
            "dimensions": None,
            "local": True,
        }
        listed = server.http("GET", "/embeddings/models").json()
        assert listed["ollama_installed"] == {"status": "ok", "models": ["nomic-embed-text:latest"]}
        assert {each["id"]: each["availability"]["state"] for each in listed["providers"]}["xai"] == "needs_api_key"
        embedded = server.http("POST", "/embeddings/embed", json={"texts": ["a", "b"], "kind": "query"}).json()
        assert (embedded["dimension"], len(embedded["embeddings"])) == (96, 2)
        assert model.embedded == ["search_query: a", "search_query: b"]

        assert server.http("GET", "/index/status").json()["built"] is False
        tools = server.http("POST", "/index/build").json()["chunk_count"]
        assert (
            server.http("POST", "/index/build", json={"provider": "openai", "model": "small"}).json()["file_count"]
            == tools
            > 1
        )
        status = server.http("GET", "/index/status").json()
        assert (status["built"], status["not_embedded"], status["description"]) == (
            True,
            0,
            "ollama/nomic-embed-text (96d, local)",
        )
        assert [each["model"] for each in status["available"]] == ["nomic-embed-text", "small"]
        keyless |= {"status": "indexed", "dimensions": 96}
        assert replace(server, key="wrong").http("GET", "/health").json()["embedding"] == keyless
        assert server.http("GET", "/health").json()["embedding"] == keyless | {
            "chunks": tools,
            "files": tools,
            "other_indexes": ["openai/small"],
        }
        assert server.in_new_workspace().http("GET", "/health").json()["embedding"]["chunks"] == tools - 1

        model.embedded.clear()
        found = server.discover("duck feeding times")
        assert found["method"] == "meaning" and "ducks" in found["recommended"]["id"]
        assert not any("Duck feeding times." in text for text in model.embedded), "a stored vector was made again"
        assert server.discover("polish the silver")["abstained"]
        model.embedding_fault = 500
        found = server.discover("when is duck feeding")
        assert found["method"] == "words" and "ducks" in found["recommended"]["id"]
        assert refusal(server.http("POST", "/embeddings/embed", json={"texts": ["a"]}))[0] == 502
        if os.environ.get("CI") or MODEL_FOLDER.exists():
            assert server.http("POST", "/index/build", json={"provider": "local"}).json()["dimension"] == 384
