"""A person uses the server's browser through the console: to teach, to sign in, and to help an agent."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from patchright.sync_api import expect

from capabilities.browser.actions_by_hand import ActionsByHand
from capabilities.browser.visible_html import VisibleHtml
from capabilities.recording.model import RecordedAction
from mcp_server.console.lesson_form import suggested_inputs
from tests.mcp_server.console.browsing import check_accessibility, check_keyboard, press, shows, visit
from tests.support import jobs
from tests.support.diary import open_diary
from tests.support.kiosk import LINE, PASSWORD, open_kiosk
from tests.support.models import call, open_model
from tests.support.servers import unbrowse, wait_until
from tests.support.teacher import Teacher
from tests.support.visitors import Visitor


@pytest.fixture
def kiosk():
    with open_kiosk() as opened:
        yield opened


@pytest.fixture(autouse=True)
def browsers_closed(server):
    yield
    with Visitor(base_url=server.console) as person:
        for path in re.findall(r"/live/\w+", person.enter(server.operator).get("/teach").text):
            person.post(f"{path}/discard", data=person.fields("/teach"))


def place(tab, line, x=20, widths=(1280,)):
    """Where a line of the kiosk's page is in this tab, once the picture has its final size."""
    canvas = tab.locator("canvas")
    expect(tab.get_by_label("Address")).not_to_have_value("")
    expect(canvas).to_have_attribute("width", re.compile("|".join(map(str, widths))))
    box = canvas.bounding_box()
    scale = box["width"] / int(canvas.get_attribute("width"))
    return box["x"] + x * scale, box["y"] + (line * LINE + 14) * scale


def click(tab, line, x=20):
    tab.mouse.click(*place(tab, line, x))


def arrives_at(tab, path):
    expect(tab.get_by_label("Address")).to_have_value(re.compile(re.escape(path) + "$"))


def open_browser(tab, url):
    visit(tab, "Teach")
    tab.get_by_label("Address").fill(url)
    press(tab, "Open the browser")
    tab.wait_for_url("**/live/*")


def type_login(tab, password=PASSWORD, name="ada"):
    click(tab, 0)
    tab.keyboard.type(name)
    tab.keyboard.press("Tab")
    tab.keyboard.type(password)


def cells(tab):
    return tab.get_by_role("group", name="Records").locator("td")


def saved_tool(tab):
    press(tab, "Save the tool")
    tab.wait_for_url("**/tools/*")
    return tab.url.rpartition("/")[2].partition("?")[0]


def test_a_read_is_taught_by_clicking_its_values_and_tried_before_it_is_saved(owner, server, kiosk):
    open_browser(owner, kiosk.url)
    click(owner, 0)
    owner.keyboard.type("Kettlx")
    owner.keyboard.press("Backspace")
    owner.keyboard.type("e\n")
    arrives_at(owner, "?q=Kettle")
    expect(owner.get_by_label("Value that you used")).to_have_value("Kettle")
    press(owner, "Pick values")
    for count, x in enumerate((20, 170), 1):
        click(owner, 2, x)
        expect(owner.get_by_label("Field's name")).to_have_count(count)
    owner.get_by_label("It only reads").check()
    owner.reload()
    expect(owner.get_by_label("Value on the page").first).to_have_value("Jade Kettle")
    press(owner, "Learn")
    shows(owner, "a list of such records, or just one")
    owner.get_by_label("A list").check()
    owner.get_by_label("Value on the page").first.fill("Jade Kettel")
    press(owner, "Learn")
    expect(owner.get_by_role("alert")).to_contain_text("Jade Kettel")
    owner.get_by_label("Value on the page").first.fill("Jade Kettle")
    press(owner, "Learn")
    expect(cells(owner)).to_have_text(["Jade Kettle", "1401.5", "Iron Kettle", re.compile("89")])
    owner.get_by_label("query").fill("Tray")
    press(owner, "Try")
    expect(cells(owner).first).to_have_text("Oak Tray")
    assert server.rest("GET", "/learned").json()["capabilities"] == []
    lesson = owner.url
    for url in (lesson.removesuffix("/lesson"), f"{server.console}/teach", lesson):
        check_accessibility(owner, url)
        check_keyboard(owner)
    run = server.run(saved_tool(owner), {"query": "Teapot"})
    assert run["result"]["items"] == [
        {"product": "Glass Teapot", "price": 12.5},
        {"product": "Clay Teapot", "price": 31},
    ]
    assert owner.goto(lesson.removesuffix("/lesson")).status == 404


def pick_a_task(tab, diary):
    open_browser(tab, diary.url)
    click(tab, 0)
    tab.keyboard.type("Pump\n")
    arrives_at(tab, "?q=Pump")
    expect(tab.get_by_label("Value that you used")).to_have_value("Pump")
    press(tab, "Pick values")
    for count, x in enumerate((20, 170), 1):
        click(tab, 2, x)
        expect(tab.get_by_label("Field's name")).to_have_count(count)
    return tab.get_by_label("Which day is 03/11/2027 14:30 on this site?")


def test_a_picked_date_that_can_be_two_days_is_chosen_by_the_teacher(owner):
    tasks = {"Pump seal": "03/11/2027 14:30", "Pump valve": "05/05/2027 08:00", "Pump by 25/04/2027": "soon"}
    with open_diary(tasks) as diary:
        which = pick_a_task(owner, diary)
        expect(which.locator("option")).to_have_text(["Choose", "11 March 2027", "3 November 2027"])
        owner.get_by_label("It only reads").check()
        owner.get_by_label("A list").check()
        owner.reload()
        expect(which).to_have_value("")
        press(owner, "Learn")
        expect(owner.get_by_role("alert")).to_contain_text("can be read as two different days")
        which.select_option(label="11 March 2027")
        press(owner, "Learn")
        expect(cells(owner)).to_contain_text(["2027-03-11", "2027-05-05"])
        unread = "“due” could not be read, and is left empty, where the site shows values like"
        shows(owner, f"{unread} “soon”")
        diary.tasks |= {"Lamp cord": "never", "Lamp shade": "04/25/2027 09:00"}
        owner.get_by_label("query").fill("Lamp")
        press(owner, "Try")
        shows(owner, f"{unread} “never”")


@pytest.mark.parametrize(
    ("others", "day"),
    [(["03/25/2027", "25.03.2027"], "2027-03-11"), (["03/25/2027 08:00", "25/03/2027 08:00"], "")],
)
def test_the_other_dates_of_its_layout_settle_a_picked_date_if_they_agree(owner, others, day):
    with open_diary({"Pump seal": "03/11/2027 14:30", "Pump valve": others[0], "Pump hose": others[1]}) as diary:
        expect(pick_a_task(owner, diary)).to_have_value(day)
        expect(owner.get_by_label("Value on the page").last).to_have_value(day)


def test_a_write_is_taught_behind_a_login_whose_password_goes_to_the_vault_alone(owner, server, kiosk):
    open_browser(owner, f"{kiosk.url}/orders")
    click(owner, 4)  # a password that is shown is one still
    type_login(owner)
    owner.keyboard.press("Enter")
    arrives_at(owner, "/orders")
    click(owner, 0)
    owner.keyboard.type("Milk jug\nin blue")
    click(owner, 1)
    owner.get_by_role("option", name="Large").click()
    expect(owner.get_by_label("The page's list")).to_be_hidden()
    click(owner, 2)
    wait_until(lambda: len(kiosk.orders) == 2)
    used = owner.get_by_label("Value that you used")
    expect(used.last).to_have_value("Large")
    assert [each.input_value() for each in used.all()] == ["Milk jug\nin blue", "Large"]
    owner.get_by_label("It changes the site").check()
    press(owner, "Learn")
    tool = saved_tool(owner)
    expect(owner.locator("textarea[name='input.item']")).to_be_visible()
    assert len(kiosk.orders) == 2
    kiosk.sessions.clear()
    run = server.with_policy("allow").run(tool, {"item": "Sugar\nbowl", "size": "Huge"})
    assert run["via"] == "http"
    assert (run["status"], kiosk.orders[2:]) == ("succeeded", [{"item": "Sugar\r\nbowl", "size": "Huge"}])
    trace = server.rest("GET", f"/traces/{server.rest('GET', f'/learned/{tool}').json()['traceId']}").text
    assert "Milk jug" in trace and not re.search(r"osk(.|%20|\+)pass", trace + server.log)


def orders_tool(server, kiosk):
    return server.add(f"{kiosk.url}/orders", "orders", signIn={"origin": kiosk.url, "page": f"{kiosk.url}/orders"})


def test_a_waiting_run_goes_on_once_a_person_has_passed_the_captcha_on_a_phone(browser, server, kiosk):
    kiosk.wants_slider = True
    run = server.run(orders_tool(server, kiosk))
    with browser.new_context(viewport={"width": 380, "height": 760}, has_touch=True, is_mobile=True) as phone:
        tab = phone.new_page()
        fingers = phone.new_cdp_session(tab)

        def at(line, x=20):
            tab.locator("canvas").scroll_into_view_if_needed()
            return place(tab, line, x, widths=range(330, 381))

        def touch(kind, *points):
            fingers.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
            )

        tab.goto(run["signIn"]["url"])
        visit(tab, "Sign in by hand")
        tab.get_by_label("Or use a key").fill(server.key)  # the link alone, which the agent has, opens no browser
        press(tab, "Sign in")
        press(tab, "Open the browser")
        press(tab, "I am signed in")
        shows(tab, "still shows a login form")
        for line, text in enumerate(("ada", PASSWORD)):
            tab.touchscreen.tap(*at(line))
            expect(tab.get_by_label("Keys for the page")).to_be_focused()
            tab.keyboard.insert_text(text)
        touch("touchStart", at(3))
        tab.wait_for_timeout(700)
        touch("touchMove", at(3, 180))
        touch("touchEnd")
        tab.touchscreen.tap(*at(2))
        arrives_at(tab, "/orders")
        press(tab, "I am signed in")
        shows(tab, "Tea cosy")
    assert server.rest("GET", f"/runs/{run['runId']}").json()["status"] == "succeeded"
    (login,) = server.rest("GET", "/logins").json()["logins"]
    assert (login["fields"], login["sessions"]) == (["username", "password"], [kiosk.url])


@pytest.mark.parametrize(("path", "button"), [("/logins/by-hand", "I am signed in"), ("/teach", "Learn")])
def test_on_a_phone_the_whole_picture_and_the_button_that_ends_the_step_are_in_sight(
    owner, server, kiosk, path, button
):
    owner.set_viewport_size({"width": 390, "height": 780})
    owner.goto(server.console + path)
    owner.get_by_label("Address").fill(kiosk.url)
    press(owner, "Open the browser")
    owner.wait_for_url("**/live/*")
    place(owner, 0, widths=range(330, 391))
    ending = owner.get_by_role("button", name=button, exact=True)
    expect(ending).to_be_in_viewport(ratio=1)
    picture = owner.locator("canvas").bounding_box()
    assert picture["y"] + picture["height"] < ending.bounding_box()["y"]


def test_a_refused_address_comes_with_the_command_that_allows_it(owner, kiosk):
    address = kiosk.url.replace("http://127.0.0.1", "localhost")
    visit(owner, "Teach")
    owner.get_by_label("Address").fill(address)
    press(owner, "Open the browser")
    expect(owner.get_by_role("alert")).to_contain_text(f"unbrowse allow {address}")


def test_a_lesson_says_that_its_list_goes_on(owner, library):
    open_browser(owner, f"{library.url}/paged?q=Silent")
    arrives_at(owner, "?q=Silent")
    owner.get_by_label("It only reads").check()
    press(owner, "Add an input")
    owner.get_by_label("Input's name").fill("query")
    owner.get_by_label("Value that you used").fill("Silent")
    press(owner, "Learn")
    shows(owner, "The site has more records than these")
    with owner.expect_navigation():
        press(owner, "Try")
    shows(owner, "The site has more records than these")


def test_a_read_that_met_a_captcha_is_repeated_once_a_person_has_passed_it(owner, server, kiosk):
    kiosk.wants_slider, stranger = True, server.in_new_workspace()
    tool = server.add(f"{kiosk.url}/search?q=Tray")
    owner.goto(f"{server.console}/runs/{server.run(tool)['runId']}")
    visit(owner, "Pass the CAPTCHA by hand")
    press(owner, "Open the browser")
    click(owner, 0)
    arrives_at(owner, "?q=Tray")
    press(owner, "I have passed it")
    shows(owner, "Oak Tray")
    assert server.run(tool)["status"] == "succeeded"
    assert stranger.run(stranger.add(f"{kiosk.url}/search?q=Tray"))["error"]["code"] == "challenge"


def test_a_refused_password_is_not_saved(owner, server, kiosk):
    server.rest("POST", "/logins", json={"origin": kiosk.url, "username": "ada", "password": PASSWORD})
    before = server.rest("GET", "/logins").json()["logins"]
    open_browser(owner, f"{kiosk.url}/login")
    type_login(owner, "not the password")
    owner.keyboard.press("Enter")
    arrives_at(owner, "?refused")
    owner.get_by_label("Address").fill(f"{kiosk.url}/search")
    owner.keyboard.press("Enter")
    click(owner, 0)
    owner.keyboard.type("Tray\n")
    expect(owner.get_by_label("Value that you used")).to_have_value("Tray")
    arrives_at(owner, "?q=Tray")
    owner.get_by_label("It only reads").check()
    press(owner, "Learn")
    shows(owner, "Oak Tray")
    assert server.rest("GET", "/logins").json()["logins"] == before


def test_of_several_passwords_the_one_that_signed_in_is_saved(owner, server, kiosk):
    open_browser(owner, f"{kiosk.url}/login")
    type_login(owner, "not the password")
    owner.keyboard.press("Enter")
    arrives_at(owner, "?refused")
    for path, name, password, ends_at in (("login", "ada", PASSWORD, "/orders"), ("staff", "bo", "Bo's own 77!", "")):
        owner.get_by_label("Address").fill(f"{kiosk.url}/{path}")
        owner.keyboard.press("Enter")
        type_login(owner, password, name)
        owner.keyboard.press("Enter")
        arrives_at(owner, ends_at)
    wait_until(lambda: owner.title() and kiosk.heard)
    owner.get_by_label("Address").fill(f"{kiosk.url}/orders")
    owner.keyboard.press("Enter")
    owner.get_by_label("It only reads").check()
    press(owner, "Learn")
    expect(owner.get_by_role("alert").or_(owner.get_by_text("not saved yet"))).to_be_visible()
    assert len(server.rest("GET", "/logins").json()["logins"]) == 1
    kiosk.sessions.clear()
    assert server.run(orders_tool(server, kiosk))["status"] == "succeeded"


def test_a_job_waits_while_a_person_has_its_browser(tab, kiosk, tmp_path):
    with open_model() as model, unbrowse(tmp_path / "home", **model.settings()) as server:
        go_on = threading.Event()
        look = call("unbrowse_browse_snapshot")
        opening = call("unbrowse_browse_open", url=kiosk.url)
        model.script(opening, lambda seen: go_on.wait(60) and look, look, call("give_up", reason="Enough."))
        job_id = jobs.start(server, f"Look at {kiosk.url}")
        wait_until(lambda: len(model.seen) == 2)
        tab.goto(server.cli("open").stdout.strip())
        tab.goto(f"{server.console}/jobs/{job_id}")
        visit(tab, "Watch its browser")
        press(tab, "Take over")
        click(tab, 0)
        go_on.set()
        tab.keyboard.type("Tray\n")
        arrives_at(tab, "?q=Tray")
        assert len(model.seen) == 2
        press(tab, "Hand back")
        jobs.follow(server, job_id)
        refusal, page = model.seen[3].results[1:]
        assert refusal["error"]["code"] == "taken_over" and "Oak Tray" in page["text"]


def test_paste_prompts_files_tabs_and_scrolling_reach_the_page_and_escape_leaves_it(owner, kiosk):
    owner.context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_browser(owner, f"{kiosk.url}/controls")
    click(owner, 0)
    owner.keyboard.type("old")
    owner.evaluate("navigator.clipboard.writeText('Größe 茶')")
    for key in ("Control+a", "Control+v", "Tab", "Enter"):
        owner.keyboard.press(key)
    owner.get_by_label("Which shelf?").fill("B4")
    press(owner, "OK")
    expect(owner.get_by_label("Which shelf?")).to_be_hidden()
    click(owner, 2)
    expect(chooser := owner.get_by_label("The page asks for a file")).to_be_visible()
    chooser.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"in a file"})
    expect(chooser).to_be_hidden()
    click(owner, 3)
    arrives_at(owner, "/search")
    place(owner, 0)  # the new tab has the first one's size
    owner.get_by_label("Tab", exact=True).select_option(index=0)
    arrives_at(owner, "/controls")
    click(owner, 8)
    owner.mouse.wheel(0, 300)
    for _ in range(2):
        owner.keyboard.press("Escape")
    expect(owner.get_by_role("button", name="Fill in the saved login")).to_be_focused()
    wait_until(lambda: owner.title() and "scrolled" in kiosk.heard)
    assert kiosk.heard == ["Größe 茶", "B4", "in a file", "scrolled"]


def test_a_person_watches_an_agent_and_takes_over_to_sign_in(owner, server, kiosk):
    with Teacher(server, f"{kiosk.url}/orders") as agent, ThreadPoolExecutor() as pool:
        visit(owner, "Teach")
        visit(owner, "/login")
        arrives_at(owner, "/login")
        expect(owner.get_by_label("Keys for the page")).to_be_disabled()
        press(owner, "Take over")
        shows(owner, "You have taken over")
        held = pool.submit(server.tool, "unbrowse_browse_act", sessionId=agent.session, action="goto", value="/search")
        type_login(owner)
        click(owner, 2)
        arrives_at(owner, "/orders")
        press(owner, "Hand back")
        assert held.result()["error"]["code"] == "taken_over"
        seen = server.tool("unbrowse_browse_snapshot", sessionId=agent.session)
        assert seen["url"].endswith("/orders") and "A person has used" in seen["notices"][-1]
    assert server.rest("GET", "/logins").json()["logins"][0]["fields"] == ["username", "password"]


def opened_by(person, url):
    answer = person.post("/teach", data=person.fields("/teach") | {"url": url})
    return "/live/" + answer.headers["location"].rpartition("/")[2] if answer.is_redirect else answer


def give(person, path, *events):
    headers = {"x-csrf-token": person.fields("/teach")["csrf"], "accept": "application/json"}
    return person.post(f"{path}/input", json={"events": events}, headers=headers)


def clicks(line):
    return [{"type": kind, "x": 20, "y": line * LINE + 14} for kind in ("down", "up")]


def test_the_view_is_for_the_workspaces_people_and_obeys_the_gate_and_the_policy(server, kiosk):
    restricted, stranger = server.with_policy("deny"), server.in_new_workspace()
    with Visitor(base_url=server.console) as person, Visitor(base_url=server.console) as other:
        path = opened_by(person.enter(restricted), f"{kiosk.url}/controls")
        assert give(person, path, *clicks(4)).status_code == 200
        wait_until(lambda: "was not sent" in person.get(f"{path}/screen").text)
        assert kiosk.heard == []
        elsewhere = kiosk.url.replace("127.0.0.1", "localhost")
        assert give(person, path, {"type": "goto", "value": elsewhere}).json()["error"]["code"] == "destination_refused"
        for event in ({"type": "key", "key": "Control+v"}, {"type": "goto", "value": "file:///"}, {"type": "autofill"}):
            assert give(person, path, event).is_client_error
        assert server.tool("unbrowse_browse_snapshot", sessionId=path[6:])["error"]["code"] == "forbidden"
        assert other.get(f"{path}/screen").status_code == 403
        assert other.enter(restricted).get(f"{path}/screen").status_code == 403  # an agent with the same key
        assert other.enter(stranger).get(f"{stranger.console}{path}/screen").status_code == 404
        assert opened_by(other.enter(server.with_policy("read")), kiosk.url).status_code == 403
        server.operator.rest("DELETE", f"/operator/keys/{restricted.key_id}")
        assert person.get(f"{path}/screen").status_code == 403


def test_a_key_that_pastes_is_refused_even_while_the_page_takes_no_keys(server, kiosk):
    with Visitor(base_url=server.console) as person:
        path = opened_by(person.enter(server), f"{kiosk.url}/controls")
        give(person, path, *clicks(1))
        wait_until(lambda: person.get(f"{path}/screen").json()["dialog"])
        assert give(person, path, {"type": "key", "key": "Control+v"}).json()["error"]["code"] == "action_failed"


def test_only_the_owner_sees_a_browser_into_which_the_vault_has_put_a_password(server, kiosk):
    server.rest("POST", "/logins", json={"origin": kiosk.url, "username": "ada", "password": PASSWORD})
    with Teacher(server, f"{kiosk.url}/login") as agent, Visitor(base_url=server.console) as person:
        screen = f"/live/{agent.session}/screen"
        assert person.enter(server).get(screen).status_code == 200
        server.tool("unbrowse_browse_act", sessionId=agent.session, action="autofill")
        assert person.get(screen).status_code == 403
        assert person.enter(server.operator).get(screen).status_code == 200


def test_a_sign_ins_other_fields_are_not_offered_as_inputs_and_a_buttons_row_is():
    steps = [
        ("fill", "textbox", "Password", {"vault": "password"}),
        ("fill", "textbox", "3 + 4", {"value": "7"}),
        ("click", "button", "Anmelden", {}),
        ("fill", "textbox", "", {"value": "12"}),
        ("click", "button", "Löschen", {"row": "Rosa Lampe 12 Löschen"}),
    ]
    actions = [RecordedAction(at, *step[:3], **step[3]) for at, step in enumerate(steps)]
    found = suggested_inputs(ActionsByHand(actions, VisibleHtml(), hints={3: "Preis", 4: "Rosa Lampe"}), [])
    assert [(each["name"], each["value"], each["on"]) for each in found] == [
        ("preis", "12", True),
        ("name", "Rosa Lampe", False),
    ]
