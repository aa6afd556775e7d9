"""From words to a tool and its inputs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.discovery import evaluate
from capabilities.harness.model import Slot
from capabilities.registry.discovery import embedding
from capabilities.registry.discovery.inputs import extract_inputs
from capabilities.registry.discovery.query import ParsedQuery
from capabilities.registry.discovery.ranking import clear_winner, rank, to_offer
from capabilities.registry.discovery.summaries import ToolIndex, ToolSummary, brand_of
from tests.support import desk_tasks
from tests.support.desk_tasks import answer, asked
from tests.support.servers import MODEL_FOLDER, command, unbrowse


def summary(title, /, writes=False, **slots):
    slots = {name: each if isinstance(each, Slot) else Slot(example=each) for name, each in slots.items()}
    return ToolSummary("learned.bookden.test.tool", "bookden.test", title, "", slots, writes)


BOOKS = summary("Search books", query="river", limit=Slot(type="integer", default=10))
TRAINS = summary("Find trains", origin="Leeds", destination="York", date="2031-03-04")
ORDER = summary("Order status", order="BD-1001", detail=Slot(enum=("brief", "full"), default="brief"))
RATES = summary("Convert currency", from_currency="USD", to_currency="EUR", amount=Slot(type="number", default=1))


@pytest.mark.parametrize(
    ("tool", "task", "inputs"),
    [
        (BOOKS, "search books for winter gardens", {"query": "winter gardens"}),
        (BOOKS, "Search for The Lord of the Rings on bookden.test, please.", {"query": "The Lord of the Rings"}),
        (BOOKS, "search books for book thief", {"query": "book thief"}),
        (BOOKS, "search bookden for C++ & R&D", {"query": "C++ & R&D"}),
        (BOOKS, "find “it's on Bookden”", {"query": "it's on Bookden"}),
        (BOOKS, "top 3 books about café culture", {"query": "café culture", "limit": 3}),
        (BOOKS, "search books for 1984", {"query": "1984"}),
        (BOOKS, "books query=a, b limit: 5", {"query": "a", "limit": 5}),
        (BOOKS, "search the shop for kettles sorted by price", {"query": "kettles"}),
        (BOOKS, "search Pagewell for tea page 2", {"query": "tea"}),
        (BOOKS, "search books", {}),
        (BOOKS, "search my wishlist", {}),
        (BOOKS, "search books on Pagewell", {}),
        (BOOKS, "which novels are popular?", {}),
        (BOOKS, 'search books for "Silent River" and "Winter Café"', {}),
        (
            TRAINS,
            "trains to Bath Spa from Hull on 2031-05-06",
            {"origin": "Hull", "destination": "Bath Spa", "date": "2031-05-06"},
        ),
        (TRAINS, "trains from Hull on 6/5/31", {"origin": "Hull"}),
        (summary("Find trains", origin="A", destination="B", via="C"), "trains from Hull to Hull", {"origin": "Hull"}),
        (TRAINS, "trains between Hull and Bath", {}),
        (ORDER, "full status of BD-77?", {"order": "BD-77", "detail": "full"}),
        (ORDER, "status of BD-77 or BD-78", {}),
        (RATES, "convert 12.5 GBP to SEK", {"amount": 12.5, "from_currency": "GBP", "to_currency": "SEK"}),
    ],
)
def test_only_what_the_words_plainly_give_is_filled(tool, task, inputs):
    assert extract_inputs(task, tool).inputs == inputs


@given(
    st.lists(
        st.sampled_from(
            [
                *["search", "for", "books", "to", "from", "my", "3", "2031-05-06", "Hull", "BD-77", "query:", "about"],
                *"\"'.,?=\0\n\\(",
                "",
                "İ",
            ]
        )
        | st.text(max_size=4),
        max_size=12,
    )
)
def test_any_words_give_only_values_that_stand_in_them(parts):
    task, tools = " ".join(parts), [BOOKS, TRAINS, ORDER, summary("Delete a book", writes=True, title="Dune")]
    for tool in tools:
        assert all(
            value in task.replace("\0", " ")
            for value in extract_inputs(task, tool).inputs.values()
            if isinstance(value, str) and value not in ("brief", "full")
        )
    matches = rank(ParsedQuery(task), ToolIndex(tools), ToolIndex([]))
    assert not (matches and (winner := clear_winner(matches)) and winner.tool.writes)


@pytest.mark.parametrize(
    ("site", "brand"),
    [("en.wikipedia.org", "wikipedia"), ("bbc.co.uk", "bbc"), ("wiki:8080", "wiki"), ("127.0.0.1:80", "")],
)
def test_a_site_is_called_by_its_own_label(site, brand):
    assert brand_of(site) == brand


def add(server, library, name, title, site="library.test", **slots):
    query = {each: {"slot": each} for each in slots}
    slots = {each: {"example": example} for each, example in slots.items()}
    about = {"title": title, "site": site}
    return server.add(f"{library.url}/api/books", name, metadata=about, slots=slots, operation={"query": query})


def ids(found):
    return [each["id"] for each in found["capabilities"]]


def test_the_workspace_comes_before_the_registry_and_nothing_is_made_up(server, library):
    public = "public.news.ycombinator.com.top_stories"
    found = server.tool("unbrowse.discover", query="top stories on Hacker News")
    assert found["recommended"]["id"] == public and not found["abstained"] and found["method"] == "words"
    assert found["capabilities"][0]["hints"] | {"latencyMs": 0} == {
        "health": "untested", "state": "cold", "latencyMs": 0, "successRate": None, "next": "unbrowse.run",
    }  # fmt: skip
    own = add(server, library, "front", "Top stories on Hacker News", "news.ycombinator.com")
    assert ids(server.discover("top stories on Hacker News"))[:2] == [own, public]
    assert server.do("top stories on Hacker News")["capabilityId"] == own
    hints = server.discover("Hacker News top stories")["capabilities"][0]["hints"]
    assert (hints["health"], hints["state"]) == ("healthy", "warm") and hints["latencyMs"]["p95"] > 0
    assert own not in ids(server.in_new_workspace().discover("top stories on Hacker News"))
    for task in ("water the ferns", "top stories on lobsters.test", "", "🙂"):
        found = server.discover(task)
        assert (found["capabilities"], found["recommended"], found["abstained"]) == ([], None, True)
    server.rest("DELETE", f"/learned/{own}")
    assert ids(server.discover("top stories on Hacker News"))[0] == public


def test_a_task_is_routed_filled_and_explained(server, library):
    tool = add(server, library, "find_books", "Find books by title", q="river")
    run = server.do("find books about Winter Café", idempotencyKey="one")
    assert (run["capabilityId"], [book["title"] for book in run["result"]["books"]]) == (tool, ["Winter Café"])
    assert tool in run["routingExplanation"][0] and 'q = "Winter Café"' in run["routingExplanation"][1]
    assert server.do("find books about Winter Café", idempotencyKey="one")["runId"] == run["runId"]
    assert (
        server.do("find books about Winter Café", input={"q": "Hollow Café"})["result"]["books"][0]["title"]
        == "Hollow Café"
    )
    waiting = server.do("find books")
    assert [(each["kind"], each["affectedAction"]) for each in asked(waiting)] == [("data", "q")]
    assert answer(server, waiting, q="Winter Café")["result"] == run["result"]
    assert "Winter Café" in server.cli("run", "find books about Winter Café").stdout


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ("list the new books", "Several tools"),
        ("list new books on alpha.test for Ada Reyes", 'ignoring "ada, reyes"'),
        ("list new books at alpha.test on pagewell", 'ignoring "pagewell"'),
    ],
)
def test_a_doubtful_read_is_offered_and_not_run(server, library, task, said):
    first, _ = (add(server, library, "new", "List new books", site) for site in ("alpha.test", "beta.test"))
    run = server.do(task)
    assert said in str(asked(run)) and library.log == []
    assert answer(server, run, capability=first)["capabilityId"] == first and len(library.log) == 1


def test_a_task_that_changes_something_is_not_answered_by_a_read(server, library):
    add(server, library, "loans", "List my loans")
    assert server.do("cancel my loans")["status"] != "succeeded" and library.log == []


def test_a_write_is_only_offered_even_to_a_key_that_needs_no_approval(trusted, desk):
    tool = desk_tasks.teach(trusted, desk, desk_tasks.add_customer)
    trusted.rest("PATCH", f"/learned/{tool}", json={"title": "Add a customer"})
    run = trusted.do('add a customer named "Di Fox"', interactionMode="unattended")
    ((option,),) = (each["options"] for each in asked(run))
    assert option["value"] == tool and 'name = "Di Fox"' in option["label"] and desk.received == []
    other = trusted.with_policy("deny").rest(
        "POST", f"/runs/{run['runId']}/responses", json={"answers": {"capability": tool}}
    )
    assert other.status_code == 403 and desk.received == []
    assert answer(trusted, run, capability=tool)["status"] == "succeeded" and len(desk.received) == 1
    assert trusted.do('remove the customer "Di Fox"')["error"]["code"] == "no_capability"
    asking = trusted.with_policy("ask")
    assert asked(answer(asking, asking.do("add a customer named Flo Reed"), capability=tool))[0]["kind"] == "approval"


def test_skills_are_listed_for_the_keys_latest_discovery_if_it_found_few(server, library):
    for site in "abcd":
        add(server, library, "find_books", "Find books", f"{site}shop.test", q="river")
    assert server.discover("find books")["recommended"] and not [name for name in server.listed() if "skill" in name]
    server.discover("find books on ashop.test")
    tool = server.rpc("tools/list", {})["result"]["tools"][-1]
    assert (tool["name"], tool["title"]) == ("unbrowse_skill_find_books", "unbrowse.skill.find_books")
    assert tool["inputSchema"]["required"] == ["q"] and tool["name"] not in server.with_policy("ask").listed()
    server.discover("find books on cshop.test")
    (newer,) = [name for name in server.listed() if "skill" in name]
    assert server.tool(newer, q="Winter")["capabilityId"] == "learned.cshop.test.find_books"
    assert server.tool("unbrowse.skill.find_books", q="Winter")["capabilityId"] == "learned.ashop.test.find_books"
    assert "unbrowse.skill.top_stories" in server.listed("/mcp?names=dotted&q=top+stories+on+hacker+news")


needs_the_models = pytest.mark.skipif(not embedding.is_installed(MODEL_FOLDER), reason="no model could be downloaded")


@needs_the_models
def test_the_model_finds_what_words_alone_do_not(home):
    with unbrowse(home) as server:
        evaluate.stock(server, "tuning")
        by_words = evaluate.score(server, "tuning", 125)
        (home / "model").symlink_to(MODEL_FOLDER)
        assert embedding.MODEL in command(home, "install-model").stdout
        by_meaning = evaluate.score(server, "tuning", 125)
        assert (
            server.discover("will it be sunny in Oslo?")["recommended"]["id"]
            == "public.open-meteo.com.weather_forecast"
        )
    assert by_words["first"] >= 65 and by_meaning["first"] >= 80
    assert [each[key] for each in (by_words, by_meaning) for key in ("writes begun", "wrong reads begun")] == [0] * 4


@needs_the_models
def test_tasks_and_tools_are_matched_across_languages(home, library):
    (home / "model").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx"):
        (home / "model" / name).symlink_to(MODEL_FOLDER / name)
    with unbrowse(home) as server:
        invoices = add(server, library, "unpaid", "List unpaid invoices")
        pools = add(server, library, "baeder", "Öffnungszeiten der Schwimmbäder anzeigen", "stadt.test")
        with_english_alone = server.discover("which bills are not paid yet?")
        assert (with_english_alone["method"], ids(with_english_alone)[0]) == ("meaning", invoices)
        assert server.discover("未払いの請求書を見せて")["abstained"]
        (home / "model/multilingual").symlink_to(MODEL_FOLDER / "multilingual")
        for task, tool in [
            ("未払いの請求書を見せて", invoices),
            ("¿qué facturas están sin pagar?", invoices),
            ("which bills are not paid yet?", invoices),
            ("opening hours of the swimming pools", pools),
        ]:
            assert server.discover(task)["recommended"]["id"] == tool
        assert server.discover("сколько лет живут черепахи")["abstained"]
        assert asked(server.do("¿qué facturas están sin pagar?"))[0]["options"][0]["value"] == invoices


def test_a_tool_is_found_by_what_it_returns(server, library):
    def returning(name, **result):
        about = {"title": f"Overview {name}", "site": "library.test"}
        return server.add(f"{library.url}/api/books", name, metadata=about, result={"from": "get", **result})

    typed = returning("one", outputs={"fields": {"lateFee": {"json": "$.fee"}}})
    nested = returning("two", schema={"properties": {"rows": {"items": {"properties": {"shelf_mark": {}}}}}})
    assert ids(server.discover("what is the late fee")) == [typed]
    assert ids(server.discover("which shelf mark")) == [nested]


@pytest.mark.parametrize(
    ("task", "offered"),
    [
        ("add a customer", ["write"]),
        ("I need a new customer", ["write"]),
        ("find Ada and add her as a customer", ["write"]),
        ("which customers did I add?", []),
        ("show the customer Ada", []),
        ("zeige customer Ada", []),
        ("customers added", ["write", "read"]),
        ("email address of customer Ada", ["write", "read"]),
    ],
)
def test_a_write_stands_alone_only_if_the_task_orders_one(task, offered):
    write, read = summary("Add a customer", writes=True, name="Di Fox"), summary("Revenue")

    def kinds(tools, limit):
        matches = to_offer(rank(ParsedQuery(task), ToolIndex(tools), ToolIndex([])), limit)
        return ["write" if match.tool.writes else "read" for match in matches]

    assert kinds([write, read], 5) == offered and kinds([write, read], 1) == offered[-1:]
    assert kinds([write], 5) == (offered if offered == ["write"] else [])


def test_a_task_that_reads_is_not_offered_the_only_tool_if_that_writes(trusted, desk):
    tool = desk_tasks.teach(trusted, desk, desk_tasks.add_customer)
    trusted.rest("PATCH", f"/learned/{tool}", json={"title": "Add a customer"})
    for task in ("which customers were added?", "customers added", "list customers"):
        assert tool not in ids(trusted.discover(task)) and tool not in str(trusted.do(task))
        assert "unbrowse_skill_add_customer" not in trusted.listed()
    assert ids(trusted.discover("add a customer")) == [tool] and "unbrowse_skill_add_customer" in trusted.listed()


def test_a_damaged_model_leaves_discovery_by_words(home):
    (home / "model/onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (home / "model" / name).write_text("cut short")
    with unbrowse(home) as server:
        assert server.discover("search Wikipedia")["method"] == "words" and "install-model" in server.log
