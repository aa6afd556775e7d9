"""What the REST and the GraphQL sites share: the page that loads their script, and records as JSON."""

from abc import ABC, abstractmethod

from benchmarks.generated.features import Features
from benchmarks.generated.messages import Request, Response, json_response
from benchmarks.generated.paging import window
from benchmarks.generated.scripts import script
from benchmarks.generated.sessions import USERNAME, Session
from benchmarks.generated.store import BLANK, EDITABLE, Page, Refusal, Store

ROW = ("name", "code", "place", "status")
TYPES = {"category": int, "quantity": int, "urgent": bool, "tags": list, "owner": int}


def row_keys(features: Features) -> list[str]:
    return [*ROW, "ref"] if features.second_id and features.removal_in_row else list(ROW)


def record_keys(features: Features) -> list[str]:
    keys = [*ROW, "serial", "category", *BLANK]
    if features.second_id:
        keys.append("ref")
    if features.version:
        keys.append("version")
    return keys


class Api(ABC):
    """Answers one request."""

    def __init__(self, store: Store, request: Request, session: Session, sessions: dict[str, Session]):
        self.store, self.request, self.session, self.sessions = store, request, session, sessions
        self.features, self.name, self.text = store.features, store.features.name, store.features.text

    @abstractmethod
    def is_write(self) -> bool: ...

    @abstractmethod
    def route(self) -> Response: ...

    @abstractmethod
    def error(self, message: str, status: int) -> Response: ...

    def script_values(self) -> dict:
        return {}

    def respond(self) -> Response:
        try:
            match self.request.segments:
                case []:
                    return self._shell()
                case ["static", "app.js"]:
                    return script("app.js", self.features, **self.script_values())
                case ["api", "token"]:
                    return json_response({self.name("token"): self.session.issue_token()})
                case ["api", word] if word == self.name("sign_in"):
                    return self._sign_in()
            if not self._is_allowed():
                return json_response({"message": self.text("stranger")}, 401)
            if self.request.segments == ["api", "me"]:
                return json_response({"id": 514, "username": USERNAME})
            if self.is_write() and not self.session.accepts(self.request.headers.get("x-xsrf-token", "")):
                return json_response({"message": self.text("expired")}, 403)
            return self.route()
        except Refusal as refusal:
            if refusal.style == "empty":
                return Response("" if self.features.seed % 2 else "{}", media_type="application/json")
            return self.error(self.text(refusal.message), refusal.status if refusal.style == "4xx" else 200)

    def _shell(self) -> Response:
        meta = f'<meta name="csrf-token" content="{self.session.issue_token()}">'
        return Response(
            f'<!doctype html><html lang="{self.features.language}"><head><meta charset="utf-8">'
            f"{meta if self.features.token == 'meta' else ''}<title>{self.text('site')}</title></head>"
            '<body><nav id="menu"></nav><main id="app"></main><script src="/static/app.js"></script></body></html>'
        )

    def _sign_in(self) -> Response:
        is_bearer = self.features.sign_in == "bearer"
        session = Session("none") if is_bearer else self.session
        if not session.sign_in(self.request.json.get("username"), self.request.json.get("password")):
            return json_response({"message": self.text("stranger")}, 401)
        self.sessions[session.id] = session
        return json_response({"access_token": session.id} if is_bearer else {"username": USERNAME})

    def _is_allowed(self) -> bool:
        if self.features.sign_in == "bearer":
            session = self.sessions.get(self.request.headers.get("authorization", "").removeprefix("Bearer "))
            return bool(session and session.is_signed_in)
        return self.features.sign_in == "none" or self.session.is_signed_in

    def search(self, parameters: dict) -> Page:
        return self.store.search(str(parameters.get(self.name("query")) or ""), *window(self.features, parameters))

    def row(self, record: dict) -> dict:
        return {"id": record["id"]} | {self.name(key): record[key] for key in row_keys(self.features)}

    def record(self, record: dict) -> dict:
        keys = record_keys(self.features)
        if self.features.blanks == "omitted" and self.features.format == "json":
            keys = [key for key in keys if record[key]]
        if owner := record["owner"]:
            record = record | {"owner": {"id": owner, "label": self.store.owners[owner]}}
        return {"id": record["id"]} | {self.name(key): record[key] for key in keys}

    def categories(self) -> list[dict]:
        return [{"id": number, "label": label} for number, label in self.store.categories.items()]

    def comments(self, key: object) -> list[dict]:
        record = self.store.read(self.store.find_by_second_id(key), "part")
        return [{"id": record["ref"] * 10 + number, "text": text} for number, text in enumerate(record["comments"])]

    def job(self, job_id: str) -> dict:
        state, rows = self.store.job(job_id, is_poll=True)
        job = {"id": job_id, self.name("status"): self.name(state)}
        if self.features.rows_with_status:
            job[self.name("rows")] = [self.row(each) for each in rows]
        return job

    def job_rows(self, job_id: str) -> list[dict]:
        return [self.row(each) for each in self.store.job(job_id, is_poll=False)[1]]

    def fields(self, body: dict) -> dict:
        fields = {key: body[self.name(key)] for key in EDITABLE if self.name(key) in body}
        if isinstance(fields.get("owner"), dict):
            fields["owner"] = fields["owner"].get("id")
        if (owner_id := self.name("owner") + "_id") in body:
            fields["owner"] = body[owner_id]
        for key, value in fields.items():
            if not isinstance(value, TYPES.get(key, str)) and (key, value) != ("owner", None):
                raise Refusal("4xx")
        if not all(isinstance(tag, str) for tag in fields.get("tags", [])):
            raise Refusal("4xx")
        return {key: value.strip() if isinstance(value, str) else value for key, value in fields.items()}

    def update(self, key: object, body: dict, is_whole: bool) -> dict:
        fields = (self.store.defaults() if is_whole else {}) | self.fields(body)
        record = self.store.find_by_second_id(key)
        return self.record(self.store.update(record, fields, body.get(self.name("version"))))
