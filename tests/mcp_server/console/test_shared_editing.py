"""Two people on one tool's page, each in a browser of their own."""

import pytest
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows
from tests.mcp_server.console.conftest import watched_tab
from tests.mcp_server.console.test_tool_pages import edit_elsewhere, stored, type_first_line
from tests.support.hars import search_har
from tests.support.programs import chromium
from tests.support.rooms import joined, names_in, open_room, presence
from tests.support.servers import free_port, unbrowse, wait_until
from tests.support.visitors import Visitor


@pytest.fixture(scope="module")
def second_browser(browser):
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return browser.browser_type.launch(executable_path=chromium(), args=[only_loopback])


@pytest.fixture
def other_tab(second_browser):
    with watched_tab(second_browser) as tab:
        yield tab


def learn(server, library):
    lesson = {"har": search_har(library.url), "inputs": {"query": "silent river"}}
    return server.rest("POST", "/learn", json=lesson).json()["id"]


def meet(server, tool, ada, bo):
    for tab, name in ((ada, "Ada"), (bo, "Bo")):
        tab.goto(server.rest("POST", "/console/links").json()["url"])
        tab.goto(f"{server.console}/tools/{tool}")
        tab.get_by_label("Others see you as").fill(name)
    shows(ada, "Editing with Bo")
    shows(bo, "Editing with Ada")
    return ada, bo


@pytest.fixture
def tool(server, library):
    return learn(server, library)


@pytest.fixture
def pair(server, tool, tab, other_tab):
    return meet(server, tool, tab, other_tab)


def text_of(tab):
    return tab.locator("[name=harness]").input_value()


def has_lines(tab, *lines):
    wait_until(lambda: set(lines) <= set(text_of(tab).splitlines()))


def save(tab, name):
    with tab.expect_navigation():
        press(tab, name)


def cut_off(tab):
    """Keep the tab from its room until `unroute_all`. Its other requests go on."""
    tab.route("**/room", lambda route: route.abort())


def test_two_people_see_each_others_text_and_cursors_and_save_in_turn(pair, server, tool):
    (ada, bo), source = pair, stored(server, tool)
    type_first_line(ada, "# Ada 🙂")
    has_lines(bo, "# Ada 🙂")
    type_first_line(bo, "# Bo")
    bo.keyboard.press("Shift+ArrowDown")
    expect(ada.locator(".peer-name")).to_have_text("Bo")
    expect(ada.locator(".peer-selection")).to_have_text("# Ada 🙂")
    ada.keyboard.press("ControlOrMeta+z")  # her own line, though his is newer
    wait_until(lambda: text_of(bo) == f"# Bo\n{source}")

    save(ada, "Save as revision 2")
    type_first_line(bo, "# more")
    save(bo, "Save as revision 3")
    assert stored(server, tool) == f"# more\n# Bo\n{source}"
    shows(ada, "Save as revision 4")
    type_first_line(bo, "# unsaved")
    bo.get_by_label("Others see you as").fill(MARKUP)
    check_accessibility(ada, ada.url.partition("#")[0])
    expect(ada.locator(".peer-name")).to_have_text(MARKUP[:40])
    press(ada, "Discard the changes")
    wait_until(lambda: text_of(bo) == stored(server, tool))
    ada.keyboard.press("ControlOrMeta+z")
    has_lines(bo, "# unsaved")


def test_a_save_that_overtakes_the_news_of_another_is_no_conflict(pair, server, tool):
    ada, bo = pair
    held = []
    type_first_line(ada, "# Ada")
    has_lines(bo, "# Ada")
    ada.route("**/room/stored", lambda route: held.append((route, route.fetch())))
    press(ada, "Save as revision 2")
    wait_until(lambda: ada.title() and held)
    type_first_line(bo, "# Bo")
    with bo.expect_response(lambda response: response.status == 409):
        press(bo, "Save as revision 2")
    held[0][0].fulfill(response=held[0][1])
    wait_until(lambda: stored(server, tool).startswith("# Bo\n# Ada\n"))
    shows(ada, "Save as revision 4")


def test_a_change_from_outside_the_room_is_overwritten_only_on_purpose(pair, server, tool):
    ada, bo = pair
    type_first_line(ada, "# Ada")
    save(ada, "Save as revision 2")
    type_first_line(bo, "# Bo")
    has_lines(ada, "# Bo")
    edit_elsewhere(server, tool, "# outside")
    ada.reload()  # her page is new now, and the room's text is not
    shows(ada, "made before revision 3")
    for tab, name in ((bo, "Save as revision 3"), (ada, "Save as revision 4")):
        save(tab, name)
        expect(tab.locator("#not-saved .diff del")).to_have_text(["# outside"])
    assert stored(server, tool).startswith("# outside")
    shows(bo, "Editing with Ada")
    save(ada, "Save as revision 4 anyway")
    type_first_line(bo, "# later")
    save(bo, "Save as revision 5")
    assert stored(server, tool).startswith("# later\n# Bo\n# Ada\n")


def test_a_refused_save_stays_in_the_room(pair):
    ada, bo = pair
    type_first_line(ada, "knd: 1")
    save(ada, "Save as revision 2")
    shows(ada, "unknown key 'knd'")
    type_first_line(bo, "# Bo")
    has_lines(ada, "# Bo", "knd: 1")
    assert text_of(ada).count("knd") == 1


def test_whoever_was_cut_off_keeps_their_text_when_the_room_has_moved_on(pair, server, tool):
    ada, bo = pair
    cut_off(bo)
    edit_elsewhere(server, tool, "# outside")
    open_room(server, tool)  # which ends the old one
    has_lines(ada, "# outside")
    shows(bo, "Not connected")
    type_first_line(bo, "# Bo")
    bo.unroute_all()
    shows(bo, "editing alone")
    save(bo, "Save as revision 3")
    expect(bo.locator("#not-saved .diff del")).to_have_text(["# outside"])
    expect(bo.locator("#not-saved .diff ins")).to_have_text(["# Bo"])


def test_what_both_type_while_the_server_restarts_is_merged(home, library, tab, other_tab):
    port = free_port()
    with unbrowse(home, port=port) as server:
        tool = learn(server, library)
        ada, bo = meet(server, tool, tab, other_tab)
        source = stored(server, tool)
        type_first_line(ada, "# before")
        has_lines(bo, "# before")
    for each, line in ((ada, "# Ada"), (bo, "# Bo")):
        shows(each, "Not connected")
        type_first_line(each, line)
    press(ada, "Save as revision 2")
    shows(ada, "The server does not answer")
    with unbrowse(home, port=port) as server:
        shows(ada, "Editing with Bo")
        has_lines(bo, "# Ada")
        save(bo, "Save as revision 2")
        assert stored(server, tool) in [f"{new}# before\n{source}" for new in ("# Ada\n# Bo\n", "# Bo\n# Ada\n")]


def test_another_clients_odd_text_and_cursor_break_no_page(pair, server, tool):
    ada, bo = pair
    room = open_room(server, tool)
    with joined(room["url"]) as peer:
        peer.socket.send(presence(7, 1, {"user": 3, "cursor": {"anchor": {"item": 1}, "head": {}}}))
        peer.type("# one\r\n# two\r\n")
        shows(ada, "Bo and Someone")
        has_lines(ada, "# two")
        ada.locator(".cm-content").focus()
        ada.keyboard.press("ControlOrMeta+End")
        ada.keyboard.insert_text("# end")
        has_lines(bo, "# end")
        assert peer.read().endswith("\n# end") and names_in(server, room) == ["Ada", "Bo", None]


def test_a_key_that_only_reads_gets_no_room(server, tool):
    url = f"{server.console}/tools/{tool}"
    with Visitor() as person:
        assert "data-room" not in person.enter(server.with_policy("read")).get(url).text
        assert person.post(f"{url}/room", data=person.fields(url)).status_code == 403
    with Visitor() as person:
        fields = person.enter(server).fields(url)
        assert [person.post(f"{url}/room", data=fields | {"draft": each}).status_code for each in "é?"] == [422, 422]


def drafts_in(tab):
    return tab.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('unbrowse.draft'))")


def test_whoever_loses_text_to_a_discard_is_told_and_gets_it_back(pair, server, tool):
    (ada, bo), source = pair, stored(server, tool)
    type_first_line(ada, f"# {MARKUP}")
    has_lines(bo, f"# {MARKUP}")
    press(bo, "Discard the changes")
    shows(ada, "Bo discarded the unsaved changes, including yours.")
    expect(ada.locator("#missing ins")).to_have_text([f"# {MARKUP}"])
    assert text_of(ada) == source and drafts_in(bo) == []
    press(ada, "Restore my draft")
    has_lines(bo, f"# {MARKUP}")
    expect(ada.locator("#missing")).to_be_hidden()

    press(bo, "Discard the changes")  # and this time he has typed before she restores
    wait_until(lambda: text_of(bo) == source)
    type_first_line(bo, "# Bo")
    expect(ada.locator("#pending ins")).to_have_text(["# Bo"])
    check_accessibility(ada, ada.url)
    press(ada, "Restore my draft")
    wait_until(lambda: text_of(ada) == text_of(bo) == f"# {MARKUP}\n# Bo\n{source}")
    shows(ada, "Editing with Bo")
    expect(ada.locator("#missing")).to_be_hidden()


def test_text_that_another_left_behind_is_shown_and_saved_only_on_purpose(pair, server, tool):
    (ada, bo), source, questions = pair, stored(server, tool), []
    url = bo.url
    bo.goto(server.console)
    type_first_line(ada, "# HALFDONE")
    ada.reload()
    shows(ada, "There are unsaved changes")
    expect(ada.locator("#pending")).to_be_hidden()  # they are her own
    ada.goto(server.console)
    carol = bo.context.new_page()
    carol.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    carol.goto(url)
    expect(carol.locator("#pending ins")).to_have_text(["# HALFDONE"])
    type_first_line(carol, "# Carol")
    press(carol, "Save as revision 2")
    expect(carol.locator("#pending ins")).to_have_text(["# Carol", "# HALFDONE"])
    assert len(questions) == 1 and "others made" in questions[0] and stored(server, tool) == source


def test_a_draft_outlasts_a_restart_until_it_is_saved_or_its_author_signs_out(home, library, tab):
    port = free_port()
    with unbrowse(home, port=port) as server:
        tool = learn(server, library)
        url = f"{server.console}/tools/{tool}"
        tab.goto(server.rest("POST", "/console/links").json()["url"])
        tab.goto(url)
        type_first_line(tab, "# mine")
        tab.goto(server.console)
    with unbrowse(home, port=port) as server:
        tab.goto(url)
        expect(tab.locator("#missing ins")).to_have_text(["# mine"])
        press(tab, "Restore my draft")
        save(tab, "Save as revision 2")
        shows(tab, "· revision 2")
        shows(tab, "Whoever opens this page")
        assert stored(server, tool).startswith("# mine\n") and drafts_in(tab) == []
        type_first_line(tab, "# private")
        assert len(drafts_in(tab)) == 1
        save(tab, "Sign out")
        assert drafts_in(tab) == []


def test_a_draft_typed_alone_outlasts_a_reload_and_overwrites_no_newer_revision(owner, server, tool):
    owner.route("**/room", lambda route: route.fulfill(status=413, json={}))
    owner.goto(f"{server.console}/tools/{tool}")
    shows(owner, "editing alone")
    type_first_line(owner, "# alone")
    edit_elsewhere(server, tool, "# outside")
    owner.unroute_all()
    owner.reload()
    press(owner, "Restore my draft")
    has_lines(owner, "# alone", "# outside")
    save(owner, "Save as revision 3")
    shows(owner, "Whoever opens this page")
    assert stored(server, tool).startswith("# alone\n# outside\n") and drafts_in(owner) == []


def type_at(tab, text, *keys):
    tab.locator(".cm-content").focus()
    for key in keys:
        tab.keyboard.press(key)
    tab.keyboard.insert_text(text)


def end_first_line_with(tab, text):
    type_at(tab, text, "ControlOrMeta+Home", "End")


def test_a_draft_that_conflicts_is_restored_alone_and_overwrites_no_newer_revision(owner, server, tool):
    edit_elsewhere(server, tool, "# first")
    owner.route("**/room", lambda route: route.fulfill(status=413, json={}))
    owner.goto(f"{server.console}/tools/{tool}")
    shows(owner, "editing alone")
    end_first_line_with(owner, " mine")
    theirs = stored(server, tool).replace("# first", "# first theirs")
    server.tool("unbrowse.manage", capability=tool, action="update", harness=theirs)
    owner.unroute_all()
    owner.reload()
    press(owner, "Restore my draft")
    has_lines(owner, "# first mine")
    save(owner, "Save as revision 4")
    expect(owner.locator("#not-saved .diff del")).to_have_text(["# first theirs"])
    shows(owner, "editing alone")
    owner.get_by_role("link", name="Discard your text").click()
    shows(owner, "Whoever opens this page")
    assert drafts_in(owner) == []


@pytest.mark.parametrize("saves", [True, False])
def test_a_line_that_another_goes_on_typing_is_no_lost_draft(pair, server, saves):
    (ada, bo), url = pair, pair[0].url
    type_first_line(ada, "# Ada")
    has_lines(bo, "# Ada")
    type_at(bo, "# a", "ControlOrMeta+End")
    has_lines(ada, "# a")
    if saves:
        held = []
        ada.route("**/room/stored", lambda route: held.append((route, route.fetch())))
        press(ada, "Save as revision 2")
        wait_until(lambda: ada.title() and held)
        bo.keyboard.insert_text("b")
        has_lines(ada, "# ab")
        cut_off(ada)
        with ada.expect_navigation():
            held[0][0].fulfill(response=held[0][1])
    ada.goto(server.console)
    ada.unroute_all()
    bo.keyboard.insert_text("c")
    ada.goto(url)
    shows(ada, "Editing with Bo")
    has_lines(ada, "# Ada", "# abc" if saves else "# ac")
    expect(ada.locator("#missing")).to_be_hidden()


def test_a_draft_is_merged_into_a_revision_that_was_saved_meanwhile(home, library, tab, other_tab):
    port = free_port()
    with unbrowse(home, port=port) as server:
        tool = learn(server, library)
        ada, bo = meet(server, tool, tab, other_tab)
        source, url = stored(server, tool), bo.url
        type_first_line(ada, "# Ada, half")
        has_lines(bo, "# Ada, half")
    shows(bo, "Not connected")
    end_first_line_with(ada, " and whole")
    type_at(bo, "# Bo\n", "ControlOrMeta+End")
    bo.goto("about:blank")
    with unbrowse(home, port=port) as server:
        shows(ada, "Whoever opens this page")
        save(ada, "Save as revision 2")
        bo.goto(url)
        press(bo, "Restore my draft")
        has_lines(ada, "# Bo")
        save(bo, "Save as revision 3")
        assert stored(server, tool) == f"# Ada, half and whole\n{source}# Bo\n"


@pytest.mark.parametrize("conflicts", [False, True])
def test_a_save_made_alone_is_not_followed_by_older_text(pair, server, tool, conflicts):
    ada, bo = pair
    type_first_line(ada, "# first")
    save(ada, "Save as revision 2")
    bo.route("**/room", lambda route: route.fulfill(status=413, json={}))
    shows(bo, "Save as revision 3")
    bo.reload()
    shows(bo, "editing alone")
    end_first_line_with(bo, " Bo")
    shows(ada, "Whoever opens this page")
    type_at(ada, " # Ada", *(("ControlOrMeta+Home", "End") if conflicts else ("ControlOrMeta+End",)))
    with joined(open_room(server, tool)["url"]) as peer:
        wait_until(lambda: "# Ada" in peer.read())
    bo.unroute_all()
    save(bo, "Save as revision 3")
    shows(bo, "changes the same lines" if conflicts else "Editing with Ada")
    assert text_of(bo) == stored(server, tool) + ("" if conflicts else " # Ada")
    assert text_of(bo).startswith("# first Bo\n")
    if not conflicts:
        has_lines(ada, "# first Bo")
        save(ada, "Save as revision 4")
        assert stored(server, tool).startswith("# first Bo\n") and stored(server, tool).endswith("# Ada")
