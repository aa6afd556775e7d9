"""Do a lab task through a peer as an agent would that makes no mistake and takes no time to think.

The peer's browser is running and signed in. It takes a snapshot only for a new page's refs and for the answer. Nothing
sleeps between calls, but a peer keeps its own waits, such as Playwright's 500 ms after a click.
"""

import contextlib
import time
from functools import partial

from benchmarks.lab_access import PATIENCE, filled, is_right
from benchmarks.speed.peers import Refused
from benchmarks.speed.snapshots import ref_in


def look_until(peer, find, *, with_text):
    """A snapshot that came too early costs its time, but its characters are not held against the peer."""
    before, deadline, snapshot = peer.characters, time.monotonic() + PATIENCE, ""
    while time.monotonic() < deadline:
        peer.characters = before
        with contextlib.suppress(Refused):  # the page is navigating
            if find(snapshot := peer.snapshot(with_text=with_text)):
                return snapshot
    raise Refused(f"{peer.NAME} never showed what was needed. Its last snapshot:\n{snapshot[:6000]}")


def _follow(peer, start, steps, site, inputs):
    if not (steps and steps[0]["action"] == "goto"):
        peer.goto(site["url"] + filled(start, inputs))
    snapshot = ""
    for step in steps:
        value = site[step["vault"]] if "vault" in step else filled(step.get("value", ""), inputs)
        if step["action"] == "goto":
            peer.goto(site["url"] + value)
        else:
            find = partial(ref_in, step=step, name=filled(step["name"], inputs))
            snapshot = snapshot if find(snapshot) else look_until(peer, find, with_text=False)
            peer.act(step["action"], find(snapshot), value)
        if step["action"] not in ("fill", "select"):  # those leave the refs as they were
            snapshot = ""


def sign_in(peer, task, site):
    demo = task["demo"]
    steps = [step for step in demo["steps"] if step.get("login")]
    _follow(peer, demo["start"], steps, site, demo["inputs"])
    form = partial(ref_in, step=steps[-1], name=steps[-1]["name"])
    look_until(peer, lambda snapshot: "ref=" in snapshot and not form(snapshot), with_text=False)


def do_task(peer, task, case, site):
    """The seconds and the characters of all its calls."""
    peer.seconds = peer.characters = 0
    steps = [step for step in task["demo"]["steps"] if not step.get("login")]
    _follow(peer, task["demo"]["start"], steps, site, case["inputs"])
    look_until(peer, partial(is_right, case=case), with_text=True)
    return peer.seconds, peer.characters
