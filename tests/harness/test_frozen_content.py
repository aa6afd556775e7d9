"""Stored writes that may give the example's content to every record are named, and others are not."""

import pytest

from capabilities.harness.frozen_content import may_hold_frozen_content, with_constants_declared
from capabilities.harness.model import API_VERSION, Harness

TEXT, ID, COPY = {"slot": "text"}, {"binding": "id"}, {"binding": "copy"}
FORM = {"from": "read", "css": "form"}


def stored(**write):
    read = {"id": "read", "effect": "read", "method": "GET", "url": "https://a.test/", "query": {"q": {"slot": "name"}}}
    return Harness.model_validate(
        {
            "apiVersion": API_VERSION,
            "kind": "Capability",
            "metadata": {"name": "save", "title": "Save", "site": "a.test"},
            "slots": {"name": {}, "text": {}},
            "operations": [
                read,
                {"id": "save", "effect": "write", "method": "POST", "url": "https://a.test/", **write},
            ],
            "bindings": {
                "id": {"from": "read", "json": "$.id"},
                "copy": {"from": "read", "json": "$.a", "optional": True},
            },
        }
    )


@pytest.mark.parametrize(
    ("write", "named"),
    [
        ({"method": "PUT", "json": {"a": TEXT, "b": "", "c": None, "d": [], "e": 0, "f": False}}, list("bcdef")),
        ({"json": {"id": ID, "a": TEXT, "more": {"encode": "json", "value": {"colours": {}}}}}, ["more.colours"]),
        ({"json": {"a": COPY, "b": TEXT, "state": "open", "action": "save"}}, ["state"]),
        ({"method": "PATCH", "json": {"labels": ["bug", TEXT]}}, ["labels"]),
        ({"path": [ID], "form": {"tags": {"concat": ["red,", TEXT]}}}, ["tags"]),
        ({"prefill": FORM, "additive": True, "form": {"log": {"concat": ["Monday\r\n* ", TEXT]}}}, ["log"]),
        ({"actions": [{"action": "fill", "name": "Log", "value": {"concat": ["Monday\n", TEXT]}}]}, ["Log"]),
        ({"json": {"customerId": ID, "body": TEXT, "pinned": False, "tags": []}}, []),
        ({"method": "PUT", "additive": True, "json": {"body": TEXT, "note": ""}}, []),
        ({"method": "PATCH", "path": [ID], "json": {"active": False}}, []),
        ({"prefill": FORM, "form": {"title": {"concat": ["Re: ", TEXT]}, "urgent": [], "save": ""}}, []),
        ({"method": "DELETE", "path": [ID]}, []),
    ],
)
def test_what_may_be_frozen_is_named_until_it_is_declared(write, named):
    harness = stored(**write)
    assert may_hold_frozen_content(harness) == named
    assert may_hold_frozen_content(with_constants_declared(harness)) == []
