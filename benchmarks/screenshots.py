"""Fill a throwaway server, and take a picture of each page of its console: wide and light, and narrow and dark.

.venv/bin/python -m benchmarks.screenshots FOLDER
"""

import sys
import tempfile
from pathlib import Path

from patchright.sync_api import sync_playwright

from tests.support import desk_tasks
from tests.support.desk import open_desk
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
    paths |= {"job": f"/jobs/{job.id}", "shared-job": f"/jobs/{job.id}/shared"}
    paths |= {name: f"/{name}" for name in ("learn", "runs", "jobs", "logins", "keys", "pair")}
    paths |= {name: f"/runs/{run['runId']}" for name, run in runs.items()}
    yield from ((name, f"{server.url}/console{path}") for name, path in paths.items())
    yield "pairing", f"{server.url}/pair"
    yield "consent", Application(server).url()
    yield "sign-in", server.run(server.add(library_url, "loans", signIn={"origin": library_url}))["signIn"]["url"]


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
        for page, url in pages_of(server, f"http://127.0.0.1:{port}", desk, model):
            tab.goto(url)
            for scheme, width in (("light", 1150), ("dark", 375)):
                tab.emulate_media(color_scheme=scheme)
                tab.set_viewport_size({"width": width, "height": 500})
                tab.screenshot(path=folder / f"{page}-{scheme}.png", full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
