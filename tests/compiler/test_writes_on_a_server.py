"""The kinds of write whose runs need the server: to ask, to sign in, to keep a file, or to settle doubt."""

import pytest

from tests.compiler.test_writes import AWKWARD, EFFECTS
from tests.support import desk_tasks
from tests.support.desk_tasks import answer, asked, effects, ending, teach
from tests.support.hars import entry, har
from tests.support.small_sites import small_site
from tests.support.teacher import Teacher


def test_a_form_is_fetched_afresh_and_its_effect_is_read_back(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.new_ticket)
    assert trusted.rest("GET", f"/learned/{tool}").json()["lifecycle"] == "candidate"
    run = trusted.run(tool, {"title": AWKWARD, "priority": "normal"})
    assert (run["status"], run["verified"], effects(run)) == ("succeeded", True, ["confirmed"])
    assert desk.tickets[21] == {"title": AWKWARD, "priority": "2", "body": ""} and len(desk.received) == 1
    assert run["result"]["record"]["href"] == f"{desk.url}/tickets/21/edit"
    described = trusted.rest("GET", f"/learned/{tool}").json()
    assert (described["lifecycle"], described["readOnly"], described["destructive"]) == ("validated", False, False)


def test_a_record_that_is_sent_back_whole_is_not_the_examples(trusted, desk):
    tool, before = teach(trusted, desk, desk_tasks.move_customer), dict(desk.customers[1])
    assert trusted.run(tool, {"customer": "Bo Marsh", "city": "oslo"})["status"] == "succeeded"
    assert desk.customers[1] == before | {"city": "oslo"}
    assert trusted.run(tool, {"customer": "Bo Marsh", "city": "Oslo"})["status"] == "succeeded"
    assert ending(trusted.run(tool, {"customer": "Bo Marsh", "city": "Oslo"})) == ("failed", "already_done")
    chosen = trusted.run(tool, {"customer": "Sam Lee", "city": "Bath"})
    assert answer(trusted, chosen, id="4")["status"] == "succeeded"
    assert [each["city"] for each in desk.customers[2:]] == ["Bath", "Bath", "Ely"] and len(desk.received) == 3


@pytest.mark.parametrize("task", EFFECTS)
def test_a_write_that_the_site_ignores_stays_in_doubt(trusted, desk, task):
    tool, (inputs, state) = teach(trusted, desk, getattr(desk_tasks, task)), EFFECTS[task]
    desk.fault = lambda request: "ignore"
    ignored = trusted.run(tool, inputs)
    assert ignored["status"] == "outcome_unknown" and not state(desk)
    desk.fault = lambda request: None
    trusted.rest("POST", f"/runs/{ignored['runId']}/reconcile", json={"outcome": "not_landed"})
    assert trusted.run(tool, inputs)["status"] == "succeeded" and state(desk) and len(desk.received) == 2


def test_a_flow_uses_the_id_that_the_site_picked_and_says_how_far_it_got(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.new_folder)
    assert effects(trusted.run(tool, {"name": "Tax", "label": "red"})) == ["confirmed", "confirmed"]
    halfway = trusted.run(tool, {"name": "Tax", "label": "red"})
    assert ending(halfway) == ("failed", "rejected") and effects(halfway) == ["dispatched", "rejected"]
    assert halfway["knownEffects"][0]["resourceRef"] == desk.folders[1]["key"]
    assert "not undone: POST" in halfway["error"]["message"]


def test_an_unexplained_value_is_asked_about_once(trusted, desk):
    tool = teach(trusted, desk, desk_tasks.add_note, minutes=45, colour="sea green")
    described = trusted.rest("GET", f"/learned/{tool}").json()
    assert described["lifecycle"] == "observed" and described["unexplained"] == {"minutes": 45, "colour": "sea green"}
    run = trusted.run(tool, {"customer": "Ada Quill", "text": "Call back"})
    assert [each["affectedAction"] for each in asked(run)] == ["minutes", "colour"] and desk.received == []
    run = answer(trusted, run, minutes="input", colour="constant")
    assert answer(trusted, run, minutes="10")["status"] == "succeeded"
    assert trusted.run(tool, {"customer": "Ada Quill", "text": "Done", "minutes": 5})["status"] == "succeeded"
    assert [(note["minutes"], note["colour"]) for note in desk.notes] == [(10, "sea green"), (5, "sea green")]


def test_a_signed_in_write_first_sees_that_its_session_is_alive(trusted, desk):
    desk.needs_login = True
    ticket, message = teach(trusted, desk, desk_tasks.new_ticket), teach(trusted, desk, desk_tasks.add_customer)
    for tool, inputs in ((ticket, {"title": "Fan", "priority": "Low"}), (message, {"name": "Di Fox"})):
        desk.sessions.clear()
        run = trusted.run(tool, inputs)
        stored = b"".join(path.read_bytes() for path in trusted.home.glob("unbrowse*.db*")) + str(run).encode()
        assert run["status"] == "succeeded"
        assert not any(secret.encode() in stored for secret in (*desk.sessions, desk.token, desk_tasks.PASSWORD))
    assert len(desk.received) == 2


def test_a_file_is_an_input_by_its_id(trusted, desk):
    def upload(name, content):
        return trusted.rest("POST", "/files", params={"name": name}, content=content).json()["id"]

    content = bytes(range(256)) + b"\r\n--"
    with Teacher(trusted, f"{desk.url}/attachments") as teacher:
        teacher.act("upload", "File", value=upload("plan.png", content))
        teacher.act("fill", "Caption", value="Ground floor", name="caption")
        teacher.act("click", "Attach")
        finished = teacher.call("finish", title="Attach a file")
    tool = finished["capability"]
    assert tool, finished["learnError"]
    assert tool["inputs"] == ["caption", "document"] and len(desk.received) == 1
    run = trusted.run(tool["id"], {"caption": "Roof", "document": upload("../résumé.pdf", content[::-1])})
    assert run["status"] == "succeeded" and desk.files["résumé.pdf"] == ("Roof", "application/pdf", content[::-1])
    for stranger in (
        "/etc/hostname",
        trusted.in_new_workspace().rest("POST", "/files?name=a", content=b"a").json()["id"],
    ):
        assert ending(trusted.run(tool["id"], {"caption": "x", "document": stranger})) == ("failed", "invalid_input")


def test_what_changes_along_with_a_picked_value_is_not_expected_of_another_pick(trusted):
    levels = {41: ("Critical", "red"), 42: ("High", "amber"), 43: ("Low", "grey")}
    tickets = {701: ["Door sticks", 43], 702: ["Fan rattles", 43]}

    def listed():
        rows = (
            {"id": key, "title": title, "level": level, "colour": levels[level][1]}
            for key, (title, level) in tickets.items()
        )
        return {"tickets": list(rows)}

    def answer_to(request):
        if request.method == "POST":
            tickets[int(request.path.split("/")[2])][1] = request.json["level"]
            return {"ok": True}
        return listed() if request.path == "/tickets" else [{"id": k, "name": v[0]} for k, v in levels.items()]

    with small_site(answer_to) as url:
        sent = [entry(f"{url}/levels", [{"id": key, "name": name} for key, (name, _) in levels.items()])]
        sent.append(entry(f"{url}/tickets", listed()))
        tickets[701][1] = 42
        sent += [entry(f"{url}/tickets/701", {"ok": True}, "POST", {"level": 42}), entry(f"{url}/tickets", listed())]
        lesson = {"har": har(*sent), "effect": "write", "inputs": {"ticket": "Door sticks", "level": "High"}}
        tool = trusted.rest("POST", "/learn", json=lesson).json()["id"]
        run = trusted.run(tool, {"ticket": "Fan rattles", "level": "Critical"})
    assert (run["status"], tickets[702][1]) == ("succeeded", 41)
