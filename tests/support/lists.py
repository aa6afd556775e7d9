"""A list of parts, served in the many ways that sites page one."""

import asyncio
import base64
import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from capabilities.compiler.lesson import Lesson
from capabilities.harness.lint import lint
from capabilities.harness.yaml_format import dump_harness
from capabilities.learning.proof import prove, unproved
from capabilities.learning.proof.trials import TrialRunner
from capabilities.recording.har import read_har
from capabilities.web.messages import Request, Response
from tests.support.hars import SITE, entry, har
from tests.support.in_process import LocalTool
from tests.support.recordings import drafts_of

COUNTS = {"Rivet": 3, "Bolt": 23, "Washer": 12, "Dowel": 10, "Shim": 5, "Cotter": 2}
NAMES = [f"{kind} {size} mm" for kind, count in COUNTS.items() for size in range(10, 10 + count)]
FEED = "query Parts($q: String, $after: String) { parts(q: $q, after: $after) { nodes { id name } } }"


def named(word):
    return [name for name in NAMES if word.lower() in name.lower()]


def names_in(result):
    rows = next(result[key] for key in ("items", "hits", "parts") if key in result)
    return [row.get("name") or row["title"] for row in (rows["nodes"] if isinstance(rows, dict) else rows)]


@dataclass
class Parts:
    """`way` is how the list goes on, and `past` what a page after the last gives."""

    way: str
    past: str = "empty"
    size: int = 5
    total: str = ""
    """The name of the field or header with the count, or the words that follow it on a page."""
    has_search: bool = True
    pinned: tuple[str, ...] = ()
    names: list[str] = field(default_factory=lambda: list(NAMES))
    log: list[Request] = field(default_factory=list)

    @property
    def is_html(self):
        return self.way.startswith("html")

    async def send(self, request):
        self.log.append(request)
        status, headers, body = self.answer(request.url, json.loads(request.body) if request.body else None)
        kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        return Response(request.url, status, (("content-type", kind), *headers.items()), text.encode())

    def visit(self, url, body=None):
        """An entry for a HAR."""
        status, headers, answer = self.answer(SITE + url, body)
        return entry(url, answer, "POST" if body else "GET", body, status, response_headers=headers)

    def search(self, word):
        if self.way == "graphql":
            return self.visit("/graphql", {"query": FEED, "variables": {"q": word}})
        if self.way == "body":
            return self.visit("/parts/search", {"q": word, "seite": 1})
        return self.visit(f"/parts?q={word}" + ("&blatt=1" if self.way == "sent" else ""))

    def taught(self, *entries, is_proved=True, effect=None, **inputs):
        drafts = drafts_of(read_har(har(*entries)), Lesson(inputs, effect=effect))
        trials = TrialRunner(self.send)
        harness = (asyncio.run(prove(drafts, trials)) if is_proved else unproved(drafts, "off")).harness
        assert lint(harness) == [], dump_harness(harness)
        self.experiments = trials.log.entries
        return LocalTool(harness, self.send)

    def answer(self, url, body):
        path, asked = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        asked |= (body or {}).get("variables", body or {})
        if path.endswith("/order"):
            return 200, {}, {"ok": True}
        if path.startswith("/part/"):
            name = self.names[int(path.rpartition("/")[2]) - 700]
            shown = f"<title>{name}</title><main><h1>{name}</h1><p>It is kept in the store.</p></main>"
            return 200, {}, shown if self.is_html else {"name": name, "isKept": True}
        word = asked.get("q", "") if self.has_search else ""
        found = [name for name in self.names if word.lower() in name.lower()]
        start = self._start(path, asked)
        if start and start >= len(found):
            if self.past.isdecimal():
                return int(self.past), {}, {"error": "no such page"}
            last = (len(found) - 1) // self.size * self.size
            start = {"clamp": last, "wrap": 0}.get(self.past, start)
        size = len(found) if "all" in asked else self.size
        shown, has_more = [*self.pinned, *found[max(start, 0) : start + size]], start + size < len(found)
        rows = [{"id": 700 + self.names.index(name), "name": name} for name in shown]
        if self.is_html:
            return 200, {}, self._page(word, rows, start, len(found), has_more)
        return self._data(word, rows, start, len(found), has_more)

    def _start(self, path, asked):
        if self.way in ("capped", "html_capped"):
            return 0
        if cursor := asked.get("cursor") or asked.get("after") or asked.get("nach"):
            return int(base64.b64decode(cursor)[3:])
        if "/seite/" in path:
            return (int(path.rpartition("/")[2]) - 1) * self.size
        if self.way in ("offset", "html_offset"):
            return int(asked.get("offset", asked.get("ab", 0)))
        first = int(self.way not in ("from_zero", "html_from_zero"))
        name = "blatt" if self.is_html or self.way in ("sent", "echoed") else "seite" if self.way == "body" else "page"
        return (int(asked.get(name, first)) - first) * self.size

    def _data(self, word, rows, start, count, has_more):
        cursor = base64.b64encode(b"at:%d" % (start + self.size)).decode() if has_more else None
        url = f"{SITE}/parts?" + urlencode({"q": word, "page": start // self.size + 2}) if has_more else None
        if self.way == "graphql":
            info = {"hasNextPage": has_more, "endCursor": cursor or "ZW5k"}
            return 200, {}, {"data": {"parts": {"nodes": rows, "pageInfo": info}}}
        if self.way == "header":
            headers = {"link": f'<{url}>; rel="next"'} if url else {}
            return 200, headers | ({self.total: str(count)} if self.total else {}), rows
        extras = {
            "cursor": {"next_cursor": cursor},
            "link": {"folgeseite": url},
            "echoed": {"blatt": start // self.size + 1},
            "flag": {"mehr": has_more},
        }
        counted = {"count": len(rows)} | ({self.total: count} if self.total else {})
        return 200, {}, {"hits": rows, **counted, **extras.get(self.way, {})}

    def _page(self, word, rows, start, count, has_more):
        def link(label, **more):
            return f'<a href="/parts?{urlencode({"q": word} | more)}">{label}</a> '

        at, pages = start // self.size + 1, range(1, -(-count // self.size) + 1)
        numbers = "".join(f"<b>{n}</b> " if n == at else link(n, blatt=n) for n in pages if len(pages) > 1)
        onward = {
            "html_arrow": link("&gt;", blatt=at + 1) + link("&gt;&gt;", blatt=len(pages)),
            "html_word": link("Tovább", blatt=at + 1),
            "html_from_zero": link("→", blatt=at),
            "html_offset": link("Tovább", ab=start + self.size),
            "html_cursor": link("&gt;", nach=base64.b64encode(b"at:%d" % (start + self.size)).decode()),
            "html_path": f'<a href="/parts/seite/{at + 1}?q={word}">Tovább</a>',
            "html_forgetful": f'<a rel=next href="/parts?blatt={at + 1}">Next</a>',
        }
        pager = onward.get(self.way, "") if has_more else ""
        if self.way == "html_numbers":
            pager = numbers + (link("Show all", all=1) if has_more else "")
        form = f'<form role=search><input type=search name=q value="{word}"></form>' if self.has_search else ""
        body = "".join(f'<tr><td><a href="/part/{row["id"]}">{row["name"]}</a><td>S{row["id"]}' for row in rows)
        table = f"<table><thead><tr><th>{link('Name', o=2)}<th>Shelf</thead><tbody>{body}</tbody></table>"
        counted = f"<p class=sum>{count} {self.total}</p>" if self.total else ""
        traps = link("Leeren", leeren=1) + link("Delete", delete=2)
        return f"<title>Parts</title><main>{form}{table}<p>{pager}</p>{counted}<p>{traps}</p></main>"
