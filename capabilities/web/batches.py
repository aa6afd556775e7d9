"""GraphQL batches: several operations that share a request only by their timing."""

import json
from dataclasses import replace

from capabilities.codecs.json import parse_json
from capabilities.web.embedded import as_response
from capabilities.web.messages import Request, Response


def split_batch(request: Request, response: Response | None) -> list[tuple[Request, Response]]:
    """Return each operation as a batch of one, or nothing if the request is no batch."""
    asked = parse_json(request.body) if request.body.startswith(b"[") else None
    if response is None or not isinstance(asked, list) or len(asked) < 2:
        return []
    if not isinstance(response.data, list) or len(response.data) != len(asked):
        return []
    if not all(isinstance(each, dict) and each.keys() & {"query", "operationName"} for each in asked):
        return []
    return [
        (replace(request, body=json.dumps([operation]).encode()), as_response(response, [answer]))
        for operation, answer in zip(asked, response.data, strict=True)
    ]
