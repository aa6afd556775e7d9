"""Goals, their tree, pins and links, on a server with no model."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import desk_tasks
from tests.support.automation import add_schedule, fire, start_batch
from tests.support.goals import add_goal, goal_of, link, links_of, pin, pinned, post
from tests.support.servers import command, unbrowse


def patch(server, goal_id, **changes):
    return server.http("PATCH", f"/v1/goals/{goal_id}", json=changes)


def titles(server, **query):
    return [each["title"] for each in server.http("GET", "/v1/goals", params=query).json()["goals"]]


def test_an_absent_field_stays_and_null_clears(server):
    fields = {"statement": "Fill the shelves", "workspace": "Leeds", "success_criteria": ["Ten"], "tags": ["q1"]}
    goal_id = add_goal(server, " Restock\nnow ", parent_goal_id=add_goal(server, "Grow"), **fields)
    paused = patch(server, goal_id, status="paused").json()
    assert paused == paused | fields | {"title": "Restock now", "status": "paused", "current_plan": None}
    cleared = patch(server, goal_id, parent_goal_id=None, **dict.fromkeys(fields)).json()
    assert [cleared[name] for name in (*fields, "parent_goal_id", "status")] == ["", None, [], [], None, "paused"]
    for name in ("title", "status"):
        assert patch(server, goal_id, **{name: None}).json()["error"].startswith(name)
    assert goal_of(server, goal_id) == cleared


@pytest.mark.parametrize(
    "fields",
    [{"title": " "}, {"title": "x" * 121}, {"statement": "a\0b"}, {"tags": "q1"}, {"parent_goal_id": "goal_none"}],
)
def test_a_bad_field_is_named(server, fields):
    goal_id = add_goal(server)
    for answer in (server.http("POST", "/v1/goals", json={"title": "B"} | fields), patch(server, goal_id, **fields)):
        assert answer.status_code == 400 and answer.json()["error"].startswith(*fields)
        assert "items" not in answer.text
    assert titles(server) == ["Restock"]


def test_a_title_is_used_once_under_a_label_and_lists_are_filtered(server):
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda title: server.http("POST", "/v1/goals", json={"title": title}), ["Café", "CAFÉ"] * 2)
    assert sorted(each.status_code for each in answers) == [201, 409, 409, 409]
    labelled = add_goal(server, "café", workspace="Leeds", tags=["q1"])
    assert patch(server, labelled, workspace=None).status_code == 409
    patch(server, add_goal(server, "Old", tags=["q10"]), status="done")
    assert (
        titles(server, tag="q1") == titles(server, workspace="Leeds") == titles(server, limit=1, offset=1) == ["café"]
    )
    assert titles(server, status="done") == ["Old"] and len(titles(server, status="", tag="")) == 3
    for path in ("?status=odd", "?limit=0", "?tag=%00", f"/{labelled}/tree?depth=11"):
        assert server.http("GET", f"/v1/goals{path}").status_code == 400
    assert server.http("GET", "/v1/goals/a%00").status_code in (400, 404)  # nginx gives the first


def test_a_tree_has_no_cycle_and_a_deleted_goals_children_move_up(server):
    chain = [add_goal(server, "0")]
    for title in "123":
        chain.append(add_goal(server, title, parent_goal_id=chain[-1]))
    assert {patch(server, chain[0], parent_goal_id=each).status_code for each in chain} == {400}
    (child,) = server.http("GET", f"/v1/goals/{chain[0]}/tree?depth=1").json()["tree"]["children"]
    assert child == {"goal": goal_of(server, chain[1]), "children": [], "truncated": True, "direct_child_count": 1}
    assert "truncated" not in server.http("GET", f"/v1/goals/{chain[0]}/tree").text
    pin(server, chain[1])
    link(server, chain[1], "note", "", note="Ask Bo")
    assert server.http("DELETE", f"/v1/goals/{chain[1]}").is_success and pinned(server) is None
    children = server.http("GET", f"/v1/goals/{chain[0]}/children").json()
    assert children == {"parent_goal_id": chain[0], "children": [goal_of(server, chain[2])], "count": 1}


def test_two_moves_at_once_make_no_cycle(server):
    with ThreadPoolExecutor() as pool:
        for number in range(5):
            pair = add_goal(server, f"a{number}"), add_goal(server, f"b{number}")
            moves = pool.map(lambda ids: patch(server, ids[0], parent_goal_id=ids[1]), (pair, pair[::-1]))
            assert sorted(each.status_code for each in moves) == [200, 400]


def test_each_label_has_a_pin_which_a_goal_loses_when_it_ends(server):
    first, second = add_goal(server, "First"), add_goal(server, "Second", workspace="Leeds")
    assert pin(server, first).json()["goal"] == goal_of(server, first)
    assert [(each["id"], each["pinned"]) for each in server.http("GET", "/watch/goals").json()["goals"]] == [
        (second, False), (first, True),
    ]  # fmt: skip
    pin(server, second, workspace="Leeds")
    assert (pinned(server), pinned(server, workspace="Leeds")) == (first, second)
    assert server.http("GET", f"/watch/goals/{second}").json()["pinned"]
    removals = [server.http("DELETE", "/v1/goals/current?workspace=Leeds").json() for _ in range(2)]
    assert removals == [{"workspace": "Leeds", "removed": True}, {"workspace": "Leeds", "removed": False}]
    patch(server, first, status="done")
    assert pin(server, first).status_code == 400
    assert pinned(server) is None and len(server.http("GET", "/watch/goals").json()["goals"]) == 1


def test_nothing_reaches_another_workspace(server, shop):
    other, own = server.in_new_workspace(), add_goal(server)
    theirs, tool = add_goal(other), other.add(f"{shop.url}/products")
    work = {"run": other.run(tool)["runId"], "batch": start_batch(other, tool, [{}])["batchId"]}
    for kind, target_id in (work | {"schedule": add_schedule(other, tool)["scheduleId"]}).items():
        assert post(server, own, "link", kind=kind, target_id=target_id).status_code == 404
        assert "status" not in link(server, own, "recap", target_id)
        their_link = link(other, theirs, kind, target_id)["id"]
    assert post(other, theirs, "link", kind="batch", target_id=work["run"]).status_code == 404
    answers = [server.http(method, f"/v1/goals/{theirs}") for method in ("GET", "PATCH", "DELETE")]
    answers += [server.http("DELETE", f"/v1/goals/{each}/link/{their_link}") for each in (own, theirs)]
    answers += [post(server, theirs, action) for action in ("plan", "link", "start", "recap")]
    assert {each.status_code for each in [*answers, pin(server, theirs)]} == {404}
    assert patch(server, own, parent_goal_id=theirs).status_code == 400
    assert titles(server, workspace=other.workspace) == [] and len(links_of(other, theirs)) == 3


def test_a_recap_follows_the_real_statuses(server, shop, desk):
    goal_id, product = add_goal(server), shop.product_tool(server)
    assert post(server, goal_id, "recap").json()["headline"] == "No work is linked to this goal yet."
    asking = server.run(desk_tasks.teach(server, desk, desk_tasks.add_note), {"customer": "Ada Quill", "text": "Hi"})
    first = link(server, goal_id, "run", asking["runId"])
    assert link(server, goal_id, "run", asking["runId"], note="Ada") == first | {"note": "Ada"}
    for skus in (["0041", "0042"], ["0041", "none"], ["none"]):
        link(server, goal_id, "batch", start_batch(server, product, [{"sku": each} for each in skus])["batchId"])
    schedule = add_schedule(server, product, input={"sku": "none"})
    assert link(server, goal_id, "schedule", schedule["scheduleId"])["status"] == "active"
    fire(server, schedule)
    recap = post(server.with_policy("read"), goal_id, "recap").json()
    batches = "Batches: 1 failed, 1 partial, 1 succeeded."
    assert recap["headline"] == f"Runs: 1 input required. {batches} Schedules: 1 failing."
    assert recap["bullets"][2].endswith("partial (1 of 2 rows succeeded, 1 failed).")
    assert recap["recap_synthesizer"] == "heuristic" and "warning" not in recap
    desk_tasks.answer(server, asking, approval=True)
    server.rest("DELETE", f"/schedules/{schedule['scheduleId']}")
    assert post(server, goal_id, "recap").json()["headline"] == f"Runs: 1 succeeded. {batches} Schedules: 1 deleted."
    assert server.http("DELETE", f"/v1/goals/{goal_id}/link/{first['id']}").is_success
    assert [post(server, goal_id, action).status_code for action in ("plan", "start")] == [503, 503]
    assert len(links_of(server, goal_id)) == 4


def test_a_batch_that_has_finished_is_no_success_if_it_sent_nothing_or_is_in_doubt(trusted, desk):
    goal_id, note = add_goal(trusted), desk_tasks.teach(trusted, desk, desk_tasks.add_note)

    def status(text, **options):
        batch = start_batch(trusted, note, [{"customer": "Ada Quill", "text": text}], **options)
        return link(trusted, goal_id, "batch", batch["batchId"])["status"]

    assert [status("Hi", dryRun=True), status("Hi"), status("Hi")] == ["dry_run", "succeeded", "skipped"]
    desk.fault = lambda request: "before_reset"
    assert status("Lost") == "outcome_unknown"


def test_goals_survive_a_backup_a_restore_and_the_move_to_postgres(home, tmp_path, postgres):
    def stored(server):
        return server.http("GET", f"/watch/goals/{goal_id}").json()

    with unbrowse(home) as server:
        goal_id = add_goal(server, success_criteria=["Ten"])
        patch(server, goal_id, parent_goal_id=add_goal(server, "A younger parent"))
        link(server, goal_id, "note", "", note="Ask Bo")
        pin(server, goal_id)
        before = stored(server)
        assert command(home, "backup", tmp_path / "all.zip").returncode == 0
        server.http("DELETE", f"/v1/goals/{goal_id}")
    target = postgres.new_database()
    assert command(home, "restore", tmp_path / "all.zip").returncode == command(home, "move", target).returncode == 0
    with unbrowse(home, database_url=target, vault_key=(home / "vault.key").read_text()) as moved:
        assert stored(moved) == before and before["pinned"] and before["links"]
