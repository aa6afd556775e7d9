"""Search, then open the hit: the tool picks the record by the input, and takes every value from that record."""

import asyncio
import html
import json
from dataclasses import replace
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capabilities.compiler.lesson import Findings, Lesson, Repetition
from capabilities.errors import Problem
from capabilities.harness.lint import lint
from capabilities.recording.har import read_har
from capabilities.recording.model import RecordedAction, html_response
from capabilities.replay.bindings import resolve_binding
from capabilities.replay.reader import Reader
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from tests.support.hars import SITE, entry, har
from tests.support.in_process import LocalTool
from tests.support.recordings import drafts_of

GAMES = [
    {"id": 1, "name": "River Run", "rev": 3, "owner": "acme", "note": "Leave it behind the shed"},
    {"id": 42, "name": "Moon Miner II", "rev": 8, "owner": "borg", "note": "Mind the second step"},
    {"id": 43, "name": "Moon Miner", "rev": 5, "owner": "cyan", "note": "Ring twice, the dog is deaf"},
    {"id": 44, "name": "River Run Deluxe", "rev": 2, "owner": "dyna", "note": "No stairs"},
]
RIVER, _, MOON, _ = GAMES
ABOUT = "It comes in a sturdy box, with rules in four languages and enough pieces for six players."


def filled(template, game):
    """A template, or data made of templates, for one game."""
    if isinstance(template, dict):
        return {filled(key, game): filled(value, game) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(each, game) for each in template]
    if template in ("$id", "$rev"):
        return game[template[1:]]
    for key, value in game.items():
        template = template.replace(f"${key}", str(value)) if isinstance(template, str) else template
    return template


def listing(row, games):
    rows = [filled(row, game) for game in games]
    if not isinstance(row, str):
        return {"hits": rows}
    tag = "table" if row.startswith("<tr") else "ul" if row.startswith("<li") else "section"
    return f"<title>Games</title><main><h1>Games</h1><p>{ABOUT}</p><{tag}>{''.join(rows)}</{tag}></main>"


def fetched(*arguments, **options):
    return entry(*arguments, **options) | {"_resourceType": "fetch"}


def hits(name):
    return [game for game in GAMES if name.lower() in game["name"].lower()]


def tool_for(task, draft):
    """The tool, on a site that answers what the task asks for any game, and nothing else."""

    def key(request):
        parts = urlsplit(request.url)
        return unquote(f"{parts.path}?{parts.query}".replace("+", " ")), request.body.replace(b" ", b"")

    known = {key(each.request): each for game in GAMES for each in read_har(har(*task(game))).exchanges}

    async def send(request):
        await asyncio.sleep(0)
        found = known.get(key(request))
        own = [each for each in found.request.headers if each[0].startswith("x-")] if found else []
        return found.response if found and set(own) <= set(request.headers) else Response(request.url, 404)

    assert lint(draft.harness) == []
    return LocalTool(draft.harness, send)


def in_browser(entries, shown, *actions):
    """A recording with a last screen. Each action comes just before the request with its number."""
    recording, page = read_har(har(*entries)), html_response(SITE, f"<main>{shown}</main>")
    times = [each.at - 10 for each in recording.exchanges] + [recording.exchanges[-1].at + 500]
    done = [RecordedAction(times[0], "goto", value=recording.exchanges[0].request.url)]
    done += [replace(action, at=times[int(action.at)], url=SITE) for action in actions]
    return replace(recording, actions=tuple(done), shown=page.page.text, page=page)


def click(before, label, row=""):
    return RecordedAction(before, "click", "button", label, row=row)


def draft_of(recording, *repetitions, effect="read", name="River Run"):
    return drafts_of(recording, Lesson({"name": name}, effect=effect, findings=Findings(repetitions)))[0]


ROWS_AND_REQUESTS = [
    ({"id": "$id", "name": "$name"}, "/api/games/$id"),
    ({"nr": "$id", "titel": "$name"}, "/api/spiel?artikel=$id"),
    ({"id": "$id", "name": "$name", "revision": "$rev"}, "/api/games/$id?rev=$rev"),
    ({"id": "$id", "name": "$name", "stand": "$rev"}, "/api/games/$id?fassung=$rev"),
    ({"id": "$id", "name": "$name", "by": {"login": "$owner"}}, "/api/$owner/games/$id"),
    ({"id": "$id", "name": "$name", "versions": [{"no": "$rev"}]}, "/api/games/$id/$rev"),
    ({"id": "$id", "name": "$name", "shop": "$owner"}, "/api/game?key=$owner:$id"),
    ({"name": "$name", "url": "/g/$owner-$id"}, "/g/$owner-$id"),
    (["$name", "$id"], "/api/games/$id"),
    ("<tr><td>$name</td><td><a href=/games/$id>View</a></td></tr>", "/games/$id"),
    ("<tr><td>$name (199$rev)</td><td><a href=/games/$id>View</a></td></tr>", "/games/$id"),
    ("<li>$name <small>by $owner</small> <a href=/games/$id>View</a></li>", "/games/$id"),
    ("<div class=card><h3>$name</h3><p><a href=/$owner/$id>View</a></p></div>", "/$owner/$id"),
    ("<tr onclick='show($id, $rev)'><td>$name</td></tr>", "/api/games/$id?rev=$rev"),
    ("<tr data-game=$id data-owner=$owner><td>$name</td></tr>", "/api/$owner/$id"),
    ("""<li><b>$name</b><button onclick="show('$name', $id)">Open</button></li>""", "/api/game?g=$id"),
    ("<li><a href='javascript:show($id)'>$name</a></li>", "/api/games/$id"),
    ("<li><a href='#/games/$id'>$name</a></li>", "/api/games/$id"),
    ("<li id=game-$id>$name</li>", "/api/games/$id.json"),
    ("<li hx-get=/parts/$owner/$id>$name</li>", "/parts/$owner/$id"),
    ("<li>$name<form><input type=hidden name=g value=$id><button>Open</button></form></li>", "/game?g=$id"),
]


@pytest.mark.parametrize("is_searched", [True, False])
@pytest.mark.parametrize("is_a_har", [True, False])
@pytest.mark.parametrize(("row", "address"), ROWS_AND_REQUESTS)
def test_the_hit_is_opened_with_its_own_values(row, address, is_a_har, is_searched):
    def task(game):
        found = entry(f"/find?q={game['name']}&page=1", listing(row, hits(game["name"])))
        record = fetched(filled(address, game), {"title": game["name"], "note": game["note"]})
        return [found if is_searched else entry("/all", listing(row, GAMES)), record]

    shown = f"<h1>River Run</h1><p>{RIVER['note']}</p>"
    recording = read_har(har(*task(RIVER))) if is_a_har else in_browser(task(RIVER), shown, click(1, "View"))
    draft = draft_of(recording)
    assert tool_for(task, draft).run(name="Moon Miner")["note"] == MOON["note"] and not draft.unexplained


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ({"game": "$id", "at": {"revision": "$rev"}}, {}),
        ({"query": "{ game(id: $id) { title note } }"}, {}),
        ({"id": "$id"}, {"x-owner": "$owner"}),
    ],
)
def test_values_in_a_body_and_in_headers_come_from_the_hit(body, headers):
    def task(game):
        row = {"id": "$id", "name": "$name", "rev": "$rev", "owner": "$owner"}
        answer = {"title": game["name"], "note": game["note"]}
        record = entry("/api/get", answer, "POST", filled(body, game), headers=filled(headers, game))
        return [entry(f"/find?q={game['name']}", listing(row, hits(game["name"]))), record]

    draft = draft_of(read_har(har(*task(RIVER))))
    assert tool_for(task, draft).run(name="Moon Miner")["note"] == MOON["note"]


@pytest.mark.parametrize(
    "row", [{"id": "$id", "label": "$name by $owner"}, "<li>Play $name by $owner <a href=/games/$id>View</a></li>"]
)
def test_several_rows_that_contain_the_input_are_ambiguous(row):
    def task(game):
        return [entry("/all", listing(row, GAMES)), fetched(f"/games/{game['id']}", {"note": game["note"]})]

    tool = tool_for(task, draft_of(read_har(har(*task(GAMES[3]))), name="Deluxe"))
    assert tool.run(name="Miner II")["note"] == GAMES[1]["note"]
    assert tool.failure(name="Moon").code == "ambiguous"


def sent_for(draft, answer, name):
    """The address and body of a write, on a site whose list is `answer`."""
    harness, reader = draft.harness, Reader(read_har(har(entry("/", answer))).exchanges[0].response)
    scope = Scope({"name": name}, lambda key: resolve_binding(key, harness.bindings[key], reader, scope))
    (write,) = harness.writes
    request = build_request(write, scope.text(write.url), scope)
    return request.url.removeprefix(SITE), json.loads(request.body or "null")


@pytest.mark.parametrize(
    ("row", "address", "body"),
    [
        ("<tr><td>$name</td><td><button onclick='remove($id)'>Remove</button></td></tr>", "/api/games/$id", None),
        ("<li>$name<button data-game=$id>Remove</button></li>", "/api/remove", {"game": "$id"}),
        ("<li>$name (199$rev) <button onclick='weg($id)'>Weg</button></li>", "/api/remove", {"spiel": "$id"}),
        ("<div class=g><i>$name</i><button hx-delete=/$owner/$id>x</button></div>", "/$owner/$id", None),
        ({"nr": "$id", "titel": "$name"}, "/api/remove", {"spiel": "$id"}),
    ],
)
def test_a_write_goes_to_the_named_row_and_never_to_one_that_begins_alike(row, address, body):
    removal = entry(filled(address, RIVER), {"ok": True}, "POST" if body else "DELETE", body and filled(body, RIVER))
    entries = entry("/", listing(row, GAMES)), removal, entry("/", listing(row, GAMES[1:]))
    draft = draft_of(read_har(har(*entries)), effect="write")
    assert sent_for(draft, listing(row, GAMES), "Moon Miner") == (filled(address, MOON), body and filled(body, MOON))
    with pytest.raises(Problem, match="lists nothing that matches"):
        sent_for(draft, listing(row, GAMES[:2]), "Moon Miner")


def test_a_row_with_one_more_link_does_not_change_which_is_followed():
    def rows(extra):
        row = f"<tr><td>$name</td><td><a href=/edit/$id>Edit</a>{extra}<a href=/delete/$id>Delete</a></td></tr>"
        return listing(row, GAMES)

    draft = draft_of(read_har(har(entry("/", rows("")), entry("/delete/1", "<p>Gone</p>"))), effect="write")
    assert sent_for(draft, rows("<a href=/archive/$id>Archive</a>"), "Moon Miner")[0] == "/delete/43"


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(GAMES), st.permutations(GAMES), st.text("ab ,'(\"<é", max_size=5))
def test_neither_the_order_of_the_rows_nor_another_argument_changes_the_pick(taught, later, noise):
    def rows(games):
        argument = html.escape(json.dumps(noise, ensure_ascii=False))
        return listing(f'<tr><td>$name</td><td><button onclick="cut({argument}, $id)">x</button></td></tr>', games)

    draft = draft_of(read_har(har(entry("/", rows(taught)), entry("/g/1", {}, "DELETE"))), effect="write")
    assert sent_for(draft, rows(later), "Moon Miner")[0] == "/g/43"


def order_task(markup, *parts):
    """A list of links, a game's page with this markup, and the parts that the page loads."""

    def task(game):
        page = f"<title>Game</title><main><h1>$name</h1><p>By $owner. {ABOUT}</p>{markup}</main>"
        links = entry("/", listing("<li><a href=/game?id=$id>$name</a></li>", GAMES))
        loaded = [fetched(filled(address, game), filled(answer, game)) for address, answer in parts]
        return [links, entry(f"/game?id={game['id']}", filled(page, game)), *loaded]

    return task


def shown_order(task, more, *actions):
    shown = f"<h1>River Run</h1><p>By acme. {ABOUT}</p>{more}"
    return in_browser(task(RIVER), shown, click(1, "River Run"), *actions)


@pytest.mark.parametrize("is_a_har", [True, False])
@pytest.mark.parametrize("answer", ["<p>$note</p>", {"messages": [{"text": "$note"}]}])
@pytest.mark.parametrize(
    ("markup", "address"),
    [
        ("", "/parts/messages?id=$id"),
        ("<script>fetch('/parts/messages?newest=1&id=$id')</script>", "/parts/messages?newest=1&id=$id"),
        ("<div data-thread=70$rev></div>", "/threads/70$rev"),
        ("<script>const game = {threadId: 70$rev, rev: $rev}</script>", "/thread?id=70$rev&rev=$rev"),
        ("<div hx-get=/owners/$owner/messages></div>", "/owners/$owner/messages"),
        ("<script>load('/owners/$owner/messages/$id')</script>", "/owners/$owner/messages/$id"),
    ],
)
def test_a_part_that_the_page_loads_is_in_the_result(markup, address, answer, is_a_har):
    task = order_task(markup, (address, answer))
    recording = read_har(har(*task(RIVER))) if is_a_har else shown_order(task, f"<p>{RIVER['note']}</p>")
    result = json.dumps(tool_for(task, draft_of(recording)).run(name="Moon Miner"))
    assert MOON["note"] in result and "By cyan" in result and "shed" not in result


def test_several_parts_at_one_address_are_all_kept_and_so_is_one_that_was_blank():
    parts = [(f"/part?id=$id&of={name}", f"<p>{name} of $owner</p>") for name in ("stock", "price", "reviews")]

    def task(game):
        return order_task("", *parts, ("/returns?id=$id", [] if game is RIVER else ["$note"]))(game)

    draft = draft_of(shown_order(task, "<p>stock of acme</p><p>price of acme</p><p>reviews of acme</p>"))
    result = json.dumps(tool_for(task, draft).run(name="Moon Miner"))
    assert all(text in result for text in ("stock of cyan", "price of cyan", "reviews of cyan", MOON["note"]))


def test_a_tab_that_is_opened_last_does_not_take_the_place_of_its_page():
    task = order_task("", ("/parts/messages?id=$id", {"text": "$note"}))
    draft = draft_of(shown_order(task, f"<p>{RIVER['note']}</p>", click(2, "Messages")))
    result = json.dumps(tool_for(task, draft).run(name="Moon Miner"))
    assert MOON["note"] in result and "By cyan" in result


def test_what_the_page_showed_and_what_was_done_last_are_named_if_the_tool_lacks_them():
    task = order_task("", ("/weather", {"today": "Heavy showers until noon"}))
    notes = " ".join(draft_of(shown_order(task, "<p>Heavy showers until noon</p>", click(3, "Sort by age"))).notes)
    assert f'also showed "Heavy showers until noon" from GET {SITE}/weather' in notes
    assert 'does not repeat the click on "Sort by age"' in notes


def test_a_complete_tool_has_no_such_notes():
    task = order_task("", ("/parts/messages?id=$id", "<p>$note</p>"))
    notes = draft_of(shown_order(task, f"<p>{RIVER['note']}</p>")).notes
    assert all(note.startswith("Kept") for note in notes)


def search_task(address, answer=None):
    def task(game):
        found = entry(f"/find?q={game['name']}", listing({"id": "$id", "name": "$name", "n": "$rev"}, GAMES))
        return [found, entry(filled(address, game), filled(answer or {"title": "$name", "note": "$note"}, game))]

    return task


def repeated(task):
    return Repetition({"name": "Moon Miner"}, read_har(har(*task(MOON))))


def test_a_second_recording_shows_that_a_setting_is_the_records():
    task = search_task("/games/$id?v=$rev")
    draft = draft_of(read_har(har(*task(RIVER))), repeated(task))
    assert tool_for(task, draft).run(name="Moon Miner II")["note"] == GAMES[1]["note"] and not draft.unexplained


def test_a_value_that_differs_and_stands_nowhere_is_unexplained():
    task = search_task("/games/$id?view=full&by=x$owner")
    draft = draft_of(read_har(har(*task(RIVER))), repeated(task))
    assert [(each.operation, each.where) for each in draft.unexplained] == [("games", ("query", "by"))]
    assert any('Nothing explains by="xacme"' in note for note in draft.notes)


def test_an_id_of_the_record_that_nothing_explains_is_named_after_one_recording():
    task = search_task("/games/$id?shelfId=900$rev", {"title": "$name", "shelf": "900$rev"})
    assert [each.where for each in draft_of(read_har(har(*task(RIVER)))).unexplained] == [("query", "shelfId")]


def test_a_number_of_the_sites_scripts_is_not_taken_from_the_record():
    script = entry("/app.js", "get(`/games/${id}?depth=3&newest=1`)") | {"_resourceType": "script"}
    task = search_task("/games/$id?depth=3&newest=1")
    draft = draft_of(read_har(har(script, *task(RIVER))))
    assert draft.harness.operations[-1].query == {"depth": "3", "newest": "1"} and not draft.unexplained


@pytest.mark.parametrize(
    ("address", "name", "code"),
    [("/games/77$id", "River Run", "nothing_learned"), ("/games/$id", "River", "unexplained_choice")],
)
def test_the_list_is_never_given_for_a_hit_that_cannot_be_followed(address, name, code):
    found = entry(f"/find?q={name}", listing({"id": "$id", "name": "$name"}, hits("River")))
    with pytest.raises(Problem) as refusal:
        draft_of(read_har(har(found, entry(filled(address, RIVER), {"title": "River Run"}))), name=name)
    assert refusal.value.code == code


def test_a_hit_that_a_script_opens_with_no_request_is_left_to_the_browser():
    found = fetched("/find?q=River+Run", listing({"name": "$name", "note": "$note"}, hits("River Run")))
    typed = RecordedAction(1, "fill", "textbox", "Search", "River Run")
    shown = f"<h1>River Run</h1><p>{RIVER['note']}</p>"
    recording = in_browser([entry("/", "<input>"), found], shown, typed, click(2, "River Run"))
    assert draft_of(recording).harness.is_rendered
