"""A stock list with pages, filters and an edit form. A test can change how it draws them."""

from dataclasses import dataclass, field
from html import escape
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

TOWNS = ("Dunwick", "Elm & Ford", "Kirk")
KINDS = ("Kettle", "Ladle", "Teapot", "Trowel")
PAGE_SIZE = 10


def item(number):
    name = f"{KINDS[number % 4]} {chr(65 + number % 26)}{number}"
    return {"id": number, "name": name, "town": TOWNS[number % 3], "price": 100 + 7 * number, "note": "", "sold": False}


@dataclass
class Stockroom:
    items: list = field(default_factory=lambda: [item(number) for number in range(1, 96)])
    price_heading: str = "Price"
    shows_prices: bool = True
    cursor_key: str = "nextCursor"
    price_heading_for: dict = field(default_factory=dict)
    advertised: list = field(default_factory=list)
    has_decimal_commas: bool = False
    fails_from_page: int = 0
    ignores_notes: bool = False
    posts: list = field(default_factory=list)
    url: str = ""

    def matching(self, query="", town=""):
        return [each for each in self.items if query.lower() in each["name"].lower() and town in ("", each["town"])]

    def records(self, *names, **filters):
        return [{name: each[name] for name in names} for each in self.matching(**filters)]

    def __call__(self, asked):
        parts = asked.path.strip("/").split("/")
        if parts == ["api"]:
            start, found = int(asked.query.get("offset", 0)), self.matching(asked.query.get("q", ""))
            return {"total": len(found), "rows": found[start : start + PAGE_SIZE] + self.advertised}
        if parts == ["feed"]:
            start, found = int(asked.query.get("cursor", "at-0")[3:]), self.matching(asked.query.get("q", ""))
            following = f"at-{start + PAGE_SIZE}" if start + PAGE_SIZE < len(found) else None
            return {"rows": found[start : start + PAGE_SIZE], self.cursor_key: following}
        if parts[0] == "items" and (found := [each for each in self.items if str(each["id"]) == parts[1]]):
            return self._save(found[0], asked) if asked.method == "POST" else self._form(found[0])
        return self._list(asked.query) if parts == [""] else None

    def _list(self, query):
        number, word, town = int(query.get("page", 1)), query.get("q", ""), query.get("town", "")
        if 0 < self.fails_from_page <= number:
            return Response("Down for now", 500)
        found = self.matching(word, town)
        rows = "".join(self._row(each) for each in found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE])
        following = escape(urlencode({**query, "page": number + 1}))
        more = f"<a rel=next href='/?{following}'>Next</a>" if number * PAGE_SIZE < len(found) else ""
        price = f"<th>{self.price_heading_for.get(word, self.price_heading)}</th>" * self.shows_prices
        return f"""<!doctype html><html lang=de><title>Stock</title>
            <form action=/><label>Search <input name=q value="{escape(word)}"></label><button>Go</button></form>
            <form action=/><input type=hidden name=q value="{escape(word)}">
            <label>Town <input name=town value="{escape(town)}"></label><button>Filter</button></form>
            <main><h1>Stock</h1><table class=stock><thead><tr><th>Name</th><th>Town</th>{price}</tr></thead>
            <tbody>{rows}</tbody></table>{"" if found else "<p>Nothing is in stock.</p>"}{more}</main>"""

    def _row(self, each):
        price = f"<td>{each['price']},00 €</td>" * self.shows_prices
        link = f"<a href=/items/{each['id']}>{escape(each['name'])}</a>"
        return f"<tr><td>{link}</td><td>{escape(each['town'])}</td>{price}</tr>"

    def _form(self, each):
        towns = "".join(
            f"<option value={n} {'selected' * (t == each['town'])}>{escape(t)}" for n, t in enumerate(TOWNS)
        )
        price = f"{each['price']:.2f}".replace(".", ",") if self.has_decimal_commas else each["price"]
        return f"""<!doctype html><html lang=en><title>Item</title><main><h1>{escape(each["name"])}</h1>
            <form method=post><label>Price <input name=price value={price}></label>
            <label>Note <input name=note value="{escape(each["note"])}"></label>
            <label>Town <select name=town>{towns}</select></label>
            <label>Sold <input type=checkbox name=sold {"checked" * each["sold"]}></label>
            <button>Save</button></form></main>"""

    def _save(self, each, asked):
        form = asked.form
        self.posts.append(form)
        price = (
            float(form["price"].replace(".", "").replace(",", ".")) if self.has_decimal_commas else int(form["price"])
        )
        each |= {"price": price, "town": TOWNS[int(form["town"])], "sold": "sold" in form}
        each["note"] = each["note"] if self.ignores_notes else form["note"]
        return RedirectResponse(asked.path, 303)
