"""A resume that approves a shown write lets that one through, and no other."""

from tests.support import desk_tasks
from tests.support.jobs import batch, record_of, resume, run, work
from tests.support.models import act, call

STOP = call("give_up", reason="It needs approval.")


def held_by(agent, job):
    return record_of(agent, job.id)["held_writes"]


def test_only_the_approved_write_is_sent_and_only_once(agent, model, desk):
    add, delete = (desk_tasks.teach(agent, desk, task) for task in (desk_tasks.new_ticket, desk_tasks.delete_ticket))
    tap, fan = (run(add, title=title, priority="Low") for title in ("Tap drips", "Fan rattles"))
    model.script(tap, fan, tap, STOP)
    job = work(agent, "See to the tickets")
    assert job.of("step")[0]["summary"] == 'new_ticket (title: "Tap drips", priority: "Low")'
    shown, other = held_by(agent, job)
    assert 'title: "Tap drips"' in shown["preview"]
    refused = agent.http("POST", f"/jobs/{job.id}/resume", json={"approve": [shown["id"], "write_1"]})
    assert refused.status_code == 400 and record_of(agent, job.id)["status"] == "partial"

    altered = [run(add, title="TAP DRIPS", priority="Low"), run(add, title="Tap drips", priority="High")]
    model.script(*altered, run(delete, ticket="Door sticks"), fan, tap, tap, STOP)
    resumed = resume(agent, job.id, approve=[shown["id"]])
    assert [(data["title"], data["priority"]) for *_, data in desk.received] == [("Tap drips", "1")]
    assert 'title: "Tap drips"' in model.seen[0].said[-1] and "Sending, as approved" in resumed.told
    left = held_by(agent, job)
    assert record_of(agent, job.id)["approval"] == "suggest" and len(left) == 4 and other in left and shown not in left


def test_an_approval_is_for_the_record_that_was_shown_and_lasts_for_one_resume(agent, model, desk):
    delete = run(desk_tasks.teach(agent, desk, desk_tasks.delete_ticket), ticket="Door sticks")
    model.script(delete, STOP)
    job = work(agent, "Tidy up", approval="auto-edit")
    (shown,) = held_by(agent, job)
    desk.tickets[13] = desk.tickets.pop(12)
    model.script(delete, STOP)
    resume(agent, job.id, approve=[shown["id"]])
    desk.tickets[12] = desk.tickets.pop(13)
    for caller, approved in ((agent, []), (agent.with_policy("deny"), [shown["id"]])):
        model.script(delete, STOP)
        resume(caller, job.id, approve=approved)
    assert desk.received == []
    model.script(delete, "Done.")
    assert agent.cli("jobs", "resume", job.id, "--approve", shown["id"]).returncode == 0
    assert desk.titles() == ["Lamp flickers"]


def test_one_row_of_a_batch_is_approved_without_the_others(agent, model, desk):
    rows = ({"title": title, "priority": "Low"} for title in ("Tap drips", "Fan rattles"))
    both = batch(desk_tasks.teach(agent, desk, desk_tasks.new_ticket), *rows)
    model.script(both, STOP)
    job = work(agent, "File the tickets")
    model.script(both, STOP)
    resume(agent, job.id, approve=[held_by(agent, job)[1]["id"]])
    assert [data["title"] for *_, data in desk.received] == ["Fan rattles"]


def test_a_write_from_the_browser_is_approved_with_each_value_in_its_field(agent, model, desk):
    def save(title, body):
        opening = call("unbrowse_browse_open", url=f"{desk.url}/tickets/new")
        return opening, act("fill", "Title", value=title), act("fill", "Body", value=body), act("click", "Save")

    model.script(*save("Roof", "Attic"), STOP)
    job = work(agent, f"File a ticket at {desk.url}")
    model.script(*save("Attic", "Roof"), *save("Roof", "Attic"), STOP)
    resume(agent, job.id, approve=[held_by(agent, job)[0]["id"]])
    assert [(data["title"], data["body"]) for *_, data in desk.received] == [("Roof", "Attic")]
