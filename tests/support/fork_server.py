"""Run the product's entry point in a process that has its libraries loaded already, which saves seconds each time."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
# None of the product's own modules: each process must draw its own ids. Nothing that starts a thread, either.
_LIBRARIES = """alembic.command alembic.config alembic.op click dbos graphql httpx2 jinja2 limits.strategies
    mcp.client.stdio mcp.server.auth.routes mcp.server.lowlevel.server mcp.server.streamable_http_manager
    patchright.async_api prometheus_client psycopg pydantic_settings snowballstemmer sqlalchemy.dialects.postgresql
    sqlalchemy.dialects.sqlite sse_starlette uvicorn yaml"""
_CONTEXT.set_forkserver_preload([*_LIBRARIES.split(), __name__])


def _main(arguments, variables, outputs):
    os.environ.clear()
    os.environ.update(variables)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), number)
    for script in Path(variables.get("PYTHONPATH", os.devnull)).glob("sitecustomize.py"):  # as a new process would
        runpy.run_path(script)
    sys.argv[1:] = arguments
    runpy.run_module("mcp_server", run_name="__main__", alter_sys=True)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, variables, stdout, stderr):
        self._process = _CONTEXT.Process(target=_main, args=(arguments, variables, (stdout, stderr)))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "the process did not end"
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)
