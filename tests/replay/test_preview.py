"""An approval says which of the site's records a write is for."""

import json

import pytest

from tests.support import desk_tasks
from tests.support.desk_tasks import answer, asked, teach


@pytest.mark.parametrize(
    ("task", "inputs", "records"),
    [
        (desk_tasks.delete_ticket, {"ticket": "door sticks"}, ["Door sticks Open Delete Close"]),
        (desk_tasks.retitle_ticket, {"ticket": "Door sticks", "title": "Gate"}, ["Door sticks Open Delete Close"]),
        (desk_tasks.delete_customer, {"customer": "Bo Marsh"}, ["id: 2, name: Bo Marsh, city: York, active: true"]),
        (desk_tasks.new_ticket, {"title": "Gate", "priority": "Low"}, None),
    ],
)
def test_the_record_is_shown_as_the_site_lists_it(server, desk, task, inputs, records):
    (approval,) = asked(server.run(teach(server, desk, task), inputs))
    assert approval["writes"][0].get("records") == records
    assert all(f'For the record "{each}"' in approval["reason"] for each in records or ())


def test_of_namesakes_the_chosen_one_is_shown_and_its_label_may_move_during_the_wait(server, desk):
    run = answer(server, server.run(teach(server, desk, desk_tasks.delete_customer), {"customer": "Sam Lee"}), id="4")
    (record,) = asked(run)[0]["writes"][0]["records"]
    assert "Hull" in record
    desk.customers[3]["phone"] = "4"
    assert answer(server, run, approval=True)["status"] == "succeeded"


def test_a_deletion_in_two_steps_names_its_record_though_its_address_is_not_known_yet(server, desk):
    row = {"each": "tbody > tr", "where": {"css": "td", "equals": {"slot": "ticket"}}}
    write = {"effect": "write", "method": "POST"}
    harness = {
        "apiVersion": "unbrowse/v1alpha1",
        "kind": "Capability",
        "metadata": {"name": "purge", "title": "Purge", "site": desk.url.removeprefix("http://")},
        "slots": {"ticket": {"example": "Lamp flickers"}},
        "operations": [
            {"id": "list", "effect": "read", "method": "GET", "url": f"{desk.url}/tickets"},
            {"id": "ask", **write, "url": f"{desk.url}/close", "form": {"id": {"binding": "id"}}},
            {"id": "confirm", **write, "url": {"binding": "form"}},
            {"id": "after", "effect": "read", "method": "GET", "url": f"{desk.url}/tickets"},
        ],
        "bindings": {
            "id": {"from": "list", **row, "css": "[name=id]", "attribute": "value"},
            "form": {"from": "ask", **row, "css": "form", "attribute": "action"},
        },
        "outcome": [{"from": "after", "each": row["each"], "allOf": [row["where"]], "appears": "gone"}],
    }
    added = server.rest("POST", "/learned", content=json.dumps(harness))
    assert added.status_code == 201, added.text
    (approval,) = asked(server.run(added.json()["id"], {"ticket": "Door sticks"}))
    assert approval["reason"].count('For the record "Door sticks Open') == 1
    assert f"POST (to the address on {harness['metadata']['site']} that" in approval["reason"]
