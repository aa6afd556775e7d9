"""A sign-in link needs no key and saves a login, so a key that may not change logins never sees one."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from tests.support import jobs
from tests.support.automation import add_workflow, start_batch
from tests.support.club import open_club
from tests.support.club_tasks import learn, record
from tests.support.desk_tasks import now
from tests.support.servers import HTTP
from tests.support.visitors import Visitor

LINK = "/sign-in/"


def guarded_tool(server, desk):
    return server.add(desk.url, slots={"q": {}}, operation={"query": {"q": {"slot": "q"}}}, signIn={"origin": desk.url})


def key_for(server, site):
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": site})
    return replace(server, key=made.json()["key"])


def page_of(server, run):
    return f"{server.url}/console/runs/{run['runId']}"


def views_of(key, run_id, batch_id):
    """All the ways in which a key is shown a run and a batch."""
    paths = [f"/runs/{run_id}", "/runs", f"/batches/{batch_id}", "/batches"]
    views = [key.rest("GET", path).text for path in paths]
    calls = [("inspect", {"runId": run_id}), ("batch", {"batchId": batch_id}), ("batch", {"action": "list"})]
    for name, arguments in calls:
        views.append(json.dumps(key.tool(f"unbrowse_{name}", **arguments)))
        views.append(key.rest("POST", f"/functions/unbrowse_{name}", json=arguments).text)
    with Visitor(base_url=key.console) as person:
        return views + [person.enter(key).get(path).text for path in (paths[0], paths[2])]


@pytest.mark.parametrize("is_a_workflow", [False, True])
def test_a_key_that_only_reads_is_not_shown_another_keys_link(server, desk, is_a_workflow):
    tool, reader = guarded_tool(server, desk), server.with_policy("read")
    batch = start_batch(server, tool, [{"q": "Bo"}])
    if is_a_workflow:
        run = server.run(add_workflow(server, [{"id": "find", "capability": tool, "input": {"q": "Ada"}}]))
    else:
        run = server.run(tool, {"q": "Ada"})
    assert all(LINK in view for view in views_of(server.with_policy("deny"), run["runId"], batch["batchId"]))
    views = views_of(reader, run["runId"], batch["batchId"])
    views += [
        reader.rest("GET", path).text for path in (f"/runs/{run['runId']}/events", f"/batches/{batch['batchId']}/rows")
    ]
    views.append(
        json.dumps(reader.tool("unbrowse_credentials_status", requestId=run["signIn"]["requestId"], waitSeconds=0))
    )
    assert [view for view in views if LINK in view] == []


def test_its_own_run_leads_to_the_console_where_another_key_can_sign_in(server, desk):
    tool = guarded_tool(server, desk)
    for key in (key_for(server, "library.test"), server.with_policy("read")):
        run = key.rest("POST", "/sites/library.test/call/probe", json={"q": "Ada"}).json()
        assert run["signIn"]["url"] == run["requirements"][0]["interactionUrl"] == page_of(server, run)
        assert HTTP.get(run["signIn"]["url"]).status_code == 403
        assert LINK not in json.dumps(now(key, server.run(tool, {"q": "Bo"})))
        with Visitor(follow_redirects=True) as person:
            page = person.enter(server).get(run["signIn"]["url"]).text
        assert "Sign in by hand" in page and (LINK in page) != ("Save the login" in page)
    assert "Save the login" in page  # the link of a key that only reads is refused, whoever has it


def test_a_job_keeps_no_link(agent, model, desk):
    tool = guarded_tool(agent, desk)
    model.script(jobs.run(tool, q="Ada"), "It needs a login.")
    job_id, reader = jobs.work(agent, f"Find Ada at {desk.url}").id, agent.with_policy("read")
    with Visitor(base_url=agent.console) as person:
        page = person.enter(reader).get(f"/jobs/{job_id}").text
    assert "needs_a_person" in page and LINK not in page + json.dumps(jobs.record_of(reader, job_id))


@pytest.mark.parametrize("is_for_a_site", [False, True])
def test_the_link_for_its_own_code_does_not_lead_to_one_for_a_password(server, is_for_a_site):
    with open_club(second_factor="mail") as club:
        tool = learn(server, record(club).har())["id"]
        club.sessions.clear()
        club.devices.clear()
        key = key_for(server, urlsplit(club.url).netloc) if is_for_a_site else server.with_policy("read")
        run = key.rest("POST", "/runs", json={"capability": tool, "input": {"title": "Winter"}}).json()
        assert run["requirements"][0]["kind"] == "verification" and LINK in run["signIn"]["url"]
        assert LINK not in json.dumps(now(server.with_policy("read"), run))
        server.rest("POST", "/logins/remove", json={"origin": club.url})
        with Visitor(follow_redirects=True) as holder:
            page = holder.post(run["signIn"]["url"], data={"code": club.mailbox[-1]})
        assert now(server, run)["requirements"][-1]["kind"] == "authentication"
        assert page.is_client_error and 'name="password"' not in page.text
