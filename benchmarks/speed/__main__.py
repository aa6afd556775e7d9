"""Measure the server beside its peers and its floor, and print a table. It needs Linux. See docs/speed.md.

The sides of a row take turns in one run, every answer is checked, and the figures are medians. The server's checks, its
ledger and the commit to disk are on, and the limit on a key's requests is off. The client, the sites and the servers
share the machine. The command fails if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import (
    browser_actions,
    characters,
    distant_site,
    full_store,
    lab_reads,
    large_har,
    large_pages,
    memory,
    small_reads,
)
from benchmarks.speed.options import APPS, Options
from benchmarks.speed.report import print_report

ROWS = {
    "small": small_reads.one_client,
    "throughput": small_reads.many_clients,
    "lab": lab_reads.measure,
    "characters": characters.measure,
    "act": browser_actions.measure,
    "distant": distant_site.measure,
    "pages": large_pages.measure,
    "har": large_har.measure,
    "memory": memory.measure,
    "store": full_store.measure,  # last, since the disk is busy for a while afterwards
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; default: all")
    parser.add_argument("--apps", nargs="+", default=APPS, metavar="APP", help="the lab's applications or tasks")
    parser.add_argument("--rounds", type=int, default=3, help="for whatever takes seconds; default: 3")
    parser.add_argument("--no-peers", action="store_true", help="compare the lab with the floor alone")
    parser.add_argument("--trial", action="store_true", help="a tenth of the calls and sizes, to try the command")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if given.rounds < 1:
        parser.error("--rounds is at least 1")
    sections = []
    try:
        for name in (name for name in ROWS if name in (given.rows or ROWS)):
            began = time.monotonic()
            with tempfile.TemporaryDirectory(prefix="speed-") as folder:
                sections.append(
                    ROWS[name](Options(Path(folder), given.apps, given.rounds, given.no_peers, given.trial))
                )
            print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
    finally:  # a row that breaks does not cost those before it
        print_report(sections)
    return not all(row.is_met for section in sections for row in section.rows)


sys.exit(main())
