"""Real servers on loopback: the product as a process, and sites in threads."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
import uvicorn

UNBROWSE = [sys.executable, "-m", "mcp_server"]
MODEL_FOLDER = Path(sys.prefix, "model")  # where scripts/test puts it
HTTP = httpx2.Client(trust_env=False, timeout=120)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def hosting(app, **options):
    """Serve an ASGI application, and yield its port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_level="critical", lifespan="off", timeout_graceful_shutdown=1, **options)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        port = listener.getsockname()[1]
        thread.start()
        wait_until(lambda: server.started)
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join()


def environment(home, **settings):
    """Nothing but 127.0.0.1 can be reached, whatever the developer's own settings are."""
    ours = {"home": home, "allow_public": "false", "allow_hosts": "127.0.0.1", "rate_limit": 0, "port": 0, **settings}
    kept = {k: v for k, v in os.environ.items() if not k.startswith("UNBROWSE_") or k.startswith("UNBROWSE_BROWSER_")}
    return kept | {f"UNBROWSE_{name.upper()}": str(value) for name, value in ours.items()}


def launch(arguments, variables, stdout, stderr):
    """The tests put a quicker way in its place. Benchmarks measure processes as users start them."""
    with stdout.open("a") as out, stderr.open("a") as err:
        return subprocess.Popen(
            [*UNBROWSE, *arguments], env=variables, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )


def command(home, *arguments, **settings):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "out"), Path(folder, "err")
        status = launch(list(map(str, arguments)), environment(home, **settings), *outputs).wait()
        return subprocess.CompletedProcess(arguments, status, *(each.read_text() for each in outputs))


@dataclass(frozen=True)
class Server:
    url: str
    key: str
    home: Path
    process: subprocess.Popen
    workspace: str = "default"

    @property
    def log(self):
        return self.home.with_suffix(".log").read_text()

    @property
    def operator(self):
        address = json.loads((self.home / "server.json").read_text())
        return replace(self, key=address["operator_token"], url=address["url"])

    @property
    def console(self):
        return f"{self.url}/console/@{self.workspace}"

    @property
    def key_id(self):
        return self.rest("GET", "/me").json()["principalId"]

    def in_new_workspace(self):
        return replace(self, workspace=secrets.token_hex(4)).with_policy("ask")

    def with_policy(self, policy):
        made = self.operator.rest("POST", "/operator/keys", json={"workspace": self.workspace, "policy": policy})
        return replace(self, key=made.json()["key"])

    def http(self, method, path, headers=None, **content):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return HTTP.request(method, self.url + path, headers=headers, **content)

    def rest(self, method, path, **content):
        return self.http(method, f"/api/v1{path}", **content)

    def rpc(self, method, params, path="/api/mcp"):
        return self.http("POST", path, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()

    def tool(self, name, /, **arguments):
        return self.rpc("tools/call", {"name": name, "arguments": arguments})["result"]["structuredContent"]

    def run(self, capability, inputs=None, **options):
        return self.rest("POST", "/runs", json={"capability": capability, "input": inputs or {}, **options}).json()

    def do(self, task=None, **options):
        return self.rest("POST", "/runs", json={"task": task, **options}).json()

    def discover(self, query, **options):
        return self.rest("POST", "/capabilities/search", json={"query": query, **options}).json()

    def listed(self, path="/api/mcp"):
        """The names of the tools that are not built in."""
        names = [tool["name"] for tool in self.rpc("tools/list", {}, path)["result"]["tools"]]
        return [name for name in names if "__" in name or "skill" in name]

    def cli(self, *arguments):
        return command(self.home, *arguments, api_key=self.key)

    def add(self, url, name="probe", **more):
        """Import a harness that fetches one URL, and return its id."""
        operation = {"id": "get", "effect": "read", "method": "GET", "url": url, **more.pop("operation", {})}
        harness = {
            "apiVersion": "unbrowse/v1alpha1",
            "kind": "Capability",
            "metadata": {"name": name, "title": name, "site": "library.test", **more.pop("metadata", {})},
            "operations": [operation],
            "outcome": [{"from": "get", "part": "text", "pattern": r"\w"}],
            **more,
        }
        answer = self.rest("POST", "/learned", content=json.dumps(harness))
        assert answer.status_code == 201, answer.text
        return answer.json()["id"]


@contextlib.contextmanager
def unbrowse(home, key="ub_live_" + "0123456789abcdef" * 3, **settings):
    address, log = home / "server.json", home.with_suffix(".log")
    process = launch(["serve"], environment(home, **({"api_key": key} if key else {}), **settings), log, log)

    def published():
        assert process.poll() is None, log.read_text()
        found = json.loads(address.read_text()) if address.exists() else {}
        return found.get("pid") == process.pid and found

    try:
        server = Server(wait_until(published)["url"], key, home, process)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()
    assert "Traceback" not in server.log, server.log[-3000:]
