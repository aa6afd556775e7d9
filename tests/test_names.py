"""A type's name has one meaning, so that a search for it finds one thing."""

import ast
from collections import defaultdict

from tests.support.programs import ROOT


def test_no_two_classes_of_the_server_share_a_name():
    places = defaultdict(list)
    for package in ("capabilities", "mcp_server", "vault"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.parse(path.read_text(encoding="utf-8")).body:
                if isinstance(node, ast.ClassDef):
                    places[node.name.lstrip("_")].append(path.relative_to(ROOT).as_posix())
    assert "Harness" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
