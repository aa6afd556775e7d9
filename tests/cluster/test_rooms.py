"""A room is on one node, and is reached through any."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tests.support.cluster import cluster
from tests.support.rooms import edit_with_the_stock_client, joined, names_in, open_room, presence, refusal


def address_at(node, room):
    return f"ws{node.url.removeprefix('http')}/ws/collab/{room['room_id']}"


def test_a_room_is_shared_across_nodes(tmp_path, postgres):
    with cluster(tmp_path, postgres.new_database(), 2) as (front, *nodes), ThreadPoolExecutor() as pool:
        tool = front.add("https://library.test/books")
        opened = list(pool.map(lambda node: open_room(node, tool), nodes * 2))
        room = opened[0]
        assert opened == [room] * 4
        text = edit_with_the_stock_client(tmp_path, *(address_at(node, room) for node in nodes))
        with joined(room["url"]) as peer:  # through nginx
            assert peer.read() == text and text.startswith("# Ada 🙂 and Bo\n")

        holder, other = nodes
        room = open_room(holder)
        assert refusal(address_at(other, {"room_id": f"room_{'0' * 32}{room['room_id'][-9:]}"})) == 404
        assert replace(front.in_new_workspace(), url=other.url).http("GET", "/collab/rooms").json() == {"rooms": []}
        with joined(address_at(other, room)) as peer, joined(address_at(other, room)) as sender:
            peer.socket.send(presence(7, 1, {"user": {"name": "Ada"}}))
            peer.read()
            assert names_in(other, room) == ["Ada", None]
            sender.socket.send(b"\x09")
            assert sender.close_code() == 4400
            holder.process.kill()
            assert peer.close_code() == 1013
        assert refusal(address_at(other, room)) in (404, 503)
        with joined(address_at(other, open_room(other, second := other.add("https://a.test", "second")))) as peer:
            assert second.rpartition(".")[2] in peer.read()
    assert [node for node in nodes if room["room_id"] in node.log] == []
