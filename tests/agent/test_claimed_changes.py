"""A model that says that it has changed something, for a task in any language."""

import pytest

from tests.memory.test_memory import marks
from tests.support import desk_tasks
from tests.support.goals import add_goal, post
from tests.support.jobs import NO_WRITE, record_of, resume, run, teach_customer_search, work
from tests.support.models import call

TASKS = ["Bestelle zehn Wasserkocher", "Закажи десять чайников", "Restock Leeds with ten kettles"]


def search(tool, **more):
    return call("unbrowse_run", capability=tool, input={"name": "Bo Marsh"}, **more)


@pytest.mark.parametrize("task", TASKS)
def test_a_task_that_the_model_takes_for_a_change_needs_a_confirmed_write(agent, model, desk, task):
    tool = teach_customer_search(agent, desk)
    model.script(search(tool, taskAsksForAChange=True), "Ten ordered.")
    job = work(agent, task, approval="full-auto")
    assert job.steps == [("run", True)]
    assert job.ending["remaining_plan"] == [f"{task}: it asks for a change, and no write is confirmed."]
    model.script(search(tool, taskAsksForAChange=False), "Ten ordered.")
    assert resume(agent, job.id).ending["type"] == "partial"


def test_each_call_that_work_can_begin_with_asks_about_the_task_and_english_is_checked_anyway(agent, model, desk):
    model.script(search(teach_customer_search(agent, desk), taskAsksForAChange=False), "Ten ordered.")
    assert work(agent, "Order ten kettles").ending["type"] == "partial"
    functions = [each.get("function", each) for each in model.seen[0].body["tools"]]
    asking = {each["name"] for each in functions if "taskAsksForAChange" in each["parameters"].get("required", ())}
    assert asking == {"plan", "unbrowse_run", "unbrowse_batch", "unbrowse_scrape", "unbrowse_browse_open"}


def test_a_confirmed_write_completes_it_with_no_caution(agent, model, desk):
    tool = desk_tasks.teach(agent, desk, desk_tasks.new_ticket)
    model.script(call("plan", steps=[], taskAsksForAChange=True), run(tool, title="Dach", priority="High"), "Angelegt.")
    record = record_of(agent, work(agent, "Lege ein Ticket an", approval="auto-edit").id)
    assert (record["status"], record["caution"]) == ("complete", None), record


@pytest.mark.parametrize("declared", [{}, {"taskAsksForAChange": False}])
def test_an_answer_is_never_shown_without_the_fact_that_no_write_was_sent(agent, model, desk, declared):
    goal_id = add_goal(agent)
    model.script(search(teach_customer_search(agent, desk), **declared), "Bestellt.")
    job = work(agent, TASKS[0], approval="full-auto", goal_id=goal_id)
    assert job.events[-2:] == [{"type": "system", "content": NO_WRITE}, {"type": "complete", "content": "Bestellt."}]
    assert record_of(agent, job.id)["caution"] == NO_WRITE
    assert agent.http("GET", f"/view/{job.id}").text.count(NO_WRITE) == 2  # under the answer, and in the timeline
    assert post(agent, goal_id, "recap").json()["bullets"][0].endswith(f'It answered "Bestellt.". {NO_WRITE}')
    assert next(iter(marks(agent))).endswith(f"Caution: {NO_WRITE}\nEnded complete: Bestellt.")
