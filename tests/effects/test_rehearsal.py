"""What a page may send while a task is done again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.effects.rehearsal import DemonstratedRequest, Rehearsal
from capabilities.effects.request_facts import RequestFacts
from capabilities.recording.model import Exchange
from capabilities.web.messages import Request, Response

SITE = "https://shop.test"


def request(line, body=""):
    method, path = line.split()
    return Request(method, SITE + path, (("content-type", "application/x-www-form-urlencoded"),), body.encode())


def shown(*lines):
    return Rehearsal(
        tuple(
            DemonstratedRequest(Exchange(at, "document", request(*line), None), role)
            for at, (role, *line) in enumerate(lines)
        )
    )


def may_leave(rehearsal, *line):
    return rehearsal.may_leave(RequestFacts.of(request(*line), is_document=True))


@given(st.integers(0, 10**6))
@pytest.mark.parametrize("address", ["/bestellung/{}/{}", "/index.php?nr={}&was={}"])
def test_a_link_like_the_one_that_wrote_is_stopped_for_any_record(address, number):
    rehearsal = shown(("read", f"GET {address.format(7, 'zeigen')}"), ("write", f"GET {address.format(7, 'storno')}"))
    assert may_leave(rehearsal, f"GET {address.format(number, 'zeigen')}")
    assert not may_leave(rehearsal, f"GET {address.format(number, 'storno')}")
    assert not may_leave(rehearsal, f"GET {address.format(number, 'unbekannt')}")


def test_a_post_that_only_redraws_is_not_sent_to_where_the_form_is_saved():
    rehearsal = shown(("read", "POST /orders", "land=de&neu=1"), ("write", "POST /orders", "land=de&stadt=Ulm"))
    assert not may_leave(rehearsal, "POST /orders", "land=fr&neu=1")
    assert may_leave(rehearsal, "GET /orders")


def test_a_redirect_is_answered_with_what_it_ended_in():
    moved, landed = Response(f"{SITE}/a", 303, (("location", "/b"),)), Response(f"{SITE}/b", 200, body=b"done")
    write, read = Exchange(1, "fetch", request("POST /a"), moved), Exchange(2, "fetch", request("GET /b"), landed)
    assert (
        Rehearsal((DemonstratedRequest(write, "write"), DemonstratedRequest(read, "read"))).final_answer(write)
        == landed
    )
    assert Rehearsal((DemonstratedRequest(write, "write"),)).final_answer(write) is None
