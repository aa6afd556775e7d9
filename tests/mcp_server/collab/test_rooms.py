"""Rooms, through their routes and sockets."""

import contextlib
import socket
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from pycrdt import create_update_message
from websockets.exceptions import ConnectionClosed

from mcp_server.collab.room import MESSAGES_AT_ONCE, MOST_PEERS
from mcp_server.collab.rooms import MOST_ROOMS_OF_A_WORKSPACE
from mcp_server.limits import LARGEST_ROOM
from tests.support.rooms import edit_with_the_stock_client, joined, names_in, open_room, presence, refusal
from tests.support.servers import HTTP, unbrowse, wait_until
from unbrowse_client import Unbrowse, UnbrowseError, shapes

SITE = "https://library.test/books"


def stored(server, tool):
    return server.rest("GET", f"/learned/{tool}/harness.yaml").text


def test_stock_clients_edit_a_tools_harness_together(server, tmp_path):
    tool = server.add(SITE)
    room = open_room(server, tool)
    assert open_room(server.with_policy("deny"), tool) == room
    assert edit_with_the_stock_client(tmp_path, room["url"], room["url"]) == f"# Ada 🙂 and Bo\n{stored(server, tool)}"
    assert server.rest("GET", f"/learned/{tool}").json()["revision"] == 1


def test_the_python_client_lists_rooms_and_peers(server):
    client = Unbrowse(server.key, server.url)
    room = client.open_room()
    with joined(room["url"]) as peer:
        peer.socket.send(presence(7, 1, {"user": {"name": "Ada"}}))
        peer.read()
        (listed,) = client.room_peers(room["room_id"])
        assert listed["name"] == "Ada" and listed.keys() == shapes.CollabPeer.__annotations__.keys()
        assert client.list_rooms() == [room | {"peer_count": 1}]
    assert room.keys() == shapes.CollabRoom.__annotations__.keys()
    wait_until(lambda: client.room_peers(room["room_id"]) == [])


def test_an_update_from_an_earlier_revision_is_refused(server, tmp_path):
    client, tool = Unbrowse(server.key, server.url), server.add(SITE)
    source = client.harness(tool)
    assert client.update_harness(tool, f"# first\n{source}", base_revision=1)["revision"] == 2
    with pytest.raises(UnbrowseError) as refused:
        client.update_harness(tool, f"# second\n{source}", base_revision=1)
    assert (refused.value.code, refused.value.status) == ("stale_revision", 409)
    (file := tmp_path / "tool.yaml").write_text(source)
    assert "at revision 2 now" in server.cli("update", tool, str(file), "--base-revision", "1").stderr
    assert client.harness(tool).startswith("# first")
    assert client.update_harness(tool, source)["revision"] == 3


def test_a_rooms_id_is_only_for_keys_that_may_edit_there(server):
    tool = server.add(SITE)
    room, stranger = open_room(server, tool), server.in_new_workspace()
    peers = f"/collab/rooms/{room['room_id']}/peers"
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": "library.test"})
    for barred in (server.with_policy("read"), replace(server, key=made.json()["key"])):
        for method, path in (("POST", "/collab/rooms"), ("GET", "/collab/rooms"), ("GET", peers)):
            assert barred.http(method, path).status_code == 403
    assert stranger.http("GET", "/collab/rooms").json() == {"rooms": []}
    assert stranger.http("GET", peers).status_code == 404
    assert stranger.http("POST", "/collab/rooms", json={"capability": tool}).status_code == 404
    assert server.http("GET", "/node/rooms").status_code == 404


@pytest.mark.parametrize(("method", "path", "body"), [("DELETE", "", None), ("POST", "/policy", {"policy": "read"})])
def test_a_room_ends_when_a_key_that_knows_it_may_no_longer_edit(server, method, path, body):
    room, other = open_room(server), server.with_policy("ask")
    other.http("GET", "/collab/rooms")
    with joined(room["url"]) as peer:
        assert server.operator.rest(method, f"/operator/keys/{other.key_id}{path}", json=body).is_success
        assert peer.close_code() == 4404
    assert refusal(room["url"]) == 404


def test_a_room_follows_its_tool_unless_it_holds_edits(server):
    tool = server.add(SITE)
    with joined(open_room(server, tool)["url"]) as peer:
        server.add(f"{SITE}/new")
        room = open_room(server, tool)
        assert peer.close_code() == 4404
    with joined(room["url"]) as peer:
        assert peer.read() == stored(server, tool)
        peer.type("# mine\n")
        peer.read()
    server.add(f"{SITE}/newer")
    assert open_room(server, tool)["room_id"] == room["room_id"]


def test_only_a_room_that_was_issued_takes_a_socket(server):
    url = open_room(server)["url"]
    address = urlsplit(url)
    assert refusal(url) is None
    for room_id in ("my-room", f"room_{'0' * 32}_{url[-8:]}", f"{url.rpartition('/')[2]}/more"):
        assert refusal(f"{url.rpartition('/')[0]}/{room_id}") == 404
    assert refusal(url, origin="http://elsewhere.test") == 403
    with socket.create_connection((address.hostname, address.port)) as connection:
        assert refusal(f"ws://elsewhere.test{address.path}", sock=connection) == 421
    assert "Upgrade" in HTTP.get(server.url + address.path).json()["error"]
    assert refusal(f"ws://{address.netloc}/health") == 200


@pytest.mark.parametrize("protocol", ["websocket", "h2c"])
def test_an_upgrade_header_changes_no_other_request(server, protocol):
    node, headers = replace(server, url=server.operator.url), {"Connection": "Upgrade", "Upgrade": protocol}
    assert node.rest("GET", "/me", headers=headers).json()["principalId"] == server.key_id
    tool = server.add(SITE)
    body = f'{" " * 500_000}{{"capability": "{tool}"}}'.encode()
    for content in (body.strip(), body, iter([body[:9], body[9:]])):
        assert node.http("POST", "/collab/rooms", headers=headers, content=content).json()["capability"] == tool


NESTED = b"\1\1\5\0\x08\1\1a\1" + b"\x75\1" * 200_000 + b"\x7e\0"
MALFORMED = {
    "text": ("hello", 4400),
    "empty": (b"", 4400),
    "unknown type": (b"\x09\0", 4400),
    "cut short": (b"\0\2\x20\1", 4400),
    "state vector": (b"\0\0\5\xff\xff\xff\xff\1", 4400),
    "not UTF-8": (create_update_message(b"\1\1\5\0\4\1\7harness\2\xff\xfe\0"), 4400),
    "nested": (create_update_message(NESTED), 4400),
    "presence": (presence(7, 1, '{"a": NaN}'), 4400),
    "long presence": (presence(7, 1, {"a": "x" * 5000}), 4400),
    "long message": (b"\0" * (LARGEST_ROOM + 2000), 1009),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_message_costs_only_its_sender(server, name):
    url, (message, code) = open_room(server)["url"], MALFORMED[name]
    with joined(url) as other, joined(url) as sender:
        other.type("kept")
        with contextlib.suppress(ConnectionClosed):
            sender.socket.send(message)
        if code == 1009:  # the close may be lost, since the rest of the message is not read
            with pytest.raises(ConnectionClosed):
                sender.read()
        else:
            assert sender.close_code() == code
        other.type("still ")
        assert other.read() == "still kept"


def test_a_room_has_a_size_that_deleted_text_does_not_count_for(server):
    url, part = open_room(server)["url"], "x" * (LARGEST_ROOM * 2 // 5)
    with joined(url) as other, joined(url) as writer:
        writer.type(part)
        writer.read()
        writer.harness.clear()
        writer.type(part)
        writer.read()
        other.read()
        other.type(part)
        assert other.read() == part * 2
        with joined(url) as third:
            third.type(part)
            assert third.close_code() == 4413
        assert writer.read() == part * 2


def test_a_peer_that_floods_is_dropped(server):
    url = open_room(server)["url"]
    with joined(url) as other, joined(url) as sender:
        with contextlib.suppress(ConnectionClosed):
            for _ in range(MESSAGES_AT_ONCE * 10):
                sender.socket.send(b"\3")
        assert sender.close_code() == 1013
        assert other.read() == ""


def test_a_client_is_listed_under_its_own_socket_until_it_leaves(server):
    room, ada = open_room(server), presence(7, 1, {"user": {"name": "Ada"}})
    with joined(room["url"]) as other:
        with joined(room["url"]) as peer:
            peer.socket.send(ada)
            assert other.socket.recv(30) == ada
            other.socket.send(ada)  # as y-websocket does
            other.socket.send(presence(7, 1, None))
            other.read()
            assert names_in(server, room) == [None, "Ada"]
        assert other.socket.recv(30) == presence(7, 1, None)
        other.socket.send(ada)
        other.read()
        assert names_in(server, room) == [None]


def test_peers_and_rooms_are_limited(server):
    looked_at, room = open_room(server, server.add(SITE)), open_room(server)
    with contextlib.ExitStack() as stack:
        for _ in range(MOST_PEERS):
            stack.enter_context(joined(room["url"]))
        assert refusal(room["url"]) == 503
    node = replace(server, url=server.operator.url)  # each node counts its own
    answers = [node.http("POST", "/collab/rooms") for _ in range(MOST_ROOMS_OF_A_WORKSPACE + 1)]
    assert answers[-3].status_code == 201
    assert answers[-1].status_code == 503 and "rooms already" in answers[-1].json()["error"]
    assert looked_at["room_id"][-8:] != answers[0].json()["room_id"][-8:] or refusal(looked_at["url"]) == 404
    open_room(server.in_new_workspace())


def test_an_idle_room_ends_and_sockets_take_no_requests_place_and_no_id_is_logged(home):
    with contextlib.ExitStack() as sockets:
        with unbrowse(home, room_idle_seconds=3, max_requests=2) as server:
            used = open_room(server)
            peers = [sockets.enter_context(joined(used["url"])) for _ in range(3)]
            idle = open_room(server)
            wait_until(lambda: len(server.http("GET", "/collab/rooms").json()["rooms"]) == 1)
            assert refusal(idle["url"]) == 404
            peers[0].socket.send(b"\xff")
            assert peers[0].close_code() == 4400 and peers[1].read() == ""
        assert peers[1].close_code() == 1012
    assert "stopped" in server.log and "error" not in server.log
    assert used["room_id"] not in server.log and idle["room_id"] not in server.log
