"""Only verified successes count, once each, and a quota holds."""

from concurrent.futures import ThreadPoolExecutor

from tests.support import desk_tasks
from tests.support.desk_tasks import answer
from tests.support.servers import unbrowse

NOTE = {"customer": "Ada Quill", "text": "Call back"}


def used(server):
    return server.rest("GET", "/usage").json()


def limit(server, quota):
    server.operator.rest("POST", "/operator/quota", json={"workspace": server.workspace, "quota": quota})


def test_only_verified_successes_count(trusted, gazette, desk):
    good, bad = trusted.add(gazette.url), trusted.add(f"{gazette.url}/gone", "gone")
    runs = [trusted.run(good, idempotencyKey="once") for _ in range(2)] + [
        trusted.run(bad),
        trusted.do("water the ferns"),
    ]
    trusted.tool(runs[0]["capabilityId"])
    trusted.rest("POST", "/sites/library.test/call/probe")
    doubted = trusted.run(desk_tasks.teach(trusted, desk, desk_tasks.send_message), {"text": "Hi"})
    assert trusted.tool("unbrowse.reconcile", runId=doubted["runId"], outcome="landed")["status"] == "succeeded"
    assert trusted.tool("unbrowse.usage") | {"month": ""} == {
        "month": "", "verifiedCalls": 3, "renderedRuns": 0, "passthrough": {"value": 0, "currency": "USD"},
        "quota": None, "remaining": None,
    }  # fmt: skip
    assert used(trusted.in_new_workspace())["verifiedCalls"] == 0


def test_a_quota_holds_under_concurrent_calls(server, gazette):
    tool = server.add(gazette.url)
    limit(server, 7)
    assert server.run(server.add(f"{gazette.url}/gone", "gone"))["status"] == "failed"
    first = server.run(tool, idempotencyKey="first")
    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(lambda _: server.rest("POST", "/runs", json={"capability": tool}), range(30)))
    assert sorted(each.status_code for each in answers) == [200] * 6 + [402] * 24 and gazette.paths.count("/") == 7
    assert (used(server)["verifiedCalls"], used(server)["remaining"]) == (7, 0)
    assert server.tool(tool)["error"]["code"] == "quota_exceeded"
    assert server.run(tool, idempotencyKey="first")["runId"] == first["runId"]
    assert server.rest("POST", "/operator/quota", json={"workspace": server.workspace}).status_code == 403
    assert (
        "none" in server.cli("quota", "--workspace", server.workspace, "--remove").stdout
        and server.run(tool)["verified"]
    )


def test_a_waiting_write_keeps_its_place_in_the_quota(server, gazette, desk):
    read, write = server.add(gazette.url), desk_tasks.teach(server, desk, desk_tasks.add_note)
    limit(server, 1)
    waiting = server.run(write, NOTE)
    assert "held by 1 unfinished" in server.run(read)["error"]["message"]
    assert answer(server, waiting, approval=True)["verified"] and used(server)["remaining"] == 0


def test_a_rendered_run_costs_the_operators_price_and_usage_outlives_its_runs(home, gazette):
    visit = {"actions": [{"action": "click", "role": "link", "name": "About"}]}
    with unbrowse(home, render_price=0.1, currency="EUR", quota=50) as server:
        tool = server.add(gazette.url, operation=visit)
        costs = [server.run(tool)["cost"]["passthrough"] for _ in range(3)]
        failed = server.run(
            server.add(gazette.url, "wrong", operation=visit, outcome=[{"from": "get", "css": "video"}])
        )
        assert costs == [{"value": 0.1, "currency": "EUR"}] * 3 and "passthrough" not in failed["cost"]
    with unbrowse(home, render_price=9, currency="EUR", quota=50, keep_runs_days=1e-9) as server:
        usage = used(server)
        assert (usage["renderedRuns"], usage["passthrough"]["value"], usage["remaining"]) == (3, 0.3, 47)
        assert "3, costing 0.3 EUR" in server.cli("usage").stdout
