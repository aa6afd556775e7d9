"""The lab's reads: a learned tool against the floor and the peers, one application at a time.

These are the read tasks that run over HTTP. Each is taught once and called with other inputs. A proxy notes the tool's
requests beforehand, cookies and control requests included, and the floor sends those.
"""

import contextlib
import sys
from collections import defaultdict
from statistics import median

from benchmarks.lab_access import http_reads, running_app
from benchmarks.speed.client import Client
from benchmarks.speed.lab_tools import teach_all
from benchmarks.speed.peer_tasks import do_task, sign_in
from benchmarks.speed.peers import AgentBrowser, Playwright, running
from benchmarks.speed.report import Row, Section, ms, table
from benchmarks.speed.searchers import floor_of
from benchmarks.speed.timing import medians
from tests.support.servers import unbrowse

_CALLS_A_ROUND = 12
_PLAYWRIGHTS_CHARACTERS = f"{Playwright.NAME} characters"


def measure(options):
    if not (tasks := http_reads(options.apps)):
        sys.exit("No read task of the lab matches --apps.")
    figures = {}
    for app in dict.fromkeys(task["site"] for task in tasks):
        (folder := options.folder / app).mkdir()
        figures |= _on_app(app, [task for task in tasks if task["site"] == app], folder, options)
    return _section(figures, options)


def _on_app(app, tasks, folder, options):
    figures = {}
    with running_app(app) as site, contextlib.ExitStack() as stack:
        tools = teach_all(folder / "home", sorted(tasks, key=lambda task: task["needs_login"]), site)
        server = stack.enter_context(unbrowse(folder / "home"))
        floor, _ = stack.enter_context(floor_of({k: v for tool in tools for k, v in tool.plans.items()}, folder))
        kinds = () if options.no_peers else (Playwright, AgentBrowser)
        peers, is_signed_in = [stack.enter_context(running(kind, folder)) for kind in kinds], False
        for tool in tools:
            for peer in peers:
                if tool.task["needs_login"] and not is_signed_in:
                    sign_in(peer, tool.task, site)
                if tool is tools[0]:  # starts the browser, and fills its cache
                    do_task(peer, tool.task, tool.task["demo"], site)
                    peer.goto("about:blank")
            is_signed_in |= tool.task["needs_login"]
            with Client(floor) as to_floor:
                figures[tool.task["id"]] = _of_task(tool, site, server, to_floor, peers, options.rounds)
            print(f"{tool.task['id']} is done", file=sys.stderr)
    return figures


def _of_task(tool, site, server, to_floor, peers, rounds):
    samples, body = defaultdict(list), tool.answering_body(to_floor)
    for number in range(rounds):
        with Client(server.url, server.key) as to_ours:
            # These two also open the connections to the site again, after the peers' turn.
            samples["selected"].append(tool.call(to_ours, number, select=tool.selection)[1])
            tool.call_floor(to_floor, number, body)
            samples["characters"].append(tool.call(to_ours, number)[1])
            for turn in range(_CALLS_A_ROUND):
                samples["floor"].append(tool.call_floor(to_floor, turn, body))
                samples["ours"].append(tool.call(to_ours, turn)[0])
        for peer in peers:
            seconds, characters = do_task(peer, tool.task, tool.case(number), site)
            peer.goto("about:blank")  # a page that keeps polling would slow the next way down
            samples[peer.NAME].append(seconds)
            samples[f"{peer.NAME} characters"].append(characters)
    assert all(samples["floor"]), f"the floor missed an answer to {tool.task['id']}"
    return medians(samples)


def _section(figures, options):
    def middle(name):
        return median(each[name] for each in figures.values())

    def ratio(one, other):
        return median(each[one] / each[other] for each in figures.values())

    what, ours = f"Lab read, median of {len(figures)} tasks", ms(middle("ours"))
    rows = [Row(what, ours, f"the floor, {ms(middle('floor'))}", ratio("ours", "floor"), "at most", 1.25)]
    times, counts = (
        {"Unbrowse": "ours", "The floor": "floor"},
        {"Characters": "characters", "With `select`": "selected"},
    )
    if not options.no_peers:
        for name, target in ((Playwright.NAME, 30), (AgentBrowser.NAME, 10)):
            against = f"{name}, {ms(middle(name))}"
            rows.append(Row("The same, times faster", ours, against, ratio(name, "ours"), "at least", target))
            times[name] = name
        against = f"{Playwright.NAME}, {middle(_PLAYWRIGHTS_CHARACTERS):,.0f}"
        for label, name, most in (
            ("Characters of a read with no `outputs`", "characters", 1 / 3),
            ("With `select`", "selected", 0.1),
        ):
            rows.append(
                Row(label, f"{middle(name):,.0f}", against, ratio(name, _PLAYWRIGHTS_CHARACTERS), "at most", most)
            )
        counts[_PLAYWRIGHTS_CHARACTERS] = _PLAYWRIGHTS_CHARACTERS
    cells = [
        (task, *(ms(each[name]) for name in times.values()), *(f"{each[name]:,.0f}" for name in counts.values()))
        for task, each in figures.items()
    ]
    return Section(rows, [table(("Task", *times, *counts), cells)])
