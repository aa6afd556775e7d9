"""What each use of the request policy lets a page send."""

import json
from dataclasses import replace

import pytest

from capabilities.effects.request_policy import RENDERED_READ, RENDERED_WRITE, RESTRICTED_SESSION
from capabilities.web.messages import Request

SITE = "https://shop.example"


def post(path, **body):
    return Request("POST", SITE + path, (("content-type", "application/json"),), json.dumps(body).encode())


@pytest.mark.parametrize(
    ("sent", "reading", "writing", "restricted"),
    [
        (Request("GET", f"{SITE}/items"), "allow", "allow", "allow"),
        (post("/search", q="tea"), "allow", "allow", "allow"),
        (post("/items", q="tea"), "allow", "review", "review"),
        (post("/items/get_list", page=2), "allow", "allow", "allow"),
        (post("/items/find_cheap", page=2), "allow", "allow", "review"),
        (post("/login", refresh_token="9f3a77c1d2"), "allow", "allow", "allow"),
        (post("/sessions", name="Opening words"), "allow", "review", "review"),
        (post("/items/create", name="tea"), "block", "review", "review"),
        (Request("GET", f"{SITE}/items/delete"), "block", "review", "review"),
        (post("/analytics", event="view"), "block", "review", "block"),
    ],
    ids=lambda each: f"{each.method} {each.url.removeprefix(SITE)}" if isinstance(each, Request) else each,
)
def test_each_use_decides_by_the_effect(sent, reading, writing, restricted):
    permits = (f"{sent.method} {sent.url}",)
    policies = replace(RENDERED_READ, permits=permits), replace(RENDERED_WRITE, permits=permits), RESTRICTED_SESSION
    assert [policy.decide(sent, "fetch") for policy in policies] == [reading, writing, restricted]


def test_a_permit_covers_one_method_and_one_segment_and_a_plain_read_needs_none():
    policy = replace(RENDERED_WRITE, permits=(f"POST {SITE}/items/*/save",))
    assert policy.decide(post("/items/7/save?now=1"), "fetch") == "review"
    assert policy.decide(post("/items/7/8/save"), "fetch") == "block"
    assert policy.decide(Request("DELETE", f"{SITE}/items/7/save"), "fetch") == "block"
    assert policy.decide(post("/login", user="ada"), "fetch") == "block"
    assert policy.decide(Request("GET", f"{SITE}/items/8"), "fetch") == "allow"


def test_only_a_rendered_run_goes_without_fonts():
    font = Request("GET", f"{SITE}/sans.woff2")
    assert (RENDERED_READ.decide(font, "font"), RESTRICTED_SESSION.decide(font, "font")) == ("block", "allow")


def test_a_saved_password_marks_a_sign_in_at_any_address():
    sent = post("/enter", word="correct horse")
    assert RESTRICTED_SESSION.decide(sent, "fetch") == "review"
    assert RESTRICTED_SESSION.decide(sent, "fetch", ["correct horse"]) == "allow"
