"""Only the codecs know one wire format from another."""

import ast
from pathlib import Path

import pytest

from capabilities.codecs import registry

ROOT = Path(__file__).parents[2]
FORMATS = {codec.name for codec in registry.CODECS} | {"binary"}


def names_a_format(node):
    return any(isinstance(inner, ast.Constant) and inner.value in FORMATS for inner in ast.walk(node))


def asks_for_the_format(node):
    if not isinstance(node, ast.Attribute):
        return False
    return node.attr in ("format", "encoding", "encode") or ast.unparse(node).endswith("codec.name")


def branches_on_a_format(node):
    match node:
        case ast.Compare():
            parts = [node.left, *node.comparators]
        case ast.Match():
            parts = [node.subject, *(case.pattern for case in node.cases)]
        case ast.Subscript():
            parts = [node.value, node.slice]
        case ast.Call(func=ast.Attribute(attr="get")):
            parts = [node.func.value, *node.args]
        case _:
            return False
    return any(map(asks_for_the_format, parts)) and any(map(names_a_format, parts))


def offending_lines(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if branches_on_a_format(node)]


def test_nothing_outside_the_codecs_branches_on_a_format():
    files = [path for package in ("capabilities", "mcp_server") for path in (ROOT / package).rglob("*.py")]
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for path in files
        if path.parent != ROOT / "capabilities" / "codecs"
        for line in offending_lines(path.read_text(encoding="utf-8"))
    ]
    assert not found, "Ask the response instead: is_page, has_data, data, leaves(), css() or visible_text."


@pytest.mark.parametrize(
    "source",
    [
        'response.format == "html"',
        'step.response.format not in ("json", "html")',
        '{"html": one, "json": other}.get(response.format)',
        'match response.codec.name:\n case "json": pass',
        'nested.encoding == "form"',
    ],
)
def test_each_way_to_branch_is_noticed(source):
    assert offending_lines(source)
