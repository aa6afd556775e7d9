"""Other real values for an input, from the lists that a recording holds."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.compiler.matching.peers import cells_in, peers_of, positions_of
from capabilities.recording.model import html_response
from capabilities.web.messages import Response


def peers(example, body, url="https://shop.test/"):
    is_page = isinstance(body, str)
    data = Response(url, 200, (("content-type", "application/json"),), json.dumps(body).encode())
    cells = cells_in([html_response(url, body) if is_page else data])
    return peers_of(example, positions_of(example, cells), cells)


def table(*rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows) + "</table>"


def test_the_fullest_row_of_the_same_column_comes_first():
    rows = [("Kettle", "Ulm", ""), ("Чайник", "Pisa", ""), ("急須", "Oslo", "dented lid")]
    assert peers("Kettle", table(*rows)) == ["急須", "Чайник"]
    assert peers("Kettle", [dict(zip("abc", row, strict=True)) for row in rows]) == ["急須", "Чайник"]
    assert peers("Kettle", {"rows": rows}) == ["急須", "Чайник"]


def test_a_part_of_a_cell_gives_the_like_part_of_the_others():
    rows = [("#1: Jade Kettle is dented",), ("#22: Onyx Easel has no label",)]
    assert peers("Jade Kettle", table(*rows))[0] == "Onyx Easel"


def test_a_menu_and_a_link_that_may_write_give_none():
    links = "<a href=/parts/1>Hinge</a> <a href=/parts/2>Latch</a> <a href=/parts/delete>All</a> <a href=/ende>Ende</a>"
    assert peers("Hinge", f"<nav><p><a href=/parts/9>Mine</a></nav><main><p>{links}</main>") == ["Latch"]


@pytest.mark.parametrize(("others", "expected"), [(["oak", "elm"], ["oak", "elm"]), (["storno"], [])])
def test_an_address_has_peers_only_in_a_list_of_like_links(others, expected):
    links = "".join(f"<a href=/trees/{name}>see</a>" for name in others)
    assert peers("ash", links, "https://shop.test/trees/ash") == expected


def test_an_option_has_only_the_other_options():
    select = "<select name=town><option value=''>Choose<option>Ulm<option>Pisa</select>"
    assert peers("Ulm", select + table(("Ulm",), ("high",), ("low",), ("new",))) == ["Pisa"]


@given(st.lists(st.text("abcdefé急 ", min_size=1, max_size=8).filter(str.strip), min_size=1, max_size=6))
def test_a_peer_is_never_the_example_and_always_the_sites_own(names):
    found = peers(names[0], [{"name": name} for name in names])
    assert names[0] not in found
    assert all(any(set(peer.split()) <= set(name.split()) for name in names) for peer in found)
