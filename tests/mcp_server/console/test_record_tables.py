"""Which records a result is about, and that none of their text is lost."""

import pytest

from capabilities.harness.model import Result
from capabilities.harness.result_schemas import loose_schema
from mcp_server.console.record_tables import result_table, unread_warnings

FACETS = [{"value": f"Brand {number}", "count": number} for number in range(30)]
HITS = [{"sku": 1, "label": "Jade Kettle", "price": 20}, {"sku": 2, "label": "Iron Kettle", "price": 30}]


@pytest.mark.parametrize(
    ("result", "inputs", "columns", "is_one_record"),
    [
        ({"facets": FACETS, "hits": HITS}, {}, ["sku", "label", "price"], False),
        ({"data": {"search": {"facets": {"brand": FACETS}, "hits": HITS}}}, {}, ["sku", "label", "price"], False),
        ({"facets": FACETS, "hits": [{"label": "Jade Kettle"}]}, {"q": "kettle", "page": 1}, ["label"], False),
        ({"title": "Search", "hits": HITS}, {"q": "kettle"}, ["sku", "label", "price"], False),
        ({"name": "Teaware", "stock": HITS}, {"shop": "Teaware"}, ["name", "stock"], True),
        ({"record": {"price": 3}, "unread": {}}, {}, ["price"], True),
        ({"title": "Page", "text": "Words", "links": HITS}, {}, ["title", "text"], True),
        ({"wind": 4, "signs": ["rain"]}, {}, ["wind", "signs"], True),
        ({"names": ["Ada", "Bo"]}, {}, ["value"], False),
    ],
)
def test_the_records_are_those_that_the_tool_is_about(result, inputs, columns, is_one_record):
    table = result_table(result, inputs=inputs)
    assert (table.columns, table.is_one_record) == (columns, is_one_record)


@pytest.mark.parametrize("own", [3, {"inbox": 3}, {"inbox": [4, 5]}, {"inbox": []}])
def test_a_sites_own_unread_is_no_warning(own):
    assert unread_warnings({"items": HITS, "unread": own}) == []


def test_facets_do_not_stand_in_for_an_empty_list():
    taught = Result(source="search", json_schema=loose_schema({"facets": FACETS, "hits": HITS}))
    assert result_table({"facets": FACETS, "hits": []}, taught) is None
    assert result_table(None) is None and result_table({"items": []}) is None


def test_the_list_that_the_tool_pages_through_comes_before_a_wider_one():
    paging = {"by": "link", "json": "$.data.facets", "count": {"slot": "count"}, "next": {"json": "$.next"}}
    spec = Result.model_validate({"from": "search", "json": "$.data", "paging": paging})
    assert result_table({"facets": FACETS, "hits": HITS}, spec).columns == ["value", "count"]


def test_every_column_and_line_is_kept_and_what_is_left_out_is_counted():
    text = "First line\n\n  " + "word " * 1000
    record = {f"field_{number}": number for number in range(20)} | {"text": text, "seller": {"city": "Ely", "id": 4}}
    assert result_table({"items": [record]}).rows[0][19:] == ["19", text, "city: Ely\nid: 4"]
    wide = result_table({"items": [dict.fromkeys(map(str, range(250)), 1)] * 120})
    assert (len(wide.rows), wide.total, len(wide.columns), wide.columns_left_out) == (100, 120, 200, 50)
