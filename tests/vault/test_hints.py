"""Hints tell accounts apart, and hide most of each name."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault.hints import distinct_hints


@pytest.mark.parametrize(
    ("names", "hints"),
    [
        (["ada", "bo"], ["a…", "b…"]),
        (["alice", "Adam"], ["a…e", "A…m"]),
        (["sales1", "sales2", "root"], ["s…1", "s…2", "r…"]),
        (["ann@a.test", "amy@b.test"], ["a…@a.test", "a…@b.test"]),
        (["al", "ab"], ["a… #1", "a… #2"]),
        (["p@ssword-one", "p@ssword-two"], ["p…e", "p…o"]),
    ],
)
def test_a_hint_grows_only_as_far_as_it_must(names, hints):
    assert distinct_hints(names) == hints


@given(st.lists(st.text("abAß1@", min_size=1, max_size=12), max_size=6))
def test_hints_always_differ_and_show_half_of_a_name_at_most(names):
    hints = distinct_hints(names)
    assert len(set(hints)) == len(names)
    for name, hint in zip(names, hints, strict=True):
        assert len(hint.partition(" #")[0].replace("…", "")) <= max(1, len(name) // 2)
