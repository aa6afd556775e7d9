"""What a large page costs in memory, and what it costs other callers.

Memory is the resident size of the server and its workers. The 10 MB page is a table of 100,000 rows: its parsed tree
alone is 20 times its size, and its main content is a copy of that.
"""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from benchmarks.speed.large_site import body_at
from benchmarks.speed.processes import megabytes, started
from benchmarks.speed.report import Row, Section, ms
from benchmarks.speed.searchers import calls_while, learn_search, searcher, small_site
from tests.support.servers import unbrowse

ARTICLE = "/article/3000"
AS_A_TABLE = {"outcome": [{"from": "get", "css": "table"}], "result": {"from": "get", "items": {"table": "table"}}}


def read(server, tool):
    run = server.run(tool, select=["title"])
    assert run["result"] == {"title": "Kettles"}, run


def measure(options):
    with started("benchmarks.speed.large_site") as (site, _):
        table_rows, details = _table(site, options)
        return Section([_article(site, options), *table_rows], details)


def _article(site, options):
    calls, sizes = options.sized(1000), []
    with unbrowse(options.folder / "article") as server:
        tool = server.add(site + ARTICLE)
        for count in (calls // 10, calls - calls // 10):
            for _ in range(count):
                read(server, tool)
            sizes.append(megabytes(server.process))
    # The compiler's process, which imported the tool, ends between the two.
    first, last = (own + (workers[-1] if workers else 0) for own, *workers in sizes)
    what = f"A {len(body_at(ARTICLE)[1]) / 1024:.0f} kB page: memory after {calls:,} calls"
    return Row(what, f"{last:.0f} MB", f"after {calls // 10}, {first:.0f} MB", last / first, "at most", 1.05)


def _table(site, options):
    path, idle, busy, peaks = f"/table/{options.sized(100_000)}", [], [], []
    with small_site() as small, unbrowse(options.folder / "table") as server, ThreadPoolExecutor() as pool:
        ours, tool = searcher(server, learn_search(server, small)), server.add(site + path, **AS_A_TABLE)
        before = sum(megabytes(server.process))

        def is_reading(reading, _):
            with contextlib.suppress(OSError, TypeError):  # the worker has ended
                peaks.append(sum(megabytes(server.process)))
            return not reading.done()

        with ours.client() as client:
            for _ in range(options.rounds):
                idle += calls_while(lambda times: len(times) < 40, ours, client)
                reading = pool.submit(read, server, tool)
                busy += calls_while(partial(is_reading, reading), ours, client)
                reading.result()
    size, during, at_rest, added = len(body_at(path)[1]) / 1e6, median(busy), median(idle), max(peaks) - before
    beside = f"Small read while a {size:.0f} MB page is read"
    rows = [
        Row(beside, ms(during), f"idle, {ms(at_rest)}", during / at_rest, "at most", 2),
        Row(
            "Peak memory that the page adds", f"{added:.0f} MB", f"the page, {size:.0f} MB", added / size, "at most", 25
        ),
    ]
    return rows, [f"The slowest small read beside the large page took {ms(max(busy))}."]
