"""Problems as HTTP answers."""

import re

from starlette.responses import JSONResponse

from capabilities.errors import Problem

_STATUSES = {
    "unauthorized": 401,
    "quota_exceeded": 402,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "idempotency_conflict": 409,
    "stale_revision": 409,
    "still_working": 409,
    "title_in_use": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "misdirected": 421,
    "rate_limited": 429,
    "internal_error": 500,
    "model_error": 502,
    "no_model": 503,
    **dict.fromkeys(("vault_unavailable", "storage_unavailable", "node_unreachable", "overloaded", "stopping"), 503),
}
_SECONDS_TO_WAIT = {"rate_limited": 30, "storage_unavailable": 5, "node_unreachable": 5, "overloaded": 1, "stopping": 5}


_DAEMON_PATH = re.compile(
    r"/(acp|agent|chat|collab|embeddings|index|jobs|memory|pair|sessions(\.json)?|share|stream|v1/goals|watch|view|voice|webhook|ws)(/|$)"
)
_DAEMON_TEXTS = {
    "unauthorized": "Missing or invalid Authorization: Bearer <token>",
    "rate_limited": "Rate limit exceeded. Try again shortly.",
}


def is_daemon_path(path: str) -> bool:
    return bool(_DAEMON_PATH.match(path))


def sanitised(text: str) -> str:
    """A caller's text, as the daemon's specification lets an error repeat it."""
    return re.sub(r"[^A-Za-z0-9_.-]", "", text)[:200]


def error_response(problem: Problem, headers: dict[str, str] | None = None, path: str = "") -> JSONResponse:
    """Answer with a problem. A code that is not listed says what was wrong with the request's content."""
    wait = _SECONDS_TO_WAIT.get(problem.code)
    headers = headers or ({"Retry-After": str(wait)} if wait else None)
    if is_daemon_path(path):
        message = _DAEMON_TEXTS.get(problem.code, problem.message)
        return JSONResponse({"error": message}, _STATUSES.get(problem.code, 400), headers)
    return JSONResponse({"error": problem.to_json()}, _STATUSES.get(problem.code, 422), headers)
