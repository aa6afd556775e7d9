"""Who may write, and what an approval is worth."""

import json
import re

import pytest

from tests.support import desk_tasks
from tests.support.desk_tasks import answer, asked, effects, ending, now, respond, shown, teach
from tests.support.hars import entry, har
from tests.support.servers import wait_until
from tests.support.teacher import Teacher
from tests.support.visitors import Visitor

NOTE = {"customer": "Ada Quill", "text": "Call <b>back</b>"}


@pytest.fixture
def note(server, desk):
    return teach(server, desk, desk_tasks.add_note)


@pytest.fixture
def owner(server):
    """A browser that has opened the operator's one-time link."""
    with Visitor() as browser:
        yield browser.enter(server.operator)


def test_a_write_first_shows_what_it_will_send_and_where(server, desk, note):
    run = server.run(note, NOTE)
    (approval,) = asked(run)
    write = {"method": "POST", "url": f"{desk.url}/api/notes", "body": {"customerId": 1, "body": NOTE["text"]}}
    assert approval["kind"] == "approval" and write.items() <= approval["writes"][0].items()
    assert 'customer: "Ada Quill"' in approval["reason"]
    assert effects(run) == ["unstarted"] and respond(server, run).status_code == 422 and desk.received == []
    done = respond(server, run, responses=[{"requirementId": approval["id"], "action": "accept"}]).json()
    assert done["status"] == "succeeded"
    assert answer(server, server.run(note, NOTE), approval=False)["status"] == "cancelled" and len(desk.received) == 1


def test_an_approval_does_not_cover_another_target(server, desk, note):
    run = server.run(note, NOTE)
    desk.customers[0]["id"] = 8
    again = answer(server, run, approval=True)
    assert asked(again)[0]["writes"][0]["body"]["customerId"] == 8 and desk.received == []


def test_a_token_is_hidden_and_fetched_again_after_the_wait(server, desk):
    run = server.run(teach(server, desk, desk_tasks.new_ticket), {"title": "Fan", "priority": "Low"})
    assert desk.token not in json.dumps(run)
    desk.new_token()
    assert answer(server, run, approval=True)["status"] == "succeeded"


def test_a_denied_key_cannot_write_or_raise_its_rights(server, desk, note):
    denied, waiting = server.with_policy("deny"), server.run(note, NOTE)
    assert ending(denied.run(note, NOTE)) == ("failed", "forbidden")
    assert ending(denied.run(note, NOTE, authorizationRef="grant_1")) == ("failed", "forbidden")
    assert respond(denied, waiting, answers={"approval": True}).status_code == 403
    for path, body in ((f"/keys/{denied.key_id}/policy", {"policy": "allow"}), ("/grants", {})):
        assert denied.rest("POST", f"/operator{path}", json=body).status_code == 403
    disguised = server.rest("GET", f"/learned/{note}/harness.yaml").text.replace("effect: write", "effect: read")
    disguised = re.sub(r"\n *(additive: true|appears: new|fallback: true)", "", disguised)
    assert denied.rest("POST", "/learned", content=disguised).status_code == 403
    as_search = entry(
        f"{desk.url}/api/notes", [{"body": "xyz"}] * 2, "POST", {"customerId": 1, "body": "xyz", "q": "xyz"}
    )
    lesson = {"har": har(as_search), "inputs": {"text": "xyz"}, "effect": "read"}
    assert denied.rest("POST", "/learn", json=lesson).status_code == 403 and desk.received == []


def test_a_policy_that_is_tightened_holds_for_a_run_that_waits(server, desk, note):
    agent = server.with_policy("ask")
    run = agent.run(note, NOTE)
    server.operator.rest("POST", f"/operator/keys/{agent.key_id}/policy", json={"policy": "owner"})
    assert asked(answer(agent, run, approval=True))[0]["sourceAuthority"] == ["owner"] and desk.received == []


def test_a_grant_is_for_one_key_and_one_revision_of_one_tool(server, desk, note):
    agent, other_tool = server.with_policy("deny"), teach(server, desk, desk_tasks.send_message)

    def grant():
        wanted = {"keyId": agent.key_id, "capability": note}
        return server.operator.rest("POST", "/operator/grants", json=wanted).json()["ref"]

    ref, revoked = grant(), grant()
    assert agent.tool("unbrowse_run", capability=note, input=NOTE, authorizationRef=ref)["status"] == "succeeded"
    server.operator.rest("DELETE", f"/operator/grants/{revoked}")
    refused = [agent.run(note, NOTE, authorizationRef=revoked), server.run(note, NOTE, authorizationRef=ref)]
    refused.append(agent.run(other_tool, {"text": "Hi"}, authorizationRef=ref))
    agent.rest("POST", "/learned", content=agent.rest("GET", f"/learned/{note}/harness.yaml").text)
    refused.append(agent.run(note, NOTE, authorizationRef=ref))
    assert {ending(run) for run in refused} == {("failed", "forbidden")} and len(desk.received) == 1


def test_only_the_owner_approves_for_such_a_key_or_declares_not_landed(server, desk, note, owner):
    agent = server.with_policy("owner")
    run = agent.run(note, NOTE)
    page = asked(run)[0]["interactionUrl"]
    assert [respond(key, run, answers={"approval": True}).status_code for key in (agent, server)] == [403, 403]
    by_link = agent.http(
        "POST", page.removeprefix(server.url), data={"action": "accept", "revision": run["stateRevision"]}
    )
    forged = owner.post(page, data=owner.fields(page) | {"action": "accept"}, headers={"origin": desk.url})
    assert (by_link.status_code, forged.status_code, desk.received) == (403, 403, [])
    assert (
        "Call &lt;b&gt;back" in owner.get(page, follow_redirects=True).text
        and run["runId"] in owner.get(server.console).text
    )
    desk.fault = lambda request: "before_reset"
    owner.press(page, "accept")
    assert (
        wait_until(lambda: "Why it is in doubt" in owner.get(page, follow_redirects=True).text)
        and len(desk.received) == 1
    )
    assert agent.rest("POST", f"/runs/{run['runId']}/reconcile", json={"outcome": "not_landed"}).status_code == 403
    owner.press(page, "not_landed")
    assert ending(now(agent, run)) == ("failed", "not_landed")


def test_a_denied_key_signs_in_and_reads_in_the_browser_but_sends_nothing(server, desk):
    desk.needs_login, agent = True, server.with_policy("deny")
    server.rest("POST", "/logins", json={"origin": desk.url, "username": "ada", "password": desk_tasks.PASSWORD})
    with Teacher(agent, f"{desk.url}/tickets") as teacher:
        teacher.act("autofill")
        teacher.act("click", "Log in")
        assert "may not write" in teacher.act("click", "Close")["notices"][0]
        teacher.act("goto", value="/app")
        assert "POST" in teacher.act("click", "Save")["notices"][0]
        teacher.act("click", "Shout")
        with Teacher(server, f"{desk.url}/login") as free:
            assert agent.tool("unbrowse_browse_snapshot", sessionId=free.session)["error"]["code"] == "forbidden"
    assert desk.received == [] and "/socket" not in [path for _, path, _ in desk.reads]


def test_the_owner_lets_one_browser_write_through(server, desk, owner):
    with Teacher(server.with_policy("owner"), f"{desk.url}/app") as teacher:
        teacher.act("fill", "Note", value="Call back", name="text")
        page = re.search(r"http\S+/console/held/\w+", teacher.act("click", "Save")["notices"][0])[0]
        assert "Call back" in owner.press(page, "accept").text and desk.received == []
        for text in ("Something else", "Call back", "Call back"):
            teacher.act("fill", "Note", value=text)
            teacher.act("click", "Save")
        assert wait_until(lambda: desk.notes) and [note["body"] for note in desk.notes] == ["Call back"]
        finished = teacher.call("finish", inputs={"text": "Call back"})
    assert finished["capability"]["unexplained"] == {"customer_id": 1} and len(finished["knownEffects"]) == 1


def test_tools_say_whether_they_write(server, desk, note):
    server.rest("POST", "/learn", json=shown(desk, desk_tasks.delete_customer))
    server.add(f"{desk.url}/tickets")
    tools = {tool["title"]: tool["annotations"] for tool in server.rpc("tools/list", {})["result"]["tools"]}
    hints = {name: (tools[name]["readOnlyHint"], tools[name]["destructiveHint"]) for name in tools}
    assert [hints[name] for name in ("probe", "add_note", "delete_customer", "unbrowse.run")] == [
        (True, False), (False, False), (False, True), (False, True),
    ]  # fmt: skip


def test_a_browser_write_that_the_owner_let_through_is_not_repeated_when_its_connection_breaks(server, desk, owner):
    with Teacher(server.with_policy("owner"), f"{desk.url}/app") as teacher:
        teacher.act("fill", "Note", value="Call back")
        owner.press(re.search(r"http\S+/console/held/\w+", teacher.act("click", "Save")["notices"][0])[0], "accept")
        desk.fault = lambda request: "after_close"
        notices = teacher.act("click", "Save").get("notices", [])
    assert len(desk.received) == 1 and "may have landed" in notices[0]
