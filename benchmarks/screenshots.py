"""Fill a throwaway server, and take a picture of each page of its console: wide and light, and narrow and dark.
It fails if Tab does not reach every control of a page.

.venv/bin/python -m benchmarks.screenshots FOLDER
"""

import sys
import tempfile
from itertools import chain
from pathlib import Path

from patchright.sync_api import sync_playwright

from mcp_server.demo.shop import shop as demo_shop
from tests.mcp_server.console.browsing import check_keyboard, press, shows
from tests.support import desk_tasks
from tests.support.automation import act, add_schedule, add_workflow, fire, open_shop, start_batch, upload
from tests.support.desk import open_desk
from tests.support.goals import add_goal, link
from tests.support.jobs import work
from tests.support.library import TITLES, Library
from tests.support.models import call, open_model
from tests.support.programs import chromium
from tests.support.servers import hosting, unbrowse
from tests.support.teacher import Teacher, teach
from tests.support.visitors import Application


def pages_of(server, library_url, desk, model):
    steps = [("fill", "Term", "Silent River"), ("click", "Go"), ("click", "Silent River")]
    shelf = teach(
        server, f"{library_url}/app/chain", steps, title="Find a book's shelf", inputs={"title": "Silent River"}
    )
    found = [server.run(shelf, {"title": title}) for title in TITLES * 2]
    customers = server.run(server.add(f"{desk.url}/api/customers", "customers"))
    with Teacher(server.with_policy("owner"), f"{desk.url}/app") as teacher:
        teacher.act("fill", "Note", value="Call back")
        held = next(word for word in teacher.act("click", "Save")["notices"][0].split() if "/held/" in word)
        yield "held", held.rstrip(".,")
    desk.needs_login = True
    note = desk_tasks.teach(server, desk, desk_tasks.add_note)
    desk.fault = lambda request: "before_reset"
    runs = {
        "result": found[-1],
        "table": customers,
        "failure": server.run(shelf, {"title": "Nothing at all"}),
        "question": server.run(note, {"customer": "Sam Lee", "text": "Call back"}),
        "approval": server.run(note, {"customer": "Ada Quill", "text": "Call back"}),
        "doubt": server.with_policy("allow").run(note, {"customer": "Bo Marsh", "text": "Call back"}),
    }
    paths = {
        "tools": "",
        "tool": f"/tools/{shelf}",
        "write": f"/tools/{note}",
        "problem": "/runs/none",
        "stranger": "/enter/none",
    }
    asked = call("unbrowse_run", capability=note, input={"customer": "Ada Quill", "text": "Ring on Monday"})
    model.script(call("unbrowse_run", capability=shelf, input={"title": TITLES[0]}), asked, "I could not add the note.")
    job = work(server, f"Find the shelf of {TITLES[0]} at {library_url}, and add a note for Ada at {desk.url}")
    paths |= {"revision": f"/tools/{shelf}/revisions/1", "deletion": f"/tools/{note}/forget", "search": "?q=shelf"}
    goal = add_goal(server, "Keep in touch with Ada", success_criteria=["She has a note for Monday"])
    link(server, goal, "job", job.id)
    paths["goal"] = f"/goals/{goal}"
    paths |= {"job": f"/jobs/{job.id}", "shared-job": f"/jobs/{job.id}/shared"}
    paths |= {name: f"/{name}" for name in ("learn", "runs", "jobs", "logins", "keys", "pair", "goals", "memory")}
    paths |= {name: f"/runs/{run['runId']}" for name, run in runs.items()}
    yield from ((name, f"{server.url}/console{path}") for name, path in paths.items())
    yield "pairing", f"{server.url}/pair"
    yield "consent", Application(server).url()
    yield "sign-in", server.run(server.add(library_url, "loans", signIn={"origin": library_url}))["signIn"]["url"]


def batch_pages(server, desk, note):
    trusted = server.with_policy("allow")
    customers = ["Ada Quill", "Bo Marsh", "Zed Nobody", "Ada Quill", "Sam Lee", "Bo Marsh"]
    sheet = "customer,text\n" + "".join(f"{name},Ring about order {n}\n" for n, name in enumerate(customers, 101))
    rows = {"fileId": upload(server, sheet.encode())}
    yield "batch-dry-run", start_batch(server, note, dryRun=True, **rows)
    asking = start_batch(server, note, **rows)
    yield "batch-approval", asking
    desk.fault = lambda request: "before_reset" if "104" in request.data["body"] else None
    yield "batch", act(server, asking, "approve")
    desk.fault = lambda request: "before_403"
    yield "batch-paused", start_batch(trusted, note, [{"customer": "Bo Marsh", "text": f"Hi {n}"} for n in range(7)])
    desk.fault = lambda request: None
    own = server.add(desk.url, "account", signIn={"origin": desk.url})
    yield "batch-sign-in", start_batch(server, own, [{}])


def workflow_pages(server, shop, desk, note, search):
    text = {"concat": [{"item": "$.name"}, ": ", {"from": "open", "json": "$.record.price"}]}
    hits, product = {"from": "find", "json": "$.items[*]"}, shop.product_tool(server)
    steps = [
        {"id": "find", "capability": search, "input": {"query": {"slot": "q"}}},
        {"id": "open", "capability": product, "each": hits, "input": {"sku": {"item": "$.sku"}}},
        {"id": "log", "capability": note, "each": {"from": "open"}, "input": {"customer": "Ada Quill", "text": text}},
    ]
    workflow, trusted = add_workflow(server, steps, {"q": {}}, "log_prices"), server.with_policy("allow")
    done = trusted.run(workflow, {"q": "Kettle"})
    yield "workflow", f"/tools/{workflow}"
    yield "workflow-result", f"/runs/{done['runId']}"
    yield "workflow-step", f"/runs/{done['steps'][-1]['runId']}"
    yield "workflow-approval", f"/runs/{server.run(workflow, {'q': 'Jade'})['runId']}"
    desk.fault = lambda request: "before_reset"
    yield "workflow-doubt", f"/runs/{trusted.run(workflow, {'q': 'Oak'})['runId']}"


def schedule_pages(server, shop, search):
    timing = {"cron": "0 8 * * 1-5", "timezone": "Europe/Berlin"}
    watch = add_schedule(server, search, title="Kettle prices", key=["sku"], **timing)
    names = ("Jade Kettle", "Iron Kettle", "Oak Tray")
    for prices in ((40, 55, 18), (36, 55, 18), (36, 62.5, None), (44, 62.5, 21), (44, 49, 24), (44, 49, 24)):
        shop.products = [
            {"sku": f"004{n}", "name": name, "price": f"${price}"}
            for n, (name, price) in enumerate(zip(names, prices, strict=True))
            if price
        ]
        fire(server, watch)
    notify = {"url": f"{shop.url}/hook", "when": "failed"}
    failing = add_schedule(server, search, input={"query": "Tray"}, everySeconds=21_600, notify=notify)
    shop.fault, shop.hook_statuses = lambda request: 403, [410]
    fire(server, failing)
    server.rest("PATCH", f"/schedules/{failing['scheduleId']}", json={"paused": True})
    yield "schedule", f"/schedules/{watch['scheduleId']}"
    yield "schedule-failing", f"/schedules/{failing['scheduleId']}"


def automation_pages_of(server):
    with open_shop() as shop, open_desk() as desk:
        note, search = desk_tasks.teach(server, desk, desk_tasks.add_note), shop.search_tool(server)
        paths = chain(
            ((name, f"/batches/{batch['batchId']}") for name, batch in batch_pages(server, desk, note)),
            workflow_pages(server, shop, desk, note, search),
            schedule_pages(server, shop, search),
            [("batches", "/batches"), ("schedules", "/schedules"), ("waiting", "/runs?status=input_required")],
        )
        yield from ((name, f"{server.url}/console{path}") for name, path in paths)


def teaching_pages_of(tab, server, folder):
    """Teach the demo's search in the live view. A second tab says where things are, since the view is a picture."""
    with hosting(demo_shop) as port:
        twin = tab.context.browser.new_page(viewport={"width": 1280, "height": 800})

        def click(path, selector):
            twin.goto(f"http://127.0.0.1:{port}{path}")
            box, picture = twin.locator(selector).first.bounding_box(), tab.locator("canvas").bounding_box()
            scale = picture["width"] / 1280
            tab.mouse.click(
                picture["x"] + (box["x"] + 25) * scale, picture["y"] + (box["y"] + box["height"] / 2) * scale
            )
            tab.wait_for_timeout(500)

        tab.emulate_media(color_scheme="light")
        tab.set_viewport_size({"width": 1280, "height": 770})
        tab.goto(f"{server.console}/teach")
        tab.get_by_label("Address").fill(f"http://127.0.0.1:{port}")
        press(tab, "Open the browser")
        tab.wait_for_timeout(2000)
        click("/", "input")
        tab.keyboard.type("Tent\n")
        tab.wait_for_timeout(1500)
        tab.get_by_label("It only reads").check()
        tab.get_by_label("A list").check()
        press(tab, "Pick values")
        for column in (1, 2, 3):
            click("/search?q=Tent", f"td:nth-child({column})")
        tab.screenshot(path=folder / "console.png")  # the README's
        view = tab.url
        press(tab, "Learn")
        shows(tab, "not saved yet")
        yield from (("lesson", tab.url), ("live", view), ("teach", f"{server.console}/teach"))
        yield "by-hand", f"{server.console}/logins/by-hand"


def main(folder):
    with (
        tempfile.TemporaryDirectory() as name,
        hosting(Library()) as port,
        open_desk() as desk,
        open_model() as model,
        unbrowse(Path(name, "home"), **model.settings()) as server,
        sync_playwright() as driver,
    ):
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        tab = driver.chromium.launch(executable_path=chromium(), args=[only_loopback]).new_page()
        tab.goto(server.cli("open").stdout.strip())
        pages = pages_of(server, f"http://127.0.0.1:{port}", desk, model)
        for page, url in chain(teaching_pages_of(tab, server, folder), pages, automation_pages_of(server)):
            tab.goto(url)
            for scheme, width in (("light", 1150), ("dark", 375)):
                tab.emulate_media(color_scheme=scheme)
                tab.set_viewport_size({"width": width, "height": 500})
                tab.wait_for_timeout(500 if page == "live" else 0)
                tab.screenshot(path=folder / f"{page}-{scheme}.png", full_page=True)
            check_keyboard(tab)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
