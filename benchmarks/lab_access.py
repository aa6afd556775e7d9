"""The lab's modules, which import each other by their bare names, and its idea of a right answer."""

import contextlib
import sys

from scripts.environment import ROOT

sys.path.append(str(ROOT / "benchmarks" / "lab"))

import teach
from lab import ROOT as LAB
from server import Refused, Server
from tasks import PATIENCE, count, down, filled, load, up

__all__ = [
    "LAB",
    "PATIENCE",
    "Refused",
    "Server",
    "count",
    "filled",
    "http_reads",
    "is_right",
    "load",
    "running_app",
    "teach",
    "teach_task",
]


def http_reads(only):
    return [task for task in load(only) if task["kind"] == "read" and not task.get("browser_only")]


@contextlib.contextmanager
def running_app(name):
    try:
        yield up(name)
    finally:
        down(name)


def teach_task(server, task, site):
    """Returns the tool's name."""
    capability = teach.by_browser(Server(server.url, server.key, server.home), task, site)
    return server.rest("GET", f"/learned/{capability}").json()["tool"]


def is_right(text, case):
    text = " ".join(text.split())
    return all(each in text for each in case["expect"]) and not any(each in text for each in case.get("reject", []))
