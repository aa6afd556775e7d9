"""The compiler on small recordings, with no network."""

import base64
import json
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from capabilities.codecs.json import parse_document
from capabilities.compiler.lesson import Lesson
from capabilities.errors import Problem
from capabilities.harness.yaml_format import dump_harness, load_harness
from capabilities.recording.har import read_har
from capabilities.recording.redaction import scrub
from capabilities.recording.trace import read_trace, write_trace
from capabilities.replay.checks import passes
from capabilities.replay.reader import Reader
from capabilities.replay.requests import build_request
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from tests.support.hars import SITE, compiled, entry, har
from tests.support.recordings import drafts_of

HITS = {"hits": [{"name": "Jade Kettle", "price": 4}]}
PAGE = (
    "<title>Shop</title><main><h1>Results</h1><p>Jade Kettle, glazed, with a cane handle, costs four crowns.</p></main>"
)
SEARCH = entry("/api/search?q=Jade+Kettle", HITS)


def request_for(draft, **inputs):
    operation = draft.harness.operations[-1]
    return build_request(operation, operation.url, Scope(inputs, lambda name: "bound"))


def refusal(document, **lesson):
    with pytest.raises(Problem) as raised:
        compiled(document, **lesson)
    return raised.value


def b64(data):
    return quote(base64.b64encode(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode()), safe="")


@pytest.mark.parametrize(
    ("recorded", "replayed"),
    [
        ("/p/Jade%20Kettle", "/p/Onyx%20C%C3%B4te"),
        ("/p/jade-kettle/", "/p/onyx-cote/"),
        ("/p/Jade_Kettle.html", "/p/Onyx_C%C3%B4te.html"),
        ("/p/jade+kettle".title(), "/P/Onyx%2BC%C3%B4te"),
        ("/s?q=JADE+KETTLE&flag", "/s?q=ONYX%20C%C3%94TE&flag"),
        ("/s?q=is:new+jade+kettle&t=1&t=2", "/s?q=is%3Anew%20onyx%20c%C3%B4te&t=1&t=2"),
        ("/s?q=Jade%2520Kettle", "/s?q=Onyx%2520C%25C3%25B4te"),
        ("/s?params=q%3DJade%2520Kettle%26n%3D5", "/s?params=q%3DOnyx%2BC%25C3%25B4te%26n%3D5"),
        (f"/s?state={b64({'q': 'Jade Kettle'})}", f"/s?state={b64({'q': 'Onyx Côte'})}"),
    ],
)
def test_an_input_is_found_in_any_spelling(recorded, replayed):
    assert (
        request_for(compiled(har(entry(recorded, HITS)), name="Jade Kettle"), name="Onyx Côte").url == SITE + replayed
    )


def test_an_example_with_a_slash_may_span_segments_but_never_climb():
    draft = compiled(har(entry("/repos/ada/loom/issues", HITS)), repo="ada/loom")
    assert request_for(draft, repo="bo/kiln").url == f"{SITE}/repos/bo/kiln/issues"
    with pytest.raises(Problem, match='"repo" would lead to another path'):
        request_for(draft, repo="../../admin")


def test_json_keeps_its_types():
    draft = compiled(har(entry("/search", HITS, "POST", {"page": 37, "id": "4812", "size": 20})), page="37", code=4812)
    assert [draft.harness.slots[name].type for name in ("page", "code")] == ["integer", "number"]
    assert json.loads(request_for(draft, **draft.harness.defaults, page=2, code=7).body) == {
        "page": 2,
        "id": "7",
        "size": 20,
    }


def test_a_word_that_the_form_always_sends_is_not_the_input():
    form = '<form action="/search"><input type="hidden" name="do" value="search"><input name="q"></form>'
    draft = compiled(har(entry("/", form), entry("/search?do=search&q=search", PAGE)), query="search")
    assert request_for(draft, query="kiln").url == f"{SITE}/search?do=search&q=kiln"


def test_the_page_is_the_answer_rather_than_its_suggestions_and_side_calls():
    suggestions, related = entry("/suggest?q=Kettle", ["kettle"] * 99), entry("/related?q=Kettle", HITS)
    draft = compiled(har(suggestions, entry("/find?q=Kettle", PAGE), related), query="Kettle")
    assert [operation.url for operation in draft.harness.operations] == [f"{SITE}/find", f"{SITE}/related"]
    assert (draft.harness.answer.source, list(draft.harness.answer.also)) == ("find", ["related"])


def test_json_is_the_answer_when_the_page_is_a_shell():
    draft = compiled(har(entry("/item/4812", "<main>Loading</main>"), entry("/api/item/4812", HITS)), id="4812")
    assert request_for(draft, id="7").url == f"{SITE}/api/item/7"


def test_many_look_ups_make_one_tool():
    draft = compiled(har(*(entry(f"/stops?id={n}", {"id": n, "name": "Stop"}) for n in range(5000, 5041))), id="5007")
    assert len(draft.harness.operations) == 1


def test_with_no_inputs_the_id_of_a_repeated_look_up_is_one():
    look_ups = [entry(f"/api/stops/get?id={n}", {"id": n, "name": f"Stop {n}"}) for n in range(8101, 8109)]
    harness = compiled(har(entry("/api/routes", HITS), *look_ups, entry("/api/vehicles?stop=8108", HITS))).harness
    assert (harness.urls, harness.examples) == ([f"{SITE}/api/stops/get"], {"id": "8108"})


def test_with_no_inputs_the_title_picks_among_operations_at_one_address():
    calls = [
        entry("/graphql", {"data": {n: {"name": "Blue"}}}, "POST", {"operationName": f"Get{n}"})
        for n in ("Plan", "Team")
    ]
    recording = read_har(har(*calls, entry("https://status.shop.test/all.json", HITS)))
    for title, name in (("My plan", "GetPlan"), ("", "GetTeam")):
        assert drafts_of(recording, Lesson(title=title))[0].harness.operations[0].json_body["operationName"] == name


def test_a_time_and_a_span_make_a_range():
    draft = compiled(
        har(entry("/api/graph?start=1709640000&end=1709726400", HITS)), span="1d", until="2024-03-06 12:00"
    )
    assert request_for(draft, span="2 hours", until="2024-03-07T12:00:30").url.endswith(
        "start=1709805630&end=1709812830"
    )


def test_a_key_that_is_data_is_not_checked():
    record = {"versions": {"1.1.0": {"version": "1.1.0"}}, "shown": {"version": "1.1.0", "size": 40}}
    outcome = compiled(har(entry("/api/kit?v=1.1.0", record)), version="1.1.0").harness.outcome
    assert [check.json_path for check in outcome if check.equals] == ["$.shown.version"]


def test_quotes_in_a_links_text_are_punctuation():
    links = "".join(f"<li><a href=/rooms/{n}>Open '{name}'</a>" for n, name in ((71, "Hall"), (94, "O'Neill")))
    (link,) = compiled(har(entry("/", links), entry("/rooms/71", PAGE)), room="Hall").harness.bindings.values()
    assert Scope({"room": "O'Neill"}, str).text(link.where.equals) == "Open 'O'Neill'"


def test_a_list_on_a_records_page_may_be_empty():
    found = (
        "<form><input name=q></form><ul><li><a href=/tickets/71>Lamp flickers</a><li><a href=/tickets/9>Lamp fell</a>"
    )
    ticket = "<h1>Lamp flickers</h1><ul class=comments><li>Since Monday at least<li>The bulb is on its way</ul>"
    draft = compiled(
        har(entry("/", found), entry("/?q=Lamp+flickers", found), entry("/tickets/71", ticket)), title="Lamp flickers"
    )
    bare = Reader(Response(f"{SITE}/tickets/9", 200, (("content-type", "text/html"),), b"<h1>Lamp fell</h1>"))
    harness, scope = draft.harness, Scope({"title": "Lamp fell"}, str)
    own = [check for check in harness.outcome if check.source == harness.answer.source]
    assert harness.answer.items and own and all(passes(check, bare, scope, harness.answer) for check in own)


def test_an_entry_that_a_script_opens_over_the_list_is_the_answer():
    found = f"{PAGE}<ul><li><a href=/book/22>Jade Kettle</a><li><a href=/book/23>Jade Kettle Lid</a></ul>"
    opened = entry("/book/22", "<h2>Jade Kettle</h2>QX94218") | {"_resourceType": "xhr"}
    assert len(compiled(har(entry("/find?q=Jade+Kettle", found), opened), title="Jade Kettle").harness.operations) == 2


def test_a_cookie_that_is_renewed_all_the_time_chains_no_requests():
    def renewing(n, url):
        return entry(url, HITS, headers={"Cookie": f"visit=v{n}"}, response_headers={"Set-Cookie": f"visit=v{n + 1}"})

    calls = map(renewing, range(5), ("/api/a", "/api/b", "/api/c", "/api/d", "/api/search?q=Jade+Kettle"))
    assert compiled(har(*calls), query="Jade Kettle").harness.urls == [f"{SITE}/api/search"]


def test_a_read_does_not_keep_the_id_of_what_its_page_created():
    made = entry("/api/views", {"id": 1}, "POST", {"title": "Default"}, 201)
    draft = compiled(har(made, entry("/api/goods?v=1&view=1&q=Jade+Kettle", HITS)), effect="read", query="Jade Kettle")
    assert request_for(draft, query="Jug").url == f"{SITE}/api/goods?v=1&q=Jug"


def test_what_a_page_created_is_not_taken_for_another_id_that_happens_to_be_the_same():
    shop = entry("/api/shop?name=Jade+Kettle", {"name": "Jade Kettle", "owner": {"id": 1}})
    made = entry("/api/views", {"id": 1}, "POST", {"title": "Default"}, 201)
    draft = compiled(
        har(shop, made, entry("/api/goods?view=1&q=Jade+Kettle", HITS)), effect="read", query="Jade Kettle"
    )
    assert not draft.harness.bindings and "view" not in draft.harness.operations[-1].query


def test_a_hidden_field_is_not_the_username():
    form = (
        "<form method=post><input name=wpName><input type=password name=pw><input type=hidden name=loginKind value=a>"
    )
    signing_in = entry("/login", PAGE, "POST", "wpName=Ada&pw=Plum-tree-8813&loginKind=a")
    assert (
        compiled(har(entry("/login", form), signing_in, SEARCH), query="Jade Kettle").access.secrets["username"]
        == "Ada"
    )


def test_a_link_header_is_followed():
    first = entry(
        "/api/search?q=Kettle", HITS, response_headers={"Link": f'<{SITE}/api/search?q=Kettle&c=x9>; rel="next"'}
    )
    draft = compiled(har(first, entry("/api/search?q=Kettle&c=x9", HITS)), query="Kettle")
    assert [binding.header for binding in draft.harness.bindings.values()] == ["link"]


PLACES = {
    "path": (
        lambda v: entry(f"/find/{quote(v, safe='')}/all", HITS),
        lambda r: [unquote(s) for s in urlsplit(r.url).path.split("/")],
        lambda v: ["", "find", v, "all"],
    ),
    "query": (
        lambda v: entry(f"/find?{urlencode({'q': v, 'n': 5})}", HITS),
        lambda r: parse_qsl(urlsplit(r.url).query),
        lambda v: [("q", v), ("n", "5")],
    ),
    "form": (
        lambda v: entry("/find", HITS, "POST", urlencode({"q": v, "n": 5})),
        lambda r: parse_qsl(r.body.decode()),
        lambda v: [("q", v), ("n", "5")],
    ),
    "json": (
        lambda v: entry("/find", HITS, "POST", {"slot": [{"q": v}]}),
        lambda r: json.loads(r.body),
        lambda v: {"slot": [{"q": v}]},
    ),
    "quoted": (
        lambda v: entry("/find", HITS, "POST", {"q": f"name:{json.dumps(v, ensure_ascii=False)}"}),
        lambda r: json.loads(json.loads(r.body)["q"][5:]),
        lambda v: v,
    ),
}


@given(st.sampled_from(sorted(PLACES)), st.text("Zé &+%/'\"#?\\k", max_size=6), st.text(min_size=1))
def test_any_input_arrives_as_itself_and_adds_nothing(place, noise, value):
    record, read, expected = PLACES[place]
    example = f"Jade{noise}Kettle"
    draft = compiled(har(record(example)), query=example)
    assert load_harness(dump_harness(draft.harness)) == draft.harness
    assume(place != "path" or not {".", ".."} & set(value.replace("\\", "/").split("/")))
    request = request_for(draft, query=value)
    assert read(request) == expected(value) and urlsplit(request.url).netloc == "shop.test"


def test_an_input_cannot_add_a_header():
    draft = compiled(har(entry("/prices", HITS, headers={"X-Store": "Dunmore"})), store="Dunmore")
    assert ("x-store", "Kells") in request_for(draft, store="Kells").headers
    with pytest.raises(Problem, match="line break"):
        request_for(draft, store="Kells\r\nX-Admin: 1")


SECRETS = ["pâss word", "c00kie-value-0123456789", "bearer-0123456789abcdef", "key-0123456789abcdef", "sh0rt"]
SIGNED_IN = har(
    entry("/", '<form method="post"><input name="u"><input type="password" name="p"></form>'),
    entry(
        "/go",
        PAGE,
        "POST",
        urlencode({"u": "ada", "p": SECRETS[0]}),
        response_headers={"Set-Cookie": f"s={SECRETS[1]}"},
    ),
    entry(
        f"/api/search?q=Kettle&api_key={SECRETS[3]}",
        HITS,
        headers={
            "Cookie": f"s={SECRETS[1]}; t={SECRETS[4]}",
            "Authorization": f"Bearer {SECRETS[2]}",
            "X-Own": SECRETS[1],
        },
    ),
)


def test_no_secret_reaches_a_harness_its_notes_or_a_stored_trace():
    draft = compiled(SIGNED_IN, effect="read", query="Kettle")
    assert len(draft.harness.operations) == 1
    kept = (
        dump_harness(draft.harness)
        + str(draft.notes)
        + json.dumps(write_trace(scrub(read_har(SIGNED_IN))), ensure_ascii=False)
    )
    assert [secret for secret in SECRETS if secret in unquote(kept.replace("+", " "))] == []


def test_a_key_that_the_site_publishes_is_kept():
    script = {**entry("/app.js", "const key = 'pub-0123456789abcdef'"), "_resourceType": "script"}
    search = entry("/api/search?q=Kettle", HITS, headers={"X-Api-Key": "pub-0123456789abcdef"})
    assert compiled(har(script, search), query="Kettle").harness.operations[0].headers == {
        "x-api-key": "pub-0123456789abcdef"
    }


@pytest.mark.parametrize(
    "write",
    [
        entry("/cart/add", HITS, "POST", {"name": "Kettle"}),
        entry("/items", HITS, "POST", {"name": "Kettle"}, status=201),
        entry("/items/Kettle", HITS, "PUT", {}),
        entry("/items/Kettle/delete", PAGE),
        entry("/delete/Kettle", PAGE),
        entry("/do?action=remove_item&name=Kettle", PAGE),
        entry("/graphql", HITS, "POST", {"query": 'mutation { search(name: "Kettle") }'}),
    ],
)
def test_a_write_is_refused_even_when_taught_as_a_read(write):
    assert refusal(har(write), effect="read", name="Kettle").code == "not_a_read"
    assert compiled(har(write), name="Kettle").harness.writes


def test_a_post_in_doubt_needs_the_teachers_word_and_is_never_probed():
    doubtful = har(entry("/rpc", HITS, "POST", {"name": "Kettle"}))
    unvouched = compiled(doubtful, name="Kettle")
    assert unvouched.harness.writes and any('effect "read"' in note for note in unvouched.notes)
    draft = compiled(doubtful, effect="read", name="Kettle")
    assert not draft.evidence.is_surely_read and not any(check.control for check in draft.harness.outcome)


def test_a_side_request_in_doubt_is_not_repeated_for_its_cookie():
    side = entry("/remember", {}, "POST", {"term": "Kettle"}, response_headers={"Set-Cookie": "seen=1"})
    search = entry("/api/search?q=Kettle", HITS, headers={"Cookie": "seen=1"})
    assert [each.method for each in compiled(har(side, search), effect="read", q="Kettle").harness.operations] == [
        "GET"
    ]


def test_searching_for_a_verb_is_a_read():
    assert compiled(har(entry("/wiki/delete", PAGE)), topic="delete").evidence.is_surely_read


def changed(change):
    document = json.loads(json.dumps(har(entry("/search", HITS, "POST", "q=Jade+Kettle&n=5"))))
    change(document["log"]["entries"][0])
    return document


QUIRKS = {
    "pseudo headers": lambda e: e["request"]["headers"].append({"name": ":authority", "value": "shop.test"}),
    "params alone": lambda e: e["request"].update(
        postData={"params": [{"name": "q", "value": "Jade Kettle"}, {"name": "n", "value": 5}]}
    ),
    "base64": lambda e: e["response"]["content"].update(
        encoding="base64", text=base64.b64encode(json.dumps(HITS).encode()).decode()
    ),
    "seven-digit fractions": lambda e: e.update(startedDateTime="2031-05-04T10:00:00.1234567+02:00"),
    "nulls": lambda e: e["response"].update(headers=None, redirectURL=None),
    "from the cache": lambda e: e["response"].update(status=304),
    "json called html": lambda e: e["response"]["content"].update(mimeType="text/html"),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_an_exporters_quirk_gives_the_same_tool(quirk):
    clean = compiled(changed(lambda entry: None), query="Jade Kettle")
    assert compiled(changed(QUIRKS[quirk]), query="Jade Kettle").harness == clean.harness


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_har_saved_on_windows_is_the_same(encoding):
    assert parse_document(json.dumps(har(SEARCH), indent=1).encode(encoding), "file") == har(SEARCH)


def test_entries_are_put_in_order():
    document = har(entry("/old?q=Kettle", "", status=302, response_headers={"Location": "/new"}), entry("/new", PAGE))
    document["log"]["entries"].reverse()
    assert compiled(document, query="Kettle").harness.operations[0].url == f"{SITE}/old"


@pytest.mark.parametrize(
    ("document", "code", "words"),
    [
        ({"entries": []}, "invalid_recording", "log.entries"),
        (har(), "nothing_learned", "no page"),
        (har(entry("/metrics", {}, "POST", {"q": "Jade Kettle"})), "nothing_learned", "analytics"),
        (changed(lambda e: e["request"].pop("url")), "invalid_recording", "log.entries[0].request.url"),
        (changed(lambda e: e["response"]["content"].pop("text")), "missing_body", "with content"),
        (
            changed(lambda e: e["request"].update(postData={}, headers=[{"name": "Content-Length", "value": "9"}])),
            "missing_body",
            "request's body",
        ),
        (changed(lambda e: e["response"]["content"].update(text='{"hits": [{"na')), "missing_body", "cut it short"),
        (har(entry("/s?q=Teapot", HITS)), "typed_input_unused", 'query="Jade Kettle"'),
        (har(entry("/s?q=Jade+Kettle", PAGE, status=500)), "nothing_learned", "500"),
        (har(entry("/s?q=Jade+Kettle", "<h1>Sign in</h1><input type=password>")), "login_required", "login"),
    ],
)
def test_a_recording_that_teaches_nothing_says_why(document, code, words):
    problem = refusal(document, query="Jade Kettle")
    assert problem.code == code and words in problem.message


def test_two_inputs_with_one_value_are_refused():
    assert "cannot be told apart" in refusal(har(SEARCH), one="Jade", other="jade").message


junk = st.recursive(
    st.none() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "value", "text"]), inner),
    max_leaves=3,
)
PARTS = [("request", key) for key in ("method", "url", "headers", "postData")] + [
    ("response", key) for key in ("status", "headers", "content", "redirectURL")
]


@given(st.sampled_from(PARTS), junk)
def test_a_damaged_har_compiles_or_is_refused(part, value):
    try:
        assert compiled(changed(lambda e: e[part[0]].update({part[1]: value})), query="Jade Kettle").harness.slots
    except Problem as problem:
        assert problem.message


@given(st.binary(), st.text())
def test_a_trace_reads_back_as_it_was_written(image, text):
    picture = entry("/a.pdf", "")
    picture["response"]["content"] = {
        "mimeType": "application/pdf",
        "encoding": "base64",
        "text": base64.b64encode(image).decode(),
    }
    recording = read_har(har(picture, entry("/", text)))
    again = read_trace(json.loads(json.dumps(write_trace(recording))))
    assert [each.response.body for each in again.exchanges] == [image, text.encode()]
    assert [each.request for each in again.exchanges] == [each.request for each in recording.exchanges]


@pytest.mark.parametrize(
    ("sent", "start", "end"),
    [
        ("from=2031-04-27&to=2031-05-04", {"offset": -7 * 86_400}, {}),
        ("from=01.05.2031&to=04.05.2031", {"via": [{"date": "01.MM.YYYY"}]}, {"via": [{"date": "DD.MM.YYYY"}]}),
        ("from=2031-01-01&to=2031-05-04", {"via": [{"date": "YYYY-01-01"}]}, {}),
    ],
)
def test_a_range_that_ends_today_moves_with_the_clock(sent, start, end):
    draft = compiled(har(entry(f"/api/search?q=Jade+Kettle&{sent}", HITS)), query="Jade Kettle")
    query = draft.harness.operations[0].to_document()["query"]
    assert (query["from"], query["to"]) == ({"generate": "today", **start}, {"generate": "today", **end})


def test_an_autosave_that_the_submit_cut_off_does_not_take_its_place():
    page = {"accept": "text/html"}
    published = entry("/notes/new", "", "POST", "text=Call+Ada&publish=1", 302, page, {"location": "/notes"})
    autosave = entry("/notes/new", {}, "POST", "text=Call+Ada", status=0, headers={"accept": "application/json"})
    listed = entry("/notes", "<main><h1>Notes</h1><ul><li>Call Ada</li></ul></main>", headers=page)
    draft = compiled(har(published, listed, autosave), "write", text="Call Ada")
    assert [write.to_document()["form"] for write in draft.harness.writes] == [
        {"text": {"slot": "text"}, "publish": "1"}
    ]
    assert [each["reason"] for each in draft.dropped] == ["the page sent it while it was being left"]
