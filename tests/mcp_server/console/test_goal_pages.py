"""The goals' pages, in Chromium."""

import pytest
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support import desk_tasks
from tests.support.automation import add_schedule, start_batch
from tests.support.goals import add_goal, goal_of, link, links_of, pin, pinned, post
from tests.support.jobs import work
from tests.support.visitors import Visitor


@pytest.fixture
def server(agent):
    return agent


def test_a_goal_is_added_planned_pinned_and_given_a_job(owner, agent, model):
    model.script(f"1. Count them\n2. Say {MARKUP}", "Ten.")
    visit(owner, "Goals")
    owner.locator("[name=title]").fill(MARKUP)
    owner.get_by_label("Success criteria").fill("Ten kettles\n\nNo trays")
    press(owner, "Add the goal")
    press(owner, "Ask for a plan")
    shows(owner, "Count them")
    press(owner, "Pin")
    visit(owner, "Use as the task: step 2")
    expect(owner.locator("[name=task]")).to_have_value(f"Say {MARKUP}")
    press(owner, "Start the job")
    expect(owner.locator("h1")).to_contain_text("complete")
    shows(owner, f"Goal: {MARKUP}")
    visit(owner, MARKUP)
    shows(owner, "Jobs: 1 complete.")
    shows(owner, "the model's word alone")
    expect(owner.locator("td .badge.good")).to_have_count(0)
    goal_id = pinned(agent)
    visit(owner, "Add a sub-goal")
    owner.locator("[name=title]").fill(MARKUP)
    press(owner, "Add the goal")
    shows(owner, "has that title already")
    owner.locator("[name=title]").fill("Kettles")
    press(owner, "Add the goal")
    shows(owner, f"Part of {MARKUP}")
    assert goal_of(agent, goal_id)["success_criteria"] == ["Ten kettles", "No trays"]
    for path in ("/goals", f"/goals/{goal_id}", "/jobs", f"/jobs/{links_of(agent, goal_id)[0]['target_id']}"):
        check_accessibility(owner, agent.console + path)


def test_a_steps_links_stand_apart(owner, agent, model, shop):
    tool, goal_id = shop.product_tool(agent), add_goal(agent)
    model.script(f"1. Look it up [{tool}]")
    post(agent, goal_id, "plan")
    owner.set_viewport_size({"width": 390, "height": 800})
    owner.goto(f"{agent.console}/goals/{goal_id}")
    shows(owner, "Look it up Its tool · Use as the task")


def test_statuses_keep_up_and_what_is_being_typed_stays(owner, agent, model, desk, shop):
    goal_id, product = add_goal(agent), shop.product_tool(agent)
    asking = agent.run(desk_tasks.teach(agent, desk, desk_tasks.add_note), {"customer": "Ada Quill", "text": "Hi"})
    batch, schedule = (
        start_batch(agent, product, [{"sku": "0041"}, {"sku": "no"}]),
        add_schedule(agent, product, input={"sku": "0041"}),
    )
    owner.goto(f"{agent.console}/goals/{goal_id}")
    for target, shown in (
        (f"{agent.console}/runs/{asking['runId']}?a=b", "Runs: 1 input required."),
        (batch["batchId"], "1 of 2 rows succeeded"),
        (schedule["scheduleId"], "no run yet"),
        ("run_none", "has no run with that id"),
    ):
        owner.get_by_label("Job, run, batch or schedule").fill(target)
        press(owner, "Link")
        shows(owner, shown)
    owner.locator("[name=note]").fill("Half a thought")
    desk_tasks.answer(agent, asking, approval=True)
    expect(owner.locator("td .badge.good")).to_have_text("succeeded")
    model.script("Done.")
    work(agent, "Say so", goal_id=goal_id)
    shows(owner, "There are new links.")
    expect(owner.locator("[name=note]")).to_have_value("Half a thought")
    owner.get_by_role("button", name="Unlink").first.click()
    expect(owner.locator("main")).not_to_contain_text("no run yet")


def test_an_older_page_changes_nothing_and_keeps_what_was_typed(owner, agent):
    parent = add_goal(agent, "Grow")
    goal_id = add_goal(agent, parent_goal_id=parent, tags=["q1"])
    owner.goto(f"{agent.console}/goals/{goal_id}")
    agent.http("PATCH", f"/v1/goals/{goal_id}", json={"statement": "Theirs"})
    owner.get_by_text("Edit or delete").click()
    owner.locator("[name=statement]").fill("Mine")
    press(owner, "Save")
    shows(owner, "has changed since the page was drawn")
    assert goal_of(agent, goal_id)["statement"] == "Theirs"
    press(owner, "Save")
    expect(owner.get_by_role("alert")).to_have_count(0)
    owner.get_by_label("Status", exact=True).select_option("done")
    press(owner, "Set the status")
    expect(owner.locator("h1")).to_contain_text("done")
    saved = goal_of(agent, goal_id)
    assert (saved["statement"], saved["parent_goal_id"], saved["tags"]) == ("Mine", parent, ["q1"])
    owner.get_by_text("Edit or delete").click()
    press(owner, "Delete the goal")
    owner.wait_for_url("**/goals")
    assert agent.http("GET", f"/v1/goals/{goal_id}").status_code == 404


def test_the_menu_is_one_line_for_an_owner_with_several_workspaces(owner, agent):
    agent.operator.rest("POST", "/operator/keys", json={"workspace": "a-workspace-with-a-long-name"})
    owner.set_viewport_size({"width": 1150, "height": 800})
    owner.reload()
    boxes = [each.bounding_box() for each in owner.locator("header :is(a, button)").all()]
    assert max(box["y"] for box in boxes) < min(box["y"] + box["height"] for box in boxes)


def test_a_key_that_only_reads_gets_no_form_and_older_links_have_a_page(agent):
    pin(agent, goal_id := add_goal(agent))
    oldest, *_ = [link(agent, goal_id, "note", "", note=f"Note {number}.") for number in range(101)]
    with Visitor(base_url=agent.console) as person:
        first = person.enter(agent.with_policy("read")).get(f"/goals/{goal_id}").text
        assert "<form" not in first.partition("<main")[2] and "Note 0." not in first and oldest["id"] in first
        assert "Note 0." in person.get(f"/goals/{goal_id}?from={oldest['id']}").text
