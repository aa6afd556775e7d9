"""A REST API, in one of four envelopes."""

from urllib.parse import urlencode

from benchmarks.generated.api import Api
from benchmarks.generated.messages import Response, json_response
from benchmarks.generated.paging import position, position_name
from benchmarks.generated.store import Refusal


class RestApi(Api):
    def is_write(self) -> bool:
        return self.request.method != "GET" and self.request.segments[:2] == ["api", self.name("items")]

    def error(self, message: str, status: int) -> Response:
        bodies = {
            "bare": {"message": message},
            "data": {"data": None, "errors": [{"detail": message}]},
            "results": {"detail": message},
            "coded": {"code": 4107, "msg": message, "result": None},
        }
        return json_response(bodies[self.features.layout], status)

    def _answer(self, value: object, status: int = 200) -> Response:
        wrapped = {"data": {"data": value}, "coded": {"code": 0, "msg": "", "result": value}}
        return json_response(wrapped.get(self.features.layout, value), status)

    def route(self) -> Response:
        request, store, name = self.request, self.store, self.name
        match request.method, request.segments:
            case _, ["api", word, *rest] if word == name("items"):
                return self._items(rest)
            case "POST", ["api", "lookup"]:
                return self._list(request.json)
            case "GET", ["api", word] if word == name("category"):
                return self._answer(self.categories())
            case "GET", ["api", word] if word == name("comments"):
                return self._answer(self.comments(request.query.get("for")))
            case "POST", ["api", word] if word == name("reports"):
                return self._answer({"id": store.start_job(str(request.json.get(name("query"), "")))}, 202)
            case "GET", ["api", word, job_id] if word == name("reports"):
                return self._answer(self.job(job_id))
            case "GET", ["api", word, job_id, rows] if (word, rows) == (name("reports"), name("rows")):
                return self._answer(self.job_rows(job_id))
        raise Refusal("4xx", "missing", 404)

    def _items(self, segments: list[str]) -> Response:
        request, store = self.request, self.store
        match request.method, segments:
            case "GET", []:
                return self._list(request.query)
            case "GET", [key]:
                return self._answer(self.record(store.read(store.find(key), "open")))
            case "POST", []:
                return self._answer(self.record(store.create(self.fields(request.json))), 201)
            case (("PUT" | "PATCH"), [key]):
                return self._answer(self.update(key, request.json, is_whole=request.method == "PUT"))
            case "DELETE", [key]:
                store.remove(store.find_by_second_id(key))
                return Response(status=204)
            case "POST", [key, word] if word == self.name(self.features.removal_verb):
                return self._answer({"id": store.remove(store.find_by_second_id(key))["id"]})
        raise Refusal("4xx", "missing", 404)

    def _list(self, parameters: dict) -> Response:
        features, page = self.features, self.search(parameters)
        rows, total = [self.row(each) for each in page.rows], self.name("total")
        meta: dict = {total: page.total} if features.total else {}
        if features.paging in ("cursor", "link"):
            following = page.next_start and position(features, page.next_start)
            if following and features.paging == "link":
                query = urlencode(parameters | {position_name(features): following})
                following = f"http://{self.request.headers['host']}/api/{self.name('items')}?{query}"
            meta["next"] = following
        warning = self.text("partial") if page.is_partial else ""
        errors = {"errors": [{"detail": warning}]} if warning else {}
        if features.layout == "data":
            return json_response({"data": rows, "meta": meta, **errors})
        if features.layout == "results":
            return json_response({**meta, "results": rows, **errors})
        if features.layout == "coded":
            return json_response({"code": 2061 if warning else 0, "msg": warning, "result": {"list": rows, **meta}})
        if warning:
            return json_response({"items": rows, **errors})
        headers = {"X-Total-Count": str(page.total)} if features.total else {}
        if meta.get("next") and features.paging == "link":
            headers["Link"] = f'<{meta["next"]}>; rel="next"'
        elif meta.get("next"):
            headers["X-Next-Cursor"] = meta["next"]
        return json_response(rows, headers=headers)
