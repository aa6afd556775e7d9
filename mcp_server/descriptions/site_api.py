"""One site's tools as an OpenAPI document: an operation for each, and no other."""

from collections.abc import Sequence
from urllib.parse import quote

from capabilities.basics import Json
from capabilities.harness.result_schemas import with_types
from capabilities.registry.capability import Capability
from mcp_server.descriptions.openapi import JSON, OpenApiDocument, in_headers
from mcp_server.descriptions.tool_schemas import description_of, input_schema_of
from unbrowse_client import shapes

CALL_HEADERS = ("Idempotency-Key", "X-Unbrowse-Deadline-Ms")
_ABOUT = (
    "Each operation starts a run, which is answered with 200 whatever its `status`. `succeeded` means that the outcome "
    "was checked. Answer `input_required` at POST /runs/{runId}/responses. After `outcome_unknown`, do not call again: "
    "POST /runs/{runId}/reconcile. A result's fields and types are those that the site has been seen to send."
)


def call_path(capability: Capability) -> str:
    return f"/sites/{quote(capability.site, ':')}/call/{capability.tool_name}"


def site_document(site: str, capabilities: Sequence[Capability], public_url: str) -> Json:
    document = OpenApiDocument(site, _ABOUT, public_url)
    run = document.schema_of(shapes.Run)
    for each in capabilities:
        result = with_types(each.result_schema) | {"type": ["object", "null"]}
        inputs = input_schema_of(each)
        for slot in inputs["properties"].values():  # a harness's patterns are RE2's, which a client may not read
            if pattern := slot.pop("pattern", None):
                slot["description"] = f"{slot.get('description', '')} It must match {pattern}".strip()
        operation = {
            "operationId": each.tool_name,
            "summary": each.harness.metadata.title,
            "description": description_of(each),
            "parameters": in_headers(CALL_HEADERS),
            "requestBody": {"required": bool(inputs["required"]), "content": {JSON: {"schema": inputs}}},
            "responses": document.responses(
                200, {JSON: {"schema": {"allOf": [run, {"properties": {"result": result}}]}}}
            ),
        }
        document.paths[call_path(each)] = {"post": operation}
    return document.to_json()
