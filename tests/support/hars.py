"""Small HAR files, made in code."""

import json
from datetime import UTC, datetime, timedelta

from capabilities.compiler.lesson import Lesson
from capabilities.recording.har import read_har
from tests.support.recordings import drafts_of

SITE = "https://shop.test"


def entry(url, answer, method="GET", body=None, status=200, headers=None, response_headers=None):
    is_page = isinstance(answer, str)
    content = {
        "mimeType": "text/html" if is_page else "application/json",
        "text": answer if is_page else json.dumps(answer),
    }
    request = {"method": method, "url": SITE + url if url.startswith("/") else url, "headers": _pairs(headers)}
    if body is not None:
        is_form = isinstance(body, str)
        media_type = "application/x-www-form-urlencoded" if is_form else "application/json"
        request["postData"] = {"mimeType": media_type, "text": body if is_form else json.dumps(body)}
    return {"request": request, "response": {"status": status, "headers": _pairs(response_headers), "content": content}}


def _pairs(headers):
    return [{"name": name, "value": value} for name, value in (headers or {}).items()]


def har(*entries):
    start = datetime(2031, 5, 4, tzinfo=UTC)
    timed = [{"startedDateTime": (start + timedelta(seconds=n)).isoformat(), **each} for n, each in enumerate(entries)]
    return {"log": {"version": "1.2", "entries": timed}}


def compiled(document, effect=None, **inputs):
    return drafts_of(read_har(document), Lesson(inputs, effect=effect))[0]


def search_har(site):
    """One search of the library's API."""
    books = [{"id": 100, "title": "Silent River", "author": "Ada Reyes", "shelf": "SH4000"}]
    return har(entry(f"{site}/api/books?q=silent+river", {"total": 1, "books": books}))
