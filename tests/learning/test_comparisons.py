"""How a tool's result is compared with a page, and its write with the page's."""

import json

import pytest

from capabilities.learning.proof.page_comparison import WordsFound, falls_short
from capabilities.learning.proof.request_comparison import differences
from capabilities.web.messages import Request


def put(**body):
    return Request(
        "PUT", "https://shop.test/parts/7", (("content-type", "application/json"),), json.dumps(body).encode()
    )


@pytest.mark.parametrize(
    ("by_tool", "by_page", "places"),
    [
        ({"a": "x\r\ny", "b": 1}, {"b": 1, "a": "x\ny"}, []),
        ({}, {"note": ""}, []),
        ({"note": ""}, {}, [("note",)]),
        ({"note": ""}, {"note": "kept"}, [("note",)]),
        ({"note": None}, {"note": "kept"}, [("note",)]),
        ({"tags": ["new"]}, {"tags": ["old", "new"]}, [("tags", 0), ("tags", 1)]),
    ],
)
def test_a_write_differs_wherever_it_could_lose_a_value(by_tool, by_page, places):
    assert differences([put(**by_tool)], [put(**by_page)]) == {(0, ("json", *place)) for place in places}


def covered(found, missed):
    return WordsFound(frozenset(f"f{n}" for n in range(found)), frozenset(f"m{n}" for n in range(missed)))


@pytest.mark.parametrize(
    ("other", "example", "has_more_pages", "expected"),
    [
        (covered(1, 2), covered(9, 0), False, False),
        (covered(14, 6), covered(20, 0), False, True),
        (covered(14, 6), covered(15, 5), False, False),
        (covered(2, 5), covered(2, 5), False, True),
        (covered(10, 20), covered(20, 0), True, False),
        (covered(0, 20), covered(20, 0), True, True),
    ],
)
def test_a_result_falls_short_if_it_has_little_of_the_page_or_less_than_the_examples(
    other, example, has_more_pages, expected
):
    assert falls_short(other, example, has_more_pages=has_more_pages) == expected
