"""Give the agent a job, and read its stream."""

import json
from dataclasses import dataclass

import httpx2

from tests.support.hars import entry, har
from tests.support.models import call
from tests.support.servers import HTTP

NO_WRITE = "No write was sent, so this job changed nothing."


@dataclass
class Followed:
    id: str
    events: list

    def of(self, kind):
        return [each for each in self.events if each["type"] == kind]

    @property
    def ending(self):
        return self.events[-1]

    @property
    def steps(self):
        return [(each["tool_name"].removeprefix("unbrowse_"), each["success"]) for each in self.of("step")]

    @property
    def told(self):
        return "\n".join(each["content"] for each in self.of("system"))


def server_events(server, method, path, headers=None, **content):
    headers = {"Authorization": f"Bearer {server.key}", **(headers or {})}
    with HTTP.stream(method, server.url + path, headers=headers, **content) as response:
        assert response.status_code == 200, response.read()
        yield from httpx2.EventSource(response)


def start(server, task, **options):
    answer = server.http("POST", "/agent", json={"task": task, **options})
    assert answer.status_code == 200, answer.text
    return answer.json()["session_id"]


def follow(server, job_id):
    return Followed(job_id, [json.loads(each.data) for each in server_events(server, "GET", f"/stream/{job_id}")])


def work(server, task, **options):
    return follow(server, start(server, task, **options))


def resume(server, job_id, **options):
    answer = server.http("POST", f"/jobs/{job_id}/resume", json=options)
    assert answer.status_code == 200, answer.text
    return follow(server, job_id)


def record_of(server, job_id):
    return server.http("GET", f"/jobs/{job_id}").json()


def run(capability, **inputs):
    return call("unbrowse_run", capability=capability, input=inputs)


def batch(capability, *rows, **options):
    return call("unbrowse_batch", capability=capability, **({"rows": rows} if rows else {}), **options)


def teach_customer_search(server, desk, **more):
    lesson = {"har": har(entry(f"{desk.url}/api/customers?q=Bo+Marsh", {"results": desk.customers[1:2]}))}
    learned = server.rest(
        "POST", "/learn", json=lesson | {"inputs": {"name": "Bo Marsh"}, "title": "Find customer", **more}
    )
    assert learned.status_code == 201, learned.text
    return learned.json()["id"]
