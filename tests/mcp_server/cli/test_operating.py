"""Backups, and the other commands of an operator's day."""

import json
import re
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support import desk_tasks
from tests.support.desk_tasks import ending, now, teach
from tests.support.servers import HTTP, command, unbrowse, wait_until

NOTE = {"customer": "Ada Quill", "text": "Call back"}


def findings(home, **settings):
    ran = command(home, "doctor", "--json", **settings)
    return ran.returncode, {each["name"]: each["status"] for each in json.loads(ran.stdout)["checks"]}


def test_a_backup_of_a_busy_server_restores_whole_and_repeats_no_write(home, tmp_path, desk):
    desk.needs_login, backup, elsewhere = True, tmp_path / "my backup.zip", tmp_path / "elsewhere"
    with unbrowse(home) as server, ThreadPoolExecutor() as pool:
        note, tickets = teach(server, desk, desk_tasks.add_note), server.add(f"{desk.url}/login")
        waiting, before = server.run(note, NOTE), server.run(tickets)
        copying = pool.submit(command, home, "backup", backup, "--with-key")
        for _ in range(2000):
            assert server.run(tickets)["runId"]
            if copying.done():
                break
        assert copying.result().returncode == 0 and backup.stat().st_mode & 0o077 == 0
        assert desk_tasks.answer(server, waiting, approval=True)["status"] == "succeeded"
        assert "unbrowse stop" in command(home, "restore", backup).stderr
        assert "exists already" in command(home, "backup", backup).stderr
    restored = json.loads(command(elsewhere, "restore", backup, "--json").stdout)
    assert restored == {"unfinishedWrites": [waiting["runId"]], "opensVault": True, "earlierData": None}
    desk.sessions.clear()
    with unbrowse(elsewhere, key=None) as started:
        again = replace(started, key=server.key)
        assert now(again, before) == before and ending(now(again, waiting))[1] == "interrupted"
        assert desk_tasks.respond(again, waiting, answers={"approval": True}).is_error and len(desk.received) == 1
        assert again.with_policy("allow").run(note, NOTE | {"text": "Later"})["status"] == "succeeded"


def test_doctor_names_the_writes_that_may_hold_their_examples_content(home):
    edit = {"effect": "write", "method": "PUT", "json": {"name": {"slot": "name"}, "note": ""}}

    def said(**settings):
        checks = json.loads(command(home, "doctor", "--json", **settings).stdout)["checks"]
        return next(each["message"] for each in checks if (each["name"], each["status"]) == ("writes", "note"))

    with unbrowse(home) as server:
        for name, constants in (("frozen", []), ("meant", ["note"])):
            operation = edit | {"constants": constants}
            server.add("https://library.test/books/7", name, operation=operation, slots={"name": {}}, outcome=[])
        from_afar = said(base_url=server.url, api_key=server.key)
    assert said() == from_afar and "learned.library.test.frozen ('note')" in from_afar and "meant" not in from_afar


def test_a_restore_loses_nothing_and_says_when_the_key_is_missing(home, tmp_path):
    with unbrowse(home) as server:
        server.rest("POST", "/logins", json={"origin": "https://shop.test", "username": "a", "password": "hunter22"})
        made = json.loads(command(home, "backup", tmp_path, "--json").stdout)
        assert findings(home) == (
            0,
            dict.fromkeys(("folder", "database", "vault", "server", "address", "writes", "browser"), "ok")
            | {"model": "note", "voice": "note"},
        )
    assert made["needsKey"] and zipfile.ZipFile(made["file"]).namelist() == ["unbrowse.db"]
    whole = (home / "unbrowse.db").read_bytes()
    (cut := tmp_path / "cut.zip").write_bytes(Path(made["file"]).read_bytes()[: made["size"] // 2])
    assert "Nothing was changed" in command(home, "restore", cut).stderr
    assert command(home, "restore", made["file"]).returncode == 0
    assert next(home.glob("before-*/unbrowse.db")).read_bytes() == whole
    bare = tmp_path / "bare"
    said = command(bare, "restore", made["file"]).stdout
    assert "stay shut" in said and "take no new text" in said and "vault remove" in said
    code, found = findings(bare, browser_path="no-such-browser")
    assert (code, found["vault"], found["browser"], found["server"]) == (1, "fail", "fail", "note")


def test_runs_are_logged_and_counted_and_a_stop_lets_a_write_finish(home, desk):
    with unbrowse(home, log_format="json") as server, ThreadPoolExecutor() as pool:
        trusted, note = server.with_policy("allow"), teach(server, desk, desk_tasks.add_note)
        failed, waiting = server.run(note, NOTE | {"customer": "Nobody"}), server.run(note, NOTE)
        assert HTTP.get(f"{server.url}/metrics").status_code == 401
        families = text_string_to_metric_families(server.http("GET", "/metrics").text)
        samples = {
            (each.name, *sorted(each.labels.values())): each.value for family in families for each in family.samples
        }
        assert samples["unbrowse_runs_total", "failed", "http", "not_found"] == 1
        assert samples["unbrowse_unfinished_runs", "input_required"] == 1
        desk.fault = lambda request: "after_hold"
        writing = pool.submit(trusted.run, note, NOTE | {"text": "In flight"})
        wait_until(lambda: desk.received)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "stopping" in server.log)
        desk.released.set()
        assert writing.result()["status"] == "succeeded" and server.process.wait(20) == 0
    lines = [json.loads(line) for line in server.log.splitlines()]
    said = [(line["message"], line.get("runId")) for line in lines]
    assert said == [
        ("serving", None), ("run ended", failed["runId"]), ("run waits", waiting["runId"]),
        ("stopping", None), ("run ended", writing.result()["runId"]), ("stopped", None),
    ]  # fmt: skip
    assert not re.search("Ada Quill|In flight|ub_live_", server.log)


def test_a_stop_answers_whoever_waits_for_a_slow_run(home, desk):
    with unbrowse(home) as server, ThreadPoolExecutor() as pool:
        note, slow = teach(server, desk, desk_tasks.add_note), server.add(f"{desk.url}/tickets")
        desk.fault, desk.read_fault = (
            lambda request: "after_hold",
            lambda request: request.route == "/tickets" and desk.released.wait(20) and None,
        )
        calls = [pool.submit(server.with_policy("allow").run, note, NOTE), pool.submit(server.run, slow)]
        wait_until(lambda: desk.received and "/tickets" in str(desk.reads))
        server.process.terminate()
        assert [call.result()["status"] for call in calls] == ["working"] * 2
        desk.released.set()
