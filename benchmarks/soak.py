"""Mixed calls on one server, whose memory must stay level and under 1 GiB with all its processes. It needs Linux.

python -m benchmarks.soak [--calls 10000]

Memory is sampled four times a second, with shared pages counted once. The first fifth of the run is the warm-up.
"""

import argparse
import contextlib
import random
import re
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from benchmarks.speed.large_pages import ARTICLE, AS_A_TABLE
from benchmarks.speed.processes import started
from benchmarks.speed.searchers import learn_search, small_site
from tests.support import desk_tasks
from tests.support.desk import open_desk
from tests.support.servers import unbrowse

_CALLERS, _MOST_MIB, _MOST_GROWTH = 4, 1024, 1.1
_SHARES = {"small read": 840, "article": 60, "2 MB table": 5, "download": 50, "write": 40, "browser run": 5}
_AS_A_FILE = {"outcome": [{"from": "get", "fileType": "application/pdf"}], "result": {"from": "get", "file": True}}


def _mebibytes(pid):
    """The server's own, that of all its processes, and that again with the programs' code, which a cap can evict.

    What processes share is counted once.
    """
    held, code = [], 0
    for process in (server := psutil.Process(pid), *server.children(recursive=True)):
        with contextlib.suppress(OSError, KeyError):  # it has ended
            sizes = dict(re.findall(r"(Pss_\w+): +(\d+)", Path(f"/proc/{process.pid}/smaps_rollup").read_text()))
            held.append((int(sizes["Pss_Anon"]) + int(sizes["Pss_Shmem"])) / 1024)
            code += int(sizes["Pss_File"]) / 1024
    return held[0], sum(held), sum(held) + code


def _calls(server, small, large, desk):
    """Each kind's tool, with the inputs for a call's number."""
    visit = {"actions": [{"action": "goto", "value": "/article/20"}]}
    return {
        "small read": (learn_search(server, small), lambda n: {"query": f"kettle{n}"}),
        "article": (server.add(large + ARTICLE, "article"), lambda n: {}),
        "2 MB table": (server.add(f"{large}/table/20000", "table", **AS_A_TABLE), lambda n: {}),
        "download": (server.add(f"{large}/file/4000", "file", **_AS_A_FILE), lambda n: {}),
        "write": (
            desk_tasks.teach(server, desk, desk_tasks.add_note),
            lambda n: {"customer": "Ada Quill", "text": f"n{n}x"},
        ),
        "browser run": (server.add(f"{large}/article/1", "rendered", operation=visit), lambda n: {}),
    }


def measure(folder, count):
    kinds, sizes, is_over = (
        random.Random(1).choices(list(_SHARES), list(_SHARES.values()), k=count),
        [],
        threading.Event(),
    )
    with (
        small_site() as small,
        started("benchmarks.speed.large_site") as (large, _),
        open_desk() as desk,
        unbrowse(folder / "home") as started_server,
        ThreadPoolExecutor(_CALLERS + 1) as pool,
    ):
        server, desk.only_last_token = started_server.with_policy("allow"), False
        calls = _calls(server, small, large, desk)

        def watch():
            while not is_over.wait(0.25):
                sizes.append(_mebibytes(server.process.pid))

        def call(number):
            tool, inputs = calls[kinds[number]]
            return f"{kinds[number]}: {server.run(tool, inputs(number), select=['title']).get('status')}"

        pool.submit(watch)
        try:
            return Counter(pool.map(call, range(count))), sizes
        finally:
            is_over.set()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        endings, sizes = measure(Path(folder), parser.parse_args().calls)
    for ending, count in sorted(endings.items()):
        print(f"{count:7}  {ending}")
    fifths = [sizes[len(sizes) * n // 5 : len(sizes) * (n + 1) // 5] for n in range(5)]
    own, whole = ([round(median(each[part] for each in fifth)) for fifth in fifths] for part in (0, 1))
    _, peak, with_code = map(max, zip(*sizes, strict=True))
    print(f"MiB in each fifth of the run: the server {own}, with its processes {whole}.")
    print(f"The peak was {peak:.0f} MiB, and {with_code:.0f} MiB with the programs' code.")
    has_failures = any(not ending.endswith("succeeded") for ending in endings)
    return has_failures or peak > _MOST_MIB or own[-1] > own[1] * _MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
