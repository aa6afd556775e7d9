"""A page starts a job, asks after it, and fetches its rows. The rows are partial until the job is done."""

import hashlib

import pytest

from tests.support.scripted import ScriptedSite

WORDS = {"maple": ["Maple stool", "Maple bench", "Maple chest"], "birch": ["Birch shelf", "Birch ladder"]}
STATES = {
    "English": ({"status": "running"}, {"status": "done"}, {"status": "failed"}),
    "German": ({"stand": "läuft"}, {"stand": "fertig"}, {"stand": "abgebrochen"}),
    "Japanese": ({"状態": "処理中"}, {"状態": "完了"}, {"状態": "失敗"}),
    "a flag": ({"klaar": False}, {"klaar": True}, {"klaar": False}),
    "a percentage": ({"avance": 40}, {"avance": 100}, {"avance": 40}),
    "a flag and an error": ({"done": False}, {"done": True}, {"done": True, "job": 1, "error": "Out of memory"}),
    "two fields": (
        {"state": "active", "outcome": None},
        {"state": "over", "outcome": "good"},
        {"state": "over", "outcome": "bad"},
    ),
}
"""What a job says while it runs, when it is done, and when it has failed."""


class Workshop(ScriptedSite):
    def __init__(self, states, polls, *, is_apart):
        super().__init__(self._answer)
        self.running, self.end, self.failed = STATES[states]
        self.polls, self.is_apart, self.jobs, self.status_of_start = polls, is_apart, {}, 202

    def _answer(self, path, fields):
        if path == "/api/orders":
            name = hashlib.sha256(str(len(self.jobs)).encode()).hexdigest()[:16]
            self.jobs[name] = {"word": fields.get("wood", ""), "left": self.polls}
            return {"id": name}, self.status_of_start
        job = self.jobs[path.split("/")[3]]
        is_status = not path.endswith("/rows")
        job["left"] -= is_status
        is_whole = job["left"] < 0 and self.end is not self.failed
        rows = {"rows": [{"name": name, "wood": job["word"]} for name in WORDS.get(job["word"], [])]}
        rows["rows"] = rows["rows"][: None if is_whole else 1]
        if not is_status:
            return rows
        return {**(self.end if job["left"] < 0 else self.running), **({} if self.is_apart else rows)}

    def tool(self, *, by_post=True, proved=True):
        job = (self.visit("/api/orders", {"wood": "maple"}) if by_post else self.visit("/api/orders?wood=maple"))["id"]
        for _ in range(self.polls + 1):
            self.visit(f"/api/orders/{job}")
        if self.is_apart:
            self.visit(f"/api/orders/{job}/rows")
        return self.learn("read", proved, wood="maple")


def names_in(result):
    return [row["name"] for row in result["rows"]]


@pytest.mark.parametrize("is_apart", [True, False])
@pytest.mark.parametrize("polls", [0, 2])
@pytest.mark.parametrize("states", STATES)
def test_only_a_finished_job_gives_its_rows(states, polls, is_apart):
    site = Workshop(states, polls, is_apart=is_apart)
    tool = site.tool(proved=False)
    site.polls = 5
    assert names_in(tool.run(wood="birch")) == WORDS["birch"]
    site.end = site.failed
    assert tool.failure(wood="birch").code in ("error_page", "site_timeout", "unexpected_response")


def test_the_wait_is_bounded_and_a_failed_job_ends_it_at_once():
    site = Workshop("English", 1, is_apart=True)
    tool = site.tool(proved=False)
    site.polls = 10**6
    assert tool.failure(wood="birch").code == "site_timeout"
    assert len(site.asked) < 40
    site.polls, site.end, site.asked = 1, site.failed, []
    assert 'says "failed"' in tool.failure(wood="birch").message
    assert len(site.asked) == 3


@pytest.mark.parametrize("is_apart", [True, False])
def test_a_new_id_for_the_same_input_shows_a_job_that_was_done_at_once(is_apart):
    site = Workshop("German", 0, is_apart=is_apart)
    site.status_of_start = 200
    tool = site.tool(by_post=False)
    site.polls = 3
    assert names_in(tool.run(wood="birch")) == WORDS["birch"]


def test_the_state_of_a_record_that_was_looked_up_is_not_waited_for():
    parcels = {"PX-1001": ("a81f3c09d2e47b65", "completed"), "PX-1002": ("5be90d17c3a8f246", "in transit")}

    def answer(path, fields):
        if path == "/api/find":
            return {"id": parcels[fields["code"]][0]} if fields.get("code") in parcels else ({}, 404)
        return next({"id": key, "status": state} for key, state in parcels.values() if path.endswith(key))

    site = ScriptedSite(answer)
    site.visit(f"/api/parcels/{site.visit('/api/find?code=PX-1001')['id']}")
    assert "in transit" in str(site.learn(code="PX-1001").run(code="PX-1002"))


@pytest.mark.parametrize("status", [202, 404])
def test_a_result_that_is_not_there_yet_is_waited_for(status):
    def answer(path, fields):
        if path == "/api/export":
            job.update(word=fields["wood"], left=waits)
            return {"result": f"/api/results/{len(site.asked)}f3c09d2e47b65"}
        job["left"] -= 1
        return ({}, status) if job["left"] >= 0 else {"rows": [{"name": name} for name in WORDS[job["word"]]]}

    site, job, waits = ScriptedSite(answer), {}, 1
    address = site.visit("/api/export?wood=maple")["result"]
    site.visit(address)
    site.visit(address)
    tool, waits = site.learn(proved=False, wood="maple"), 4
    assert names_in(tool.run(wood="birch")) == WORDS["birch"]


def test_a_page_that_reloads_until_it_is_done_is_waited_for():
    def answer(path, fields):
        job["left"] = job.get("left", waits) - 1
        state, names = (
            ("Terminé", WORDS[fields["wood"]]) if job["left"] < 0 else ("En cours", WORDS[fields["wood"]][:1])
        )
        rows = "".join(f"<li>{name}, huilé à la main</li>" for name in names)
        return f"<title>Atelier</title><main><p id=etat>{state}</p><ul class=meubles>{rows}</ul></main>"

    site, job, waits = ScriptedSite(answer), {}, 1
    site.visit("/rapport?wood=maple")
    site.visit("/rapport?wood=maple")
    tool, job, waits = site.learn(proved=False, wood="maple"), {}, 4
    assert len(tool.run(wood="birch")["items"]) == 2


@pytest.mark.parametrize("status", [202, 303])
def test_a_job_is_followed_to_the_address_that_its_start_names(status):
    def answer(path, fields):
        if path == "/orders":
            address = f"/orders/{len(jobs) + 90210}"
            jobs[address] = {"word": fields["wood"], "left": waits}
            return "", status, {"location": address}
        job = jobs[path]
        job["left"] -= 1
        names = WORDS[job["word"]][: None if job["left"] < 0 else 1]
        return {"stato": "pronto" if job["left"] < 0 else "in corso", "rows": [{"name": name} for name in names]}

    site, jobs, waits = ScriptedSite(answer), {}, 1
    site.visit("/orders", {"wood": "maple"})
    site.visit("/orders/90210")
    site.visit("/orders/90210")
    tool, waits = site.learn("read", proved=False, wood="maple"), 4
    assert names_in(tool.run(wood="birch")) == WORDS["birch"]
