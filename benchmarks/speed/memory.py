"""The memory of a server with no browser, over many calls.

It is the resident size of the server and its children, after one lesson and many small reads, with no model.
"""

import contextlib

from benchmarks.speed.client import calls_a_second
from benchmarks.speed.processes import megabytes
from benchmarks.speed.report import Row, Section
from benchmarks.speed.searchers import learn_search, searcher, small_site
from benchmarks.speed.small_reads import CLIENTS
from tests.support.servers import unbrowse

_MOST_MEGABYTES = 200


def measure(options):
    calls, sizes = options.sized(100_000), []
    with small_site() as site, unbrowse(options.folder / "home") as server, contextlib.ExitStack() as stack:
        ours = searcher(server, learn_search(server, site))
        clients = [stack.enter_context(ours.client()) for _ in range(CLIENTS)]
        for _ in range(10):
            calls_a_second(clients, calls // 10, ours.next_call)
            sizes.append(megabytes(server.process))
    (first, *_), (last, *workers) = sizes[0], sizes[-1]
    whole, earlier = last + sum(workers), f"after {calls // 10:,}, {first:.0f} MB"
    rows = [
        Row("Memory with no browser", f"{whole:.0f} MB", f"{_MOST_MEGABYTES} MB", whole / _MOST_MEGABYTES, "under", 1),
        Row(f"The server's memory after {calls:,} calls", f"{last:.0f} MB", earlier, last / first, "at most", 1.05),
    ]
    return Section(rows, [f"Of that memory, {sum(workers):.0f} MB were the compiler's."])
