"""The agent's rules as pure functions: what counts as done, as the same write, as drastic, and as a job's site."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.agent.approval import fingerprint, objection
from capabilities.agent.attempts import Attempt, unresolved
from capabilities.agent.destinations import is_among, sites_in
from capabilities.agent.models.providers import providers_in
from capabilities.registry.discovery.query import ParsedQuery
from mcp_server.daemon.agent import model_options
from mcp_server.settings import Settings

attempts = st.builds(
    Attempt,
    kind=st.sampled_from(["run", "visit", "page_write", "lesson"]),
    state=st.sampled_from(["done", "sent", "in_doubt", "waiting", "failed", "misformed", "aside"]),
    what=st.uuids().map(str),
    site=st.sampled_from(["a.test", "b.test"]),
    writes=st.booleans(),
    capability=st.sampled_from("xy"),
    inputs=st.dictionaries(st.sampled_from("pq"), st.sampled_from("12")),
    requests=st.lists(st.sampled_from("rs")),
    has_left=st.booleans(),
)


@given(st.lists(attempts, max_size=8))
def test_doubt_always_stands_and_a_failure_stands_unless_its_site_later_did_the_same(history):
    left = " ".join(unresolved(history))
    for place, attempt in enumerate(history):
        later = [each for each in history[place + 1 :] if each.state == "done" and each.site == attempt.site]
        same = [
            e for e in later if e.writes == attempt.writes and set(attempt.inputs.values()) <= set(e.inputs.values())
        ]
        if attempt.state in ("sent", "in_doubt") or (attempt.state in ("failed", "waiting", "misformed") and not later):
            assert attempt.what in left
        elif (attempt.kind, attempt.state) == ("run", "failed") and all(each.kind != "page_write" for each in later):
            assert same or attempt.what in left
        assert attempt.state != "done" or attempt.what not in left


def write(url="https://a.test/notes", method="POST", **body):
    return {"method": method, "url": url, "body": body}


@given(st.dictionaries(st.text(min_size=1).map("f{}".format), st.text("abc", min_size=1), min_size=1))
def test_a_write_is_the_same_whatever_its_token_and_differs_with_any_value(fields):
    by_a_tool = write(**fields, csrf="(a token from the site)", blank="")
    assert fingerprint(by_a_tool) == fingerprint(write(**dict(reversed(fields.items()))))
    assert fingerprint(by_a_tool) != fingerprint(write(**fields | {min(fields): "other"}))
    assert objection("suggest", "allow", [by_a_tool], "") and objection("full-auto", "deny", [by_a_tool], "")


@pytest.mark.parametrize(
    ("sent", "caption", "is_drastic"),
    [
        (write(text="Remove the stain, then pay"), "Save", False),
        (write(title="Hello", delete_attachment=""), "Save", False),
        (write(title="Hello", deleteAttachment="on"), "Save", True),
        (write(method="DELETE"), "", True),
        (write(_method="delete"), "", True),
        (write(action="delete_selected"), "Go", True),
        (write(query="mutation { removeNote(id: 1) { ok } }"), "", True),
        (write("https://a.test/cart/checkout"), "", True),
        (write(id=4), "Buy now", True),
    ],
)
def test_auto_edit_neither_deletes_nor_pays(sent, caption, is_drastic):
    assert bool(objection("auto-edit", "ask", [sent], caption)) == is_drastic
    assert not objection("full-auto", "ask", [sent], caption)


@pytest.mark.parametrize(
    ("task", "is_a_change"),
    [
        ("Sign in to shop.test and tell me my balance", False),
        ("Start at https://a.test, and write a short summary of the news", False),
        ("Order status of 4471", False),
        ("Open a user by name, and read the role and email address", False),
        ("Update me on the notes, and add up their lengths", False),
        ("Find the invoice and email it to Bo", True),
        ('I need a new note "Z"', True),
        ('Find the page "Delete a branch"', False),
        ("Log in, then add a note", True),
        ('Create a list called "Shopping"', True),
        ("Change title of ticket 4 to Roof", True),
    ],
)
def test_a_task_that_plainly_orders_a_change(task, is_a_change):
    assert ParsedQuery(task).plainly_changes_a_site == is_a_change


def test_a_jobs_sites_are_those_that_its_task_names():
    sites = sites_in("Look at www.shop.example (see HTTP://127.0.0.1:81/a?b=c), mail ada@mail.example about notes.txt.")
    assert sorted(sites) == ["127.0.0.1:81", "shop.example"]
    others = ["api.shop.example", "evilshop.example", "shop.example.evil.test", "shop.example:8080", "127.0.0.1:82"]
    assert [each for each in others if is_among(each, sites)] == ["api.shop.example"]


def test_a_makers_key_in_the_shell_goes_only_to_that_maker_and_only_when_chosen(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-shell")

    def openai(**settings):
        return providers_in(model_options(Settings(**settings)))["openai"]

    assert openai(provider="openai").key == "sk-shell"
    assert openai(provider="openai", openai_url="http://127.0.0.1:9/v1").key == ""
    assert openai(provider="ollama").missing_setting == "UNBROWSE_OPENAI_KEY"
