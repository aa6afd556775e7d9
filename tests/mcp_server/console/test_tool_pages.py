"""Finding, teaching again, editing, renaming and deleting a tool, in Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support import desk_tasks
from tests.support.automation import add_schedule, add_workflow, start_batch
from tests.support.desk_tasks import teach
from tests.support.hars import entry, har, search_har
from tests.support.visitors import Visitor


@pytest.fixture
def tool(server, library):
    lesson = {"har": search_har(library.url), "inputs": {"query": "silent river"}, "title": "Look for books"}
    return server.rest("POST", "/learn", json=lesson).json()["id"]


@pytest.fixture
def page(owner, server, tool):
    owner.goto(f"{server.console}/tools/{tool}")
    shows(owner, "edits with you")
    return owner


def stored(server, tool):
    return server.rest("GET", f"/learned/{tool}/harness.yaml").text


def edit_elsewhere(server, tool, first_line):
    server.tool("unbrowse.manage", capability=tool, action="update", harness=f"{first_line}\n{stored(server, tool)}")


def type_first_line(tab, line):
    tab.locator(".cm-content").focus()
    tab.keyboard.press("ControlOrMeta+Home")
    tab.keyboard.insert_text(f"{line}\n")


def upload(tab, server, recording):
    tab.goto(f"{server.console}/learn")
    file = {"name": "a.har", "mimeType": "application/json", "buffer": json.dumps(recording).encode()}
    tab.locator("[type=file]").set_input_files(file)


def test_the_editor_marks_a_mistake_in_its_place_and_lets_tab_through(page, server, tool):
    type_first_line(page, "knd: 1")
    expect(page.locator(".cm-lintRange-error")).to_have_text("knd")
    press(page, "Save as revision 2")
    shows(page, "Not saved")
    shows(page, "unknown key 'knd'")
    press(page, "Line 1")
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.type("# mine\na")  # over the line, and the first letter of the next
    expect(page.locator("#mistakes li")).to_have_count(0)
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert stored(server, tool).startswith("# mine\napiVersion")


def test_a_harness_is_edited_without_javascript(page, browser, server, tool):
    with browser.new_context(java_script_enabled=False, storage_state=page.context.storage_state()) as context:
        tab, source = context.new_page(), stored(server, tool)
        tab.goto(page.url)
        for line, said in (("knd: 1", "Line 1, column 1: unknown key"), ("# mine", "Save as revision 3")):
            tab.locator("[name=harness]").fill(f"{line}\n{source}")
            press(tab, "Save as revision 2")
            shows(tab, said)
    assert stored(server, tool) == f"# mine\n{source}"


def test_a_stale_tab_overwrites_nothing_and_keeps_its_text(page, server, tool):
    edit_elsewhere(server, tool, "# theirs")
    type_first_line(page, f"# {MARKUP}")
    press(page, "Save as revision 2")
    shows(page, "Not saved: the tool has changed")
    expect(page.locator(".diff del")).to_have_text(["# theirs"])
    expect(page.locator(".diff ins")).to_have_text([f"# {MARKUP}"])
    assert stored(server, tool).startswith("# theirs")
    press(page, "Save as revision 3 anyway")
    shows(page, "Save as revision 4")
    assert stored(server, tool).startswith(f"# {MARKUP}")

    server.rest("DELETE", f"/learned/{tool}")
    type_first_line(page, "# later")
    press(page, "Save as revision 4")
    shows(page, "deleted while you were editing")
    assert page.locator("textarea").input_value().startswith("# later\n# <img")


def test_of_several_saves_from_one_revision_only_one_is_taken(server, tool):
    url, source = f"{server.console}/tools/{tool}", stored(server, tool)
    with Visitor() as person, ThreadPoolExecutor() as pool:
        fields = person.enter(server).fields(url)

        assert person.post(f"{url}/title", data=fields | {"title": "W" * 201}).status_code == 422

        def save(number):
            return person.post(f"{url}/harness", data=fields | {"harness": f"# {number}\n{source}"}).status_code

        statuses = list(pool.map(save, range(4)))
        assert statuses.count(409) == 3
        for path in ("title", "relearn", "revisions/1", "forget"):
            assert person.post(f"{url}/{path}", data=fields | {"title": "Late"}).status_code == 409, path
    assert server.rest("GET", f"/learned/{tool}").json()["revision"] == 2


def test_a_tool_is_renamed_compared_and_rolled_back(page, server, tool):
    page.get_by_label("Title").fill("Find a novel")
    press(page, "Rename")
    shows(page, "__find_novel")
    visit(page, "Revision 1")
    expect(page.locator(".diff del")).to_contain_text(["Find a novel"])
    check_accessibility(page, page.url)
    press(page, "Go back to revision 1")
    shows(page, "Rolled back to revision 1")
    assert server.rest("GET", f"/learned/{tool}").json()["title"] == "Look for books"


def test_teaching_again_says_what_it_replaced(owner, server, library, tool):
    upload(owner, server, search_har(library.url))
    owner.get_by_label("Inputs").fill("query=silent river")
    press(owner, "Learn")
    shows(owner, "This lesson replaced revision 1")
    visit(owner, "Compare them")
    shows(owner, "Go back to revision 1")


def test_a_recorded_write_with_no_inputs_is_asked_about(owner, server, desk):
    sent = entry(f"{desk.url}/api/notes", {"id": 9}, "POST", {"customerId": 2, "body": "Prefers mornings"})
    upload(owner, server, har(entry(f"{desk.url}/api/customers", {"results": desk.customers}), sent))
    press(owner, "Learn")
    shows(owner, "may have changed the site")
    assert server.rest("GET", "/learned").json()["capabilities"] == []
    owner.get_by_label("Does it change the site?").select_option("write")
    press(owner, "Learn")
    expect(owner.locator("h1")).to_contain_text("writes")
    assert desk.received == []


def test_deleting_names_all_that_needs_the_tool(owner, server, desk, shop):
    note, inputs = teach(server, desk, desk_tasks.add_note), {"customer": "Ada Quill", "text": "Hello"}
    waiting, batch = server.run(note, inputs), start_batch(server, note, [inputs | {"text": "Hi"}])
    workflow = add_workflow(server, [{"id": "log", "capability": note, "input": inputs}], {})
    search = shop.search_tool(server)
    add_schedule(server, search, title="Watch the kettles")
    owner.goto(f"{server.console}/tools/{search}/forget")
    shows(owner, "Watch the kettles")

    check_accessibility(owner, f"{server.console}/tools/{note}/forget")
    links = owner.locator(".waiting a")
    named = [link.get_attribute("href").rpartition("/")[2] for link in links.all()]
    assert named == [waiting["runId"], batch["batchId"], workflow]
    desk.fault = lambda request: "before_reset"
    in_doubt = server.with_policy("allow").run(note, inputs | {"text": "Unseen"})
    assert in_doubt["status"] == "outcome_unknown"
    press(owner, "Delete it anyway")
    shows(owner, "nothing was done")
    expect(owner.locator("li", has_text="Unseen")).to_contain_text("outcome unknown")
    with owner.expect_navigation():
        press(owner, "Delete it anyway")
    assert server.rest("GET", f"/learned/{note}").status_code == 404


def test_runs_that_found_nothing_are_runs(owner, server, shop):
    product = shop.product_tool(server)
    owner.goto(f"{server.console}/tools/{product}")
    expect(owner.locator("h1 .badge")).to_have_text("not run yet")
    assert server.run(product, {"sku": "none"})["error"]["code"] == "not_found"
    for path in ("", f"/tools/{product}"):
        owner.goto(server.console + path)
        shows(owner, "1 not found")
        assert "not run yet" not in owner.content() and "untested" not in owner.content()


def test_tools_are_found_by_part_of_a_name_or_by_a_task(owner, server, shop, tool):
    shop.product_tool(server)
    for query in ("ook for BOO", "search for a book"):
        owner.get_by_label("Search the tools").fill(query)
        press(owner, "Search")
        shows(owner, f"Tools for “{query}”")
        expect(owner.get_by_role("link", name="Look for books")).to_be_visible()
        expect(owner.get_by_role("link", name="product", exact=True)).to_have_count(0)
    check_accessibility(owner, owner.url)
    owner.goto(f"{server.console}?q=%25")
    shows(owner, "No tool for “%”")


@pytest.mark.parametrize("value", [MARKUP, "two\nlines"])
def test_a_link_fills_the_form(page, value):
    page.goto(f"{page.url}?{urlencode({'input.query': value})}")
    expect(page.locator("[name='input.query']")).to_have_value(value)


def test_a_key_that_only_reads_is_offered_no_change(server, tool):
    for policy, is_offered in (("ask", True), ("read", False)):
        with Visitor() as person:
            text = person.enter(server.with_policy(policy)).get(f"{server.console}/tools/{tool}").text
        assert [offer in text for offer in ("Save as revision", "Rename", "Delete the tool")] == [is_offered] * 3


def test_the_notice_of_a_refused_save_goes_with_the_discarded_text(page, server, tool):
    edit_elsewhere(server, tool, "# theirs")
    type_first_line(page, "# mine")
    press(page, "Save as revision 2")
    shows(page, "Your text is kept below")
    page.once("dialog", lambda asked: asked.accept())
    page.locator("#discard").click()
    expect(page.locator("main")).not_to_contain_text("Your text is kept below")
