"""A GraphQL API that answers the queries of its own page."""

import re

from benchmarks.generated.api import Api, record_keys, row_keys
from benchmarks.generated.features import Features
from benchmarks.generated.messages import Response, json_response
from benchmarks.generated.paging import position, position_name
from benchmarks.generated.store import Refusal


def documents(features: Features) -> dict[str, str]:
    """The page's operations, by what they are for."""
    name = features.name
    row = " ".join(["id", *map(name, row_keys(features))])
    record = " ".join(["id", *map(name, record_keys(features))])
    record = record.replace(f" {name('owner')}", f" {name('owner')} {{ id label }}")
    listed = f"edges {{ node {{ {row} }} }}" if features.layout == "edges" else f"nodes {{ {row} }}"
    arguments = {name("query"): "String"}
    if features.paging != "none":
        arguments |= {name("size"): "Int", position_name(features): "String" if features.paging == "cursor" else "Int"}
        listed += " pageInfo { hasNextPage endCursor }" if features.paging == "cursor" else " pageInfo { hasNextPage }"
    if features.total:
        listed += " totalCount"
    job = f"id {name('status')}" + (f" {name('rows')} {{ {row} }}" if features.rows_with_status else "")
    by_id = {"id": "ID!"}
    operations = {
        "list": ("query", "orders", arguments, listed),
        "get": ("query", "order", by_id, record),
        "categories": ("query", "categories", {}, "id label"),
        "comments": ("query", "comments", by_id, "id text"),
        "startJob": ("query", "prepareReport", {name("query"): "String!"}, "id"),
        "job": ("query", "report", by_id, job),
        "jobRows": ("query", "reportRows", by_id, row),
        "create": ("mutation", "createOrder", {"input": "OrderInput!"}, record),
        "update": ("mutation", "updateOrder", by_id | {"input": "OrderInput!"}, record),
        "remove": ("mutation", f"{name(features.removal_verb)}Order", by_id, "id"),
    }
    return {purpose: _document(*operation) for purpose, operation in operations.items()}


def _document(kind: str, field: str, arguments: dict[str, str], selection: str) -> str:
    declared = ", ".join(f"${name}: {type_name}" for name, type_name in arguments.items())
    passed = ", ".join(f"{name}: ${name}" for name in arguments)
    document = f"{kind} {field[0].upper()}{field[1:]}({declared}) {{ {field}({passed}) {{ {selection} }} }}"
    return document.replace("()", "")


def _root_field(document: object) -> str:
    found = re.search(r"\{\s*(\w+)", str(document))
    return found[1] if found else ""


class GraphqlApi(Api):
    def is_write(self) -> bool:
        return str(self.request.json.get("query")).lstrip().startswith("mutation")

    def script_values(self) -> dict:
        return {"documents": documents(self.features)}

    def error(self, message: str, status: int) -> Response:
        field = _root_field(self.request.json.get("query"))
        body = {"errors": [{"message": message, "path": [field]}], "data": {field: None}}
        return json_response(body, 200 if status == 404 else status)

    def route(self) -> Response:
        if (self.request.method, self.request.segments) != ("POST", ["graphql"]):
            return json_response({"message": self.text("missing")}, 404)
        field, variables = _root_field(self.request.json.get("query")), self.request.json.get("variables") or {}
        purposes = {_root_field(document): purpose for purpose, document in documents(self.features).items()}
        if purposes.get(field) == "list":
            return self._list(field, variables)
        return json_response({"data": {field: self._resolve(purposes.get(field), variables)}})

    def _resolve(self, purpose: str | None, variables: dict) -> object:
        store, key, body = self.store, str(variables.get("id")), variables.get("input") or {}
        match purpose:
            case "get":
                return self.record(store.read(store.find(key), "open"))
            case "categories":
                return self.categories()
            case "comments":
                return self.comments(key)
            case "startJob":
                return {"id": store.start_job(str(variables.get(self.name("query"), "")))}
            case "job":
                return self.job(key)
            case "jobRows":
                return self.job_rows(key)
            case "create":
                return self.record(store.create(self.fields(body)))
            case "update":
                return self.update(key, body, is_whole=self.features.body != "patch")
            case "remove":
                return {"id": store.remove(store.find_by_second_id(key))["id"]}
        raise Refusal("4xx", status=400)

    def _list(self, field: str, variables: dict) -> Response:
        features, page = self.features, self.search(variables)
        rows = [self.row(each) for each in page.rows]
        found: dict = {"edges": [{"node": each} for each in rows]} if features.layout == "edges" else {"nodes": rows}
        if features.paging != "none":
            found["pageInfo"] = {"hasNextPage": bool(page.next_start)}
        if features.paging == "cursor":
            found["pageInfo"]["endCursor"] = position(features, page.start + len(rows)) if rows else None
        if features.total:
            found["totalCount"] = page.total
        errors = {"errors": [{"message": self.text("partial"), "path": [field]}]} if page.is_partial else {}
        return json_response({"data": {field: found}, **errors})
