"""The read that confirms a write is found by asking the site, and has the last word in every run."""

import asyncio
import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest

from capabilities.compiler.lesson import Lesson
from capabilities.harness.lint import lint
from capabilities.harness.yaml_format import dump_harness, load_harness
from capabilities.learning.proof import prove
from capabilities.learning.proof.recompiler import Recompiler
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.har import read_har
from capabilities.web.messages import Response
from tests.support.hars import entry, har
from tests.support.in_process import LocalTool
from tests.support.recordings import drafts_of

WHICH_READ = "Which read shows the write?"


class Site:
    """A subclass's `answer` gives a body, or a status, a body and where to go. `refusal` replaces a write's answer."""

    def __init__(self):
        self.entries, self.received, self.stores, self.refusal = [], [], True, None

    def _answer(self, method, url, body):
        address = urlsplit(url)
        self.received.append((method, unquote(address.path)))
        answer = self.answer(method, unquote(address.path), dict(parse_qsl(address.query)), body)
        answer = self.refusal if self.refusal and method != "GET" else answer
        status, content, *target = answer if isinstance(answer, tuple) else (200, answer)
        if content is None:
            return 404, {"message": "Nichts"}, {}
        return status, content, {"location": target[0]} if target else {}

    def show(self, url, method="GET", body=None):
        """Record a request of the demonstration. The body of a form is text."""
        status, content, headers = self._answer(method, url, dict(parse_qsl(body)) if isinstance(body, str) else body)
        self.entries.append(entry(url, content, method, body, status, response_headers=headers))
        if headers:
            self.show(headers["location"])
        return self

    async def send(self, request):
        text = request.body.decode()
        body = json.loads(text) if "json" in request.media_type else dict(parse_qsl(text, keep_blank_values=True))
        status, content, headers = self._answer(request.method, request.url, body)
        kind, text = ("text/html", content) if isinstance(content, str) else ("application/json", json.dumps(content))
        return Response(request.url, status, (("content-type", kind), *headers.items()), text.encode())

    def learn(self, **inputs):
        recording, lesson = read_har(har(*self.entries)), Lesson(inputs, effect="write")

        async def compile_again(findings):
            return drafts_of(recording, replace(lesson, findings=findings))

        self.received, trials = [], TrialRunner(self.send, recompiler=Recompiler(compile_again))
        harness = asyncio.run(prove(drafts_of(recording, lesson), trials)).harness
        assert {method for method, _ in self.received} <= {"GET"}, "learning sent a write"
        assert lint(harness) == [] and load_harness(dump_harness(harness)) == harness
        self.experiments = {each["question"]: each["outcome"] for each in trials.log.entries}
        return LocalTool(harness, self.send)

    def confirms(self, tool, **inputs):
        """The run is in doubt if the site drops the write, and succeeds if it keeps it."""
        self.stores = False
        assert tool.failure(**inputs).code == "outcome_unknown"
        self.stores = True
        tool.run(**inputs)
        return tool.effects == ["confirmed"]


class Boards(Site):
    """An API whose reads and writes have no name in common."""

    def __init__(self):
        super().__init__()
        self.on_save = {}
        self.boards = {
            41: {"id": 41, "naam": "Night shift", "baas": "Ada", "log": "Opened early", "note": "", "rev": 1},
            57: {"id": 57, "naam": "Day shift", "baas": "Bruno", "log": "Lamp fixed", "note": "In the hall", "rev": 8},
        }

    def answer(self, method, path, query, body):
        board = self.boards.get(int(number[0])) if (number := re.search(r"\d+", path)) else None
        if method == "GET":
            listed = [{"id": each["id"], "naam": each["naam"]} for each in self.boards.values()]
            return {"/api/overzicht": {"borden": listed}, "/api/me": {"taal": "nl"}}.get(path, board)
        if not self.stores:
            return {"ok": True}
        if method == "DELETE":
            del self.boards[board["id"]]
        elif board is None:
            new = max(self.boards) + 1
            self.boards[new] = {"id": new, "naam": body["title"]}
        else:
            board |= {"baas": body["owner"]} if "owner" in body else {}
            board |= {"log": f"{board['log']}\n{body['line']}"} if "line" in body else {}
            board |= {"dicht": "2031-05-04T10:00:00Z"} if path.endswith("sluit") else {}
            board |= {"rev": board["rev"] + 1, **self.on_save}
        return {"ok": True}

    def opened(self):
        return self.show("/api/overzicht").show("/api/me").show("/api/bord/41")


def adding():
    site = Boards().show("/api/overzicht").show("/api/me").show("/api/nieuw", "POST", {"title": "Late shift"})
    return site, site.learn(name="Late shift")


def editing():
    site = Boards().opened().show("/api/bord/41", "PATCH", {"owner": "Femi Larke"})
    return site, site.learn(board="Night shift", owner="Femi Larke")


def test_a_new_record_that_the_page_never_read_back_is_confirmed():
    site, tool = adding()
    assert site.experiments[WHICH_READ] == "passed" and site.confirms(tool, name="Weekend")


def test_an_edit_that_the_page_never_read_back_is_confirmed_on_its_own_record():
    site, tool = editing()
    assert site.confirms(tool, board="Day shift", owner="Edda Voss")
    assert tool.failure(board="Day shift", owner="Edda Voss").code == "already_done"


def test_a_change_of_state_with_no_typed_input_is_confirmed():
    site = Boards().opened().show("/api/bord/41/sluit", "POST", {})
    assert site.confirms(site.learn(board="Night shift"), board="Day shift") and "dicht" in site.boards[57]


def test_a_deletion_is_confirmed_at_the_records_own_address():
    site = Boards().opened().show("/api/bord/41", "DELETE")
    assert site.confirms(site.learn(board="Night shift"), board="Day shift")
    assert site.received[-1] == ("GET", "/api/bord/57")


def test_a_write_that_has_been_undone_since_keeps_what_the_recording_showed():
    site = Boards().opened().show("/api/bord/41/sluit", "POST", {}).show("/api/bord/41")
    del site.boards[41]
    tool = site.learn(board="Night shift")
    assert site.experiments[WHICH_READ] == "failed" and site.confirms(tool, board="Day shift")


@pytest.mark.parametrize("status", [200, 400, 403, 409, 422, 429])
def test_what_the_read_shows_outweighs_a_refusal(status):
    site, tool = adding()
    site.refusal = status, {"errors": [{"message": "Mislukt"}]}
    assert tool.run(name="Weekend")["record"]["naam"] == "Weekend"
    site.stores = False
    for name in ("Weekend", "Holidays"):  # the first was there before
        assert tool.failure(name=name).code in ("rejected", "site_busy") and tool.effects == ["rejected"]


@pytest.mark.parametrize("refusal", [None, (400, {"error": "Mislukt"})])
def test_an_edit_that_changes_another_field_fails_with_the_old_value(refusal):
    site, tool = editing()
    site.on_save, site.refusal = {"note": ""}, refusal
    failure = tool.failure(board="Day shift", owner="Edda Voss")
    assert (failure.code, tool.effects) == ("other_fields_changed", ["confirmed"]) and "In the hall" in failure.message
    assert failure.details == {"changedFields": [{"field": "note", "was": "In the hall", "now": ""}]}


@pytest.mark.parametrize(
    ("stamp", "is_harmless"),
    [("2033-05-18T03:33:20Z", True), ("2033-05-18", True), (2_000_000_000_000, True), ("2031-01-02T03:04:05Z", False)],
)
def test_a_field_that_comes_to_hold_the_present_time_is_the_sites_own(stamp, is_harmless):
    site, tool = editing()
    site.on_save = {"seen": stamp}
    if is_harmless:
        tool.run(board="Day shift", owner="Edda Voss")
    else:
        assert tool.failure(board="Day shift", owner="Edda Voss").code == "other_fields_changed"


def test_a_text_that_is_added_to_must_keep_what_it_had():
    site = Boards().opened().show("/api/bord/41/regel", "POST", {"line": "New gasket"})
    tool = site.learn(board="Night shift", line="New gasket")
    assert site.confirms(tool, board="Day shift", line="Flue swept")
    site.on_save = {"log": "Valve greased"}
    (lost,) = tool.failure(board="Day shift", line="Valve greased").details["changedFields"]
    assert lost["was"] == "Lamp fixed\nFlue swept"


class Trees(Site):
    """Pages of three names. A message about the last write is shown once."""

    def __init__(self, *, has_search=True, lists_new_ones=True):
        super().__init__()
        self.names, self.message = ["Alder", "Birch", "Cedar", "Elder", "Hazel", "Larch", "Maple"], ""
        self.has_search, self.lists_new_ones = has_search, lists_new_ones

    def answer(self, method, path, query, body):
        if method == "POST":
            self.message = f"<p class=hinweis>Betrifft {body['name']}.</p>"
            if self.stores and self.lists_new_ones:
                (self.names.remove if path == "/weg" else self.names.append)(body["name"])
            return 303, "", "/"
        if path != "/":
            return {"/cart/add": (302, "", "/"), "/merken": (302, "", "/")}.get(path)
        asked, at = query.get("q", ""), int(query.get("page", 1))
        found = sorted(name for name in self.names if asked in name)
        rows = "".join(f"<li><a href=/baum/{name}>{name}</a></li>" for name in found[3 * at - 3 : 3 * at])
        more = f"<a rel=next href='/?{urlencode(query | {'page': at + 1})}'>Weiter</a>" if found[3 * at :] else ""
        forms = "<form role=search><input type=search name=q></form>" if self.has_search else ""
        forms += "<form method=post action=/neu><input name=name></form>"
        message, self.message = self.message, ""
        echo = f"<ol><li>Suche nach {asked}</li></ol>" if asked else ""
        return f"<title>Wald</title><h1>Wald</h1>{message}{forms}{echo}<ul class=wald>{rows}</ul>{more}"


@pytest.mark.parametrize("example", ["Aspen", "Walnut"])
def test_a_new_record_on_a_later_page_is_found_by_the_sites_search(example):
    site = Trees().show("/").show("/neu", "POST", f"name={example}")
    tool = site.learn(name=example)
    assert site.confirms(tool, name="Willow") and site.experiments[WHICH_READ] == "passed"
    assert any(operation.query for operation in tool.harness.operations)


def test_neither_a_message_nor_an_echo_confirms_a_write():
    site = Trees(lists_new_ones=False).show("/").show("/neu", "POST", "name=Aspen")
    tool = site.learn(name="Aspen")
    assert site.experiments[WHICH_READ] == "failed" and tool.failure(name="Willow").code == "outcome_unknown"
    site.refusal = 422, {"error": "Nein"}  # so the message waits for the confirming read
    assert tool.failure(name="Poplar").code == "rejected"


def test_a_link_that_may_have_acted_is_not_followed_again():
    site = Trees().show("/cart/add?item=3").show("/merken?item=3").show("/").show("/neu", "POST", "name=Aspen")
    site.learn(name="Aspen")
    assert {path for _, path in site.received} == {"/"}


def test_what_the_writes_own_script_sent_is_not_sent_again():
    site = Boards().show("/api/overzicht").show("/api/nieuw", "POST", {"title": "Late shift"}).show("/api/me")
    site.learn(name="Late shift")
    assert {path for _, path in site.received} == {"/api/overzicht"}
