"""Every committed recording compiles to its snapshot. tests/support/recordings.py says how to add and rewrite them."""

import pytest

from tests.support.recordings import NAMES, snapshot_file, snapshot_of


@pytest.mark.parametrize("name", NAMES)
def test_a_recording_compiles_to_its_snapshot(name):
    assert snapshot_of(name) == snapshot_file(name).read_text(encoding="utf-8")
