"""Each kind of write is shown once, and then done with inputs that the server has not seen."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.harness.yaml_format import dump_harness, load_harness
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from tests.support import clerks
from tests.support.clerks import answer, asked, effects, ending, teach
from tests.support.hars import SITE, compiled, entry, har
from tests.support.shoppers import recorded
from tests.support.teacher import Teacher

AWKWARD = "Zoë & <Sam> 100% \"sure\" + 'x'"


def test_a_form_is_fetched_afresh_and_its_effect_is_read_back(trusted, desk):
    tool = teach(trusted, desk, clerks.new_ticket)
    assert trusted.rest("GET", f"/learned/{tool}").json()["lifecycle"] == "candidate"
    run = trusted.run(tool, {"title": AWKWARD, "priority": "normal"})
    assert (run["status"], run["verified"], effects(run)) == ("succeeded", True, ["confirmed"])
    assert desk.tickets[21] == {"title": AWKWARD, "priority": "2", "body": ""} and len(desk.received) == 1
    assert run["result"]["record"]["href"] == f"{desk.url}/tickets/21/edit"
    described = trusted.rest("GET", f"/learned/{tool}").json()
    assert (described["lifecycle"], described["readOnly"], described["destructive"]) == ("validated", False, False)


@pytest.mark.parametrize("error_class", ["error", "hinweis"])
def test_a_form_that_is_shown_again_is_a_rejection_with_the_sites_words(trusted, desk, error_class):
    tool = teach(trusted, desk, clerks.new_ticket)
    desk.error_class = error_class
    run = trusted.run(tool, {"title": "Door sticks", "priority": "Low"})
    assert ending(run) == ("failed", "rejected") and effects(run) == ["rejected"]
    assert "Titel Door sticks ist schon vergeben." in run["error"]["message"]


def test_an_edit_keeps_the_other_fields_of_its_own_record(trusted, desk):
    tool, before = teach(trusted, desk, clerks.retitle_ticket), dict(desk.tickets[12])
    assert trusted.run(tool, {"ticket": "Door sticks", "title": "Door is stuck"})["status"] == "succeeded"
    assert "/11" not in trusted.rest("GET", f"/learned/{tool}/harness.yaml").text
    assert desk.tickets[12] == before | {"title": "Door is stuck"} and desk.tickets[11]["title"] == "Lamp flickers"
    assert trusted.rest("GET", f"/learned/{tool}").json()["destructive"]


def test_a_record_that_is_sent_back_whole_is_not_the_examples(trusted, desk):
    tool, before = teach(trusted, desk, clerks.move_customer), dict(desk.customers[1])
    assert trusted.run(tool, {"customer": "Bo Marsh", "city": "oslo"})["status"] == "succeeded"
    assert desk.customers[1] == before | {"city": "oslo"}
    assert trusted.run(tool, {"customer": "Bo Marsh", "city": "Oslo"})["status"] == "succeeded"
    assert ending(trusted.run(tool, {"customer": "Bo Marsh", "city": "Oslo"})) == ("failed", "already_done")
    chosen = trusted.run(tool, {"customer": "Sam Lee", "city": "Bath"})
    assert answer(trusted, chosen, id="4")["status"] == "succeeded"
    assert [each["city"] for each in desk.customers[2:]] == ["Bath", "Bath", "Ely"] and len(desk.received) == 3


@pytest.mark.parametrize(
    ("task", "inputs", "state"),
    [
        (clerks.delete_ticket, {"ticket": "Door sticks"}, lambda desk: desk.titles() == ["Lamp flickers"]),
        (clerks.close_ticket, {"ticket": "Door sticks"}, lambda desk: desk.tickets[12].get("state") == "Closed"),
        (clerks.delete_customer, {"customer": "Bo Marsh"}, lambda desk: desk.customers[1]["id"] == 3),
        (clerks.retire_customer, {"customer": "Bo Marsh"}, lambda desk: desk.customers[1]["active"] is False),
        (clerks.add_customer, {"name": AWKWARD}, lambda desk: desk.customers[-1]["name"] == AWKWARD),
        (clerks.add_note, {"customer": "Ada Quill", "text": AWKWARD}, lambda desk: len(desk.notes) == 1),
        (clerks.new_ticket, {"title": "Fan", "priority": "Low"}, lambda desk: "Fan" in desk.titles()),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_write_succeeds_only_if_the_site_has_kept_it(trusted, desk, task, inputs, state):
    tool = teach(trusted, desk, task)
    desk.fault = lambda request: "ignore"
    ignored = trusted.run(tool, inputs)
    assert ignored["status"] == "outcome_unknown" and not state(desk)
    desk.fault = lambda request: None
    trusted.rest("POST", f"/runs/{ignored['runId']}/reconcile", json={"outcome": "not_landed"})
    assert trusted.run(tool, inputs)["status"] == "succeeded" and state(desk) and len(desk.received) == 2


def test_a_misspelt_entry_is_not_found_rather_than_gone(trusted, desk):
    run = trusted.run(teach(trusted, desk, clerks.delete_customer), {"customer": "Bo Mrash"})
    assert ending(run) == ("failed", "not_found") and "Bo Marsh" in run["error"]["message"]


def test_a_move_is_confirmed_where_the_record_has_gone_to():
    projects, task = [{"id": 31, "name": "Kitchen"}, {"id": 32, "name": "Garage"}], {"id": 70, "title": "Paint wall"}
    recording = har(
        entry("/api/projects", projects),
        entry("/api/tasks", [task | {"projectId": 31}]),
        entry("/api/move", {"ok": True}, "PUT", {"id": 70, "projectId": 32}),
        entry("/api/tasks?project_id=32", [task | {"projectId": 32}]),
    )
    check = compiled(recording, task="Paint wall", target="Garage").harness.outcome[-1]
    assert check.appears == "changed" and "$.projectId" in [condition.json_path for condition in check.all_of]


def test_an_error_inside_a_200_is_a_rejection(trusted, desk):
    run = trusted.run(teach(trusted, desk, clerks.add_customer), {"name": "Ada Quill"})
    assert ending(run) == ("failed", "rejected") and "The name is in use." in run["error"]["message"]


def test_a_flow_uses_the_id_that_the_site_picked_and_says_how_far_it_got(trusted, desk):
    tool = teach(trusted, desk, clerks.new_folder)
    assert effects(trusted.run(tool, {"name": "Tax", "label": "red"})) == ["confirmed", "confirmed"]
    halfway = trusted.run(tool, {"name": "Tax", "label": "red"})
    assert ending(halfway) == ("failed", "rejected") and effects(halfway) == ["dispatched", "rejected"]
    assert halfway["knownEffects"][0]["resourceRef"] == desk.folders[1]["key"]
    assert "not undone: POST" in halfway["error"]["message"]


def test_an_unexplained_value_is_asked_about_once(trusted, desk):
    tool = teach(trusted, desk, clerks.add_note, minutes=45, colour="sea green")
    described = trusted.rest("GET", f"/learned/{tool}").json()
    assert described["lifecycle"] == "observed" and described["unexplained"] == {"minutes": 45, "colour": "sea green"}
    run = trusted.run(tool, {"customer": "Ada Quill", "text": "Call back"})
    assert [each["affectedAction"] for each in asked(run)] == ["minutes", "colour"] and desk.received == []
    run = answer(trusted, run, minutes="input", colour="constant")
    assert answer(trusted, run, minutes="10")["status"] == "succeeded"
    assert trusted.run(tool, {"customer": "Ada Quill", "text": "Done", "minutes": 5})["status"] == "succeeded"
    assert [(note["minutes"], note["colour"]) for note in desk.notes] == [(10, "sea green"), (5, "sea green")]


def test_ids_and_times_that_the_page_made_up_are_made_afresh(trusted, desk):
    made_up = {"requestId": "0b0e6f3c-5d55-4c1e-9d0a-3f1f6f0c2a11", "at": "2031-05-04T00:00:02.000Z"}
    tool = teach(trusted, desk, clerks.add_note, **made_up)
    for _ in range(2):
        assert trusted.run(tool, {"customer": "Ada Quill", "text": "Again"})["status"] == "succeeded"
    assert all(len({made_up[name], *(note[name] for note in desk.notes)}) == 3 for name in made_up)


def test_a_signed_in_write_first_sees_that_its_session_is_alive(trusted, desk):
    desk.needs_login = True
    ticket, message = teach(trusted, desk, clerks.new_ticket), teach(trusted, desk, clerks.add_customer)
    for tool, inputs in ((ticket, {"title": "Fan", "priority": "Low"}), (message, {"name": "Di Fox"})):
        desk.sessions.clear()
        run = trusted.run(tool, inputs)
        stored = b"".join(path.read_bytes() for path in trusted.home.glob("unbrowse*.db*")) + str(run).encode()
        assert run["status"] == "succeeded"
        assert not any(secret.encode() in stored for secret in (*desk.sessions, desk.token, clerks.PASSWORD))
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


@pytest.mark.parametrize(
    ("entries", "code", "cause"),
    [
        (
            [entry("/api/users", {"id": 7}, "PUT", {"name": "Kettle", "password": "hunter-22"})],
            "write_not_supported",
            "password",
        ),
        ([entry("/api/items", {"message": "No."}, "POST", {"name": "Kettle"}, 422)], "nothing_learned", "No."),
        ([entry("/api/items?q=Kettle", [{"name": "Kettle"}])], "nothing_learned", "changes the site"),
        ([entry("/api/items", {"id": 7}, "POST", {"name": "Teapot"}, 201)], "typed_input_unused", "Kettle"),
    ],
)
def test_what_cannot_be_learned_as_a_write_is_refused_with_the_cause(entries, code, cause):
    with pytest.raises(Problem) as refusal:
        compiled(har(*entries), "write", name="Kettle")
    assert refusal.value.code == code and cause in refusal.value.message


@pytest.mark.parametrize(
    ("answer", "then", "place"),
    [
        (
            entry("/ada/pots/new", {"next": "/ada/pots/17"}, "POST", {"name": "Kettle"}),
            "/ada/pots/17",
            {"json": "$.next"},
        ),
        (
            entry("/ada/pots/new", "", "POST", "name=Kettle", 303, None, {"location": "/ada/pots/17?said=It+is+saved"}),
            "/ada/pots/17?said=It+is+saved",
            {"part": "url"},
        ),
    ],
)
def test_the_address_that_a_write_leads_to_is_read_afresh(answer, then, place):
    harness = compiled(har(answer, entry(then, "<h1>Kettle</h1>")), "write", name="Kettle").harness
    (new_id,) = harness.bindings.values()
    assert place.items() <= new_id.to_document().items() and "ada" not in new_id.pattern
    assert "17" not in dump_harness(harness) and "saved" not in dump_harness(harness)


def test_a_step_that_carries_no_input_is_kept_and_the_pages_own_chatter_is_not():
    sent = [("/api/basket/add", {"item": "Kettle"}), ("/api/events", {"saw": "x"}), ("/api/checkout", {"agree": True})]
    harness = compiled(har(*(entry(path, {"ok": True}, "POST", body) for path, body in sent)), item="Kettle").harness
    assert [write.url.partition(".test")[2] for write in harness.writes] == ["/api/basket/add", "/api/checkout"]


_WORDS = st.text("abcdefghé &+%/'\"", min_size=5, max_size=12).map(lambda text: f"q{text}z")


@settings(max_examples=40)
@given(_WORDS, st.sampled_from(["POST", "PUT", "PATCH"]), st.booleans(), st.integers(2, 9999))
def test_a_learned_write_is_a_sound_harness_that_holds_no_example_but_in_its_slots(name, method, reads_back, new_id):
    record = {"id": new_id, "name": name}
    after = [entry(f"/api/items/{new_id}", record), entry("/api/items", [record])] * reads_back
    recording = har(entry("/api/items", []), entry("/api/items", record, method, {"name": name}, 201), *after)
    harness = compiled(recording, name=name).harness
    assert lint(harness) == [] and load_harness(dump_harness(harness)) == harness and len(harness.writes) == 1
    rest = harness.model_dump_json(exclude={"slots"})
    assert name not in rest and f"/{new_id}" not in rest and any(check.appears for check in harness.outcome)


def taught_at(server, market, *requests, **inputs):
    shelves, document = market.shelves, recorded(market, *requests)
    market.shelves, market.archive = shelves, {}
    return server.rest("POST", "/learn", json={"har": document, "inputs": inputs, "effect": "write"}).json()["id"]


def test_a_list_that_is_sent_back_whole_is_read_afresh(trusted, market):
    renamed = [each | {"label": "Cellar", "note": ""} if each["id"] == "s1" else each for each in market.shelves]
    tool = taught_at(
        trusted, market, "/api/shelves", ("/api/shelves", {"shelves": renamed}), shelf="South", name="Cellar"
    )
    market.shelves = before = [*market.shelves, {"id": "s9", "label": "Someone else's"}]
    assert trusted.run(tool, {"shelf": "Attic", "name": AWKWARD})["status"] == "succeeded"
    assert market.shelves == [each | {"label": AWKWARD} if each["id"] == "s2" else each for each in before]


def test_a_record_is_sent_with_all_that_name_it(trusted, market):
    def on(shelf):
        return [each for each in market.shelves if shelf in (each["id"], each.get("on"))]

    tool = taught_at(
        trusted,
        market,
        "/api/shelves",
        "/api/archive/",
        ("/api/archive/spring", on("s1")),
        shelf="South",
        file="spring",
    )
    assert trusted.run(tool, {"shelf": "Attic", "file": "autumn"})["status"] == "succeeded"
    assert market.archive == {"autumn": on("s2")}


def test_staying_on_the_filled_form_is_a_rejection_though_the_next_page_has_one_too(trusted, market):
    tool = taught_at(trusted, market, "/wishes", ("/wishes", "wish=A+tin+drum"), wish="A tin drum")
    assert trusted.run(tool, {"wish": "A kite"})["status"] == "succeeded"
    run = trusted.run(tool, {"wish": "Everything that there is, and more"})
    assert ending(run) == ("failed", "rejected") and "Zu lang" in run["error"]["message"]


@pytest.mark.parametrize(("others", "unexplained"), [("", []), ('<a href="/rooms/8/">Hall</a>', ["room_id"])])
def test_an_id_in_the_sites_own_menu_is_no_choice(others, unexplained):
    form = "<form method=post action=/notes><input name=text></form>"
    pages = entry("/", f'<a href="/rooms/7/">All notes</a>{others}'), entry("/rooms/7/", form)
    harness = compiled(har(*pages, entry("/notes", "Saved", "POST", "text=Call+back")), text="Call back").harness
    assert list(harness.unexplained) == unexplained


def test_a_form_with_no_fields_is_known_by_where_it_posts():
    def listing(*names):
        return (
            "<ul>" + "".join(f'<li><a href="/notes/{n}">{name}</a></li>' for n, name in enumerate(names, 1)) + "</ul>"
        )

    forms = "<form method=post action=/notes/2/edit><input name=title></form>"
    forms += "<form method=post action=/notes/2/delete></form>"
    before, after = (entry("/notes", listing("Buy milk", *more)) for more in (["Old draft"], []))
    sent = entry("/notes/2/delete", "", "POST", "", 303, response_headers={"location": "/notes"})
    draft = compiled(har(before, entry("/notes/2", f"<h1>Old draft</h1>{forms}"), sent, after), note="Old draft")
    assert not draft.harness.unexplained and not draft.write_was_unseen
    assert 'form[action$="/delete"]' in [binding.css for binding in draft.harness.bindings.values()]


def test_a_write_full_of_a_scripts_own_state_is_refused():
    state = {f"part{n}": f"Some text {n}" for n in range(60)}
    with pytest.raises(Problem, match="60 values that nothing explains"):
        compiled(har(entry("/api/save", {}, "POST", {"text": "Call back", **state})), text="Call back")


def test_a_ping_about_the_new_record_is_no_part_of_the_write():
    made = entry("/api/pages", {"id": 130}, "POST", {"title": "Birch Ladle"}, 201)
    harness = compiled(
        har(made, entry("/api/ping/page/130/6", {}, "POST", {"open": True})), title="Birch Ladle"
    ).harness
    assert [write.url for write in harness.writes] == [f"{SITE}/api/pages"]


def test_where_every_page_has_one_path_the_list_confirms_and_not_the_form():
    def listing(price):
        return f'<table><tr><th>Code<th>Price<tr><td>QX308<td>{price}<td><a href="/?edit=14">edit</a></table>'

    pages = entry("/?find=QX308", listing(900)), entry("/?edit=14", "<form method=post><input name=price value=900>")
    saved = entry("/?edit=14", "", "POST", "price=1275", 302, response_headers={"location": "/?find=QX308"})
    harness = compiled(har(*pages, saved, entry("/?find=QX308", listing(1275))), code="QX308", price="1275").harness
    assert list(harness.operations[-1].query) == ["find"]


def test_a_scripts_own_ids_timings_and_field_names_need_no_explaining():
    body = {"lead_time": 2.294, "shop": "4", "parts": [{"id": "MRfRtcff7v", "from_name": "remark", "text": "Chipped"}]}
    recording = har(entry("/api/form", {"remark": {}}), entry("/api/notes?shop=4", {}, "POST", body, 201))
    harness = compiled(recording, shop_id="4", text="Chipped").harness
    sent = build_request(harness.writes[0], harness.writes[0].url, Scope({"shop_id": "7", "text": "Bent"}, str))
    data = json.loads(sent.body)
    assert not harness.unexplained and sent.url.endswith("shop=7") and data["shop"] == "7"
    assert re.fullmatch(r"(?!MRfRtcff7v)\w{10}", data["parts"][0]["id"])
