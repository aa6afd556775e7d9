"""A server-rendered site: pages, forms and redirects."""

from html import escape

from benchmarks.generated.html_pages import Pages
from benchmarks.generated.messages import Request, Response, json_response, redirect
from benchmarks.generated.paging import window
from benchmarks.generated.scripts import script
from benchmarks.generated.sessions import Session
from benchmarks.generated.store import Refusal, Store


class HtmlApp:
    """Answers one request."""

    def __init__(self, store: Store, request: Request, session: Session, _sessions: dict[str, Session]):
        self.store, self.request, self.session, self.features = store, request, session, store.features
        self.pages, self.name, self.text = Pages(store, session), store.features.name, store.features.text

    def is_write(self) -> bool:
        segments = self.request.segments
        if segments[:1] != [self.name("items")]:
            return False
        is_removal = segments[2:] == [self.name(self.features.removal_verb)]
        return self.request.method != "GET" or (is_removal and self.features.removal == "get_link")

    def respond(self) -> Response:
        try:
            return self._route()
        except Refusal as refusal:
            if refusal.style == "empty":
                return Response()
            status = refusal.status if refusal.style == "4xx" else 200
            main = self.pages.error(refusal.message)
            if self.request.segments[:1] == [self.name("comments")]:
                return Response(main, status)
            if self.request.segments == [self.name("items")]:
                main = self.pages.search_form(self.request.query.get(self.name("query"), "")) + main
            return self.pages.page(self.text("items"), main, status)

    def _route(self) -> Response:
        request, name = self.request, self.name
        if request.segments == ["static", "site.js"]:
            return script("site.js", self.features)
        if request.method != "GET" or self.is_write():
            token = request.field(name("token")) or request.query.get(name("token"), "")
            if not self.session.accepts(token):
                raise Refusal("4xx", "expired", 403)
        if self.features.sign_in != "none":
            if request.segments == [name("sign_in")]:
                return self._sign_in()
            if request.segments == [name("sign_out")]:
                self.session.is_signed_in = False
            if not self.session.is_signed_in:
                return redirect(f"/{name('sign_in')}")
        match request.segments:
            case []:
                return redirect(self.pages.path())
            case [first, *rest] if first == name("items"):
                return self._write(rest) if self.is_write() else self._read(rest)
            case [first, key] if first == name("comments"):
                comments = self.store.read(self.store.find_by_second_id(key), "part")["comments"]
                return Response("".join(f'<p class="comment">{escape(each)}</p>' for each in comments))
            case [first, *rest] if first == name("reports"):
                return self._report(rest)
        raise Refusal("4xx", "missing", 404)

    def _sign_in(self) -> Response:
        error = ""
        if self.request.method == "POST":
            if self.session.sign_in(self.request.field("username"), self.request.field("password")):
                return redirect(self.pages.path())
            error = self.pages.error("stranger")
        return self.pages.page(self.text("sign_in"), error + self.pages.sign_in_form())

    def _read(self, segments: list[str]) -> Response:
        store, pages, verb = self.store, self.pages, self.features.removal_verb
        match segments:
            case []:
                term = self.request.query.get(self.name("query"), "")
                return pages.listing(term, store.search(term, *window(self.features, self.request.query)))
            case [word] if word == self.name("new"):
                return pages.editor(store.defaults())
            case [key]:
                return pages.details(store.read(store.find(key), "open"))
            case [key, word] if word == self.name("edit"):
                return pages.editor(store.find(key))
            case [key, word] if word == self.name(verb) and self.features.removal == "confirm_page":
                title = f"{self.text(verb)}: {store.find_by_second_id(key)['name']}"
                return pages.page(title, pages.form(pages.path(key, word), f"<p>{self.text('sure')}</p>", "confirm"))
        raise Refusal("4xx", "missing", 404)

    def _report(self, segments: list[str]) -> Response:
        match self.request.method, segments:
            case "POST", []:
                job_id = self.store.start_job(self.request.field(self.name("query")))
                return redirect(f"/{self.name('reports')}/{job_id}")
            case "GET", [job_id]:
                self.store.job(job_id, is_poll=False)
                waiting = f'<div id="job" data-key="{escape(job_id)}">{self.text("waiting")}</div>'
                return self.pages.page(self.text("report"), waiting)
            case "GET", [job_id, word] if word == self.name("status"):
                return json_response({word: self.name(self.store.job(job_id, is_poll=True)[0])})
            case "GET", [job_id, word] if word == self.name("rows"):
                return self.pages.page(self.text("report"), self.pages.rows(self.store.job(job_id, is_poll=False)[1]))
        raise Refusal("4xx", "missing", 404)

    def _write(self, segments: list[str]) -> Response:
        store, name = self.store, self.name
        match segments:
            case [word] if word == name("new"):
                return self._save({})
            case [word] if word == name("save"):
                return self._save(store.find(self.request.field(name("ref")), "ref"))
            case [key, word] if word == name("edit"):
                return self._save(store.find(key))
            case [key, word] if word == name(self.features.removal_verb):
                return self._after_write(store.remove(store.find_by_second_id(key)))
        raise Refusal("4xx", "missing", 404)

    def _save(self, record: dict) -> Response:
        fields = self._posted()
        try:
            if not record:
                return self._after_write(self.store.create(fields))
            return self._after_write(self.store.update(record, fields, self.request.field(self.name("version"))))
        except Refusal as refusal:
            if refusal.style != "redrawn":
                raise
            return self.pages.editor(record | fields, self.pages.error(refusal.message))

    def _posted(self) -> dict:
        """As with any form, a field that is left out is blank."""

        def value(key: str) -> str:
            return self.request.field(self.name(key)).replace("\r\n", "\n").strip()

        tags = self.request.form.get(self.name("tags") + "[]") or value("tags").split(",")
        try:
            numbers = {key: int(value(key) or 0) for key in ("category", "quantity", "owner")}
        except ValueError:
            raise Refusal("4xx") from None
        return {
            **{key: value(key) for key in ("name", "place", "phone", "notes")},
            **numbers,
            "owner": numbers["owner"] or None,
            "urgent": bool(value("urgent")),
            "tags": [tag.strip() for tag in tags if tag.strip()],
        }

    def _after_write(self, record: dict) -> Response:
        if self.features.after_write == "receipt":
            return self.pages.page(self.text("items"), self.pages.success(record))
        self.session.flash = self.pages.success(record)
        exists = any(each["id"] == record["id"] for each in self.store.records)
        if self.features.after_write == "record" and exists:
            return redirect(self.pages.path(record["id"]))
        return redirect(self.pages.path())
