"""Each shortcut on a warm call's path gives what the long way gives."""

import json
from urllib.parse import urldefrag, urljoin

from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from capabilities.codecs.tree import as_text, leaves
from capabilities.harness.queries import json_query, json_values
from capabilities.web.page import label_of
from capabilities.web.urls import is_web_url, resolve

DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=12,
)


def spelled_from(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=6).map("".join)


@settings(deadline=None)
@given(spelled_from(".a", ".b", "[*]", "[0]", "..a", ".*"), DATA)
def test_plain_json_paths_find_what_the_library_finds(steps, data):
    assert json_values(f"${steps}", data) == json_query(f"${steps}").find(data).values()


@settings(deadline=None)
@given(DATA)
def test_the_text_of_data_is_that_of_its_leaves(data):
    texts = (leaf if isinstance(leaf, str) else "" if leaf is None else json.dumps(leaf) for _, leaf in leaves(data))
    assert as_text(data) == " ".join(texts)


@settings(max_examples=500, deadline=None)
@given(
    st.sampled_from(["https://a.test", "HTTP://u@a.test:81/b/../c;d?e=f#g", "http://[::1]//b/", "about:blank", ""]),
    spelled_from("/", "/a", "?", "?q=1", ".", "..", "#", ";", ":", "@", "\\", " ", "\t", "é", "%2e", "["),
)
def test_plain_links_lead_where_joining_leads(base, reference):
    try:
        joined = urldefrag(urljoin(base, reference.strip())).url
    except ValueError:
        joined = ""
    assert resolve(base, reference) == (joined if is_web_url(joined) else None)


def test_only_blocks_within_an_element_part_its_words():
    page = LexborHTMLParser("<ul><li><b>K</b>ettle</li><li><i>Jade<br>Teapot</i></li></ul><p>After</p>")
    assert [label_of(node) for node in page.css("li")] == ["Kettle", "Jade Teapot"]
