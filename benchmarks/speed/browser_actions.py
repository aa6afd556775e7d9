"""`browse.act` with its snapshot, against the same action and a snapshot from Playwright's server.

The figure is the mean of the medians of three actions on the demo shop: fill a field, send the form, follow a link.
"""

from collections import defaultdict
from itertools import cycle, islice

from benchmarks.speed.client import Client
from benchmarks.speed.peer_tasks import look_until
from benchmarks.speed.peers import Playwright, running
from benchmarks.speed.report import Row, Section, ms, table
from benchmarks.speed.snapshots import ref_in
from benchmarks.speed.timing import medians, timed
from mcp_server.demo.shop import shop
from tests.support.servers import hosting, unbrowse

CODES = {"tent": "CS-120", "flask": "CS-108", "stove": "CS-116"}


def steps_for(query):
    """Each with a text that the snapshot after it must have."""
    return {
        "Fill a field": ("fill", "searchbox", "Search the shop", query, query),
        "Send the form": ("click", "button", "Search", "", CODES[query]),
        "Follow a link": ("click", "link", "Camp Supply", "", "We stock"),
    }


class OurBrowser:
    def __init__(self, client, url):
        self._client, self._page = client, client.call("unbrowse_browse_open", url=url)["structuredContent"]

    def finish(self, **lesson):
        finished = self._client.call("unbrowse_browse_finish", sessionId=self._page["sessionId"], **lesson)
        return finished["structuredContent"]["capability"]

    def step(self, action, role, name, value):
        ref = next(each["ref"] for each in self._page["elements"] if (each["role"], each["name"]) == (role, name))
        given = {"sessionId": self._page["sessionId"], "action": action, "ref": ref} | (
            {"value": value} if value else {}
        )
        self._page = self._client.call("unbrowse_browse_act", **given)["structuredContent"]
        return str(self._page)


class PeerBrowser:
    def __init__(self, peer, url):
        peer.goto(url)
        self._peer, self._page = peer, peer.snapshot(with_text=True)

    def step(self, action, role, name, value):
        self._peer.act(action, ref_in(self._page, {"role": role}, name), value)
        self._page = self._peer.snapshot(with_text=True)
        return self._page

    def comes_to_show(self, text):
        """A peer may take its snapshot before the next page has come."""
        self._page = look_until(self._peer, lambda page: text in page, with_text=True)
        return True


def measure(options):
    times = {"ours": defaultdict(list), "theirs": defaultdict(list)}
    with (
        hosting(shop) as port,
        unbrowse(options.folder / "home") as server,
        Client(server.url, server.key) as client,
        running(Playwright, options.folder) as peer,
    ):
        url = f"http://127.0.0.1:{port}/"
        ways = {"ours": OurBrowser(client, url), "theirs": PeerBrowser(peer, url)}
        for number, query in enumerate(islice(cycle(CODES), 3 * options.rounds + 1)):
            for label, (*step, wanted) in steps_for(query).items():
                for name, way in ways.items():
                    seconds, page = timed(way.step, *step)
                    assert wanted in page, page
                    times[name][label] += [seconds] if number else []
    ours, theirs = medians(times["ours"]), medians(times["theirs"])
    mean, their_mean = (sum(each.values()) / len(each) for each in (ours, theirs))
    against = f"{Playwright.NAME}, {ms(their_mean)}"
    row = Row("`browse.act` with its snapshot", ms(mean), against, mean / their_mean, "under", 1)
    cells = [(label, ms(ours[label]), ms(theirs[label])) for label in ours]
    return Section([row], [table(("Action", "Unbrowse", Playwright.NAME), cells)])
