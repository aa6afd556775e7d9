"""A task is done again in the browser with other inputs. A read must give what the page gave; a write is stopped."""

import copy

import pytest

from tests.support.teacher import show, teach
from tests.support.workshop import PARTS, open_workshop

OPEN = [("click", "Brass Hinge")]
MOVE = [*OPEN, ("fill", "Place", "south rack"), ("click", "Save")]
READ = {"inputs": {"part": "Brass Hinge"}, "effect": "read"}
WRITE = {"inputs": {"part": "Brass Hinge", "place": "south rack"}, "effect": "write"}


@pytest.fixture
def workshop():
    with open_workshop() as workshop:
        yield workshop


def outcome_of(server, tool, question):
    experiments = server.tool("unbrowse.manage", capability=tool, action="explain")["experiments"]
    return [each["outcome"] for each in experiments if question in each["question"]]


def test_a_read_is_compared_with_the_page_for_another_row(server, workshop):
    tool = teach(server, f"{workshop.url}/plain/", OPEN, **READ)
    assert outcome_of(server, tool, "right for other inputs") == ["passed"]
    run = server.run(tool, {"part": "Copper Rivet"})
    assert run["via"] == "http" and PARTS["Copper Rivet"][2] in run["result"]["text"]


def test_only_the_teachers_examples_are_opened(server, workshop):
    tool = teach(server, f"{workshop.url}/plain/", OPEN, **READ, examples=[{"part": "Iron Latch"}])
    assert set(workshop.opened) == {"Brass Hinge", "Iron Latch"}
    assert outcome_of(server, tool, "right for other inputs") == ["passed"]
    refused = show(server, f"{workshop.url}/plain/", OPEN, **READ, examples=[{"name": "Iron Latch"}])["learnError"]
    assert refused["code"] == "invalid_request" and "The inputs: part" in refused["message"]


def test_a_value_that_the_page_does_not_find_either_costs_no_tool_its_plain_requests(server, workshop):
    start, lesson = f"{workshop.url}/plain/101", {"inputs": {"number": "101"}, "effect": "read"}
    del workshop.parts[102]
    tool = teach(server, start, [], **lesson, examples=[{"number": "102"}])
    assert server.run(tool, {"number": "104"})["via"] == "http"


def test_a_read_whose_script_works_out_an_id_gives_each_record_its_own_answer(server, workshop):
    tool = teach(server, f"{workshop.url}/scripted/", OPEN, **READ)
    said = str(server.run(tool, {"part": "Copper Rivet"})["result"])
    assert PARTS["Copper Rivet"][2] in said and PARTS["Brass Hinge"][2] not in said


@pytest.mark.parametrize(
    ("way", "more", "via", "outcome"),
    [
        ("form", [], "http", "passed"),
        ("twice", [("click", "Move")], "http", "passed"),
        ("packed", [], "rendered", "failed"),
    ],
)
def test_a_write_is_rehearsed_unsent_and_changes_nothing_else(trusted, workshop, way, more, via, outcome):
    tool = teach(trusted, f"{workshop.url}/{way}/", [*MOVE, *more], **WRITE)
    assert [name for name, _ in workshop.writes] == ["Brass Hinge"] * (1 + len(more))
    assert outcome_of(trusted, tool, "send what the page sends") == [outcome, *["untested"] * len(more)]
    expected = copy.deepcopy(workshop.parts)
    expected[104]["place"] = "loft"
    run = trusted.run(tool, {"part": "Copper Rivet", "place": "loft"})
    assert (run["status"], run["via"], workshop.parts) == ("succeeded", via, expected), str(run)
    assert len(workshop.writes) == 2 * (1 + len(more))


@pytest.mark.parametrize("way", ["mirrored", "signed"])
def test_a_write_that_a_script_disguises_or_signs_is_done_in_the_browser_and_confirmed(trusted, workshop, way):
    tool = teach(trusted, f"{workshop.url}/{way}/", MOVE, **WRITE)
    run = trusted.run(tool, {"part": "Oak Dowel", "place": "upper loft"})
    assert (run["status"], run["via"], len(workshop.writes)) == ("succeeded", "rendered", 2), str(run)
    assert workshop.named("Oak Dowel").items() >= {"place": "upper loft", "hint": "glue sparingly"}.items()


def test_a_rehearsal_shows_whether_the_pages_slug_keeps_accents(trusted, workshop):
    tool = teach(trusted, f"{workshop.url}/slugged/", MOVE, **WRITE)
    run = trusted.run(tool, {"part": "Oak Dowel", "place": "Grenier & côté"})
    assert (run["status"], run["via"], workshop.writes[-1][1]["key"]) == ("succeeded", "http", "grenier-côté")


def test_a_write_is_learned_again_from_its_trace_with_nothing_sent(trusted, workshop):
    tool = teach(trusted, f"{workshop.url}/form/", MOVE, **WRITE, title="Move a part")
    again = trusted.tool("unbrowse.manage", capability=tool, action="relearn")
    assert (again["id"], again["revision"], again["inputs"], len(workshop.writes)) == (tool, 2, ["part", "place"], 1)
    assert trusted.run(tool, {"part": "Oak Dowel", "place": "loft"})["status"] == "succeeded"
    assert workshop.named("Oak Dowel").items() >= {"place": "loft", "hint": "glue sparingly"}.items()
    refused = trusted.tool("unbrowse.manage", capability=trusted.add(workshop.url), action="relearn")["error"]
    assert "no stored trace" in refused["message"]
