"""Tools for sites that speak a framework's format, taught in the real browser and run over plain HTTP."""

import asyncio
import base64
import json
import re
import secrets
import xml.etree.ElementTree as ET
from html import escape
from urllib.parse import urlencode

import pytest
from starlette.responses import RedirectResponse, Response, StreamingResponse

from capabilities.codecs.body import RawBody
from capabilities.codecs.registry import read_response
from capabilities.codecs.rison import RisonCodec
from tests.support.hars import entry, har
from tests.support.small_sites import SEARCH, SEARCH_BOX, as_list, found, names_in, page, small_site
from tests.support.teacher import Teacher, teach

LESSON = {"inputs": {"query": "kettle"}, "effect": "read"}
COMPARED = ("user-agent", "sec-ch-ua", "sec-ch-ua-platform", "accept-language", "origin", "referer", "content-type")
COMPARED += ("sec-fetch-site", "sec-fetch-mode", "sec-fetch-dest", "sec-fetch-user", "upgrade-insecure-requests")


def searching(send, answer):
    """A page whose script sends a search, and shows the goods that the answer's text names."""
    script = f"""f.onsubmit = async e => {{ e.preventDefault(); const word = q.value;
      const text = await (await {send}).text();
      draw(['Steel kettle', 'Travel kettle', 'Glass teapot', 'Oak ladle'].filter(n => text.includes(n))) }}"""
    return small_site(lambda asked: page(SEARCH_BOX, script) if asked.path == "/" else answer(asked))


def soap(asked):
    hits = "".join(f"<G><Name>{escape(each)}</Name></G>" for each in found(ET.fromstring(asked.body).findtext("Word")))
    return Response(f"<Goods>{hits}</Goods>", media_type="text/xml")


def sveltekit(asked):
    hits = found(asked.query["q"])
    values = [{"goods": 1}, [2 + 2 * n for n in range(len(hits))]]
    values += [part for n, name in enumerate(hits) for part in ({"name": 3 + 2 * n}, name)]
    return {"type": "data", "nodes": [None, {"type": "data", "data": values}]}


def grpc(asked):
    names = (each.encode() for each in found(asked.body[7:].decode()))
    message = b"".join(
        b"\n" + bytes([len(each) + 5]) + b"\n" + bytes([len(each)]) + each + b"\x10\xac\x02" for each in names
    )
    return Response(b"\0" + len(message).to_bytes(4, "big") + message, media_type="application/grpc-web+proto")


def trpc(asked):
    inputs, names = json.loads(asked.query["input"]), asked.path.rpartition("/")[2].split(",")
    values = (
        [{"name": e} for e in found(inputs[str(n)]["json"])] if name == "find" else 1 for n, name in enumerate(names)
    )
    return [{"result": {"data": {"json": each}}} for each in values]


FORMATS = {
    "xml": (
        "fetch('/s', {method: 'POST', headers: {'content-type': 'text/xml'}, body: `<F><Word>${word}</Word></F>`})",
        soap,
    ),
    "sveltekit": ("fetch('/s/__data.json?x-sveltekit-invalidated=01&q=' + word)", sveltekit),
    "trpc": ("fetch('/t/count,find?batch=1&input=' + encodeURIComponent(JSON.stringify({1: {json: word}})))", trpc),
    "rison": (
        "fetch(`/s?q=(filters:!((value:${word})),page:0)`)",
        lambda asked: [{"name": e} for e in found(RisonCodec().decode(asked.query["q"])["filters"][0]["value"])],
    ),
    "grpc-web": (
        """fetch('/Goods/Find', {method: 'POST', headers: {'content-type': 'application/grpc-web+proto'},
          body: new Uint8Array([0, 0, 0, 0, word.length + 2, 10, word.length, ...new TextEncoder().encode(word)])})""",
        grpc,
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_search_gives_its_records_for_any_word(server, name):
    with searching(*FORMATS[name]) as url:
        tool = teach(server, url, SEARCH, **LESSON)
        run = server.run(tool, {"query": "Nuts & bolts"})
        assert (names_in(run), run["via"]) == (["Nuts & bolts"], "http")
        assert names_in(server.run(tool, {"query": "<sieve>'s (!)"})) == []


def test_a_stream_that_the_site_never_closes_is_read_to_its_last_event(server):
    state = {"breaks": False}

    async def events(word):
        for name in found(word):
            yield f"data: {json.dumps({'name': name})}\n\n"
        if not state["breaks"]:
            yield "event: done\ndata: bye\n\n"
            await asyncio.sleep(60)

    script = """f.onsubmit = e => { e.preventDefault(); const names = [], source = new EventSource('/s?q=' + q.value);
      source.onmessage = m => names.push(JSON.parse(m.data).name);
      source.addEventListener('done', () => { source.close(); draw(names) }) }"""

    def answer(asked):
        if asked.path == "/s":
            return StreamingResponse(events(asked.query.get("q", "")), media_type="text/event-stream")
        return page(SEARCH_BOX, script)

    with small_site(answer) as url:
        tool = teach(server, url, SEARCH, **LESSON)
        assert server.run(tool, {"query": "teapot"})["result"]["items"] == [{"name": "Glass teapot"}]
        state["breaks"] = True
        assert server.run(tool, {"query": "teapot"})["status"] == "failed"


def test_the_part_of_a_body_that_came_before_the_page_aborted_is_recorded(server):
    async def lines(word):
        await asyncio.sleep(1)  # on a busy machine, the recorder needs a moment to ask for the stream
        yield "".join(json.dumps({"name": name}) + "\n" for name in found(word))
        await asyncio.sleep(0.3)

    script = """f.onsubmit = async e => { e.preventDefault(); const stop = new AbortController();
      const part = await (await fetch('/s?q=' + q.value, {signal: stop.signal})).body.getReader().read(); stop.abort();
      draw(new TextDecoder().decode(part.value).split('\\n').filter(Boolean).map(line => JSON.parse(line).name)) }"""

    def answer(asked):
        if asked.path == "/s":
            return StreamingResponse(lines(asked.query.get("q", "")), media_type="application/x-ndjson")
        return page(SEARCH_BOX, script)

    with small_site(answer) as url:
        run = server.run(teach(server, url, SEARCH, **LESSON), {"query": "teapot"})
    assert (run["via"], run["result"]["items"]) == ("http", [{"name": "Glass teapot"}])


def test_a_component_s_signed_state_is_read_afresh(server):
    state = {"key": secrets.token_hex(20)}

    def snapshot(word):
        return json.dumps({"data": {"q": word}, "memo": {"name": "goods", "errors": []}, "checksum": state["key"]})

    script = """f.onsubmit = async e => { e.preventDefault(); const snapshot = box.getAttribute('wire:snapshot');
      const r = await fetch('/livewire/update', {method: 'POST', headers: {'content-type': 'application/json'},
        body: JSON.stringify({components: [{snapshot, updates: {q: q.value}, calls: []}]})});
      out.outerHTML = (await r.json()).components[0].effects.html }"""

    def answer(asked):
        if asked.method == "GET":
            return page(f'<div id=box wire:snapshot="{escape(snapshot(""))}">{SEARCH_BOX}</div>', script)
        (component,) = asked.json["components"]
        if component["snapshot"] != snapshot(""):
            return Response(status_code=419)
        word = component["updates"].get("q", "")
        return {
            "components": [{"snapshot": snapshot(word), "effects": {"html": as_list(found(word)) + "<p>That is all"}}]
        }

    with small_site(answer) as url:
        tool = teach(server, url, SEARCH, **LESSON)
        state["key"] = secrets.token_hex(20)
        run = server.run(tool, {"query": "teapot"})
        assert (names_in(run), run["via"]) == (["Glass teapot"], "http")


def test_a_server_action_is_found_again_after_a_new_build(trusted):
    notes, build = ["Oil the lathe"], {"id": secrets.token_hex(21)}

    def answer(asked):
        if asked.path.endswith(".js"):
            script = f"""const createServerReference = id => id;
              const id = createServerReference("{build["id"]}",0,0,0,"addNote");
              f.onsubmit = async e => {{ e.preventDefault();
                await fetch('/', {{method: 'POST', headers: {{'next-action': id}}, body: JSON.stringify([q.value])}});
                location.reload() }}"""
            return Response(script, media_type="text/javascript")
        if asked.method == "GET":
            return page(f"{SEARCH_BOX}{as_list(notes)}<script src=/{build['id'][:8]}.js></script>")
        (text,) = asked.json
        if asked.headers["next-action"] != build["id"] or re.match(r"\$(?!\$)", text):
            return Response(status_code=404)
        notes.append(text.removeprefix("$"))
        return Response('0:{"a":"$@1","f":""}\n1:"$undefined"\n', media_type="text/x-component")

    with small_site(answer) as url:
        steps = [("fill", "Search", "Sand the bench"), ("click", "Go")]
        tool = teach(trusted, url, steps, inputs={"text": "Sand the bench"}, effect="write")
        build["id"] = secrets.token_hex(21)
        run = trusted.run(tool, {"text": "$5 for hinges"})
        assert (run["status"], run["via"], notes[2:]) == ("succeeded", "http", ["$5 for hinges"]), run


def test_the_plain_page_is_read_if_the_framework_s_request_cannot_be(server):
    tickets = set()

    def answer(asked):
        if asked.path == "/":
            script = """f.onsubmit = async e => { e.preventDefault(); document.cookie = 'ticket=' + Math.random();
              const r = await fetch('/goods?q=' + q.value, {headers: {'x-inertia': 'true'}});
              draw((await r.json()).props.goods) }"""
            return page(SEARCH_BOX, script)
        hits = found(asked.query.get("q", ""))
        if "x-inertia" not in asked.headers:
            return page(f"<h1>Goods</h1>{as_list(hits) if hits else 'No results'}")
        tickets.add(ticket := asked.cookies.get("ticket"))
        return {"component": "Goods", "props": {"goods": hits}} if ticket else Response(status_code=400)

    with small_site(answer) as url:
        run = server.run(teach(server, url, SEARCH, **LESSON), {"query": "teapot"})
        assert (names_in(run), run["via"]) == (["Glass teapot"], "http")


@pytest.mark.parametrize("by", ["form", "script", "307", "308"])
def test_the_site_gets_the_same_request_from_the_tool_as_from_chromium(trusted, by):
    notes, posts = ["Oil the lathe"], []
    script = """f.onsubmit = async e => { e.preventDefault();
      await fetch('/notes/', {method: 'POST', body: new URLSearchParams(new FormData(f))}); location.reload() }"""

    def answer(asked):
        if asked.path == "/notes":
            return RedirectResponse("/notes/", int(by))
        if asked.method == "POST":
            posts.append(asked.headers)
            notes.append(asked.form["text"])
            return {"ok": True} if by == "script" else RedirectResponse("/board", 303)
        form = f"<form id=f method=post action=/notes{'' if by.isdecimal() else '/'}>"
        fields = "<label>Note <input name=text></label><button>Add</button></form>"
        return page(form + fields + as_list(notes), script if by == "script" else "")

    with small_site(answer) as url:
        steps = [("fill", "Note", "Sand the bench"), ("click", "Add")]
        tool = teach(trusted, f"{url}/board", steps, inputs={"text": "Sand the bench"}, effect="write")
        run = trusted.run(tool, {"text": "Order hinges"})
    assert (run["status"], run["via"], notes[2:]) == ("succeeded", "http", ["Order hinges"]), run
    chromium, replay = ({name: (each.get(name) or "").partition(";charset")[0] for name in COMPARED} for each in posts)
    assert replay == chromium
    assert posts[1]["accept"][:9] == posts[0]["accept"][:9]


def test_an_editor_s_markup_is_escaped_and_its_other_field_is_left_alone(trusted):
    record = {"summary": "<p>Old</p>", "terms": "<P>Pay <B>soon</B></P>"}
    script = """f.onsubmit = () => { const p = document.createElement('p'); p.innerText = editor.value;
      f.summary.value = p.outerHTML; p.innerHTML = f.terms.value; f.terms.value = p.innerHTML }"""

    def answer(asked):
        if asked.method == "POST":
            record.update(asked.form)
            return RedirectResponse("/", 303)
        areas = "".join(f"<textarea hidden name={name}>{escape(text)}</textarea>" for name, text in record.items())
        form = f"<form id=f method=post>{areas}<label>Summary <input id=editor></label><button>Save</button></form>"
        return page(record["summary"] + form, script)

    with small_site(answer) as url:
        steps = [("fill", "Summary", "Fine oak"), ("click", "Save")]
        tool = teach(trusted, url, steps, inputs={"summary": "Fine oak"}, effect="write")
        record["terms"] = "<P>Pay <B>later</B></P>"
        assert trusted.run(tool, {"summary": "Oak & <ash>"})["status"] == "succeeded"
    assert record == {"summary": "<p>Oak &amp; &lt;ash&gt;</p>", "terms": "<P>Pay <B>later</B></P>"}


@pytest.mark.parametrize(
    "holder",
    ["<div id=t data-seal=%s></div>", "<i id=t onclick=\"go(1, '%s')\"></i>", "<script id=t>boot('a', '%s')</script>"],
)
def test_a_token_is_found_wherever_the_page_has_it(server, holder):
    issued = []
    script = """f.onsubmit = async e => { e.preventDefault(); const seal = t.outerHTML.match(/[0-9a-f]{32}/)[0];
      draw(await (await fetch('/s?q=' + q.value, {headers: {'x-seal': seal}})).json()) }"""

    def answer(asked):
        if asked.path == "/":
            issued.append(secrets.token_hex(16))
            return page(SEARCH_BOX + holder % issued[-1], script)
        return found(asked.query.get("q", "")) if asked.headers.get("x-seal") in issued[-1:] else None

    with small_site(answer) as url:
        run = server.run(teach(server, url, SEARCH, **LESSON), {"query": "teapot"})
        assert (names_in(run), run["via"]) == (["Glass teapot"], "http")


def queued_search():
    """A search that answers with a receipt, and sends its hits down a channel that the page has named."""
    waiting = {}

    def answer(asked):
        if asked.path == "/join":
            ticket = f"a1{secrets.token_hex(15)}"
            waiting[asked.json["channel"]] = {"event_id": ticket, "hits": [{"name": e} for e in found(asked.json["q"])]}
            return {"event_id": ticket}
        if asked.path == "/data":
            channels.append(asked.query["channel"])
            return waiting.pop(asked.query["channel"], {})
        return page(SEARCH_BOX, script) if asked.path == "/" else None

    channels = []
    script = """const channel = 'c' + String(Math.random()).slice(2, 12);
      f.onsubmit = async e => { e.preventDefault();
        await fetch('/join', {method: 'POST', headers: {'content-type': 'application/json'},
          body: JSON.stringify({q: q.value, channel})}).then(r => r.json());
        draw((await (await fetch('/data?channel=' + channel)).json()).hits.map(e => e.name)) }"""
    return small_site(answer), channels


def test_an_answer_that_follows_a_receipt_is_fetched_on_a_channel_of_the_run_s_own(server):
    site, channels = queued_search()
    with site as url:
        tool = teach(server, url, SEARCH, **LESSON)
        run = server.run(tool, {"query": "teapot"})
    assert (names_in(run), run["via"]) == (["Glass teapot"], "http")
    assert len(set(channels)) == len(channels)


def test_a_menu_s_code_is_looked_up_though_the_example_s_code_is_its_label(server):
    codes = {"Kettles": "Kettles", "Tea & more": "tea more/7", "Ladles": "L2"}
    words = {"Kettles": "kettle", "tea more/7": "teapot", "L2": "ladle"}
    menu = "".join(f"<li><a href='/?{urlencode({'shelf': code})}'>{escape(e)}</a></li>" for e, code in codes.items())
    script = """menu.onclick = async e => { e.preventDefault();
      draw((await (await fetch('/goods' + e.target.search)).json()).map(e => e.name)) }"""

    def answer(asked):
        if asked.path == "/goods":
            return [{"name": each} for each in found(words.get(asked.query["shelf"], "nothing"))]
        return page(f"<ul id=menu>{menu}</ul><ul id=out></ul>", script)

    with small_site(answer) as url:
        tool = teach(server, url, [("click", "Kettles")], inputs={"shelf": "Kettles"}, effect="read")
        run = server.run(tool, {"shelf": "Tea & more"})
    assert (names_in(run), run["via"]) == (["Glass teapot"], "http")


def test_a_receipt_alone_is_no_answer(server):
    with small_site(lambda asked: {"event_id": f"a1{secrets.token_hex(15)}"}) as url:
        recording = har(entry(f"{url}/join", {"event_id": f"b2{secrets.token_hex(15)}"}, "POST", {"q": "kettle"}))
        refusal = server.tool("unbrowse.learn", har=recording, goal="Search the goods", **LESSON)
    assert "receipt" in refusal["error"]["message"]


def test_a_write_that_the_page_sends_late_is_not_cut_off_by_the_next_page(trusted):
    notes = []
    script = """f.onsubmit = e => { e.preventDefault(); const body = btoa([...q.value].reverse().join(''));
      setTimeout(() => fetch('/notes', {method: 'POST', body}), 700) }"""

    def answer(asked):
        if asked.method == "POST":
            notes.append(base64.b64decode(asked.body).decode()[::-1])
            return {"ok": True}
        return page(SEARCH_BOX, script) if asked.path == "/" else page(as_list(notes))

    with small_site(answer) as url:
        with Teacher(trusted, url) as teacher:
            teacher.act("fill", "Search", value="Buy kettles")
            teacher.act("click", "Go")
            teacher.act("wait", ms=1200)
            teacher.act("goto", value=f"{url}/all")
            tool = teacher.call("finish", inputs={"note": "Buy kettles"}, effect="write")["capability"]["id"]
        run = trusted.run(tool, {"note": "Sell ladles"})
    assert (notes, run["via"]) == (["Buy kettles", "Sell ladles"], "rendered")


def test_a_list_that_comes_as_markup_in_json_gives_rows_pages_and_its_total(server):
    stock = [f"{kind} {n:02}" for kind, count in (("kettle", 4), ("teapot", 23)) for n in range(count)]
    state = {"is_down": False}
    script = """f.onsubmit = async e => { e.preventDefault();
      out.innerHTML = (await (await fetch('/s?page=1&q=' + q.value)).json()).html }"""

    def answer(asked):
        if asked.path == "/":
            return page(SEARCH_BOX, script)
        if state["is_down"]:
            return {"success": False, "html": "<div class=box>Lager geschlossen</div>"}
        hits = [each for each in stock if asked.query.get("q", "") in each]
        shown = hits[(int(asked.query["page"]) - 1) * 10 :][:10]
        rows = (f"<li class=good><b class=name>{e}</b> <span class=shelf>on shelf {e[-2:]}</span></li>" for e in shown)
        return {"success": True, "total": len(hits), "html": "".join(rows)}

    with small_site(answer) as url:
        tool = teach(server, url, SEARCH, **LESSON)
        first, whole = (server.run(tool, {"query": "teapot", "pages": count})["result"] for count in (1, 5))
        assert (len(first["items"]), first["total"], first["complete"]) == (10, 23, False)
        assert ([each["name"] for each in whole["items"]], whole["complete"]) == (stock[4:], True)
        assert server.run(tool, {"query": "sieve"})["result"]["items"] == []
        state["is_down"] = True
        assert "Lager geschlossen" in server.run(tool, {"query": "teapot"})["error"]["message"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"html": "<tr><td>Steel kettle</td><td>12</td></tr>"}, "html-in-json"),
        ({"step": "edit", "view": {"body": "\n<form><input name=title value=Kettle></form>"}}, "html-in-json"),
        ({"id": 7, "body": "<div class=intro><p>A record's own text, however long it is</p></div>"}, "json"),
        ({"title": "Care", "body": "<p>Rinse it.</p><ul><li>Dry it well, and keep it in the shade</li></ul>"}, "json"),
        ({"rows": [{"cell": "<div class=name>Steel kettle, with a whistle</div>"}]}, "json"),
        ({"badge": "<div class=new></div>", "names": ["Steel kettle", "Travel kettle", "Glass teapot"]}, "json"),
    ],
)
def test_markup_in_json_is_a_page_only_when_it_is_no_record_s_text(data, expected):
    body = RawBody(json.dumps(data).encode(), "application/json")
    assert read_response(body)[0].name == expected
    assert read_response(body, "")[0].name == "json"


def test_hits_inside_a_thing_with_an_id_are_a_list_that_may_be_cut(server):
    stock = [f"{kind} {n:02}" for kind, count in (("kettle", 3), ("teapot", 23)) for n in range(count)]
    script = """f.onsubmit = async e => { e.preventDefault();
      draw((await (await fetch('/s?q=' + q.value)).json()).shelf.goods.map(each => each.name)) }"""

    def answer(asked):
        hits = [{"id": n + 1, "name": e} for n, e in enumerate(stock) if asked.query.get("q", "") in e]
        return page(SEARCH_BOX, script) if asked.path == "/" else {"shelf": {"id": 4, "goods": hits[:10]}}

    with small_site(answer) as url:
        tool = teach(server, url, SEARCH, **LESSON)
        assert server.run(tool, {"query": "teapot"})["result"]["complete"] is False
