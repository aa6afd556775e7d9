"""`unbrowse record`: a person shows the task by hand."""

import json

from tests.support import desk_tasks
from tests.support.by_hand import at_the_window
from tests.support.library import SHELF


def recording(server, home, url, *options):
    return at_the_window(home, "record", url, "--json", *options, base_url=server.url, api_key=server.key)


def learned(ended):
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def test_what_is_typed_and_clicked_becomes_the_tool(server, library, home):
    with recording(server, home, f"{library.url}/app/chain") as (tab, finish):
        tab.get_by_label("Term").press_sequentially("Silent Rivet")
        tab.keyboard.press("Backspace")
        tab.keyboard.type("r")
        tab.get_by_role("button", name="Go").click()
        tab.get_by_role("button", name="Silent River").click()
        tab.get_by_text("is on").wait_for()
        tool = learned(finish())
    run = server.run(tool["id"], {"term": "Winter Café"})
    assert (run["via"], run["result"]["shelf"]) == ("http", SHELF["Winter Café"]) and not home.exists()


def test_a_sign_in_goes_to_the_vault_and_a_write_is_not_sent_again(trusted, desk, home):
    desk.needs_login = True
    with recording(trusted, home, f"{desk.url}/tickets") as (tab, finish):
        tab.locator("[name=username]").fill("ada")
        tab.locator("[name=password]").press_sequentially(desk_tasks.PASSWORD)
        tab.keyboard.press("Enter")
        tab.get_by_text("New ticket").click()
        tab.get_by_label("Title").fill("Printer jam")
        tab.get_by_role("button", name="Save").click()
        tab.get_by_role("link", name="Printer jam").wait_for()
        tool = learned(ended := finish())
    assert list(tool["inputSchema"]["required"]) == ["title"] and len(desk.received) == 1
    desk.sessions.clear()
    assert trusted.run(tool["id"], {"title": "Fan"})["status"] == "succeeded" and "Fan" in desk.titles()
    kept = b"".join(path.read_bytes() for path in trusted.home.glob("*.db*"))
    assert desk_tasks.PASSWORD not in ended.stdout + ended.stderr and desk_tasks.PASSWORD.encode() not in kept


def test_a_recording_that_teaches_nothing_can_be_tried_again(server, library, home):
    with recording(server, home, library.url, "--input", "query=never typed") as (tab, finish):
        tab.get_by_label("Find a book").fill("silent")
        tab.keyboard.press("Enter")
        tab.get_by_text("Silent River").wait_for()
        refused = finish()
    upload = refused.stderr.partition("`unbrowse learn ")[2].partition("`")[0]
    assert refused.returncode == 1 and server.cli("learn", upload, "--input", "query=silent").returncode == 0
