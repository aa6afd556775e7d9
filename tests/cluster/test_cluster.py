"""Several nodes on PostgreSQL. Each test asks one node what it told another."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import anyio
import pytest
from mcp_types import ToolListChangedNotification

from capabilities.egress.rate_limit import SharedRateLimiter
from capabilities.errors import NeverSent
from capabilities.store.database import Database
from mcp_server.settings import Settings
from tests.mcp_server.oauth.test_oauth import status
from tests.mcp_server.tools.test_mcp import connected
from tests.support import desk_tasks
from tests.support.club import open_club
from tests.support.club_tasks import learn, record, titles
from tests.support.cluster import VAULT_KEY, cluster, nodes
from tests.support.desk_tasks import ending, now, teach
from tests.support.earlier_databases import BACK_TO_0011
from tests.support.hars import search_har
from tests.support.programs import chromium
from tests.support.servers import command, free_port, is_listening, unbrowse, wait_until
from tests.support.teacher import Teacher
from tests.support.visitors import Application

NOTE = {"customer": "Ada Quill", "text": "Call back"}
TIMEOUT = 4


@pytest.fixture(scope="module")
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def shared(tmp_path_factory, database_url):
    with cluster(tmp_path_factory.mktemp("cluster"), database_url, 2, node_timeout_seconds=TIMEOUT) as started:
        yield started


@pytest.fixture
def server(shared):
    """Through the proxy."""
    return shared[0].in_new_workspace().with_policy("allow")


@pytest.fixture
def pair(shared, server):
    return [replace(node, key=server.key, workspace=server.workspace) for node in shared[1:]]


def ended(server, run):
    return wait_until(lambda: (found := now(server, run))["status"] not in ("accepted", "working") and found)


def test_nodes_that_start_together_make_everything_once(shared, postgres, database_url):
    assert postgres.ask(database_url, "SELECT count(*) FROM api_keys WHERE name = 'first key'") == [(1,)]
    assert postgres.ask(database_url, "SELECT max(number) FROM revisions WHERE workspace_id = 'public'") == [(1,)]


def test_what_one_node_changes_holds_on_the_other_at_once(pair, library):
    one, other = pair
    for revision in (1, 2, 3):
        tool = one.add(f"{library.url}/api/books?n={revision}")
        assert other.run(tool)["harnessRevision"] == revision
    one.operator.rest("POST", "/operator/quota", json={"workspace": one.workspace, "quota": 5})
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda node: node.rest("POST", "/runs", json={"capability": tool}), pair * 4))
    assert sorted(answer.status_code for answer in answers) == [200] * 2 + [402] * 6
    one.operator.rest("POST", "/operator/hosts", json={"host": "wiki.test", "allowed": True})
    assert "wiki.test" in other.operator.rest("GET", "/operator/hosts").json()["hosts"]
    assert other.rest("GET", "/runs/a%00b").status_code == 404
    assert "Other nodes" in one.operator.rest("POST", "/operator/vault/rotate", json={"newKey": "k" * 40}).text
    one.operator.rest("DELETE", f"/operator/keys/{one.key_id}")
    assert other.rest("GET", "/me").status_code == 401


def test_one_idempotency_key_is_one_write_and_any_node_streams_it(pair, desk):
    note = teach(pair[0], desk, desk_tasks.add_note)
    desk.fault = lambda request: "after_hold"
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda node: node.run(note, NOTE, idempotencyKey="k", deadlineMs=0), pair * 3))
        path, accept = f"/runs/{runs[0]['runId']}/events", {"Accept": "text/event-stream"}
        streams = [pool.submit(node.rest, "GET", path, headers=accept) for node in pair]
        wait_until(lambda: desk.received)
        desk.released.set()
        assert all('"status": "succeeded"' in stream.result().text for stream in streams)
    assert len({run["runId"] for run in runs}) == len(desk.received) == 1


def test_a_cancel_reaches_the_node_that_has_the_run(pair, desk):
    desk.read_fault = lambda request: desk.released.wait(30) and None
    run = pair[0].run(pair[0].add(f"{desk.url}/tickets"), deadlineMs=50)
    pair[1].rest("POST", f"/runs/{run['runId']}/cancel")
    assert ended(pair[1], run)["status"] == "cancelled"


def test_calls_on_every_node_share_one_sign_in_and_one_code(pair, home, database_url):
    with open_club(second_factor="email") as club, ThreadPoolExecutor(6) as pool:
        tool = learn(pair[0], record(club).har())["id"]
        club.sessions.clear()
        club.devices.clear()
        club.tries.clear()
        runs = list(pool.map(lambda node: node.run(tool, {"title": "Winter"}), pair * 3))
        assert [desk_tasks.asked(run)[0]["kind"] for run in runs] == ["verification"] * 6
        for node, code in zip(pair, ("000000", club.mailbox[-1]), strict=True):
            desk_tasks.answer(node, ended(node, runs[0]), code=code)
        assert [len(titles(ended(pair[0], run))) for run in runs] == [2] * 6 and club.tries == [True]
    assert "is not the key" in command(home, "serve", database_url=database_url, vault_key="x" * 40).stderr


@pytest.mark.anyio
async def test_a_2025_session_and_oauth_need_no_stickiness(server, pair, library):
    heard = anyio.Event()

    async def on_message(message):
        if isinstance(message, ToolListChangedNotification):
            heard.set()

    async with connected(server, "/mcp", "legacy", message_handler=on_message) as client:
        for count, node in enumerate(pair):
            before, heard = len((await client.list_tools()).tools), anyio.Event()
            await anyio.to_thread.run_sync(node.add, library.url, f"tool{count}")
            with anyio.fail_after(30):
                await heard.wait()
            assert len((await client.list_tools()).tools) == before + 1
    application = Application(server)
    tokens = application.refresh(application.connect())
    assert [status(node, tokens) for node in pair] == [200, 200]


def test_a_lesson_finds_its_upload_and_its_job_on_another_node(pair, library):
    file_id = pair[0].rest("POST", "/files?name=a.har", json=search_har(library.url)).json()["id"]
    lesson = {"fileIds": [file_id], "inputs": {"query": "silent river"}}
    job = pair[1].rest("POST", "/learn", json=lesson, headers={"Prefer": "respond-async"}).json()["jobId"]
    assert wait_until(lambda: pair[0].rest("GET", f"/learn/{job}").json().get("capability"))["lifecycle"] == "validated"
    wait_until(lambda: not list((pair[0].home / "uploads").iterdir()))
    assert pair[0].http("GET", f"/node/recordings?id={file_id}").status_code == 404


def test_a_browser_on_another_machine_stays_behind_the_gate_and_any_node_drives_it(
    pair, database_url, library, tmp_path
):
    port = free_port()
    flags = ["--headless", "--no-sandbox", f"--remote-debugging-port={port}", f"--user-data-dir={tmp_path}/profile"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    settings = {"browser_url": f"http://127.0.0.1:{port}", "browser_path": "none", "allow_hosts": library.url}
    with (
        subprocess.Popen([chromium(), *flags], stderr=subprocess.DEVNULL, start_new_session=True) as browser,
        nodes(tmp_path, database_url, [0], node_timeout_seconds=TIMEOUT, **settings) as (third,),
    ):
        try:
            wait_until(lambda: is_listening(port))
            with Teacher(replace(third, key=pair[0].key), library.url) as teacher:
                teacher.server = pair[0]
                teacher.act("fill", "Find a book", value="silent", name="query")
                teacher.server = pair[1]
                assert "Silent River" in teacher.act("click", "Find")["text"]
                assert teacher.attempt("goto", value=f"{pair[0].url}/health")["error"]["code"] == "destination_refused"
        finally:
            os.killpg(browser.pid, signal.SIGKILL)


def test_a_paused_nodes_write_is_taken_over_and_never_sent_again(pair, desk, database_url, postgres, tmp_path):
    survivor, note = pair[0], teach(pair[0], desk, desk_tasks.add_note)
    with nodes(tmp_path, database_url, [0], node_timeout_seconds=TIMEOUT) as (started,):
        third = replace(started, key=survivor.key)
        own_id = postgres.ask(database_url, "SELECT id FROM nodes WHERE url = %s", third.url)[0][0]

        def held_by_it(text):
            """The queue may give a run to any node, but nearly always to the one that took the call."""
            for attempt in range(20):
                sent = len(desk.received)
                run = third.run(note, NOTE | {"text": f"{text} {attempt}"}, deadlineMs=0)
                wait_until(lambda sent=sent: len(desk.received) > sent)
                if postgres.ask(database_url, "SELECT node_id FROM runs WHERE id = %s", run["runId"]) == [(own_id,)]:
                    return run
            raise AssertionError("The node never got a run.")

        desk.fault = lambda request: "after_hold" if "Lands" in str(request.data) else "before_hold"
        landed, lost = held_by_it("Lands"), held_by_it("Hangs")
        third.process.send_signal(signal.SIGSTOP)
        try:
            assert [ended(survivor, run)["status"] for run in (landed, lost)] == ["succeeded", "outcome_unknown"]
            refused = survivor.rest("POST", f"/runs/{lost['runId']}/reconcile", json={"outcome": "not_landed"})
            assert refused.json()["error"]["code"] == "still_working"
        finally:
            third.process.send_signal(signal.SIGCONT)
        wait_until(lambda: postgres.ask(database_url, "SELECT 1 FROM nodes WHERE id = %s", own_id))
        desk.released.set()
        wait_until(lambda: third.rest("POST", f"/runs/{lost['runId']}/reconcile").json()["status"] == "succeeded")

        desk.fault, desk.read_fault = lambda request: None, lambda request: desk.released.wait(30) and None
        desk.released.clear()
        unsent = third.run(note, NOTE, deadlineMs=200)
        third.process.kill()
        desk.released.set()
        assert ended(survivor, unsent)["status"] == "succeeded"
    assert len({str(data) for _, _, data in desk.received}) == len(desk.received)


def test_a_restart_of_the_database_is_a_clear_error_and_loses_nothing(pair, desk, postgres):
    note, tickets = teach(pair[0], desk, desk_tasks.add_note), pair[0].add(f"{desk.url}/tickets")
    desk.fault, before = lambda request: "after_hold", pair[0].run(tickets)
    writing = pair[0].run(note, NOTE, deadlineMs=0)
    wait_until(lambda: desk.received)
    postgres.crash()
    try:
        desk.released.set()
        refused = pair[1].rest("POST", "/runs", json={"capability": tickets})
        assert (refused.status_code, refused.json()["error"]["code"]) == (503, "storage_unavailable")
        assert [pair[1].http("GET", path).status_code for path in ("/health", "/ready")] == [200, 503]
        assert refused.headers["retry-after"] and str(postgres.port) not in refused.text
    finally:
        postgres.start()
    assert now(pair[1], before) == before and ending(ended(pair[1], writing)) == ("succeeded", None)
    assert [node.run(note, NOTE | {"text": node.url})["status"] for node in pair] == ["succeeded"] * 2
    assert len(desk.received) == 3


@pytest.mark.anyio
async def test_a_site_is_paced_for_all_nodes_together(database_url):
    databases = [Database(Settings(database_url=database_url).database) for _ in range(2)]
    one, other = (SharedRateLimiter(0.001, each) for each in databases)
    try:
        for pacer in (one, other, one, other, one):
            await pacer.wait_for("shop.test")
        with pytest.raises(NeverSent, match="Too many calls"):
            await other.wait_for("shop.test")
        await other.wait_for("another.test")
    finally:
        for each in databases:
            each.close()


def test_a_home_moves_to_postgres_and_is_backed_up_from_there(home, tmp_path, desk, postgres, shared, database_url):
    desk.needs_login, target = True, postgres.new_database()
    with unbrowse(home) as server:
        waiting = server.run(teach(server, desk, desk_tasks.add_note), NOTE)
        file = server.rest("POST", "/files?name=a.bin", content=b"\0\xff").json()["id"]
    assert "has been used" in command(home, "move", database_url).stderr
    assert json.loads(command(home, "move", target, "--json").stdout)["rows"] > 30
    assert f"This home's data is in {target}" in command(home, "backup", tmp_path).stderr
    assert not (home / "unbrowse.db").exists()
    assert "UNBROWSE_VAULT_KEY" in command(home, "serve", database_url=target).stderr
    desk.sessions.clear()
    with unbrowse(home, database_url=target, vault_key=(home / "vault.key").read_text()) as moved:
        assert now(moved, waiting) == waiting and moved.rest("GET", f"/files/{file}").content == b"\0\xff"
        done = desk_tasks.answer(moved, waiting, approval=True)
        assert done["status"] == "succeeded"
        assert command(home, "backup", tmp_path / "all.zip", database_url=target).returncode == 0
    again = postgres.new_database()
    assert "stay shut" in command(home, "restore", tmp_path / "all.zip", database_url=again, vault_key=VAULT_KEY).stdout
    assert postgres.ask(again, "SELECT status FROM runs WHERE id = %s", done["runId"]) == [("succeeded",)]


def test_a_key_s_rate_holds_for_all_nodes_together(tmp_path, postgres):
    with nodes(tmp_path, postgres.new_database(), [free_port(), free_port()], rate_limit=200) as (one, other):
        assert all(one.rest("GET", "/me").is_success for _ in range(150))
        left = sum(other.rest("GET", "/me").is_success for _ in range(150))
    assert 50 <= left < 150


def test_a_release_that_must_migrate_refuses_to_start_beside_an_earlier_one(tmp_path, home, postgres):
    url = postgres.new_database()
    with nodes(tmp_path, url, [free_port()]) as (running,):
        postgres.ask(url, "UPDATE alembic_version SET version_num = '0011' RETURNING 1")
        said = command(home, "serve", database_url=url, vault_key=VAULT_KEY).stderr
        assert f"an earlier one is using at {running.url}" in said
    for statement in BACK_TO_0011:
        postgres.ask(url, statement)
    with nodes(tmp_path, url, [free_port()]) as (upgraded,):
        assert upgraded.rest("GET", "/me").is_success
