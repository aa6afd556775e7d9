"""A small shop with a search page, for the demo."""

from html import escape
from itertools import product

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

_COLOURS = ("Crimson", "Indigo", "Ochre", "Teal")
_GOODS = ("Backpack", "Blanket", "Flask", "Headlamp", "Stove", "Tent")
STOCK = [
    {"name": f"{colour} {good}", "sku": f"CS-{100 + number}", "price": f"{19 + number * 37 % 180}.00"}
    for number, (good, colour) in enumerate(product(_GOODS, _COLOURS))
]
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Camp Supply</title><link rel="icon" href="data:,">
<style>
body {{ margin: 0; color: #22301f; font: 20px/1.5 system-ui, sans-serif }}
header {{ display: flex; justify-content: space-between; padding: 1.2rem 4rem; background: #2f5233 }}
header a {{ color: #fff; font-size: 1.6rem; font-weight: 700; text-decoration: none }}
input, button {{ margin-left: .4rem; padding: .4rem .8rem; border: 0; border-radius: 4px; font: inherit }}
main {{ padding: 1rem 4rem }}
table {{ width: 100%; border-collapse: collapse }}
th, td {{ padding: .9rem; border-bottom: 1px solid #d5ddd2; text-align: left }}
</style>
<header><a href="/">Camp Supply</a>
<form action="/search" role="search"><input type="search" name="q" aria-label="Search the shop" value="{query}">
<button>Search</button></form></header>
<main>{content}</main>
</html>"""


async def _front(request: Request) -> HTMLResponse:
    return HTMLResponse(
        _PAGE.format(query="", content=f"<h1>Welcome</h1><p>We stock {len(STOCK)} things for camping.</p>")
    )


async def _search(request: Request) -> HTMLResponse:
    query = request.query_params.get("q", "")
    hits = [item for item in STOCK if all(word in item["name"].lower() for word in query.lower().split())]
    rows = "".join(f"<tr><td>{item['name']}<td>{item['sku']}<td>{item['price']}" for item in hits)
    listing = f"<table><tr><th>Name<th>SKU<th>Price{rows}</table>" if hits else "<p>We have nothing like that.</p>"
    return HTMLResponse(_PAGE.format(query=escape(query), content=f"<h1>Results</h1>{listing}"))


shop = Starlette(routes=[Route("/", _front), Route("/search", _search)])
