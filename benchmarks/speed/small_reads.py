"""A warm read of the small site against the floor, from one client and from many.

No single part explains the gap. The checks, the ledger with its writer thread, HTTP with the key, and the request to
the site each take a tenth to a quarter of a read's CPU time.
"""

import contextlib
import time
from functools import partial

from benchmarks.speed.client import calls_a_second
from benchmarks.speed.processes import cpu_seconds
from benchmarks.speed.report import Row, Section, ms
from benchmarks.speed.searchers import floor_searcher, learn_search, searcher, small_site
from benchmarks.speed.timing import in_turns, medians, p99
from tests.support.servers import unbrowse

CLIENTS = 32


@contextlib.contextmanager
def _both(folder):
    with small_site() as site, unbrowse(folder / "home") as server, floor_searcher(site, folder) as floor:
        yield searcher(server, learn_search(server, site)), floor


def one_client(options):
    count, warm_up = options.sized(2000), options.sized(200)
    with _both(options.folder) as (ours, floor), ours.client() as to_ours, floor.client() as to_floor:
        before = [cpu_seconds(each.process) for each in (ours, floor)]
        ways = {"ours": partial(ours.once, to_ours), "floor": partial(floor.once, to_floor)}
        times = in_turns(ways, count, warm_up)
        cpu = [
            ms((cpu_seconds(e.process) - was) / (count + warm_up)) for e, was in zip((ours, floor), before, strict=True)
        ]
    figures = ("p50", medians(times), 1.5), ("p99", {name: p99(each) for name, each in times.items()}, 3)
    rows = [
        Row(
            f"Small read, {name}",
            ms(of["ours"]),
            f"the floor, {ms(of['floor'])}",
            of["ours"] / of["floor"],
            "at most",
            most,
        )
        for name, of, most in figures
    ]
    return Section(rows, [f"A small read took {cpu[0]} of the server's CPU time, and {cpu[1]} of the floor's."])


def many_clients(options):
    with _both(options.folder) as (ours, floor), contextlib.ExitStack() as stack:
        ways = {}
        for name, each in (("ours", ours), ("floor", floor)):
            clients = [stack.enter_context(each.client()) for _ in range(CLIENTS)]
            ways[name] = partial(calls_a_second, clients, options.sized(1000), each.next_call)
        began, cpu_before = time.perf_counter(), time.process_time()
        rate = medians(in_turns(ways, 5, warm_up=1))
        share = (time.process_time() - cpu_before) / (time.perf_counter() - began)
    what, ratio = f"Calls a second, {CLIENTS} clients", rate["ours"] / rate["floor"]
    row = Row(what, f"{rate['ours']:,.0f}", f"the floor, {rate['floor']:,.0f}", ratio, "at least", 0.6)
    return Section([row], [f"The {CLIENTS} clients together used {share:.0%} of one core."])
