"""A peer of a room, which speaks Yjs by hand, and the stock client."""

import contextlib
import json
import shutil
import subprocess

from pycrdt import (
    Doc,
    Text,
    create_awareness_message,
    create_sync_message,
    create_update_message,
    handle_sync_message,
    write_message,
    write_var_uint,
)
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.programs import NODE_MODULES, ROOT, from_npm


def open_room(server, capability=None):
    answer = server.http("POST", "/collab/rooms", json={"capability": capability})
    assert answer.status_code == 201, answer.text
    return answer.json()


def names_in(server, room):
    return [peer["name"] for peer in server.http("GET", f"/collab/rooms/{room['room_id']}/peers").json()["peers"]]


def presence(client_id, clock, state):
    text = state if isinstance(state, str) else json.dumps(state)
    return create_awareness_message(
        b"\1" + write_var_uint(client_id) + write_var_uint(clock) + write_message(text.encode())
    )


def refusal(url, **options):
    """The status that the socket is refused with, or None."""
    try:
        with connect(url, proxy=None, **options):
            return None
    except InvalidStatus as refused:
        return refused.response.status_code


class Peer:
    def __init__(self, socket):
        self.socket, self.doc = socket, Doc()
        self.harness = self.doc.get("harness", type=Text)

    def read(self):
        """The room's text, once all that was sent before has been handled."""
        self.socket.send(create_sync_message(self.doc))
        while True:
            message = self.socket.recv(30)
            if message[0] == 0:
                handle_sync_message(message[1:], self.doc)
            if message[:2] == b"\0\1":
                return str(self.harness)

    def type(self, text):
        before = self.doc.get_state()
        self.harness.insert(0, text)
        self.socket.send(create_update_message(self.doc.get_update(before)))

    def close_code(self):
        with contextlib.suppress(ConnectionClosed):
            while True:
                self.socket.recv(30)
        return self.socket.protocol.close_rcvd.code


@contextlib.contextmanager
def joined(url):
    with connect(url, proxy=None, max_size=None, max_queue=None) as socket:
        peer = Peer(socket)
        peer.read()
        yield peer


def edit_with_the_stock_client(folder, *urls):
    """Ada and Bo each type a line, at one of the two addresses. Returns the text that they agree on."""
    from_npm("y-websocket")
    (folder / "node_modules").symlink_to(NODE_MODULES)
    script = shutil.copy(ROOT / "tests/node/room.mjs", folder)
    ran = subprocess.run(["node", script, *urls], capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)
