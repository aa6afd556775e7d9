"""The console, in Chromium."""

import json
import re

from patchright.sync_api import expect

from mcp_server.console.routes import PAGE_ROUTES
from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support import desk_tasks
from tests.support.desk_tasks import ending, now, teach
from tests.support.hars import search_har
from tests.support.servers import HTTP, wait_until
from tests.support.visitors import Application, Visitor


def test_a_write_that_may_hold_its_examples_content_is_marked(owner, server):
    edit = {"effect": "write", "method": "PUT", "json": {"name": {"slot": "name"}, "footnote": ""}}
    server.add("https://library.test/books/7", "frozen", operation=edit, slots={"name": {}}, outcome=[])
    owner.reload()
    shows(owner, "may lose data")
    visit(owner, "frozen")
    expect(owner.locator(".notice.bad")).to_contain_text("footnote")


def test_a_dropped_har_becomes_a_tool_that_is_tried_and_forgotten(owner, server, library):
    visit(owner, "Teach")
    visit(owner, "learn from a HAR file")
    owner.wait_for_load_state()
    drop = """text => { const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([text], "a.har"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true})) }"""
    owner.evaluate(drop, json.dumps(search_har(library.url))[:99])
    owner.get_by_label("Inputs").fill("query = silent river")
    owner.get_by_label("Title").fill(MARKUP)
    press(owner, "Learn")
    shows(owner, "not valid JSON")
    owner.evaluate(drop, json.dumps(search_har(library.url)))
    press(owner, "Learn")
    expect(owner.locator("h1")).to_contain_text(MARKUP)
    expect(owner.get_by_role("img", name=re.compile("Inputs, then GET .*, then Result"))).to_be_visible()
    owner.get_by_label("query").first.fill("winter café")
    press(owner, "Run")
    expect(owner.get_by_role("cell", name="SH4407")).to_be_visible()
    owner.locator("h1 a").click()
    expect(owner.get_by_role("img", name=re.compile("Recent runs took"))).to_be_visible()
    visit(owner, "Delete the tool")
    press(owner, "Delete it")
    wait_until(lambda: owner.title() and server.rest("GET", "/learned").json()["capabilities"] == [])


def test_a_run_is_followed_answered_approved_and_settled(owner, server, desk):
    run = server.run(teach(server, desk, desk_tasks.add_note), {"customer": "Sam Lee"})
    visit(owner, "Runs")
    owner.locator(f".waiting a[href$='{run['runId']}']").click()
    owner.get_by_label("text").fill(MARKUP)
    press(owner, "Continue")
    owner.get_by_label("Hull").check()
    press(owner, "Continue")
    shows(owner, "customerId: 4")
    desk.fault = lambda request: desk.released.wait(30) and "before_reset"
    press(owner, "Approve")
    shows(owner, "Stored the intent to write")
    desk.released.set()
    shows(owner, "Did it land?")
    press(owner, "It did not land")
    shows(owner, "not_landed")
    assert ending(now(server, run)) == ("failed", "not_landed")
    assert [body for _, _, body in desk.received] == [{"customerId": 4, "body": MARKUP}]


def test_logins_and_keys_are_managed_and_no_password_is_shown(owner, server):
    visit(owner, "Logins")
    for label, text in {
        "Site": "https://shop.test",
        "Username": "ada",
        "Password": "hunter-2231",
        "Label": MARKUP,
    }.items():
        owner.get_by_label(label).fill(text)
    press(owner, "Save")
    shows(owner, "saved: password, username")
    assert "hunter-2231" not in owner.content()
    press(owner, "Remove")
    shows(owner, "removed")
    visit(owner, "Keys")
    owner.get_by_text("Make a key").click()
    owner.get_by_label("What it is for").fill(server.workspace + MARKUP)
    press(owner, "Make the key")
    made = {"Authorization": f"Bearer {owner.locator('pre').first.inner_text()}"}
    assert (
        server.rest("GET", "/me", headers=made).json()["workspaceId"] == server.rest("GET", "/me").json()["workspaceId"]
    )
    row = owner.get_by_role("row").filter(has_text=server.workspace + MARKUP)
    row.get_by_role("button", name="Revoke").click()
    expect(row).to_contain_text("revoked")
    assert server.rest("GET", "/me", headers=made).status_code == 401


def test_a_tool_is_run_by_keyboard_alone(tab, server, library):
    server.add(f"{library.url}/api/books", "shelves")

    def tab_to(text):
        for _ in range(40):
            tab.keyboard.press("Tab")
            focused, outline = tab.evaluate(
                "[document.activeElement.innerText, getComputedStyle(document.activeElement).outlineStyle]"
            )
            if focused.strip() == text:
                assert outline != "none"
                with tab.expect_navigation():
                    return tab.keyboard.press("Enter")
        raise AssertionError(f"The keyboard does not reach {text}")

    tab.goto(server.url)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Tab")
    tab.keyboard.type(server.key)
    for text in ("Sign in", "shelves", "Run"):
        tab_to(text)
    shows(tab, "The outcome was checked")


def test_a_consent_leads_back_to_the_application(owner, server, library):
    back = f"{library.url}/authors"
    application = Application(server, redirect_uris=[back], client_name=MARKUP)
    owner.goto(application.url(redirect_uri=back))
    press(owner, "Allow")
    owner.wait_for_url(f"{back}?*")
    assert application.redeem(re.search(r"code=(\w+)", owner.url)[1], redirect_uri=back)["access_token"]


def test_every_page_is_accessible_in_light_and_in_dark_on_a_narrow_screen(owner, server, desk):
    note = teach(server, desk, desk_tasks.add_note)
    desk.customers[0]["city"] = MARKUP + "W" * 200
    server.rest("POST", "/logins", json={"origin": "https://shop.test", "username": "ada", "password": "hunter-2231"})
    read = server.run(server.add(f"{desk.url}/api/customers"))
    asking = server.run(note, {"customer": "Ada Quill", "text": MARKUP + "W" * 200})
    sign_in = server.run(server.add(desk.url, "own", signIn={"origin": desk.url}))["signIn"]["url"]
    paths = ["", "/learn", "/runs", "/logins", "/keys", "/jobs", "/pair", "/runs/none", "/enter/none", f"/tools/{note}"]
    paths += [f"/tools/{read['capabilityId']}", f"/runs/{read['runId']}", f"/runs/{asking['runId']}"]
    for url in [*(f"{server.console}{path}" for path in paths), sign_in, Application(server).url()]:
        check_accessibility(owner, url)


def test_no_form_is_taken_without_the_cookie_and_its_token(server, desk):
    forms = [
        re.sub(r"{\w+}", "x", each.path)
        for each in PAGE_ROUTES
        if each.methods == {"POST"} and "enter" not in each.path
    ]
    with Visitor() as owner, Visitor() as other:
        token = other.enter(server.operator).fields(server.console)["csrf"]
        policy = owner.enter(server.operator).get(server.console).headers["content-security-policy"]
        assert len(forms) > 10 and "default-src 'none'" in policy and "unsafe" not in policy
        for path in forms:
            assert owner.post(server.url + path, data={"csrf": token}).status_code == 403, path
            assert server.operator.http("POST", path, data={"csrf": token}).status_code == 403, path
            assert other.post(server.url + path, data={"csrf": token}, headers={"origin": desk.url}).status_code == 403


def test_a_link_works_once_and_a_keys_visit_has_only_its_rights(server, library):
    link, stranger = server.rest("POST", "/console/links").json()["url"], server.in_new_workspace()
    tool = stranger.add(library.url)
    with Visitor(base_url=server.console, follow_redirects=True) as person:
        assert (person.get(link).status_code, HTTP.get(link).status_code) == (200, 403)
        for path in (f"/tools/{tool}", f"/runs/{stranger.run(tool)['runId']}"):
            assert person.get(path).status_code == 404
        form = person.fields("/keys") | {"name": "more", "policy": "allow"}
        for path in ("/keys", f"/keys/{server.key_id}"):
            assert person.post(path, data=form).status_code == 403
        assert stranger.workspace not in person.get("/keys").text
        server.operator.rest("DELETE", f"/operator/keys/{server.key_id}")
        assert person.get("/runs").status_code == 403
