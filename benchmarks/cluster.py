"""Three nodes behind nginx take writes, while nodes are killed and paused. The callers are those of `faults`.

python -m benchmarks.cluster [--kills 100] [--seed 1]

A random node gets SIGKILL or SIGSTOP. A pause lasts from 0.3 to 3 times the node timeout.
"""

import argparse
import contextlib
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.faults import CLIENTS, FAULTS, TASKS, Callers, audit, report
from tests.support import desk_tasks, servers
from tests.support.cluster import VAULT_KEY, round_robin
from tests.support.desk import open_desk
from tests.support.fork_server import Forked
from tests.support.postgres import open_postgres
from tests.support.servers import free_port, unbrowse

TIMEOUT = 4
_LONGEST_SECONDS = 3600
_SHARE_OF_PAUSES = 0.1
# Whatever goes wrong, the proxy sends the request to another node too, even a POST.
_RETRYING = "proxy_read_timeout 8s; proxy_next_upstream error timeout non_idempotent;"
_WRITES_OUT = """SELECT count(*) FROM runs JOIN nodes ON nodes.id = node_id
    WHERE url = %s AND journal::jsonb @> '{"effects": [{"state": "dispatched"}]}'"""


class Node:
    def __init__(self, home, **settings):
        self.port, self.stack = free_port(), contextlib.ExitStack()
        self._starting = lambda: unbrowse(home, port=self.port, **settings)
        self.start()

    def start(self):
        self.server = self.stack.enter_context(self._starting())

    def upset(self, chance, count_writes_out):
        """Some pauses end before the others give it up, and some after."""
        process, way = self.server.process, "pauses" if chance.random() < _SHARE_OF_PAUSES else "kills"
        process.send_signal(signal.SIGKILL if way == "kills" else signal.SIGSTOP)
        out = count_writes_out(self.server.url)
        if way == "kills":
            self.stack.close()
            self.start()
        else:
            time.sleep(TIMEOUT * chance.choice((0.3, 1.2, 2, 3)))
            process.send_signal(signal.SIGCONT)
        return {way: 1, f"writes caught out by {way}": out}


def measure(folder, kills, seed):
    chance, port, upsets, deadline = random.Random(seed), free_port(), Counter(), time.monotonic() + _LONGEST_SECONDS
    with open_postgres() as postgres, open_desk() as desk, contextlib.ExitStack() as stack:
        desk.only_last_token, url, nodes = False, postgres.new_database(), []
        for place in range(3):
            nodes.append(
                Node(folder / f"node{place}", database_url=url, vault_key=VAULT_KEY, node_timeout_seconds=TIMEOUT)
            )
            stack.push(nodes[-1].stack)
        stack.enter_context(round_robin(folder, [node.port for node in nodes], port, _RETRYING))
        front = replace(nodes[0].server, url=f"http://127.0.0.1:{port}")
        tools = {task: desk_tasks.teach(nodes[0].server, desk, task) for task in TASKS}
        callers = Callers([front.with_policy("allow"), front], tools, seed)
        desk.fault = lambda request: chance.choice(FAULTS) if chance.random() < 0.35 else None
        threads = [threading.Thread(target=callers.work, args=(n,), daemon=True) for n in range(CLIENTS)]
        for thread in threads:
            thread.start()
        while upsets["kills"] < kills and time.monotonic() < deadline:
            time.sleep(chance.random() * 2)
            arrived, patience = len(desk.received), time.monotonic() + 5
            while len(desk.received) == arrived and time.monotonic() < patience:
                time.sleep(0.002)
            upsets += chance.choice(nodes).upset(chance, lambda own: postgres.ask(url, _WRITES_OUT, own)[0][0])
        callers.stopping.set()
        for thread in threads:
            thread.join(120)
        time.sleep(TIMEOUT * 3)
        counts = audit(front, desk, callers.jobs)
        unfinished = "SELECT count(*) FROM runs WHERE status IN ('accepted', 'working')"
        return dict(upsets) | counts | {"left hanging": counts["left hanging"] + postgres.ask(url, unfinished)[0][0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    servers.launch = Forked
    with tempfile.TemporaryDirectory() as folder:
        return report(measure(Path(folder), arguments.kills, arguments.seed))


if __name__ == "__main__":
    sys.exit(main())
