"""A date whose day and month may be swapped is never given as if it were right."""

import pytest

from tests.support.diary import open_diary
from tests.support.hars import entry, har

LAMPS = {"Lamp shade": "04/05/2027", "Lamp cord": "04/25/2027"}


def learn(server, diary, due):
    recorded = har(entry(f"{diary.url}/?q=Pump", diary.html("Pump")))
    lesson = {"har": recorded, "inputs": {"query": "Pump"}, "outputs": [{"task": "Pump seal", "due": due}]}
    return server.rest("POST", "/learn", json=lesson).json()


def pumps(*days):
    return dict(zip(("Pump seal", "Pump valve", "Pump hose"), days, strict=True))


def days_in(run):
    return [each["due"] for each in run["result"]["items"]]


def test_a_date_that_proves_the_order_wrong_fails_the_run_and_a_text_that_is_no_date_does_not(server):
    with open_diary(pumps("03/11/2027", "05/06/2027", "01/02/2027")) as diary:
        tool = learn(server, diary, "2027-11-03")["id"]
        diary.tasks |= LAMPS | {"Door bell": "04/05/2027", "Door mat": "31/31/2027"}
        failed = server.run(tool, {"query": "Lamp"})
        assert failed["status"] == "failed" and not failed.get("result")
        assert '"04/25/2027", which is month/day/year' in failed["error"]["message"]
        assert "`dateOrder` to mdy" in failed["error"]["message"]
        doors = server.run(tool, {"query": "Door"})
        assert (days_in(doors), doors["result"]["unread"]) == (["2027-05-04", None], {"due": ["31/31/2027"]})


def test_a_lesson_whose_other_records_contradict_its_date_is_refused(server):
    with open_diary(pumps("03/11/2027", "05/06/2027", "03/25/2027")) as diary:
        refused = learn(server, diary, "2027-11-03")["error"]
        assert refused["code"] == "output_ambiguous" and '"03/25/2027", which is month/day' in refused["message"]
        run = server.run(learn(server, diary, "2027-03-11")["id"], {"query": "Pump"})
        assert days_in(run) == ["2027-03-11", "2027-05-06", "2027-03-25"]


@pytest.mark.parametrize(
    ("last", "lamps"),
    [
        ("03/25/2027", ["2027-04-05", "2027-04-25"]),
        ("07/07/2027", [None, "2027-04-25"]),
        ("05/06/2027", None),
    ],
)
def test_an_example_whose_day_is_its_month_does_not_take_the_order_from_the_language(server, last, lamps):
    with open_diary(pumps("03/03/2027", "04/04/2027", last)) as diary:
        learned = learn(server, diary, "2027-03-03")
        diary.tasks |= LAMPS
        if lamps is None:
            assert "its day or its month first" in learned["error"]["message"]
        else:
            assert days_in(server.run(learned["id"], {"query": "Lamp"})) == lamps
