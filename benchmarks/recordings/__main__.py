"""Compare what two commits compile from recordings of the lab's applications.

    python -m benchmarks.recordings make [SITE_OR_TASK...]    # record each task as a trace and as a HAR
    python -m benchmarks.recordings compare OLD [NEW]         # NEW is the working tree unless it is given

The recordings hold the applications' code, so they stay in a cache that git ignores.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.recordings.comparison import compare
from benchmarks.recordings.recorder import make

CACHE = Path(__file__).with_name("cache")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("make").add_argument("only", nargs="*", metavar="SITE_OR_TASK", help="default: every task")
    comparing = commands.add_parser("compare")
    comparing.add_argument("old", help="a commit")
    comparing.add_argument("new", nargs="?", help="a commit; default: the working tree")
    arguments = parser.parse_args()
    if arguments.command == "make":
        return make(CACHE, arguments.only)
    return compare(CACHE, arguments.old, arguments.new)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
