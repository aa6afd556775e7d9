"""Without `outputs`, a page's `items` are its records, under names that stay."""

import pytest

from capabilities.replay.paging import rows_of
from capabilities.web.messages import Response
from tests.support.hars import compiled, entry, har

HITS = (
    "<ul class=hits><li><a href=/1>Jade kettle</a> from Dunwick</li><li><a href=/2>Tin kettle</a> from Kirk</li></ul>"
)
ROWS = "".join(
    f"<div class=row><label>{name} of the kettles that are to be listed</label><input name={name}></div>"
    for name in ("Colour", "Weight", "Maker", "Town", "Height")
)
ENTRIES = "".join(f"<div class=item><a href=?by={n}>Order by property {n}, going up</a></div>" for n in range(5))


def items_of(html, other=None):
    answer = compiled(har(entry("/find?q=kettle", html)), query="kettle").harness.answer
    page = Response(
        "https://shop.test/find", 200, (("content-type", "text/html; charset=utf-8"),), (other or html).encode()
    )
    return rows_of(answer).read(page)


@pytest.mark.parametrize(
    "beside",
    [
        f"<form method=post><h2>Filter</h2>{ROWS}</form>",
        f"<div role=menu>{ENTRIES}</div>",
        f"<style>.box{{display:none}}</style><div class=box><label>Order</label>{ENTRIES}</div>",
    ],
)
def test_controls_menus_and_closed_dialogs_are_no_records(beside):
    assert [each["title"] for each in items_of(f"<main>{beside}{HITS}</main>")] == ["Jade kettle", "Tin kettle"]


def table(heading, cell):
    rows = "".join(f"<tr><td>{name} kettle</td><td>{cell}</td></tr>" for name in ("Jade", "Tin"))
    style = "<style>.aloud{position:absolute;clip:rect(0, 0, 0, 0)}</style>"
    return (
        f"{style}<main><table class=all><thead><tr><th>{heading}</th><th>State</th></tr></thead>{rows}</table></main>"
    )


def test_text_for_screen_readers_is_left_out_unless_it_is_all_that_a_cell_says():
    assert items_of(table("Name", "<span class=aloud>Current state:</span> live"))[0]["state"] == "live"
    assert items_of(table("Name", "<svg></svg><span class=aloud>live</span>"))[0]["state"] == "live"


@pytest.mark.parametrize(
    "heading",
    ["<div><span>2</span><a href=?r></a></div><a href=?o>Name</a>", "Name ▼", "<a href=?o>Name</a> 1-12 of 12"],
)
def test_a_field_keeps_its_name_when_the_list_is_sorted(heading):
    assert items_of(table("Name", "live"), table(heading, "live"))[0]["name"] == "Jade kettle"
