"""What is a read, a write or a sign-in is settled by the recording's evidence, in any language."""

from dataclasses import replace

import pytest

from capabilities.compiler.lesson import Lesson, SignedInWith
from capabilities.compiler.pipeline import writes_sent
from capabilities.errors import Problem
from capabilities.harness.phases import opening_of
from capabilities.recording.har import read_har
from capabilities.recording.model import DIALOG_ROLE, RecordedAction
from tests.support.hars import SITE, entry, har
from tests.support.recordings import drafts_of

ORDERS = {48213: "Kupferkessel", 48250: "Teekanne", 48277: "Kelle"}
LINK = "/auftrag/48213/storno"
SCRIPT = {"sec-fetch-dest": "empty"}


def page(body, title="Seite"):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def orders(cancelled=None, query="", attributes=""):
    rows = "".join(
        f"<tr><td>{number}</td><td>{name}</td><td>{'Storniert' if number == cancelled else 'Offen'}</td>"
        f"<td><a href='/auftrag/{number}/storno{query}' {attributes}>Los</a></td></tr>"
        for number, name in ORDERS.items()
    )
    return page(
        f"<a href=/hilfe>Hilfe</a><table><tr><th>Nr</th><th>Ware</th><th>Stand</th><th></th></tr>{rows}</table>"
    )


def listed(cancelled=None):
    rows = [{"id": n, "name": name, "stand": "weg" if n == cancelled else "offen"} for n, name in ORDERS.items()]
    return {"rows": rows}


def redirect(url, target, method="GET", body=None, status=302, **more):
    return entry(url, "", method, body, status, response_headers={"location": target, **more})


def recorded(*entries):
    """An entry may follow the actions that caused it: each is (action, role, label, value, row)."""
    recording = read_har(har(*(each for each in entries if isinstance(each, dict))))
    actions, sent = [], 0
    for position, each in enumerate(entries):
        if isinstance(each, dict):
            sent += 1
            continue
        action, role, label, value, row = (*each, "", "")[:5]
        at = recording.exchanges[0].at + sent * 1000 - 500 + position
        actions.append(RecordedAction(at, action, role, label, value, url=f"{SITE}/", row=row))
    return replace(recording, actions=tuple(actions))


def draft_of(entries, effect=None, account=None, **inputs):
    return drafts_of(recorded(*entries), Lesson(inputs, effect=effect, account=account or SignedInWith()))[0]


def address(operation):
    return str(operation.url).removeprefix(SITE)


DETAILS = page("<h1>Auftrag 48213</h1><dl><dt>Ware</dt><dd>Kupferkessel</dd><dt>Stand</dt><dd>Offen</dd></dl>")
TOKEN = "?_wpnonce=9f3a77c1d2"
APP = entry("/", page("<div id=app></div>"))
ROW_CLICK = ("click", "button", "Los", "", "48213 Kupferkessel")
WRITES_BY_GET = {
    "back to a changed page": [entry("/", orders()), redirect(LINK, "/"), entry("/", orders(48213))],
    "back with a message": [entry("/", orders()), redirect(LINK, "/?m=1"), entry("/?m=1", orders(48213))],
    "up to the record": [entry("/", orders()), redirect(LINK, "/auftrag/48213"), entry("/auftrag/48213", DETAILS)],
    "on to another page": [entry("/", orders()), redirect(LINK, "/danke"), entry("/danke", page("<p>Danke</p>"))],
    "the list again": [entry("/", orders()), entry(LINK, orders(48213))],
    "a short message": [entry("/", orders()), entry(LINK, page("<p>Auftrag 48213 ist erledigt.</p>"))],
    "a token": [entry("/", orders(query=TOKEN)), entry(LINK + TOKEN, DETAILS)],
    "a question in the link": [entry("/", orders(attributes="onclick='return confirm(1)'")), entry(LINK, DETAILS)],
    "no content": [APP, entry("/api", listed()), entry(LINK, "", status=204, headers=SCRIPT)],
    "a receipt": [APP, entry("/api", listed()), entry(LINK, {"ok": True}), entry("/api", listed(48213))],
    "a dialog": [APP, ROW_CLICK, ("click", DIALOG_ROLE, "OK"), entry(LINK, listed(48213))],
    "a brief answer": [APP, entry("/api", listed()), ROW_CLICK, entry(LINK, {"text": "Ist erledigt"})],
    "a changed record": [APP, entry("/api", listed()), ROW_CLICK, entry(LINK, listed(48213)["rows"][0])],
}


@pytest.mark.parametrize("sign", WRITES_BY_GET)
def test_a_get_that_shows_a_sign_of_a_change_is_no_read_without_the_teachers_word(sign):
    with pytest.raises(Problem, match='effect "write"') as raised:
        draft_of(WRITES_BY_GET[sign], order=48213)
    assert raised.value.code == "not_a_read"
    sent = writes_sent(recorded(*WRITES_BY_GET[sign]), Lesson({"order": 48213}))
    assert [step.label for step in sent] == [f"GET {SITE}{LINK}"]


@pytest.mark.parametrize("entries", [*WRITES_BY_GET.values(), [entry("/", orders()), entry(LINK, DETAILS)]])
def test_a_get_is_the_write_if_the_teacher_says_so(entries):
    harness = draft_of(entries, "write", order=48213).harness
    assert [write.method for write in harness.writes] == ["GET"]
    reads = [operation for operation in harness.operations if operation.effect == "read"]
    assert "storno" not in str([(each.url, each.path) for each in reads])


def test_a_get_with_a_strong_sign_is_not_probed_even_as_a_read():
    assert not draft_of(WRITES_BY_GET["the list again"], "read", order=48213).evidence.is_surely_read


def test_the_write_is_not_guessed_among_gets_that_look_alike():
    entries = [APP, ROW_CLICK, entry(LINK, listed()), ROW_CLICK, entry("/auftrag/48213/mehr", listed())]
    with pytest.raises(Problem, match="Nothing shows which"):
        draft_of(entries, "write", order=48213)


FORM = entry("/", page("<form action=/s><input name=w></form>"))
HITS = page("<ul><li>Auftrag 48213 Kessel</li><li>Auftrag 48213 Kelle</li></ul>")
READS = {
    "a row's link to its record": [entry("/", orders()), entry(LINK, DETAILS)],
    "a moved page": [entry("/", orders()), redirect(LINK, "/a/48213", status=301), entry("/a/48213", DETAILS)],
    "a longer address": [redirect("/a/48213", "/a/48213-kessel"), entry("/a/48213-kessel", DETAILS)],
    "a short address": [redirect("/a/48213", "/kessel"), entry("/kessel", DETAILS)],
    "a search that is kept in the session": [FORM, redirect("/s?w=48213", "/treffer"), entry("/treffer", HITS)],
    "a small record": [APP, entry("/api/48213", {"frei": 3})],
    "a name like that of analytics": [APP, entry("/tracking/48213", {"ort": "Kiel"})],
    "a count of views beside it": [
        APP,
        entry("/zaehler?n=48213", "", status=204, headers=SCRIPT),
        entry("/api/48213", listed()),
    ],
    "a click on the record's name": [APP, ("click", "link", "48213"), entry("/api/48213", {"preis": 3})],
}


@pytest.mark.parametrize("kind", READS)
def test_an_ordinary_read_needs_no_word_from_the_teacher(kind):
    draft = draft_of(READS[kind], order=48213)
    assert not draft.harness.writes and draft.evidence.is_surely_read


def adding(path, answer, status=200, **more):
    before, after = {"rows": [{"name": "Alt"}]}, {"rows": [{"name": "Alt"}, {"name": "Hafenweg"}]}
    write = entry(path, answer, "POST", {"name": "Hafenweg", **more}, status)
    return [APP, entry("/api/liste", before), write, entry("/api/liste", after)]


NAMES = ["/log", "/track", "/api/sessions", "/api/token", "/saved/search", "/list", "/ping", "/preview", "/metrics"]


@pytest.mark.parametrize("path", NAMES)
@pytest.mark.parametrize("answer", [{"ok": True}, {"id": 7, "name": "Hafenweg", "von": "Ada", "am": "Montag"}])
def test_no_word_in_an_address_overrules_the_teacher(path, answer):
    assert [address(write) for write in draft_of(adding(path, answer), "write", name="Hafenweg").harness.writes] == [
        path
    ]


def test_a_persisted_mutation_may_be_named_like_a_query():
    entries = adding("/graphql", {"data": {"findOrMake": {"id": 7}}}, operationName="findOrMake")
    assert draft_of(entries, "write", name="Hafenweg").harness.writes


@pytest.mark.parametrize("path", ["/track", "/saved/search", "/list"])
def test_a_post_that_changed_a_list_is_no_read_whatever_its_name(path):
    with pytest.raises(Problem, match='effect "write"'):
        draft_of(adding(path, {"id": 7}), name="Hafenweg")


def test_the_look_up_before_a_write_is_not_taken_for_it():
    found = {"rows": [{"id": 4711, "name": "Ada Quill"}, {"id": 4712, "name": "Ada Quillon"}]}
    entries = [APP, entry("/kunden", found, "POST", {"w": "Ada Quill"}), entry("/track", {}, "POST", {"id": 4711})]
    assert address(draft_of(entries, "write", customer="Ada Quill").harness.writes[-1]) == "/track"


def test_analytics_beside_a_plain_write_stay_out():
    entries = [*adding("/api/liste", {"ok": True}), entry("/collect", {}, "POST", {"label": "Hafenweg"})]
    assert [address(write) for write in draft_of(entries, "write", name="Hafenweg").harness.writes] == ["/api/liste"]


def form(towns=(), land="", text="", more="", notice=""):
    lands = "".join(f"<option{' selected' * (each == land)}>{each}</option>" for each in ("", "Norden", "Sueden"))
    options = "".join(f"<option>{town}</option>" for town in ("", *towns))
    fields = f"<select name=land>{lands}</select><select name=ort>{options}</select><input name=text value='{text}'>"
    return page(f"{notice}<form method=post action=/neu>{fields}{more}<button name=los value=1>Los</button></form>")


def posted_twice(first, answer):
    last = redirect("/neu", "/", "POST", "land=Norden&ort=Husum&text=Hafenweg&los=1")
    return [entry("/neu", answer, "POST", first), last, entry("/", page("<ul><li>Hafenweg Husum</li></ul>"))]


def effects_of(entries):
    harness = draft_of(entries, "write", land="Norden", town="Husum", text="Hafenweg").harness
    return harness, [each.effect for each in harness.operations if each.method == "POST"]


def test_a_post_that_fills_a_dependent_list_is_a_read():
    entries = [entry("/neu", form()), *posted_twice("land=Norden&ort=&text=", form(["Husum", "Kiel"], "Norden"))]
    harness, effects = effects_of(entries)
    assert effects == ["read", "write"] and opening_of(harness).operations[-1].prefill


@pytest.mark.parametrize(
    "stored", [{"notice": "<p>Gespeichert</p>"}, {"more": "<input type=hidden name=nr value=77>"}], ids=["notice", "id"]
)
def test_a_post_that_may_have_stored_the_form_stays_a_write(stored):
    answer = form(["Husum", "Kiel"], "Norden", **stored)
    assert effects_of([entry("/neu", form()), *posted_twice("land=Norden&ort=&text=", answer)])[1] == ["write"] * 2


def test_a_preview_is_left_out():
    answer = form(["Husum"], "Norden", "Hafenweg", notice="<p>So sieht Hafenweg aus</p>")
    entries = [entry("/neu", form(["Husum"])), *posted_twice("land=Norden&ort=&text=Hafenweg", answer)]
    assert effects_of(entries)[1] == ["write"]


def test_a_page_that_only_asks_before_a_deletion_is_a_read():
    path = "/notes/48213/delete"
    asking = page("<form method=post><input type=hidden name=sure value=yes><button>Yes</button></form>")
    entries = [entry(path, asking), redirect(path, "/", "POST", "sure=yes"), entry("/", orders())]
    assert [write.method for write in draft_of(entries, "write", note=48213).harness.writes] == ["POST"]


def users(*names):
    return page("<ul>" + "".join(f"<li>{name}</li>" for name in ("ada", "bo", *names)) + "</ul>")


def with_password(fields, body, landing="<p>Gut</p>"):
    asking = page(f"<form method=post><input name=user>{fields}</form>")
    return [entry("/", users()), entry("/konto", asking), redirect("/konto", "/", "POST", body), entry("/", landing)]


ONE_PASSWORD = "<input type=password name=geheim>"
ADDING = "user=marlow&geheim=Tr0ub4dor"
BEARER = {"authorization": "Bearer 4f9a1c77e0b2d8a6c3e5"}
KEPT = SignedInWith({"username": "ada"}, kept_origin=SITE)
NO_SIGN_INS = {
    "two password fields": (with_password(f"{ONE_PASSWORD}<input type=password name=b>", f"{ADDING}&b="), {}),
    "a new row": (with_password(ONE_PASSWORD, ADDING, users("marlow")), {}),
    "another name than the kept session's": (with_password(ONE_PASSWORD, ADDING), {"account": KEPT}),
    "the task's own write": (with_password(ONE_PASSWORD, ADDING), {"effect": "write", "name": "marlow"}),
    "an input beside it": (with_password(ONE_PASSWORD, f"{ADDING}&ort=Husum"), {"town": "Husum"}),
    "a token that stays": (
        [
            entry("/konto", {"id": 7}, "POST", {"user": "marlow", "password": "Tr0ub4dor"}, headers=BEARER),
            entry("/", listed(), headers=BEARER),
        ],
        {},
    ),
}


@pytest.mark.parametrize("sign", NO_SIGN_INS)
def test_a_form_with_a_password_is_not_always_the_sign_in(sign):
    entries, lesson = NO_SIGN_INS[sign]
    try:
        assert draft_of(entries, **lesson).access.flow is None
    except Problem as refusal:
        assert refusal.code == ("write_not_supported" if sign != "a token that stays" else "not_a_read")


def test_a_plain_form_with_a_password_is_the_sign_in():
    assert draft_of(with_password(ONE_PASSWORD, ADDING)).access.flow.operations


def test_a_switch_that_is_named_after_a_password_is_none():
    entries = with_password(ONE_PASSWORD, "user=marlow&geheim=&usable_password=false", users("marlow"))
    draft = draft_of(entries, "write", name="marlow")
    assert draft.harness.writes and draft.access.flow is None


@pytest.mark.parametrize(("hidden", "is_stranger"), [("out", True), ("in", False), ("neither", False)])
def test_only_the_link_that_was_shown_says_who_was_signed_in(hidden, is_stranger):
    menu = f"<style>.{hidden} {{ display: none }}</style><a class=out href=/logout>A</a><a class=in href=/login>B</a>"
    draft = draft_of([entry("/s?w=48213", menu + HITS, headers={"cookie": "session=4f9a1c77e0b2d8a6"})], order=48213)
    assert draft.access.offers_to_sign_in == is_stranger and draft.harness.sign_in.shows is None
