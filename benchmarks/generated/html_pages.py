"""The markup of a server-rendered site."""

from html import escape
from urllib.parse import quote, urlencode

from benchmarks.generated.messages import Response
from benchmarks.generated.paging import position, position_name
from benchmarks.generated.sessions import USERNAME, Session
from benchmarks.generated.store import BLANK, Page, Store

COLUMNS = ("code", "place", "status")
DETAILS = (*COLUMNS, "serial", "category", *BLANK)


class Pages:
    def __init__(self, store: Store, session: Session):
        self.store, self.session, self.features = store, session, store.features
        self.text, self.name = store.features.text, store.features.name

    def path(self, *segments: object) -> str:
        return "/" + "/".join(quote(str(each)) for each in (self.name("items"), *segments))

    def second_id(self, record: dict) -> object:
        return record["ref" if self.features.second_id else "id"]

    def page(self, title: str, main: str, status: int = 200) -> Response:
        links = f'<a href="{self.path()}">{self.text("items")}</a> '
        links += f'<a href="{self.path(self.name("new"))}">{self.text("new")}</a>'
        if self.session.is_signed_in:
            links += f' <span>{USERNAME}</span> <a href="/{self.name("sign_out")}">{self.text("sign_out")}</a>'
        flash, self.session.flash = self.session.flash, ""
        script = '<script src="/static/site.js"></script>' if self.features.task in ("part", "job") else ""
        return Response(
            f'<!doctype html><html lang="{self.features.language}"><head><meta charset="utf-8">'
            f"<title>{escape(title)} | {self.text('site')}</title></head><body><header><nav>{links}</nav></header>"
            f"<main><h1>{escape(title)}</h1>{flash}{main}</main>"
            f"<footer>{self.text('site')} 4.2</footer>{script}</body></html>",
            status,
        )

    def error(self, message: str) -> str:
        return f'<div class="alert alert-danger" role="alert">{escape(self.text(message))}</div>'

    def success(self, record: dict) -> str:
        return f'<div class="alert alert-success">{escape(self.text("saved").format(record["name"]))}</div>'

    def form(self, action: str, fields: str, button: str, is_multipart: bool = False) -> str:
        if self.features.token != "none":
            fields = self.hidden(self.name("token"), self.session.issue_token()) + fields
        encoding = ' enctype="multipart/form-data"' if is_multipart else ""
        return f'<form method="post" action="{action}"{encoding}>{fields}<button>{self.text(button)}</button></form>'

    def hidden(self, name: str, value: object) -> str:
        return f'<input type="hidden" name="{name}" value="{escape(str(value))}">'

    def labelled(self, key: str, control: str) -> str:
        return f'<p><label for="f-{key}">{self.text(key)}</label> {control}</p>'

    def input(self, key: str, value: object = "", kind: str = "text", name: str = "") -> str:
        control = f'<input id="f-{key}" type="{kind}" name="{name or self.name(key)}" value="{escape(str(value))}">'
        return self.labelled(key, control)

    def select(self, key: str, options: dict, chosen: object) -> str:
        html = "".join(
            f'<option value="{value or ""}"{" selected" if value == chosen else ""}>{label}</option>'
            for value, label in options.items()
        )
        return self.labelled(key, f'<select id="f-{key}" name="{self.name(key)}">{html}</select>')

    def checkbox(self, name: str, value: str, label: str, is_checked: bool) -> str:
        checked = " checked" if is_checked else ""
        return f'<label><input type="checkbox" name="{name}" value="{escape(value)}"{checked}> {escape(label)}</label>'

    def sign_in_form(self) -> str:
        fields = self.input("username", name="username") + self.input("password", kind="password", name="password")
        return self.form(f"/{self.name('sign_in')}", fields, "sign_in")

    def search_form(self, term: str) -> str:
        if self.features.task == "job":
            return self.form(f"/{self.name('reports')}", self.input("subject", name=self.name("query")), "report")
        field = self.input("query", term, "search")
        return f'<form action="{self.path()}" role="search">{field}<button>{self.text("find")}</button></form>'

    def shown(self, record: dict, key: str) -> str:
        value = record[key]
        match key:
            case "status":
                value = self.text(value)
            case "category":
                value = self.store.categories[value]
            case "owner":
                value = self.store.owners.get(value, "")
            case "urgent":
                value = self.text("checked" if value else "unchecked")
            case "tags":
                value = ", ".join(value)
        return escape(str(value)).replace("\n", "<br>")

    def removal(self, record: dict) -> str:
        verb = self.features.removal_verb
        if record["status"] != "active":
            return ""
        target = self.path(self.second_id(record), self.name(verb))
        if self.features.removal == "post":
            return self.form(target, "", verb)
        if self.features.removal == "get_link" and self.features.token != "none":
            target += "?" + urlencode({self.name("token"): self.session.issue_token()})
        return f'<a href="{target}">{self.text(verb)}</a>'

    def rows(self, records: list[dict]) -> str:
        if not records:
            return f'<p class="empty">{self.text("nothing")}</p>'
        html = ""
        for record in records:
            link = f'<a href="{self.path(record["id"])}">{escape(record["name"])}</a>'
            action = self.removal(record) if self.features.removal_in_row else ""
            if self.features.layout == "table":
                cells = [link, *(self.shown(record, key) for key in COLUMNS), action]
                html += "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
            else:
                facts = "".join(f'<p class="{self.name(key)}">{self.shown(record, key)}</p>' for key in COLUMNS)
                html += f'<div class="card"><h3>{link}</h3>{facts}{action}</div>'
        if self.features.layout == "cards":
            return f'<div class="cards">{html}</div>'
        head = "".join(f"<th>{self.text(key)}</th>" for key in ("name", *COLUMNS))
        return f"<table><thead><tr>{head}<th></th></tr></thead><tbody>{html}</tbody></table>"

    def pager(self, term: str, page: Page) -> str:
        features, size = self.features, self.features.page_size
        if features.paging in ("none", "capped") or page.total <= size:
            return ""

        def link(start: int, label: object, rel: str = "") -> str:
            query = {self.name("query"): term} if term else {}
            if start or features.names_first_page:
                query[position_name(features)] = position(features, start)
            return f'<a href="{self.path()}?{escape(urlencode(query))}"{rel}>{label}</a>'

        links = [link(max(page.start - size, 0), self.text("previous"))] if page.start else []
        if features.paging == "page" and features.total:
            for number, start in enumerate(range(0, page.total, size), 1):
                links.append(f"<strong>{number}</strong>" if start == page.start else link(start, number))
        if page.next_start:
            links.append(link(page.next_start, self.text("next"), ' rel="next"' if features.paging == "link" else ""))
        return f'<div class="pages">{" ".join(links)}</div>'

    def listing(self, term: str, page: Page) -> Response:
        main = self.search_form(term) + (self.error("partial") if page.is_partial else "")
        if self.features.total:
            main += f'<p class="count">{self.text("total").format(page.total)}</p>'
        return self.page(self.text("items"), main + self.rows(page.rows) + self.pager(term, page))

    def details(self, record: dict) -> Response:
        keys = [key for key in DETAILS if record[key] or self.features.blanks != "omitted"]
        main = "".join(f"<dt>{self.text(key)}</dt><dd>{self.shown(record, key)}</dd>" for key in keys)
        main = f'<dl>{main}</dl><a href="{self.path(record["id"], self.name("edit"))}">{self.text("edit")}</a> '
        if not self.features.removal_in_row:
            main += self.removal(record)
        if self.features.task == "part":
            main += f'<h2>{self.text("comments")}</h2><div id="part" data-key="{self.second_id(record)}"></div>'
        return self.page(record["name"], main)

    def editor(self, record: dict, error: str = "") -> Response:
        fields = self.input("name", record["name"]) + self.input("place", record["place"])
        fields += self.select("category", self.store.categories, record["category"])
        fields += self.input("phone", record["phone"], "tel") + self.input("quantity", record["quantity"], "number")
        fields += self.select("owner", {None: "---", **self.store.owners}, record["owner"])
        fields += self.checkbox(self.name("urgent"), "1", self.text("urgent"), record["urgent"])
        if self.features.task == "add_tag":
            fields += self.input("tags", ", ".join(record["tags"]))
        else:
            name = self.name("tags") + "[]"
            fields += "".join(self.checkbox(name, tag, tag, tag in record["tags"]) for tag in self.store.tags)
        notes = f'<textarea id="f-notes" name="{self.name("notes")}">{escape(record["notes"])}</textarea>'
        fields += self.labelled("notes", notes)
        if "id" not in record:
            title, action = self.text("new"), self.path(self.name("new"))
        else:
            title, action = f"{self.text('edit')}: {record['name']}", self.path(record["id"], self.name("edit"))
            if self.features.second_id:
                action, fields = self.path(self.name("save")), self.hidden(self.name("ref"), record["ref"]) + fields
            if self.features.version:
                fields += self.hidden(self.name("version"), record["version"])
        return self.page(title, error + self.form(action, fields, "save", self.features.body == "multipart"))
