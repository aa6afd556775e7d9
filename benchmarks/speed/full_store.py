"""A server with a full store against one with an empty store.

The full one has copies of one tool and of one run with its events, 1.3 GB in SQLite. The run's result is one record,
and a tenth of the runs are of the timed tool.
"""

import os
from functools import partial

from benchmarks.speed.report import Row, Section, ms, table
from benchmarks.speed.searchers import GOAL, learn_search, searcher, small_site
from benchmarks.speed.small_site import RARE
from benchmarks.speed.store_rows import fill, title_of
from benchmarks.speed.timing import in_turns, medians, timed
from tests.support.servers import unbrowse


def _taught(home, site):
    with unbrowse(home) as server:
        tool = learn_search(server, site)
        assert server.run(tool, {"query": RARE})["status"] == "succeeded"
    return tool


def _discovery(client, query, wanted):
    seconds, result = timed(client.call, "unbrowse_discover", query=query)
    assert wanted in result["content"][0]["text"], result
    return seconds


def _listing(client, tool):
    seconds, result = timed(client.request, "tools/list")
    assert tool in [each["name"] for each in result["tools"]]
    return seconds


def _usage(server, at_least):
    seconds, answer = timed(server.rest, "GET", "/usage")
    assert answer.json()["verifiedCalls"] >= at_least, answer.text
    return seconds


def measure(options):
    tools, runs = options.sized(10_000), options.sized(1_000_000)
    with small_site() as site:
        tool, _ = (_taught(options.folder / name, site) for name in ("empty", "full"))
        fill(file := options.folder / "full" / "unbrowse.db", tool, tools, runs)
        os.sync()  # or the first commits would wait for the filling to reach the disk
        size = file.stat().st_size / 1e9
        with unbrowse(options.folder / "empty") as empty, unbrowse(options.folder / "full") as full:
            first, read, others = _compare(empty, full, tool, runs, options)
    what = f"Small read with {tools:,} tools and {runs:,} runs"
    row = Row(
        what, ms(read["full"]), f"an empty store, {ms(read['empty'])}", read["full"] / read["empty"], "at most", 1.25
    )
    cells = [(name, ms(each["empty"]), ms(each["full"])) for name, each in others.items()]
    remark = f"The full store is {size:.1f} GB. Its first discovery, which builds the index, took {first:.1f} s."
    return Section([row], [table(("Call", "Empty store", "Full store"), cells), remark])


def _compare(empty, full, tool, runs, options):
    def both(on_empty, on_full, count):
        return medians(in_turns({"empty": on_empty, "full": on_full}, count, warm_up=max(1, count // 10)))

    in_empty, in_full, title = searcher(empty, tool), searcher(full, tool), title_of(300)
    with in_empty.client() as to_empty, in_full.client() as to_full:
        discover = partial(_discovery, to_full, title, title)
        first = discover()
        read = both(partial(in_empty.once, to_empty), partial(in_full.once, to_full), options.sized(1000))
        others = {
            "Discovery": both(partial(_discovery, to_empty, GOAL, tool), discover, 15),
            "`tools/list`, first page": both(partial(_listing, to_empty, tool), partial(_listing, to_full, tool), 15),
            "Usage": both(partial(_usage, empty, 1), partial(_usage, full, runs), 50),
        }
    return first, read, others
