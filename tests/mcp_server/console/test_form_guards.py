"""A form that is sent twice has one effect, and each tab keeps to its own workspace."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mcp_server
from tests.mcp_server.console.browsing import press, shows, visit
from tests.support.kiosk import PASSWORD, open_kiosk
from tests.support.models import open_model
from tests.support.servers import unbrowse
from tests.support.visitors import Application, Visitor


def test_every_form_that_is_posted_has_the_guard():
    pages = [each for each in Path(mcp_server.__file__).parent.glob("*/templates/*.html") if each.stem != "stranger"]
    forms = [form for each in pages for form in re.findall(r'(?s)<form method="post".*?</form>', each.read_text())]
    assert len(forms) > 20 and [form for form in forms if "parts.csrf()" not in form] == []


def sent_twice(person, url, **typed):
    form = person.fields(url) | typed
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: person.post(url, data=form), range(2))
    assert (first.status_code, first.headers.get("location"), first.text) == (
        second.status_code, second.headers.get("location"), second.text,
    )  # fmt: skip
    return first


def test_a_double_click_starts_one_job(tab, tmp_path):
    with open_model() as model, unbrowse(tmp_path / "home", **model.settings()) as server:
        model.script("Done.", "Done.")
        tab.goto(server.cli("open").stdout.strip())
        visit(tab, "Jobs")
        tab.locator("[name=task]").fill("Say hello")
        tab.evaluate("""() => { const form = document.querySelector("main form");
            fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}) }""")
        tab.get_by_role("button", name="Start").dblclick()
        tab.wait_for_url("**/jobs/*")
        assert len(server.http("GET", "/sessions.json").json()) == 1


def test_a_reload_makes_no_second_key_and_the_database_does_not_hold_the_first(owner, server):
    visit(owner, "Keys")
    owner.get_by_text("Make a key").first.click()
    owner.locator("[name=name]").fill(name := f"Laptop {server.workspace}")
    owner.locator("[name=name]").press("Enter")
    shows(owner, "ub_live_")
    key = re.search(r"ub_live_\w{48}", owner.content())[0]
    owner.reload()
    assert key in owner.content()
    assert [each["name"] for each in server.operator.rest("GET", "/operator/keys").json()["keys"]].count(name) == 1
    assert not [each for each in server.home.glob("*.db*") if key.encode() in each.read_bytes()]


def test_a_second_allow_sends_the_application_back_with_the_same_code(server):
    with Visitor() as person:
        page = person.get(Application(server).url()).headers["location"]
        assert "code=" in sent_twice(person, page, action="allow", key=server.key).headers["location"]


def test_a_second_save_and_continue_says_what_the_first_did(server):
    with open_kiosk() as kiosk, Visitor() as person:
        orders = f"{kiosk.url}/orders"
        run = server.run(server.add(orders, signIn={"origin": kiosk.url, "page": orders}))
        assert (
            "the task has finished" in sent_twice(person, run["signIn"]["url"], username="ada", password=PASSWORD).text
        )
        assert len(kiosk.sessions) == 1


def test_each_tab_keeps_to_the_workspace_in_its_address(owner, server):
    other, second = server.in_new_workspace(), owner.context.new_page()
    visit(owner, "Logins")
    second.goto(server.console)
    second.get_by_label("Workspace to show").select_option(label=other.workspace)
    press(second, "Switch")
    second.wait_for_url(other.console)
    for label, text in (("Site", "https://shop.test"), ("Username or email", "ada"), ("Password", PASSWORD)):
        owner.get_by_label(label).first.fill(text)
    press(owner, "Save")
    shows(owner, "vault://")
    assert [len(each.rest("GET", "/logins").json()["logins"]) for each in (server, other)] == [1, 0]
    run = other.run(other.add("http://127.0.0.1:1/"))
    owner.goto(f"{server.url}/console/runs/{run['runId']}")
    assert owner.url == f"{other.console}/runs/{run['runId']}"
