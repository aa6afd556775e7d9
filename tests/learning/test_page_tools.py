"""Reads by `targetUrl`: pages of one kind share a tool, which reads the page that was asked for."""

from html import escape

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from capabilities.learning.indexing.url_match import is_same_address
from capabilities.learning.indexing.url_shapes import shape_of
from tests.support.gazette import ARTICLES


def address_of(request):
    return f"{request.scope['raw_path'].decode()}?{request.scope['query_string'].decode()}".removesuffix("?")


def own_address(request, more=""):
    """A page that says by which address it was asked for."""
    return HTMLResponse(
        f"<title>Notes</title><main><p>This page is at [{escape(address_of(request))}].</p>{more}</main>"
    )


def table(*columns):
    rows = "".join("<tr>" + "".join(f"<td>{column} {n}" for column in columns) for n in range(5))
    return f"<table id={columns[0]}><thead><tr>{''.join(f'<th>{each}' for each in columns)}<tbody>{rows}</table>"


def read(server, gazette, path, task=None):
    run = server.do(task, targetUrl=gazette.url + path)
    assert run["status"] == "succeeded", run["error"] or run["requirements"]
    return run


def test_twelve_pages_of_one_kind_leave_one_tool(server, gazette):
    runs = {number: read(server, gazette, f"/articles/{number}") for number in ARTICLES}
    assert all(f"GZ{number}" in run["result"]["text"] for number, run in runs.items())
    (tool,) = {run["capabilityId"] for run in runs.values()}
    assert len(server.listed()) == 1 and {run["harnessRevision"] for run in runs.values()} == {1}
    assert "GZ114" in server.run(tool, {"id": "114"})["result"]["text"]
    assert server.run(tool)["status"] == "input_required"
    assert server.do(targetUrl=f"{gazette.url}/articles/5")["status"] == "failed"


@pytest.mark.parametrize(
    ("paths", "tools"),
    [
        (["/wiki/Paris", "/wiki/rome", "/wiki/S%C3%A3o_Paulo", "/wiki/C++", "/wiki/a%2Fb"], 1),
        (["/2031/03/04/first-post/", "/2030/11/04/another-post/", "/2031/01/01/day-1/"], 1),
        (["/index.php?title=Kiln&action=view", "/index.php?title=Oak+Lane&action=view"], 1),
        (["/issues/1/comments", "/issues/22/comments", "/docs/intro.html", "/docs/first-steps.html"], 2),
        (["/about", "/contact", "/anna", "/bruno", "/carla"], 3),
        (["/list?page=2", "/list?page=3", "/list?page=1"], 1),
        (["/wiki/Paris", "/wiki/%E8", "/wiki/%E9", "/wiki/Paris/", "/wiki/Paris?x=1&x=2", "/wiki/Paris?x=2&x=1"], None),
        ([f"/{'long/' * 50}{end}/1/2/3/4/5/6" for end in ("one", "two")], None),
    ],
)
def test_each_read_gives_the_page_that_was_asked_for(server, gazette, paths, tools):
    gazette.override = own_address
    for path in [*paths, paths[0]]:
        shown = read(server, gazette, path)["result"]["text"].partition("[")[2].partition("]")[0]
        assert is_same_address(gazette.url + shown, gazette.url + path), path
    assert tools in (None, len(server.listed()))


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [("/é?b=1&a=x+y", "/%c3%a9?a=x%20y&b=1", True), ("/a%2Fb", "/a/b", False), ("/?q=%E8", "/?q=%E9", False)],
)
def test_addresses_are_compared_as_a_site_reads_them(one, other, is_same):
    assert is_same_address(f"https://shop.test{one}", f"https://shop.test{other}") == is_same


def test_an_action_in_an_address_is_no_input():
    assert shape_of("https://shop.test/w/item.php?id=7&do=show").template == "/w/item.php?id={id}&do=show"


def test_pages_that_are_laid_out_otherwise_do_not_break_their_tool(server, gazette):
    contents = {"1": table("Name", "Price"), "2": table("Name", "Price"), "4": table("Day", "Hours")}
    gazette.override = lambda request: own_address(request, contents.get(request.url.path[-1], ""))
    runs = [read(server, gazette, f"/topics/{number}") for number in (1, 3, 4, 5, 2)]
    assert all(f"/topics/{number}]" in run["result"]["text"] for number, run in zip((1, 3, 4, 5, 2), runs, strict=True))
    assert runs[-1]["result"]["items"][0] == {"name": "Name 0", "price": "Price 0"} and len(server.listed()) == 2
    gazette.override = lambda request: JSONResponse({"topic": 6})
    assert read(server, gazette, "/topics/6")["result"] == {"topic": 6}


def test_sections_keep_their_own_records(server, gazette):
    contents = {"/staff/orders": table("Name", "Price"), "/staff/hours": table("Day", "Hours")}
    gazette.override = lambda request: own_address(request, contents.get(request.url.path, ""))
    read(server, gazette, "/staff/welcome")
    assert [list(read(server, gazette, path)["result"]["items"][0]) for path in contents] == [
        ["name", "price"],
        ["day", "hours"],
    ]


def test_a_shared_tool_passes_no_guard_and_takes_no_other_page_from_the_words(server, gazette):
    gazette.override = own_address
    tool = read(server, gazette, "/wiki/Paris")["capabilityId"]
    assert "/wiki/Rome]" in read(server, gazette, "/wiki/Rome", "read the wiki page about Notes")["result"]["text"]
    assert server.do(targetUrl=f"{gazette.url}/wiki/delete")["error"]["code"] == "no_capability"
    assert not {"/wiki/Notes", "/wiki/delete"} & set(gazette.paths)
    gazette.override = lambda request: RedirectResponse("/about") if "wiki" in request.url.path else None
    assert server.run(tool, {"name": "Oslo"})["status"] == "failed"


def test_a_page_reader_ranks_below_a_taught_tool(server, gazette):
    reader = read(server, gazette, "/articles/107")["capabilityId"]
    about = {"title": "Latest stories", "description": "Lists new articles to read.", "site": gazette.host}
    taught = server.add(f"{gazette.url}/feed", "latest", metadata=about)
    assert [each["id"] for each in server.discover("read articles")["capabilities"]] == [taught, reader]


def test_lists_of_one_kind_keep_their_records_on_every_page(server, gazette):
    def shelf(request):
        number = int(request.query_params.get("page", 1))
        rows = "".join(f"<tr><td>{request.url.path} {number}.{n}<td>{n}.50" for n in range(5))
        onward = f"<a rel=next href='?page={number + 1}'>Next</a>" if number < 4 else ""
        return own_address(request, f"<table><thead><tr><th>Name<th>Price<tbody>{rows}</table>{onward}")

    gazette.override = shelf
    for name, query, number in [("A1", "", 1), ("B2", "", 1), ("A1", "?page=2", 2), ("B2", "?page=3", 3)]:
        items = read(server, gazette, f"/shelves/{name}{query}")["result"]["items"]
        assert items[0]["name"] == f"/shelves/{name} {number}.0"
    assert len(server.listed()) == 2
