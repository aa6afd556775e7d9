"""A room's document, against updates that have been damaged at random."""

import random

from pycrdt import Doc, Map, Text

from mcp_server.collab.document import SharedDocument, first_update


def edits(chance, count):
    """The updates of three clients that are not always in step."""
    start = first_update({"revision": 1, "version": "v", "text": "name: café\n"})
    docs, updates = [Doc(client_id=number) for number in (1, 2, 3)], [start]
    for _ in range(count):
        doc = chance.choice(docs)
        if not doc.get_state().strip(b"\0") or chance.random() < 0.5:
            for update in updates:
                doc.apply_update(update)
        before, text = doc.get_state(), doc.get("harness", type=Text)
        text.insert(0, chance.choice(["abc", "line\n", "xyzzy"]))
        if chance.random() < 0.4:
            del text[1:3]
        if chance.random() < 0.2:
            doc.get("draft", type=Map)["saved"] = {"text": "🙂", "list": [1, None, b"x"]}
        updates.append(doc.get_update(before))
    return updates


def text_after(*updates):
    doc = Doc()
    for update in updates:
        doc.apply_update(update)
    return str(doc.get("harness", type=Text))


def damaged(chance, update):
    data = bytearray(update)
    for _ in range(chance.randint(1, 3)):
        data[chance.randrange(len(data))] = chance.choice([0, 1, 2, 3, 10, 127, 128, 255, chance.randrange(256)])
    return bytes(data)


def test_a_damaged_update_is_refused_without_a_trace_or_leaves_a_document_that_can_be_joined():
    refused = 0
    for seed in range(300):
        chance, document = random.Random(seed), SharedDocument()
        updates = edits(chance, 8)
        sent_on = [change for update in updates[:5] for change in document.apply(update)]
        assert text_after(*sent_on) == text_after(*updates[:5])
        for _ in range(10):
            before = text_after(document.update_since(b"\0"))
            try:
                document.apply(damaged(chance, chance.choice(updates)))
            except ValueError:
                refused += 1
                assert text_after(document.update_since(b"\0")) == before, seed
        SharedDocument().apply(document.update_since(b"\0"))
    assert 1000 < refused < 3000
