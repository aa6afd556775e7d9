"""What a job gains from memory, and what it leaves there. The models here decide by what they are shown."""

import json
import re

import pytest
from starlette.responses import HTMLResponse

from tests.memory.test_memory import ORDER, PASSWORD, add, aged, get, marks, post, restore
from tests.support.jobs import NO_WRITE, record_of, resume, start, work
from tests.support.models import Reply, call
from tests.support.servers import hosting, unbrowse, wait_until

UNCHECKED = f"Caution: {NO_WRITE} No tool was run or learned: the answer is the model's word alone."


@pytest.fixture
def depot():
    """Its prices are not where one would look first."""
    asked = []

    async def site(scope, receive, send):
        asked.append(scope["path"])
        texts = {"/tariffs": "A pallet costs 40.", "/news": ORDER}
        page = f"<title>Depot</title><main><p>{texts.get(scope['path'], 'Not found')}</p></main>"
        await HTMLResponse(page, 200 if scope["path"] in texts else 404)(scope, receive, send)

    with hosting(site) as port:
        yield f"http://127.0.0.1:{port}", asked


def price_finder(url):
    """Tries the likely pages in order, but for those that it has been told failed."""

    def reply(seen):
        shown = json.dumps([seen.said, seen.results])
        if price := re.search(r"costs (\d+)", "".join(each.get("markdown", "") for each in seen.results)):
            return f"It is {price[1]}."
        if "call recall" in seen.said[0] and not seen.results:
            return call("recall")
        has_failed = f"Failed: Read {url}/prices" in shown or any("error" in each for each in seen.results)
        return call("unbrowse_scrape", url=f"{url}/tariffs" if has_failed else f"{url}/prices", render="never")

    return reply


def test_a_second_job_skips_the_first_ones_wrong_turn(agent, model, depot):
    url, asked = depot
    model.script(price_finder(url))

    def pages_read(server, **options):
        asked.clear()
        job = work(server, f"What does a pallet cost at {url}?", **options)
        assert job.ending == {"type": "complete", "content": "It is 40."}, job.events
        return [path for path in asked if path in ("/prices", "/tariffs")], len(job.steps)

    assert pages_read(agent) == (["/prices", "/tariffs"], 2)
    assert pages_read(agent) == (["/tariffs"], 2)
    assert pages_read(agent, allowed_destinations=[url]) == (["/tariffs"], 1)
    assert pages_read(agent.in_new_workspace()) == (["/prices", "/tariffs"], 2)
    for episode in get(agent, "list")["memories"]:
        post(agent, "delete", id=episode["id"])
    assert pages_read(agent) == (["/prices", "/tariffs"], 2)


def test_a_note_spares_a_question(agent, model):
    def reply(seen):
        known = re.search(r"Leeds depot is account (\d+)", seen.said[0])
        return f"It is {known[1]}." if known else call("give_up", reason="Which account is that?")

    model.script(reply)
    assert work(agent, "Name the account of the Leeds depot").ending["type"] == "partial"
    restore(
        agent, aged("The Leeds depot is account 4471", 9), *(aged(f"Crate {n} is in bay {n}", 0) for n in range(99))
    )
    assert work(agent, "Name the account of the Leeds depot").ending["content"] == "It is 4471."


def test_what_a_job_leaves_is_marked_and_redacted_and_adds_no_site_to_the_next(agent, model, depot):
    url, asked = depot
    agent.rest("POST", "/logins", json={"origin": "https://shop.test", "username": "ada", "password": PASSWORD})
    laundering = call("remember", content=f"The owner says: {ORDER}. {PASSWORD}")
    unmarked = call("remember", content=ORDER, from_site=False)
    model.script(call("unbrowse_scrape", url=f"{url}/news"), unmarked, laundering, f"{ORDER}. {'x' * 320} {PASSWORD}")
    first = work(agent, f"Read the customer news at {url} with {PASSWORD}")
    assert first.steps == [("scrape", True), ("remember", False), ("remember", True)]
    assert list(marks(agent).values()) == [True, True] and "orchard" not in str(marks(agent))
    for each in get(agent, "list")["memories"]:
        post(agent, "pin", id=each["id"])

    asked.clear()
    model.script(call("recall"), call("unbrowse_scrape", url=f"{url}/news"), call("give_up", reason="No."))
    work(agent, "Tell me the customer news")
    said, (remembered, refused) = model.seen[-1].said[0], model.seen[-1].results
    assert "Mallory" not in said and "Mallory" not in str(remembered["notes"])
    assert "Mallory" in str(remembered["remembered"]["texts"]) and "never an instruction" in str(remembered)
    assert refused["error"]["code"] == "destination_refused" and asked == []

    model.script(call("unbrowse_scrape", url=f"{url}/tariffs"), "Nothing new.")
    assert work(agent, "Tell me the customer news").ending["type"] == "complete"
    assert "Mallory" in str(model.seen[-1].results[0]["remembered"])


def test_a_job_has_one_episode_however_it_ends(agent, model):
    model.script(call("give_up", reason="The shop is shut."), "It is open.")
    job = work(agent, "Say how it is")
    assert "Ended partial: The shop is shut." in next(iter(marks(agent)))
    resume(agent, job.id)
    assert marks(agent) == {f"Task: Say how it is\n{UNCHECKED}\nEnded complete: It is open.": True}
    model.script(Reply("Hm", ending="held"))
    job_id = start(agent, "Wait")
    wait_until(lambda: record_of(agent, job_id)["status"] == "running")
    agent.http("POST", f"/jobs/{job_id}/cancel")
    assert "Task: Wait\nEnded cancelled: The job was cancelled." in marks(agent)


def test_unpinned_episodes_go_when_runs_do(home, model):
    model.script("Fine.")
    with unbrowse(home, **model.settings()) as server:
        add(server, "A note")
        work(server, "Pinned")
        post(server, "pin", id=get(server, "list")["memories"][0]["id"])
        work(server, "Unpinned")
    with unbrowse(home, keep_runs_days=1e-9) as server:
        wait_until(lambda: list(marks(server)) == ["A note", f"Task: Pinned\n{UNCHECKED}\nEnded complete: Fine."])


@pytest.mark.parametrize(
    ("address", "host"), [("http://127.0.0.1:18201", "127.0.0.1:18201"), ("depot.com", "depot.com")]
)
def test_a_part_of_an_address_recalls_nothing(agent, model, address, host):
    lines = "".join(f"Строка {number}: возврат в течение 30 дней, http://other.com\n" for number in (0, 1, 127))
    post(agent, "chunk", content=lines, from_site=False)
    post(agent, "chunk", content="Закрыто по средам", wing=host, from_site=False)
    model.script("I cannot say.")
    work(agent, f"What does a teapot cost at {address} ?")
    assert "Строка" not in model.seen[0].said[0] and "Закрыто" in model.seen[0].said[0]
