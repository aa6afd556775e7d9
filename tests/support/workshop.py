"""A workshop's parts, on pages whose scripts do things that one recording cannot show. It counts every write."""

import contextlib
import json
from html import escape

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.routing import Route

from tests.support.servers import hosting

PARTS = {
    "Brass Hinge": ("north shelf", "", "Polished yearly, fits cabinet doors"),
    "Oak Dowel": ("cellar crate", "glue sparingly", "Turned green, shrinks overnight slightly"),
    "Iron Latch": ("yard bucket", "oil monthly", "Forged locally, rusts without grease"),
    "Copper Rivet": ("attic drawer", "anneal first", "Sold loose, peens flat easily"),
}
# The script works these out in ways that no compiler could guess.
BIN_OF = "(name) => [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0)"
PACKED_HINT = "form.packed.value = [...form.dataset.hint].reverse().join('')"
SENT_BY_SCRIPT = {
    "slugged": """form.onsubmit = () => form.append(Object.assign(document.createElement('input'),
      {type: 'hidden', name: 'key',
       value: form.place.value.toLowerCase().replace("'", '').match(/\\p{L}+/gu).join('-')}))""",
    "mirrored": "form.onsubmit = () => { form.place.value = [...form.place.value].reverse().join('') }",
    "signed": """form.onsubmit = () => form.append(Object.assign(document.createElement('input'),
      {type: 'hidden', name: 'signature', value: btoa([...form.place.value].reverse().join('k9') + 'Zq7x')}))""",
}


def page(title, body):
    return HTMLResponse(f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>")


class Workshop:
    def __init__(self):
        self.parts = {
            number: {"name": name, "place": place, "hint": hint, "story": story}
            for number, (name, (place, hint, story)) in enumerate(PARTS.items(), 101)
        }
        self.opened, self.writes, self.url = [], [], ""
        self.app = Starlette(
            routes=[
                Route("/{way}/", self.index),
                Route("/api/bins/{bin:int}", self.bin),
                Route("/{way}/{number:int}", self.part, methods=["GET", "POST"]),
                Route("/{way}/{number:int}/sure", self.sure, methods=["GET", "POST"]),
            ]
        )

    def named(self, name):
        return next(part for part in self.parts.values() if part["name"] == name)

    async def index(self, request):
        rows = (
            f"<tr><td><a href='{number}'>{part['name']}</a></td><td>{escape(part['place'])}</td></tr>"
            for number, part in self.parts.items()
        )
        return page("Parts", f"<table><tr><th>Part</th><th>Place</th></tr>{''.join(rows)}</table>")

    async def bin(self, request):
        found = (p for p in self.parts.values() if sum(map(ord, p["name"])) == request.path_params["bin"])
        return JSONResponse({"story": next(found)["story"]})

    async def part(self, request):
        way, part = request.path_params["way"], self.parts.get(request.path_params["number"])
        if part is None:
            return HTMLResponse(page("Hier ist leider nichts", "<p>Versuchen Sie eine andere Nummer</p>").body, 404)
        if request.method == "POST":
            return self.save(way, part, await request.form(), request)
        self.opened.append(part["name"])
        if way == "plain":
            return page(part["name"], f"<p>{part['story']}</p>")
        if way == "scripted":
            fetch = f"fetch('/api/bins/' + ({BIN_OF})({json.dumps(part['name'])})).then((answer) => answer.json())"
            show = ".then((bin) => (document.querySelector('#story').textContent = bin.story))"
            return page(part["name"], f"<p>{part['place']}</p><p id=story></p><script>{fetch}{show}</script>")
        packed = way == "packed"
        hint = "<input type=hidden name=packed>" if packed else f"<input name=hint value='{part['hint']}'>"
        script = f"<script>const form = document.forms[0]; {PACKED_HINT}</script>" if packed else ""
        if way in SENT_BY_SCRIPT:
            script = f"<script>const form = document.forms[0]; {SENT_BY_SCRIPT[way]}</script>"
        place = f"<label>Place <input name=place value='{escape(part['place'])}'></label>"
        form = f"<form method=post data-hint='{part['hint']}'>{place}{hint}<button>Save</button></form>"
        return page(part["name"], form + script)

    def save(self, way, part, form, request):
        self.writes.append((part["name"], dict(form)))
        if way == "twice":
            part["wanted"] = form["place"]
            return RedirectResponse(f"{request.url.path}/sure", 303)
        place = form["place"][::-1] if way == "mirrored" else form["place"]
        part.update(place=place, hint=form["packed"][::-1] if way == "packed" else form["hint"])
        return RedirectResponse(f"/{way}/" + "?saved=1" * (way == "signed"), 303)

    async def sure(self, request):
        part = self.parts[request.path_params["number"]]
        if request.method == "GET":
            return page(
                "Move it?", "<form method=post><input type=hidden name=sure value=yes><button>Move</button></form>"
            )
        self.writes.append((part["name"], {"sure": "yes"}))
        part["place"] = part.pop("wanted")
        return RedirectResponse("/twice/", 303)


@contextlib.contextmanager
def open_workshop():
    workshop = Workshop()
    with hosting(workshop.app) as port:
        workshop.url = f"http://127.0.0.1:{port}"
        yield workshop
