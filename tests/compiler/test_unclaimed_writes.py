"""A recording of a write never becomes a read because its teacher named no inputs."""

import pytest

from capabilities.errors import Problem
from tests.support.hars import compiled, entry, har

SCRIPT = {"sec-fetch-dest": "empty"}
OLD, NEW = {"id": 1, "text": "Blumen giessen"}, {"id": 22, "text": "Milch kaufen"}
SENT, DONE = {"text": "Milch kaufen"}, {"ok": True}
PAGE = entry("/", "<title>Zettel</title><h1>Zettel</h1><p>Hier stehen alle Zettel, die du dir geschrieben hast.</p>")
BEFORE, AFTER = (entry("/api/zettel", {"zettel": rows}, headers=SCRIPT) for rows in ([OLD], [OLD, NEW]))
SEARCH = entry("/api/zettel?q=Blumen", {"zettel": [OLD]}, headers=SCRIPT)


def sent(url, answer, method="POST", body=SENT, status=200):
    return entry(url, answer, method, body, status, headers=SCRIPT)


WRITES = {
    "a new record": [sent("/api/zettel", NEW)],
    "only a receipt": [sent("/api/zettel", DONE)],
    "a change": [BEFORE, sent("/api/zettel/1", DONE, "PUT")],
    "a deletion": [AFTER, sent("/api/zettel/22", DONE, "DELETE", None), BEFORE],
    "a mutation": [sent("/graphql", {"data": {"neu": True}}, body={"query": 'mutation { neu(text: "Milch") }'})],
    "after a search": [SEARCH, sent("/api/zettel", DONE)],
    "named like a read": [BEFORE, sent("/api/list", DONE), AFTER],
    "named like analytics": [sent("/api/events", NEW)],
    "to another site's API": [sent("https://backend.test/zettel", DONE, status=201)],
}
READS = {
    "another site's analytics": [sent("https://counter.test/p", DONE)],
    "its own analytics": [sent("/analytics/collect", DONE)],
    "a request that was turned down": [sent("/api/zettel", {"error": "verboten"}, status=403)],
    "a page's set-up before a search": [sent("/api/start", {"sprache": "de"}, body={"breite": 1280}), SEARCH],
    "a query": [sent("/graphql", {"data": {"zettel": [OLD]}}, body={"query": "{ zettel { id text } }"})],
}


@pytest.mark.parametrize("case", WRITES)
def test_the_teacher_is_asked(case):
    with pytest.raises(Problem, match='effect "write"') as refusal:
        compiled(har(PAGE, *WRITES[case]))
    assert refusal.value.code == "not_a_read"


@pytest.mark.parametrize("case", WRITES)
def test_the_answer_write_gives_a_write(case):
    inputs = SENT if case == "after a search" else {}
    assert compiled(har(PAGE, *WRITES[case]), effect="write", **inputs).harness.writes


def test_the_answer_read_gives_a_read_without_the_write():
    harness = compiled(har(PAGE, *WRITES["a new record"]), effect="read").harness
    assert [operation.method for operation in harness.operations] == ["GET"]


@pytest.mark.parametrize("case", READS)
def test_what_a_page_sends_on_the_side_raises_no_question(case):
    assert not compiled(har(PAGE, *READS[case])).harness.writes
