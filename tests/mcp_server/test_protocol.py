"""Every route and tool of the Unbrowse protocol answers, is in the manual, and keeps to the OpenAPI document."""

import os
import re
import subprocess
import sys

import jsonschema
from openapi_spec_validator import validate

from tests.support import desk_tasks
from tests.support.hars import search_har
from tests.support.servers import unbrowse

NOTE = {"customer": "Ada Quill", "text": "Call back"}
LOGIN = {"origin": "https://shop.test", "username": "ada"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def routes(known):
    """Each with the kind of thing that its id names, and its body."""
    return [
        ("POST /runs", "", {"capability": known["tool"], "input": {"query": "winter"}}),
        ("GET /runs", "", None),
        ("GET /runs/:id", "run", None),
        ("GET /runs/:id/events", "run", None),
        ("POST /runs/:id/responses", "run", {"answers": NOTE}),
        ("POST /runs/:id/cancel", "run", None),
        ("POST /runs/:id/reconcile", "run", {}),
        ("POST /capabilities/search", "", {"query": "find books"}),
        ("GET /capabilities/:id", "tool", None),
        ("GET /me", "", None),
        ("GET /skills", "", None),
        ("POST /learn", "", known["lesson"]),
        ("POST /files", "", "text"),
        ("GET /files/:id", "file", None),
        ("GET /learned", "", None),
        ("GET /learned/:id", "tool", None),
        ("GET /learned/:id/harness.yaml", "tool", None),
        ("GET /learned/:id/skill.md", "tool", None),
        ("POST /learned", "", known["harness"]),
        ("POST /learned/:id/publish", "tool", None),
        ("POST /accounts/connections", "", LOGIN | {"password": "Plum-tree-8813"}),
        ("POST /accounts/register", "", LOGIN | {"username": "bo"}),
        ("GET /vault", "", None),
        ("POST /logins", "", LOGIN | {"password": "Plum-tree-8814"}),
        ("GET /logins", "", None),
        ("POST /logins/remove", "", {"origin": LOGIN["origin"]}),
        ("GET /usage", "", None),
        ("GET /sites", "", None),
        ("GET /sites/:host", "", None),
        ("GET /sites/:host/openapi.json", "", None),
        ("GET /sites/:host/skill.md", "", None),
        ("POST /sites/:host/mcp", "", PING),
        ("POST /sites/:host/call/:tool", "", {"query": "winter"}),
        ("POST /index", "", {"url": "http://localhost:9"}),
        ("GET /index/:id", "index", None),
        ("DELETE /learned/:id", "tool", None),
    ]


def tools(known):
    run, session = {"runId": known["run"]}, {"sessionId": None}
    return [
        ("run", {"task": "find books about winter"}),
        ("inspect", run),
        ("resume", run | {"answers": NOTE}),
        ("cancel", run),
        ("reconcile", run),
        ("usage", {}),
        ("discover", {"query": "find books"}),
        ("skill.find_books", {"query": "winter"}),
        ("learn", known["lesson"]),
        ("manage", {"capability": known["tool"], "action": "explain"}),
        ("browse.open", {"url": known["page"]}),
        ("browse.snapshot", session),
        ("browse.act", session | {"action": "wait", "ms": 1}),
        ("browse.finish", session),
        ("browse.open", {"url": known["page"]}),
        ("browse.close", session | {"discard": True}),
    ]


def furnish(server, library, desk, gazette):
    lesson = {"har": search_har(library.url), "inputs": {"query": "silent river"}, "title": "Find books"}
    tool = server.rest("POST", "/learn", json=lesson).json()
    return {
        "lesson": lesson,
        "tool": tool["id"],
        "host": tool["site"],
        "harness": server.rest("GET", f"/learned/{tool['id']}/harness.yaml").text,
        "run": server.run(desk_tasks.teach(server, desk, desk_tasks.add_note))["runId"],
        "file": server.rest("POST", "/files?name=a.txt", content=b"a").json()["id"],
        "index": server.rest("POST", "/index", json={"url": "http://localhost:9"}).json()["id"],
        "page": f"{gazette.url}/about",
    }


def test_every_route_answers_as_the_document_says(server, library, desk, gazette):
    known, document = furnish(server, library, desk, gazette), server.rest("GET", "/openapi.json").json()
    validate(document)
    assert server.http("GET", "/health").json()["service"] == "unbrowse"
    for name, kind, body in routes(known):
        method, template = name.split()
        path = (
            template.replace(":id", known.get(kind, "")).replace(":tool", "find_books").replace(":host", known["host"])
        )
        content = {"content" if isinstance(body, str) else "json": body}
        answer = server.rest(method, path + "?name=a.txt" * (name == "POST /files"), **content)
        assert answer.is_success and '"error":{' not in answer.text[:20], (name, answer.text)
        if not path.endswith("/mcp"):
            promised = document["paths"][re.sub(r":(\w+)", r"{\1}", template)][method.lower()]["responses"]
            media_type = answer.headers["content-type"].partition(";")[0]
            schema = promised[str(answer.status_code)]["content"][media_type]["schema"]
            jsonschema.validate(answer.json() if "json" in media_type else answer.text, document | schema)


def test_every_tool_answers(server, library, desk, gazette):
    known, session = furnish(server, library, desk, gazette), None
    for name, arguments in tools(known):
        answer = server.tool(
            f"unbrowse.{name}", **arguments | ({"sessionId": session} if "sessionId" in arguments else {})
        )
        assert "error" not in answer and "learnError" not in answer, (name, answer)
        session = answer.get("sessionId", session)
    for path in ("/mcp?q=find+books", "/api/mcp?q=find+books"):
        listed = {tool["title"] for tool in server.rpc("tools/list", {}, path)["result"]["tools"]}
        assert {f"unbrowse.{name}" for name, _ in tools(known)} <= listed


def test_schemathesis_finds_no_fault(home, library, desk, gazette, tmp_path):
    """Set UNBROWSE_TEST_EXAMPLES for a longer search."""
    with unbrowse(home) as server:
        known = furnish(server, library, desk, gazette)
    ids = {"runs": "run", "learned": "tool", "capabilities": "tool", "files": "file", "index": "index"}
    real = {path: f'id = "{known[kind]}"' for path, kind in ids.items()}
    real["sites"] = f'host = "{known["host"]}", tool = "find_books"'
    rule = '[[operations]]\ninclude-path-regex = "^/{}/"\nexclude-method = "DELETE"\nparameters = {{{}}}\n'
    (tmp_path / "schemathesis.toml").write_text("".join(rule.format(*each) for each in real.items()))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    # No host is allowed, so no address that it makes up is reached.
    with unbrowse(home, allow_hosts="") as server:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{server.url}/api/v1/openapi.json",
            "--checks",
            checks,
        ]
        command += ["--header", f"Authorization: Bearer {server.key}", "--seed", "1", "--phases", "fuzzing"]
        command += ["--max-examples", os.environ.get("UNBROWSE_TEST_EXAMPLES", "5"), "--suppress-health-check", "all"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True, check=False
        )
    assert done.returncode == 0 and re.search(r"Tested: [6-9]\d", done.stdout), (
        done.stdout[-6000:] + done.stderr[-2000:]
    )
