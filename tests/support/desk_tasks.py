"""Tasks at the help desk, shown once as a HAR, and ways to follow the runs that repeat them."""

import re

from tests.support.club_tasks import Recorder
from tests.support.desk import PASSWORD


def _submit(recorder, page, action, **fields):
    token = re.search(r'name=csrf value="(\w+)"', recorder.send(page).text)[1]
    return recorder.send(action, "POST", data={"csrf": token, **fields})


def new_ticket(recorder):
    recorder.send("/tickets")
    _submit(recorder, "/tickets/new", "/tickets/new", title="Printer jam", priority="3", body="", go="Save")
    return {"title": "Printer jam", "priority": "High"}


def retitle_ticket(recorder):
    recorder.send("/tickets")
    fields = {"title": "Lamp is dead", "priority": "2", "body": "Since Monday", "urgent": "on", "go": "Save"}
    _submit(recorder, "/tickets/11/edit", "/tickets/11", **fields)
    return {"ticket": "Lamp flickers", "title": "Lamp is dead"}


def delete_ticket(recorder):
    _submit(recorder, "/tickets", "/tickets/11/delete")
    return {"ticket": "Lamp flickers"}


def close_ticket(recorder):
    _submit(recorder, "/tickets", "/close", id="11")
    return {"ticket": "Lamp flickers"}


def add_note(recorder, **more):
    recorder.send("/api/customers?q=Bo Marsh")
    recorder.send("/api/drafts", "POST", json={"customerId": 2, "body": "Prefers mornings"})
    recorder.send("/api/notes", "POST", json={"customerId": 2, "body": "Prefers mornings", **more})
    recorder.send("/api/notes?customer=2")
    return {"customer": "Bo Marsh", "text": "Prefers mornings"}


def move_customer(recorder):
    ada = recorder.send("/api/customers?q=Ada Quill").json()["results"][0]
    recorder.send("/api/customers/1", "PUT", json=ada | {"city": "Perth"})
    recorder.send("/api/customers?q=Ada Quill")
    return {"customer": "Ada Quill", "city": "Perth"}


def retire_customer(recorder):
    ada = recorder.send("/api/customers?q=Ada Quill").json()["results"][0]
    recorder.send("/api/customers/1", "PUT", json=ada | {"active": False})
    recorder.send("/api/customers?q=Ada Quill")
    return {"customer": "Ada Quill"}


def delete_customer(recorder):
    recorder.send("/api/customers")
    recorder.send("/api/customers/1", "DELETE")
    return {"customer": "Ada Quill"}


def add_customer(recorder):
    def ask(query, **variables):
        return recorder.send("/api/graphql", "POST", json={"query": query, "variables": variables}).json()["data"]

    made = ask("mutation($name: String) { addCustomer(name: $name) { id } }", name="Cy Rook")["addCustomer"]
    ask("query($id: ID) { customer(id: $id) { name } }", id=made["id"])
    return {"name": "Cy Rook"}


def new_folder(recorder):
    recorder.send("/api/folders")
    made = recorder.send("/api/folders", "POST", json={"label": "blue binder"}).json()
    recorder.send(f"/api/folders/{made['key']}", "PATCH", json={"name": "Receipts"})
    recorder.send("/api/folders")
    return {"name": "Receipts", "label": "blue binder"}


def tagged_folder(recorder, reads_back=True):
    made = recorder.send("/api/folders", "POST", json={"name": "Receipts"}).json()
    recorder.send(f"/api/folders/{made['key']}", "PATCH", json={"tags": ["yearly"]} if reads_back else {"shared": True})
    recorder.send("/api/folders")
    return {"name": "Receipts"} | ({"tag": "yearly"} if reads_back else {})


def send_message(recorder):
    recorder.send("/api/messages", "POST", json={"text": "Hello there"})
    return {"text": "Hello there"}


def shown(desk, task, **more):
    """The lesson of one demonstration, which leaves no trace at the desk."""
    recorder, kept = Recorder(desk), {name: getattr(desk, name) for name in ("needs_login", "only_last_token")}
    if desk.needs_login:
        recorder.send("/login")
        recorder.send("/login", "POST", data={"username": "ada", "password": PASSWORD})
    inputs = task(recorder, **more)
    desk.reset()
    vars(desk).update(kept)
    return {"har": recorder.har(), "inputs": inputs, "title": task.__name__}


def teach(server, desk, task, **more):
    learned = server.rest("POST", "/learn", json=shown(desk, task, **more))
    assert learned.status_code == 201, learned.text
    assert desk.received == [], "learning sent a write"
    return learned.json()["id"]


def asked(run):
    return [each for each in run["requirements"] if each["state"] == "open"]


def respond(server, run, **body):
    return server.rest("POST", f"/runs/{run['runId']}/responses", json=body)


def answer(server, run, **answers):
    response = respond(server, run, answers=answers)
    assert response.status_code == 200, response.text
    return response.json()


def now(server, run):
    return server.rest("GET", f"/runs/{run['runId']}").json()


def effects(run):
    return [each["state"] for each in run["knownEffects"]]


def ending(run):
    return run["status"], run["error"] and run["error"]["code"]
