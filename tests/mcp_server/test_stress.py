"""Too much at once, too much in one answer, and a disk that is full. Each is a clear error, and the server goes on."""

import asyncio
import json
import zlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from starlette.responses import RedirectResponse, Response, StreamingResponse

from tests.support import desk_tasks
from tests.support.desk_tasks import ending, now
from tests.support.servers import HTTP, unbrowse, wait_until

DEEP = 100_000


def bomb():
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(bytes(1 << 20)) for _ in range(200)) + packer.flush()


async def endless(chunk, pause):
    for _ in range(100_000):
        yield chunk
        await asyncio.sleep(pause)


ANSWERS = {
    "slow": (lambda request: StreamingResponse(endless(b"a", 0.05)), "timeout"),
    "endless": (lambda request: StreamingResponse(endless(b"a" * 65_536, 0)), "too_large"),
    "bomb": (lambda request: Response(bomb(), headers={"content-encoding": "gzip"}), "too_large"),
    "loop": (lambda request: RedirectResponse(f"/{len(request.url.path) % 2 * 'x'}y"), "site_error"),
    "deep": (lambda request: Response("[" * DEEP + "]" * DEEP, media_type="application/json"), "unexpected_response"),
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_an_answer_without_end_or_measure_fails_its_run_alone(server, library, kind):
    tool = server.add(f"{library.url}/api/books", outcome=[{"from": "get", "format": "json"}])
    library.override, code = ANSWERS[kind]
    assert ending(server.run(tool, timeoutMs=500 if kind == "slow" else 60_000)) == ("failed", code)
    library.override = None
    assert server.run(tool)["status"] == "succeeded"


@pytest.mark.parametrize("depth", [150, 900, DEEP])
def test_deep_nesting_in_a_request_is_refused(server, library, depth):
    nested, tool = "[" * depth + "]" * depth, server.add(library.url)
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for path, body in (("/learn", f'{{"har": {nested}}}'), ("/learned", f"kind: {nested}"), ("/learned", aliases)):
        assert server.rest("POST", path, content=body).status_code in (413, 422), path
    arguments = f'{{"capability": "{tool}", "input": {{"a": {nested}}}}}'
    assert "error" in server.rest("POST", "/runs", content=arguments).json()
    params = f'{{"name": "unbrowse_run", "arguments": {arguments}}}'
    call = f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}'
    answer = server.http("POST", "/api/mcp", {"Content-Type": "application/json"}, content=call)
    assert answer.status_code < 500 and "error" in answer.text and "internal_error" not in answer.text


def test_overload_is_refused_at_once_and_a_full_disk_loses_nothing(home, desk):
    with unbrowse(home, max_runs=2, max_requests=4) as server, ThreadPoolExecutor() as pool:
        tool, note = server.add(f"{desk.url}/tickets"), desk_tasks.teach(server, desk, desk_tasks.add_note)
        trusted, writing = server.with_policy("allow"), {"capability": note, "idempotencyKey": "k"}
        writing["input"] = {"customer": "Ada Quill", "text": "Call back"}
        assert trusted.run(note, writing["input"] | {"text": "First"})["status"] == "succeeded"
        desk.read_fault = lambda request: desk.released.wait(30) and None
        runs = [server.run(tool, deadlineMs=0) for _ in range(2)]
        refused = [trusted.rest("POST", "/runs", json=writing)]
        waiting = [pool.submit(server.rest, "GET", f"/runs/{runs[0]['runId']}?deadlineMs=30000") for _ in range(5)]
        refused.append(wait_until(lambda: next((each for each in waiting if each.done()), None)).result())
        assert [(each.status_code, each.headers["retry-after"]) for each in refused] == [(503, "1")] * 2
        assert HTTP.get(f"{server.url}/health").status_code == 200
        desk.released.set()
        assert sorted(each.result().status_code for each in waiting) == [200] * 4 + [503]
        before = server.run(tool)

        process = psutil.Process(server.process.pid)
        process.rlimit(psutil.RLIMIT_FSIZE, (20_000, -1))  # past this, no file takes a write
        for path, body in (
            ("/runs", json.dumps({"capability": tool})),
            ("/runs", json.dumps(writing)),
            ("/learn", " " * 50_000),
        ):
            error = (full := trusted.rest("POST", path, content=body)).json()["error"]
            assert (full.status_code, error["code"]) == (503, "storage_unavailable") and "disk" in error["message"]
        assert now(server, before) == before and len(desk.received) == 1
        process.rlimit(psutil.RLIMIT_FSIZE, (-1, -1))
        assert trusted.rest("POST", "/runs", json=writing).json()["status"] == "succeeded" and len(desk.received) == 2
