"""The page of memories, in Chromium."""

from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.memory.test_memory import add, get, post


def test_a_person_adds_finds_pins_and_deletes(owner, server):
    add(server, MARKUP + "x" * 200, from_site=True, wing="a.test", tags=[MARKUP])
    post(server, "fact", subject="York", predicate="account", object="12")
    visit(owner, "Jobs")
    visit(owner, "memory")
    shows(owner, "site data")
    owner.get_by_label("New note").fill("The Leeds depot is account 4471")
    press(owner, "Remember")
    expect(owner.locator("tbody tr")).to_have_count(2)
    check_accessibility(owner, owner.url)

    owner.get_by_label("Search").fill("Leeds")
    press(owner, "Find")
    expect(owner.locator("tbody tr")).to_have_count(1)
    press(owner, "Pin")
    shows(owner, "Unpin")
    assert [each["pinned"] for each in get(server, "list")["memories"]] == [True, False]
    press(owner, "Delete")
    shows(owner, "Nothing that is remembered fits that.")
    visit(owner, "Facts (1)")
    shows(owner, "York account 12")
