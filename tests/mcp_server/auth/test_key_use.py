"""What is shown of a key's use, and what ends with the key."""

import time
from dataclasses import replace

import pytest

from tests.support.desk_tasks import now
from tests.support.servers import HTTP, wait_until


def new_key(server, **wanted):
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, **wanted}).json()
    return replace(server, key=made["key"]), made


def last_use(server, made):
    keys = server.operator.rest("GET", "/operator/keys").json()["keys"]
    return next(each["lastUsedAt"] for each in keys if each["id"] == made["id"])


def test_a_keys_last_use_is_stored_once_for_many_requests(server, library, request):
    (agent, made), tool, began = new_key(server), server.add(library.url), int(time.time() * 1000)
    assert last_use(server, made) is None
    agent.rest("GET", "/me")
    first = wait_until(lambda: last_use(server, made))
    assert first >= began
    assert agent.run(tool)["status"] == "succeeded"
    assert last_use(server, made) == first or request.config.getoption("nodes")  # each node notes it once


def test_runs_are_listed_with_their_keys_name(server, library):
    (named, _), (unnamed, made), tool = new_key(server, name="Night shift"), new_key(server), server.add(library.url)
    for each in (named, unnamed):
        each.run(tool)
    assert [run["keyName"] for run in server.rest("GET", "/runs").json()["runs"]] == [made["hint"], "Night shift"]


def test_a_revoked_keys_links_stop_working_and_its_waiting_runs_end(server, desk):
    (agent, made), tool = new_key(server), server.add(desk.url, signIn={"origin": desk.url})
    its_run, anothers = agent.run(tool), server.run(tool)
    links = [its_run["signIn"]["url"], agent.tool("unbrowse_credentials_request", origin=desk.url)["url"]]
    console_link = agent.rest("POST", "/console/links").json()["url"]
    assert [HTTP.get(link).status_code for link in links] == [200, 200]
    server.operator.rest("DELETE", f"/operator/keys/{made['id']}")
    for link in links:
        typed = {"username": "ada", "password": "Tr0ub4dor&3-horse", "action": "save"}
        assert HTTP.get(link).status_code == HTTP.post(link, data=typed).status_code == 404
    assert HTTP.get(console_link).status_code == 403 and server.rest("GET", "/logins").json()["logins"] == []
    assert [now(server, run)["status"] for run in (its_run, anothers)] == ["cancelled", "input_required"]


@pytest.mark.parametrize("name", ["two words", "a/b", "..", "line\n", "x" * 65])
def test_a_bad_workspace_name_is_refused_in_plain_words(server, name):
    refused = server.operator.rest("POST", "/operator/keys", json={"workspace": name}).json()["error"]
    assert refused["message"].startswith("workspace: use up to 64 letters") and "^" not in refused["message"]
