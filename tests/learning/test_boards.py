"""A board whose ids are all 1, and which keeps the last search as its filter."""

from dataclasses import dataclass, field
from html import escape

import pytest
from starlette.responses import RedirectResponse, Response

from tests.support.hars import compiled, entry, har
from tests.support.small_sites import page, small_site
from tests.support.teacher import teach

CATEGORIES = {"0": "None", "1": "Wiring", "2": "Plumbing"}
STEPS = [("click", "Add"), ("fill", "Title", "Defrost the fridge"), ("select", "Category", "Wiring"), ("click", "Save")]
LESSON = {"inputs": {"title": "Defrost the fridge", "category": "Wiring"}, "effect": "write"}
OPTIONS = "".join(f"<option value={code}>{name}" for code, name in CATEGORIES.items())
FORM = page(f"""<form method=post><label>Title <input name=title></label>
  <select name=category_id aria-label=Category>{OPTIONS}</select><button>Save</button></form>""")


@dataclass
class Board:
    url: str = ""
    filter: str = "is:open"
    shows_titles: bool = True
    cards: list = field(default_factory=lambda: [("Oil the hinges", "Plumbing"), ("Paint the fence", "None")])

    def page(self):
        shown = (each for each in self.cards if self.filter == "is:open" or self.filter in each[0])
        rows = "".join(f"<p>{escape(title) * self.shows_titles} <b>{category}</b>" for title, category in shown)
        return page(f"""<form action=/board><input type=hidden name=project_id value=1>
          <input name=search value="{escape(self.filter)}"></form><a href="/new?project_id=1">Add</a>{rows}""")

    def answer(self, asked):
        if asked.query.get("project_id") != "1":
            return Response(status_code=403)
        if asked.path == "/board":
            self.filter = asked.query.get("search", self.filter)
            return self.page()
        if asked.method == "GET":
            return FORM
        self.cards.append((asked.form["title"], CATEGORIES[asked.form["category_id"]]))
        return RedirectResponse("/board?project_id=1", 303)


@pytest.fixture
def board():
    board = Board()
    with small_site(board.answer) as url:
        board.url = f"{url}/board?project_id=1"
        yield board


def run_of(server, tool, **inputs):
    run = server.run(tool, inputs)
    if run["status"] == "input_required":
        run = server.tool("unbrowse.resume", runId=run["runId"], answers={"project_id": "constant"})
    return run


def test_learning_leaves_the_filter_as_it_was_and_the_project_is_not_the_category(trusted, board):
    tool = teach(trusted, board.url, STEPS, **LESSON)
    assert board.filter == "is:open"
    run = run_of(trusted, tool, title="Bleed the radiators", category="Plumbing")
    assert (run["status"], board.cards[-1]) == ("succeeded", ("Bleed the radiators", "Plumbing"))


def test_one_more_record_of_the_chosen_category_confirms_nothing(trusted, board):
    board.shows_titles = False
    run = run_of(trusted, teach(trusted, board.url, STEPS, **LESSON), title="Bleed the radiators", category="Plumbing")
    assert run["status"] == "outcome_unknown"


def test_two_ids_of_one_address_that_are_equal_by_chance_are_asked_about_apart():
    new = "/new?project_id=1&lane_id=1"
    recording = har(entry(new, FORM), entry(new, page("Saved"), "POST", "title=Defrost+the+fridge&category_id=1"))
    assert compiled(recording, "write", **LESSON["inputs"]).harness.unexplained.keys() == {"project_id", "lane_id"}
