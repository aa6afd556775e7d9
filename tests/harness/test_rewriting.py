"""What becomes of an author's text when the server changes their harness."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.harness.yaml_format import dump_harness, has_comments, load_harness, retitled
from tests.harness.test_harness import EXAMPLE
from tests.support.hars import search_har


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# first\na: 1", True),
        ("a: [1,  # one\n  2]", True),
        ("a: 'x'  # last", True),
        ("a: |  # header\n  text\n", True),
        ("a: |\n  text\n# after\nb: 1", True),
        ("a: '# quoted'\nb: x#y\nc: |\n  # text\n", False),
    ],
)
def test_a_comment_is_told_from_a_value(source, expected):
    assert has_comments(source) is expected


@given(st.text(st.characters(codec="utf-8") | st.sampled_from('\n\x85\x7f\u2028\ufeff"\\ '), max_size=20))
def test_an_emoji_is_written_as_itself_beside_any_text(text):
    title = f"🫖{text}."
    renamed = retitled(EXAMPLE, title)
    dumped = dump_harness(load_harness(renamed))
    assert "🫖" in renamed and "🫖" in dumped and load_harness(dumped).metadata.title == title


def test_a_change_keeps_the_comments_or_says_where_they_are(server, library):
    lesson = {"har": search_har(library.url), "inputs": {"query": "silent river"}}
    tool = server.rest("POST", "/learn", json=lesson).json()["id"]

    def manage(action, **given):
        return server.tool("unbrowse.manage", capability=tool, action=action, **given)

    manage("update", harness=f"# why\n{manage('export')['harness']}")
    manage("rename", title="Tea 🫖")
    assert manage("export")["harness"].startswith("# why\n")
    said = "without its comments. They are in revision 3."
    assert said in " ".join(manage("inputs", inputs={"query": {"default": "tea"}})["notes"])
    manage("inputs", inputs={"query": {"default": "river"}})
    newest, before, *_ = manage("explain")["revisions"]
    assert said in before["note"] and "comments" not in newest["note"]
