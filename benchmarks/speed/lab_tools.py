"""A lab task as a learned tool, and as the same requests from the floor."""

import html
from dataclasses import dataclass

from benchmarks.lab_access import is_right, teach_task
from benchmarks.speed.client import Client, text_in
from benchmarks.speed.logging_proxy import tapping
from benchmarks.speed.selection import selection_for
from benchmarks.speed.timing import timed
from capabilities.codecs.json import NOT_JSON, parse_json
from capabilities.codecs.tree import as_text
from tests.support.servers import unbrowse


@dataclass(frozen=True)
class LabTool:
    task: dict
    name: str
    selection: list[str]
    plans: dict[str, list[dict]]
    """The requests of each replay."""

    def case(self, turn):
        return self.task["replays"][turn % len(self.task["replays"])]

    def plan(self, turn):
        return list(self.plans)[turn % len(self.plans)]

    def call(self, client, turn, **options):
        """The seconds and the characters of one call."""
        case = self.case(turn)
        seconds, result = timed(client.call, self.name, **case["inputs"], **options)
        run = result["structuredContent"]
        assert run.get("verified") and run["via"] == "http" and is_right(as_text(run["result"]), case), run
        assert run["cost"]["calls"] == len(self.plans[self.plan(turn)]), "the floor would make other requests"
        return seconds, len(text_in(result))

    def call_floor(self, client, turn, body):
        """The seconds, or None if that response does not hold the answer."""
        seconds, result = timed(client.call, "fetch", plan=self.plan(turn), body=body)
        data = parse_json(text := text_in(result))
        shown = html.unescape(text) if data is NOT_JSON else as_text(data)
        return seconds if all(each in shown for each in self.case(turn)["expect"]) else None

    def answering_body(self, client):
        places = range(-1, -len(self.plans[self.plan(0)]) - 1, -1)
        return next(place for place in places if self.call_floor(client, 0, place))


def teach_all(home, tasks, site):
    """On a server that is stopped afterwards, since its requests go through the tap."""
    with tapping() as (proxy, requests), unbrowse(home, upstream_proxy=proxy) as server:
        if site["password"]:
            login = {part: site[part] for part in ("username", "password") if site[part]}
            server.rest("POST", "/accounts/connections", json={"origin": site["url"], **login}).raise_for_status()
        names = [teach_task(server, task, site) for task in tasks]
        with Client(server.url, server.key) as client:
            return [_tapped(client, task, name, requests) for task, name in zip(tasks, names, strict=True)]


def _tapped(client, task, name, requests):
    shown = client.call(name, **task["demo"]["inputs"])["structuredContent"]
    assert shown.get("verified"), shown
    plans = {}
    for number, case in enumerate(task["replays"]):
        requests.clear()
        client.call(name, **case["inputs"])
        plans[f"{task['id']} {number}"] = list(requests)
    return LabTool(task, name, selection_for(shown["result"], task["demo"]["expect"]), plans)
