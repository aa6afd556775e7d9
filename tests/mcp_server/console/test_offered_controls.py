"""A page offers a key only what that key may do, and says why the rest is missing."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support import desk_tasks, jobs
from tests.support.automation import act, add_schedule, start_batch
from tests.support.desk_tasks import teach
from tests.support.visitors import Visitor

NOTE = {"customer": "Ada Quill", "text": "Call back"}


@pytest.fixture
def server(agent):
    """No owner looks at this one, so what is left waiting is in nobody's way."""
    return agent


def offered(key, path):
    """The page's buttons that change something or lead to a change, and its text."""
    with Visitor(base_url=key.console, follow_redirects=True) as person:
        answer = person.enter(key).get(path)
    assert answer.status_code == 200, path
    main = LexborHTMLParser(answer.text).css_first("main")
    return [each.text(strip=True) for each in main.css("form[method=post] button:not(.copy), a.button")], main.text()


def path_of(run):
    return f"/runs/{run['runId']}"


@pytest.fixture
def writes(server, desk):
    """The pages of a write tool, and of another key's work with it."""
    note, trusted = teach(server, desk, desk_tasks.add_note), server.with_policy("allow")
    pages = {
        "tool": f"/tools/{note}",
        "done": path_of(trusted.run(note, NOTE)),
        "approval": path_of(server.run(note, NOTE | {"text": "Later"})),
        "question": path_of(server.run(note, {"text": "For whom?"})),
        "batch": f"/batches/{start_batch(server, note, [NOTE | {'text': 'A row'}])['batchId']}",
    }
    pages["schedule"] = f"/schedules/{add_schedule(server, server.add(desk.url), cron='0 3 1 1 *')['scheduleId']}"
    cancelled = act(server, start_batch(server, note, [NOTE | {"text": "No row"}]), "cancel")
    desk.fault = lambda request: "before_502"
    doubt = trusted.run(note, NOTE | {"text": "Lost"})
    return pages | {"cancelled": f"/batches/{cancelled['batchId']}", "doubt": path_of(doubt)}


def test_a_key_that_only_reads_is_offered_nothing_that_it_would_be_refused(server, model, desk, writes):
    guarded = server.add(desk.url, "guarded", signIn={"origin": desk.url})
    signing_in = path_of(server.run(guarded))
    login = server.rest("POST", "/logins", json={"origin": "https://shop.test", "password": "Tr0ub4dor&3-horse"}).json()
    model.script(jobs.run(guarded), "It needs a login.")
    paths = [*writes.values(), signing_in, f"{signing_in}/by-hand", f"{writes['tool']}/forget", "/teach", "/learn"]
    paths += ["/logins", "/logins/by-hand", f"/logins/{login['login']['ref'].removeprefix('vault://')}"]
    paths += ["/jobs", f"/jobs/{jobs.work(server, f'Read {desk.url}').id}"]
    reader = server.with_policy("read")
    for path in paths:
        buttons, text = offered(reader, path)
        assert buttons == [] != offered(server, path)[0], path
        assert "only reads" in text or path == writes["done"], path
    assert "Waiting for you" in offered(server, "/runs")[1] and "Waiting for you" not in offered(reader, "/runs")[1]


def test_a_key_that_only_reads_is_offered_reads_and_its_own_runs(server, desk):
    tool = server.add(f"{desk.url}/api/customers", slots={"q": {}}, operation={"query": {"q": {"slot": "q"}}})
    reader = server.with_policy("read")
    assert offered(reader, f"/tools/{tool}")[0] == ["Run"]
    assert offered(reader, path_of(server.run(tool, {"q": "Ada"})))[0] == ["Run again"]
    assert offered(reader, path_of(reader.run(tool)))[0] == ["Continue", "Decline"]
    assert "Waiting for you" in offered(reader, "/runs")[1]


@pytest.mark.parametrize("policy", ["owner", "deny"])
def test_a_restricted_key_is_offered_no_say_in_another_keys_write(server, writes, policy):
    key = server.with_policy(policy)
    expected = {"approval": ["Cancel the run"], "question": ["Cancel the run"], "batch": ["Cancel the batch"]}
    for name, buttons in (expected | {"cancelled": [], "schedule": [], "doubt": ["Read the site again"]}).items():
        shown, text = offered(key, writes[name])
        assert shown == buttons and "may not write by itself" in text, name
    assert ("Run" in offered(key, writes["tool"])[0]) == (policy == "owner")
