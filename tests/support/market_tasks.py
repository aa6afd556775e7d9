"""Tasks at the market, shown once as a HAR."""

import base64
import json
import re
from datetime import UTC, datetime

import httpx2

from tests.support.market import matching


def recorded(market, *requests):
    """Each request is a path, or a path and a body: JSON data, or a form as text."""
    entries = []
    with httpx2.Client(base_url=market.url, trust_env=False, follow_redirects=True) as client:
        for path, *body in ((each,) if isinstance(each, str) else each for each in requests):
            form = (
                {"content": body[0], "headers": {"content-type": "application/x-www-form-urlencoded"}} if body else {}
            )
            last = (
                client.post(path, **(form if isinstance(body[0], str) else {"json": body[0]}))
                if body
                else client.get(path)
            )
            entries += map(_entry, [*last.history, last])
    return {"log": {"entries": entries}}


def _entry(response):
    def pairs(message):
        return [{"name": name, "value": value} for name, value in message.headers.multi_items()]

    request, is_data = response.request, re.match("/api/|/graphql", response.url.path)
    content = {"encoding": "base64", "text": base64.b64encode(response.content).decode()}
    sent = {"method": request.method, "url": str(request.url), "headers": pairs(request)}
    return {
        "startedDateTime": datetime.now(UTC).isoformat(),
        "_resourceType": "fetch" if is_data else "document",
        "request": sent | {"postData": {"text": request.read().decode()}},
        "response": {"status": response.status_code, "headers": pairs(response), "content": content},
    }


def learn(server, market, *requests, **inputs):
    answer = server.rest(
        "POST", "/learn", json={"har": recorded(market, *requests), "inputs": inputs, "effect": "read"}
    )
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def codes(run):
    assert run["status"] == "succeeded", run["error"]
    return codes_in(run["result"])


def codes_in(result):
    """In the order of the result's records."""
    return list(dict.fromkeys(re.findall(r"GD\d+", json.dumps(result))))


def of(words):
    return [good["code"] for good in matching(words)]


def failure(run):
    assert run["status"] == "failed", run
    return run["error"]["code"]
