"""Tools that nobody taught: from `index`, and from a first request."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import HTMLResponse, PlainTextResponse

from capabilities.effects.links import may_change_something
from capabilities.learning.indexing.url_patterns import patterns_in
from tests.support.gazette import open_gazette
from tests.support.servers import unbrowse, wait_until

READS = re.compile(r"/(|robots.txt|about|offers|search|opensearch.xml|articles/\d+)")


def finished(server, job):
    return wait_until(
        lambda: (now := server.rest("GET", f"/index/{job['id']}").json())["status"] in ("done", "failed") and now
    )


def index(server, url):
    return finished(server, server.rest("POST", "/index", json={"url": url}).json())


def names(job):
    return [each["id"].rpartition(".")[2] for each in job["capabilities"]]


def refs(run):
    assert run["status"] == "succeeded", run["error"] or run["requirements"]
    return sorted(set(re.findall(r"GZ\d+", str(run["result"]))))


@pytest.mark.parametrize("search", ["get", "described"])
def test_a_sites_search_and_pages_are_found_and_nothing_else_is_sent(server, search):
    with open_gazette(search=search) as gazette:
        job = index(server, gazette.url)
        assert (job["status"], job["host"], job["indexed"], names(job)) == (
            "done",
            gazette.host,
            2,
            ["search", "read_articles"],
        )
        assert [each for each in gazette.log if each[0] != "GET" or not READS.fullmatch(each[1])] == []
        assert gazette.paths[0] == "/robots.txt" and job["requests"] == len(gazette.log)
        assert all(agent.startswith("unbrowse/") for agent in gazette.agents)
        find, read = (each["id"] for each in job["capabilities"])
        assert refs(server.run(find, {"query": "Quarry Weather"})) == ["GZ170"]
        assert refs(server.run(find, {"query": "zebra"})) == []
        assert refs(server.run(read, {"id": "177"})) == ["GZ177"]
        assert server.run(read, {"id": "5"})["error"]["code"] == "not_found"
        assert [each["revision"] for each in index(server, gazette.url)["capabilities"]] == [1, 1]
        assert server.in_new_workspace().rest("GET", f"/sites/{gazette.host}").status_code == 404


def test_a_search_by_post_is_not_sent(server):
    with open_gazette(search="post") as gazette:
        job = index(server, gazette.url)
        assert names(job) == ["read_articles"] and "POST" in job["notes"][0] and "/search" not in gazette.paths


@pytest.mark.parametrize(
    ("robots", "found", "unsent"),
    [
        ("User-agent: *\nDisallow: /search", ["read_articles"], "/search"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: unbrowse\nDisallow: /*icles/", ["search"], "/articles"),
        ("\ufeffuser-agent: *\r\ndisallow: /  # all", [], "/about"),
    ],
)
def test_robots_txt_is_obeyed(server, robots, found, unsent):
    with open_gazette(robots=robots) as gazette:
        job = index(server, gazette.url)
        assert names(job) == found and not any(path.startswith(unsent) for path in gazette.paths)
        assert "robots.txt" in str(job["notes"]) if found else job["error"]["code"] == "robots_disallowed"


def test_a_robots_txt_that_fails_allows_nothing(server, gazette):
    gazette.override = lambda request: PlainTextResponse("Down", 503)
    assert index(server, gazette.url)["error"]["code"] == "robots_disallowed" and gazette.paths == ["/robots.txt"]


def test_the_crawl_delay_is_kept(server):
    with open_gazette(robots="User-agent: *\nCrawl-delay: 0.05") as gazette:
        assert index(server, gazette.url)["status"] == "done"
        assert min(later - earlier for earlier, later in pairwise(gazette.times)) >= 0.045


def test_an_endless_site_is_left_after_a_bounded_visit(server, gazette):
    def maze(request):
        links = "".join(
            f'<li><a href="/{a}{len(gazette.log)}/{n}">Room {n}</a>' for a in "abcdefghij" for n in range(3)
        )
        return HTMLResponse(f"<title>Maze</title><main><ul>{links}</ul></main>")

    gazette.override = maze
    assert index(server, gazette.url)["requests"] == len(gazette.log) <= 100


def test_an_indexing_that_a_stop_cut_short_goes_on(home, gazette):
    with unbrowse(home, site_rate=0.5) as server:
        job = server.rest("POST", "/index", json={"url": gazette.url}).json()
        assert server.rest("POST", "/index", json={"url": gazette.url}).json()["id"] == job["id"]
        wait_until(lambda: gazette.log)
    with unbrowse(home, site_rate=0) as server:
        assert finished(server, job)["indexed"] == 2
        assert f"learned.{gazette.host}.search" in server.cli("index", gazette.url).stdout


def test_a_wrong_address_is_explained(server):
    assert server.rest("POST", "/index", json={"url": "gazette.test"}).status_code == 422
    assert index(server, "http://localhost:9")["error"]["code"] == "destination_refused"


@pytest.mark.parametrize(
    ("task", "path", "found"),
    [
        ("search for orchard repairs", "/", ["GZ135"]),
        ('Look up "Quarry Council"', "/about", ["GZ177"]),
        ("Is there anything on the Quarry Weather?", "/", ["GZ170"]),
        ("search for zebras", "/", []),
        (None, "/search?q=Harbour+Council", ["GZ121"]),
    ],
)
def test_a_first_request_uses_the_sites_search_and_leaves_a_tool(server, gazette, task, path, found):
    run = server.do(task, targetUrl=gazette.url + path)
    assert refs(run) == found and run["verified"] and "search was found" in run["routingExplanation"][0]
    assert run["candidateSkill"] == {"id": run["capabilityId"], "lifecycle": "validated"}
    gazette.log.clear()
    again = server.do("search for Harbour Festival", targetUrl=gazette.url)
    assert (refs(again), again["capabilityId"], gazette.paths) == (["GZ100"], run["capabilityId"], ["/search"])


@pytest.mark.parametrize(
    ("task", "path", "said"),
    [
        (None, "/about", "Kiln Lane"),
        ("What are the opening hours?", "/about", "nine to five"),
        ("read it", "/feed", "Quarry"),
    ],
)
def test_a_first_request_reads_the_page_and_leaves_one_tool(server, gazette, task, path, said):
    first, second = (server.do(task, targetUrl=gazette.url + path) for _ in range(2))
    assert said in str(first["result"]) and second["result"] == first["result"]
    assert len(server.listed()) == 1 and second["harnessRevision"] == 1 and "candidateSkill" not in second
    assert refs(server.do(targetUrl=f"{gazette.url}/articles/107")) == ["GZ107"]


@pytest.mark.parametrize(
    ("task", "path", "cause", "sent"),
    [
        ("subscribe me to the newsletter", "/", "may change something", []),
        ("the festival in my basket", "/t/100", "may change something", []),
        (None, "/tick/100", "reports a change", ["/tick/100"]),
        (None, "/articles/100/upvote", "may change something", []),
        (None, "/offers", "may change something", ["/offers"]),
        (None, "/app", "without its scripts", ["/app"]),
        (None, "/account", "login", ["/account"]),
        ("search for Quarry", "/about", "no search", ["/about", "/"]),
    ],
)
def test_what_a_first_request_cannot_do_points_to_the_browser(server, task, path, cause, sent):
    with open_gazette(search="post") as gazette:
        run = server.do(task, targetUrl=gazette.url + path)
        assert (run["error"]["code"], gazette.paths, server.listed()) == ("no_capability", sent, [])
        assert run["result"]["next"] == {"tool": "unbrowse.browse.open", "url": gazette.url + path}
        assert cause in run["error"]["message"]


def test_a_link_that_redirects_is_followed_once(server, gazette):
    assert "Kiln Lane" in server.do(targetUrl=f"{gazette.url}/keep/100")["result"]["text"]
    assert gazette.paths.count("/keep/100") == 1
    links = "".join(
        f'<li><a href="/{kind}/{n}">Story {kind[0]}{n}</a>' for kind in ("keep", "tick") for n in (11, 12, 13)
    )
    gazette.override = lambda request: request.url.path == "/" and HTMLResponse(f"<title>Ours</title><ul>{links}</ul>")
    gazette.log.clear()
    assert names(index(server, gazette.url)) == ["read_front_page"]
    assert [path for path in gazette.paths if path[-2:].isdigit()] == ["/keep/11", "/tick/11"]


def test_a_named_page_is_the_one_that_is_read_and_by_the_tool_that_covers_it(server, gazette):
    assert "Kiln" in server.do("what are the opening hours", targetUrl=f"{gazette.url}/about")["result"]["text"]
    assert refs(server.do("read about us", targetUrl=f"{gazette.url}/articles/107")) == ["GZ107"]
    assert server.do("read about us", targetUrl=f"{gazette.url}/gone")["status"] != "succeeded"
    job, before = index(server, gazette.url), server.listed()
    for task in (None, "read this article", "what did the reporter file?"):
        run = server.do(task, targetUrl=f"{gazette.url}/articles/114")
        assert (refs(run), run["capabilityId"], server.listed()) == (["GZ114"], job["capabilities"][1]["id"], before)
    assert refs(server.do("search the Gazette for Quarry Weather")) == ["GZ170"]


def test_a_first_request_keeps_the_runs_limits(server, gazette):
    run = server.do("search for Quarry", targetUrl=gazette.url, allowedDestinations=["shop.test"])
    assert (run["error"]["code"], gazette.log) == ("destination_refused", [])
    run = server.do("search for Quarry", targetUrl=gazette.url, budget={"maxOperations": 2})
    assert (run["error"]["code"], len(gazette.log)) == ("budget_exceeded", 2)


@pytest.mark.parametrize(
    "path", ["/book/22", "/wiki/How_to_delete_a_branch", "/orders?status=open", "/search?q=delete"]
)
def test_a_page_is_not_taken_for_an_order(path):
    assert not may_change_something(f"https://shop.test{path}")


@given(st.lists(st.from_regex(r"(/[a-c1{]{0,2}){1,3}(\.html)?(\?[qp]=[a-c]{0,2})?", fullmatch=True), max_size=30))
def test_each_address_is_in_one_pattern_at_most_and_holds_its_value(paths):
    members = [
        each for pattern in patterns_in(f"https://shop.test{path}" for path in paths) for each in pattern.urls.items()
    ]
    assert len({url for _, url in members}) == len(members) and all(value in url for value, url in members)
