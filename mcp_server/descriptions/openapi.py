"""OpenAPI 3.1, from routes and their contracts."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel

from capabilities import __version__
from capabilities.basics import Arguments, Json
from mcp_server.rest.endpoints import API, MARKDOWN, ApiRoute, Contract
from unbrowse_client import shapes

JSON = "application/json"
_HEADERS: dict[str, Json] = {
    "Idempotency-Key": {
        "type": "string",
        "maxLength": 200,
        "description": "A call that repeats it gets the first run.",
    },
    "X-Unbrowse-Deadline-Ms": {"type": "integer", "minimum": 0, "maximum": 600_000, "description": "How long to wait."},
    "Last-Event-ID": {"type": "string", "description": "For a stream: the event to go on after."},
    "Prefer": {"type": "string", "enum": ["respond-async"], "description": "Answer at once, with a job to follow."},
}


class OpenApiDocument:
    def __init__(self, title: str, description: str, public_url: str) -> None:
        self._schemas: Json = {}
        self.paths: dict[str, Json] = {}
        self._head = {
            "openapi": "3.1.0",
            "info": {"title": title, "description": description, "version": __version__},
            "servers": [{"url": public_url + API}],
            "security": [{"key": []}],
        }

    def schema_of(self, shape: Any) -> Json:
        """Return a type's schema. A named type becomes a component, and this is the reference to it."""
        schemas, definitions = TypeAdapter.json_schemas(
            [(None, "validation", TypeAdapter(shape))], ref_template="#/components/schemas/{model}"
        )
        self._schemas |= definitions.get("$defs", {})
        for field in (each for named in self._schemas.values() for each in named.get("properties", {}).values()):
            if field.get("default", "") is None:  # it stands for "not given", and need not be of the field's type
                del field["default"]
        return schemas[None, "validation"]

    def responses(self, status: int, content: Json) -> dict[str, Json]:
        refusal = {"description": "Refused. `error.code` says why.", "content": self._content(shapes.Error)}
        return {str(status): {"description": "The answer.", "content": content}, "4XX": refusal, "503": refusal}

    def add(self, routes: Sequence[ApiRoute]) -> None:
        for route in routes:
            if route.contract:
                method = min(route.methods or ()).lower()
                self.paths.setdefault(route.path.removeprefix(API), {})[method] = self._operation(route, route.contract)

    def to_json(self) -> Json:
        key = {"type": "http", "scheme": "bearer", "description": "A key of this server: ub_live_…"}
        return {
            **self._head,
            "paths": self.paths,
            "components": {"securitySchemes": {"key": key}, "schemas": self._schemas},
        }

    def _content(self, body: object) -> Json:
        if isinstance(body, str):
            return {body: {"schema": {"type": "string"} if body == MARKDOWN else {}}}
        return {JSON: {"schema": self.schema_of(body)}} if body else {}

    def _operation(self, route: ApiRoute, contract: Contract) -> Json:
        in_path = [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in route.param_convertors
        ]
        responses = self.responses(contract.status, self._content(contract.gives))
        for status, body in contract.also_gives:
            response = responses.setdefault(str(status), {"description": "The answer.", "content": {}})
            response["content"] |= self._content(body)
        return {
            "operationId": to_camel(route.name),
            "summary": contract.summary,
            "parameters": [*in_path, *_in_query(contract.query), *in_headers(contract.headers)],
            **({"requestBody": {"content": self._content(contract.takes)}} if contract.takes else {}),
            "responses": responses,
        }


def in_headers(names: Sequence[str]) -> list[Json]:
    return [{"name": name, "in": "header", "schema": _HEADERS[name]} for name in names]


def _in_query(model: type[Arguments] | None) -> list[Json]:
    """List a model's fields as query parameters, which cannot be null."""
    fields = model.model_json_schema()["properties"] if model else {}
    return [
        {"name": name, "in": "query", "schema": schema.get("anyOf", [schema])[0]} for name, schema in fields.items()
    ]
