"""Does a lesson on a REST or GraphQL site by sending what app.js would send. A test holds the two together."""

import json
import re
from urllib.parse import quote, urlencode

from benchmarks.generated.features import EDITS
from benchmarks.generated.graphql_api import documents
from benchmarks.generated.har_client import HarClient
from benchmarks.generated.paging import position, position_name
from benchmarks.generated.sessions import PASSWORD, USERNAME
from benchmarks.generated.tasks import Step


class ApiVisitor:
    def __init__(self, client: HarClient):
        self.client, self.features = client, client.site.features
        self.name, self.text = self.features.name, self.features.text
        self.typed: dict[str, str] = {}  # by the control's label
        self.authorization: dict[str, str] = {}
        self.rows: list[dict] = []
        self.record: dict = {}
        self.categories: dict[str, int] = {}
        self.shell = client.navigate("/").text
        client.send("script", "GET", "/static/app.js")
        if self.features.sign_in == "none":
            self._show_list()
        else:
            self._send("GET", "/api/me")

    def do(self, step: Step) -> None:
        text, label = self.text, step.label
        if step.action != "click":
            self.typed[label] = step.value
        elif label == text("sign_in"):
            self._sign_in()
        elif label == text("find"):
            self._show_list(self.typed[text("query")])
        elif label == text("report"):
            self._show_report(self.typed[text("subject")])
        elif label in (text("new"), text("edit")):
            self.categories = {each["label"]: each["id"] for each in self._call("categories")}
        elif label == text("save"):
            self._save()
        elif label == text(self.features.removal_verb):
            record = self.record or self.rows[step.nth]
            self._call("remove", id=self._second_id(record))
            self._after_write(record, exists=self.features.removal_verb == "cancel")
        else:
            self._show_record(next(row["id"] for row in self.rows if row[self.name("name")] == label))

    def _second_id(self, record: dict) -> object:
        return record[self.name("ref") if self.features.second_id else "id"]

    def _token(self) -> str:
        if self.features.token == "meta":
            return re.search(r'csrf-token" content="(\w+)', self.shell)[1]
        if self.features.token == "cookie":
            return self.client.cookies["XSRF-TOKEN"]
        return self._send("GET", "/api/token")[self.name("token")]

    def _send(self, method: str, target: str, body: dict | None = None, is_write: bool = False):
        headers, content = {"Accept": "application/json", **self.authorization}, ""
        if body is not None:
            headers["Content-Type"] = "application/json"
            content = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        if is_write and self.features.token != "none":
            headers["X-XSRF-Token"] = self._token()
        return json.loads(self.client.send("fetch", method, target, content, headers).text or "{}")

    def _call(self, purpose: str, **variables):
        if self.features.format == "graphql":
            query = documents(self.features)[purpose]
            body = {"operationName": re.search(r" (\w+)", query)[1], "variables": variables, "query": query}
            return next(iter(self._send("POST", "/graphql", body, query.startswith("mutation"))["data"].values()))
        answer = self._send(*self._rest_request(purpose, variables), is_write=purpose in ("create", "update", "remove"))
        envelope = {"data": "data", "coded": "result"}.get(self.features.layout)
        return answer.get(envelope) if envelope else answer

    def _rest_request(self, purpose: str, variables: dict) -> tuple[str, str, dict | None]:
        features, name, key = self.features, self.name, quote(str(variables.get("id")))
        base, reports = f"/api/{name('items')}", f"/api/{name('reports')}"
        requests = {
            "list": ("GET", f"{base}?{urlencode(variables)}".rstrip("?"), None),
            "get": ("GET", f"{base}/{key}", None),
            "categories": ("GET", f"/api/{name('category')}", None),
            "comments": ("GET", f"/api/{name('comments')}?for={key}", None),
            "startJob": ("POST", reports, variables),
            "job": ("GET", f"{reports}/{key}", None),
            "jobRows": ("GET", f"{reports}/{key}/{name('rows')}", None),
            "create": ("POST", base, variables.get("input")),
            "update": ("PATCH" if features.body == "patch" else "PUT", f"{base}/{key}", variables.get("input")),
            "remove": ("POST", f"{base}/{key}/{name(features.removal_verb)}", {}),
        }
        if features.search_by_post:
            requests["list"] = ("POST", "/api/lookup", variables)
        if features.removal == "rest":
            requests["remove"] = ("DELETE", f"{base}/{key}", None)
        return requests[purpose]

    def _sign_in(self) -> None:
        answer = self._send("POST", f"/api/{self.name('sign_in')}", {"username": USERNAME, "password": PASSWORD})
        if self.features.sign_in == "bearer":
            self.authorization = {"Authorization": f"Bearer {answer['access_token']}"}
        self._send("GET", "/api/me")
        self._show_list()

    def _show_list(self, term: str = "") -> None:
        features, parameters = self.features, {self.name("query"): term} if term else {}
        if features.paging not in ("none", "capped"):
            parameters[self.name("size")] = features.page_size
        if features.names_first_page and features.paging in ("page", "offset"):
            parameters[position_name(features)] = position(features, 0)
        found = self._call("list", **parameters)
        if isinstance(found, dict):
            found = found["list" if features.layout == "coded" else features.layout]
        self.rows = [row.get("node", row) for row in found]

    def _show_record(self, key: object) -> None:
        self.record = self._call("get", id=key)
        if self.features.task == "part":
            self._call("comments", id=self._second_id(self.record))

    def _show_report(self, term: str) -> None:
        job_id = self._call("startJob", **{self.name("query"): term})["id"]
        while self._call("job", id=job_id)[self.name("status")] == self.name("running"):
            self.client.wait(0.2)
        if not self.features.rows_with_status:
            self._call("jobRows", id=job_id)

    def _save(self) -> None:
        name, text, record = self.name, self.text, self.record
        boxes = ("name", "place", "phone", "notes")
        defaults = dict.fromkeys(boxes, "") | {"category": next(iter(self.categories.values()))}
        defaults |= {"quantity": 0, "urgent": False, "tags": []}
        old = {name(key): record.get(name(key), default) for key, default in defaults.items()}
        old[name("owner") + "_id"] = (record.get(name("owner")) or {}).get("id")
        changes: dict = {name(key): self.typed[text(key)] for key in boxes if text(key) in self.typed}
        if text("category") in self.typed:
            changes[name("category")] = self.categories[self.typed[text("category")]]
        if text("new_tag") in self.typed:
            changes[name("tags")] = [*old[name("tags")], self.typed[text("new_tag")]]
        if self.features.task not in EDITS:
            self._after_write(self._call("create", input=old | changes), exists=True)
            return
        body = {"put_fields": old, "put_record": record, "patch": {}}[self.features.body] | changes
        if self.features.version:
            body[name("version")] = record[name("version")]
        self._after_write(self._call("update", id=self._second_id(record), input=body), exists=True)

    def _after_write(self, record: dict, exists: bool) -> None:
        if self.features.after_write == "record" and exists:
            self._show_record(record["id"])
        elif self.features.after_write != "receipt":
            self._show_list()
