"""Teach a task on each of many generated sites, and judge the tools by what the sites know.

python -m benchmarks.generated --seeds 0-499
python -m benchmarks.generated --seeds 0-199 --only task=edit --only taught=har
python -m benchmarks.generated --seeds 17 --detail
"""

import argparse
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.generated import report
from benchmarks.generated.features import draw
from benchmarks.generated.trial import Trial
from tests.support import servers


def seeds(text: str) -> list[int]:
    spans = [span.split("-") for span in text.split(",")]
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=seeds, default="0-499", help="such as 0-99 or 3,17")
    parser.add_argument("--only", action="append", default=[], metavar="FEATURE=VALUE", help="skip the other seeds")
    parser.add_argument("--taught", choices=("browser", "har"), help="teach this way, whatever the seed says")
    parser.add_argument("--command", help="the program that has a `serve` subcommand; default: this checkout")
    parser.add_argument("--jobs", type=int, default=3, help="sites at a time")
    parser.add_argument("--detail", action="store_true", help="print each harness, its notes, requests and runs")
    arguments = parser.parse_args()
    sites = [draw(seed) for seed in arguments.seeds]
    if arguments.taught:
        sites = [replace(each, taught=arguments.taught) for each in sites]
    sites = [each for each in sites if set(arguments.only) <= set(map("=".join, each.main().items()))]
    if not sites:
        parser.error("no seed has those features")
    if arguments.command:
        servers.UNBROWSE = shlex.split(arguments.command)
    outcomes = []
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.unbrowse(Path(folder, "home"), site_rate=0) as server,
        ThreadPoolExecutor(arguments.jobs) as pool,
    ):
        for outcome in pool.map(lambda features: Trial(server, features).run(), sites):
            if arguments.detail:
                print(report.detail(outcome))
            print(report.line(outcome), flush=True)
            outcomes.append(replace(outcome, log=[]))
        if len(outcomes) > 1:
            print(f"\n{report.by_feature(outcomes)}\n\n{report.totals(outcomes)}")
    return 1 if any(outcome.faults for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
