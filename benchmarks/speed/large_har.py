"""Learn from a large and a small HAR file, while another caller keeps running a tool.

One server learns both sizes in each round, without proving. The peak is the server's and the compiler's added together.
The compiler's process ends after a large lesson, so the small one pays for a new start.
"""

import contextlib
import json
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from benchmarks.speed.processes import megabytes
from benchmarks.speed.report import Row, Section, ms
from benchmarks.speed.searchers import calls_while, learn_search, searcher, small_site
from benchmarks.speed.timing import timed
from tests.support.hars import entry, har
from tests.support.servers import unbrowse

_WORDS = [f"{a}{b}{c}" for a in ("bra", "cel", "dor", "fen") for b in ("ma", "ni", "to") for c in "dklnrst"]


def long_visit(size_in_megabytes):
    """A lesson of pages, JSON and scripts in equal parts, each about 50 KB, and then one search."""
    chance, entries, size = random.Random(1), [], 0

    def phrase():
        return " ".join(chance.choices(_WORDS, k=6))

    while size < size_in_megabytes * 1e6:
        n = len(entries)
        rows = "".join(f'<tr><td><a href="/items/{n}-{k}">{phrase()}</a><td>{phrase()}' for k in range(400))
        records = [{"id": n * 1000 + k, "name": phrase(), "note": phrase()} for k in range(400)]
        script = entry(f"/app{n}.js", f"const labels = {json.dumps(records)}") | {"_resourceType": "script"}
        entries += [entry(f"/list/{n}", f"<table>{rows}</table>"), entry(f"/api/list/{n}", {"items": records}), script]
        size += len(json.dumps(entries[-3:]))
    search = entry("/api/search?q=Jade+Kettle", {"hits": [{"name": "Jade Kettle"}]})
    return json.dumps({"har": har(*entries, search), "inputs": {"query": "Jade Kettle"}, "prove": False}).encode()


def _learn(server, lesson):
    seconds, answer = timed(server.rest, "POST", "/learn", content=lesson)
    assert answer.status_code == 201, answer.text
    harness = server.rest("GET", f"/learned/{answer.json()['id']}/harness.yaml").text
    assert "/api/search" in harness, harness
    return seconds


def measure(options):
    small, large = options.sized(10), options.sized(100)
    lessons = {size: long_visit(size) for size in (small, large)}
    idle, busy, seconds = [], {size: [] for size in lessons}, {size: [] for size in lessons}
    with small_site() as site, unbrowse(options.folder / "home") as server, ThreadPoolExecutor() as pool:
        ours = searcher(server, learn_search(server, site))
        peaks = []

        def is_learning(learning, _):
            """The compiler's process ends with its lesson, so its peak is read while it lives."""
            with contextlib.suppress(OSError, TypeError):
                peaks.append(megabytes(server.process, "VmHWM"))
            return not learning.done()

        with ours.client() as client:
            for _ in range(options.rounds):
                for size, lesson in lessons.items():
                    idle += calls_while(lambda times: len(times) < 40, ours, client)
                    learning = pool.submit(_learn, server, lesson)
                    busy[size] += calls_while(partial(is_learning, learning), ours, client)
                    seconds[size].append(learning.result())
    own, *workers = max(peaks, key=sum)
    during, at_rest, peak = median(busy[large]), median(idle), own + sum(workers)
    slow, quick, file = median(seconds[large]), median(seconds[small]), len(lessons[large]) / 1e6
    rows = [
        Row(
            f"Small read while {large} MB are learned",
            ms(during),
            f"idle, {ms(at_rest)}",
            during / at_rest,
            "at most",
            2,
        ),
        Row(f"Learning a {large} MB HAR", f"{slow:.2f} s", f"{small} MB, {quick:.2f} s", slow / quick, "at most", 12),
        Row("Peak memory while learning it", f"{peak:.0f} MB", f"the file, {file:.0f} MB", peak / file, "at most", 6),
    ]
    parts = f"Of that peak, {own:.0f} MB were the server's and {sum(workers):.0f} MB the compiler's."
    return Section(rows, [f"{parts} The slowest read meanwhile took {ms(max(busy[large]))}."])
