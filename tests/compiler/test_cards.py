"""Writes on a list of cards, which have badges, many buttons and links with tokens."""

import asyncio
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from capabilities.compiler.lesson import Lesson
from capabilities.errors import Problem
from capabilities.harness.phases import opening_of
from capabilities.recording.har import read_har
from capabilities.recording.model import RecordedAction
from capabilities.replay.execution import Execution
from capabilities.replay.preview import preview
from capabilities.web.messages import Response
from tests.support.hars import SITE, entry, har
from tests.support.recordings import drafts_of

TITLES = {31: "Cedar trails", 32: "Heron marsh", 33: "Olive groves", 34: "Larch woods"}
PRIVATE = 32
SIGNED_IN = {"cookie": "sid=5f2b9c7e41d0a6835f2b9c7e41d0a683"}


class Bookmarks:
    def __init__(self):
        self.tags, self.tokens = {31: ["club", "map"], 32: [], 33: ["club"], 34: ["map"]}, 0

    def card(self, key):
        badge = "<span class=badge>Private</span>" * (key == PRIVATE)
        tags = "".join(f"<span class=tag><a href=/tags/{tag}>{tag}</a></span>" for tag in self.tags[key])
        token = f"{self.tokens:04}c9d26dc3e173f67439a756196f6d436c4543"
        buttons = f"<a href=/marks/{key} title=Edit></a><a href='/drop?id={key}&token={token}' title=Delete></a>"
        return (
            f"<div class=anchor></div><div class=mark><div class=head>{badge}<h2>{TITLES[key]}</h2></div>"
            f"<div class=tags>{tags}</div><div class=tools>{buttons}{'<i></i>' * 30}</div></div>"
        )

    def page(self, url):
        self.tokens += 1
        path, asked = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        if path == "/new":
            known = "<input type=hidden name=id value=31>" * (asked["address"] == "cedar.example")
            return (
                f"<form method=post action=/save>{known}<input name=heading value='{TITLES[31] * bool(known)}'></form>"
            )
        if path.startswith("/marks/"):
            key = int(path[7:])
            tags = f"<input name=tags value='{' '.join(self.tags[key])}'>"
            return f"<form method=post><input name=heading value='{TITLES[key]}'>{tags}</form>"
        found = [key for key in self.tags if asked.get("q", "") in TITLES[key]]
        return f"<title>Marks</title><main><div class=marks>{''.join(map(self.card, found))}</div></main>"

    def visit(self, url):
        return entry(url, self.page(url), headers=SIGNED_IN)

    def opened(self, harness, **inputs):
        async def send(request):
            return Response(request.url, 200, (("content-type", "text/html"),), self.page(request.url).encode())

        execution = Execution(opening_of(harness), inputs, send)
        asyncio.run(execution.run())
        return execution.continued(harness)


def learned(entries, actions=(), **inputs):
    recording = replace(read_har(har(*entries)), actions=actions)
    return drafts_of(recording, Lesson(inputs, effect="write"))[0]


@pytest.fixture
def tagging():
    site, search = Bookmarks(), "/?q=Cedar+trails"
    entries = [site.visit("/"), site.visit(search), site.visit("/marks/31")]
    site.tags[31].append("urgent")
    body, back = "heading=Cedar+trails&tags=club+map+urgent", {"location": search}
    entries += [entry("/marks/31", "", "POST", body, 302, SIGNED_IN, back), site.visit(search)]
    appended = RecordedAction(0, "append", "textbox", "Tags", " urgent")
    return site, learned(entries, (appended,), title="Cedar trails", tag=" urgent").harness


@pytest.mark.parametrize(("title", "key", "tags"), [("Heron marsh", 32, "C++"), ("Olive groves", 33, "club C++")])
def test_a_lone_hit_is_picked_whatever_its_badge_and_the_addition_is_sent_as_given(tagging, title, key, tags):
    site, harness = tagging
    sent = site.opened(harness, title=title, tag="C++").request_for(harness.writes[0])
    assert (sent.url, dict(parse_qsl(sent.body.decode()))) == (f"{SITE}/marks/{key}", {"heading": title, "tags": tags})


def test_an_added_label_is_looked_for_in_any_position(tagging):
    conditions = [each for check in tagging[1].outcome if check.appears for each in check.all_of]
    assert conditions and not any("nth-of-type" in (each.css or "") for each in conditions)


@pytest.fixture
def deletion():
    site = Bookmarks()
    entries = [site.visit("/")]
    link = "/drop?id=31&token=0001c9d26dc3e173f67439a756196f6d436c4543"
    del site.tags[31]
    entries += [entry(link, "", "GET", None, 302, SIGNED_IN, {"location": "/"}), site.visit("/")]
    return site, learned(entries, title="Cedar trails").in_form(signed_in=True).harness


def test_the_approval_of_a_link_shows_its_record_and_not_its_changing_token(deletion):
    site, harness = deletion
    first, second = (preview(harness, site.opened(harness, title="Olive groves")) for _ in range(2))
    assert first == second and first[0]["url"] == f"{SITE}/drop?id=33"


def test_a_sign_in_never_opens_the_link_that_writes(deletion):
    assert deletion[1].sign_in.page == f"{SITE}/"


def test_a_page_that_reports_that_it_is_open_does_not_do_so_in_a_read():
    site = Bookmarks()
    ping = entry("/sessions/ping/31/7/", {"session": 7, "others": "Nobody else is editing"}, "POST", "")
    recording = read_har(har(site.visit("/"), site.visit("/?q=Cedar+trails"), site.visit("/marks/31"), ping))
    harness = drafts_of(recording, Lesson({"title": "Cedar trails"}, effect="read"))[0].harness
    assert {each.method for each in harness.operations} == {"GET"}


def test_a_form_for_a_new_record_is_not_sent_when_it_comes_as_that_of_an_old_one():
    site = Bookmarks()
    saved = entry("/save", "<p>Saved</p>", "POST", "heading=Kite+school")
    harness = learned(
        [site.visit("/new?address=kites.example"), saved], url="kites.example", title="Kite school"
    ).harness
    assert (
        site.opened(harness, url="boats.example", title="Boats").request_for(harness.writes[0]).body == b"heading=Boats"
    )
    with pytest.raises(Problem, match="record which exists"):
        site.opened(harness, url="cedar.example", title="Boats").request_for(harness.writes[0])
