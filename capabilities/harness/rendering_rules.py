"""Mistakes in what a harness does in a browser."""

from collections.abc import Iterator

from capabilities.harness.model import Action, Harness, Operation
from capabilities.harness.values import LintError, bindings_in, secrets_in, walk

_ON_AN_ELEMENT = ("click", "fill", "append", "prepend", "select", "check", "hover")


def rendering_errors(harness: Harness) -> Iterator[LintError]:
    if harness.repair and (harness.writes or harness.repair.effect != "read" or not harness.repair.actions):
        yield ("repair",), "this is a read with 'actions', and only a tool that reads is repaired"
    for path, node in walk(harness):
        if isinstance(node, Action) and node.action in _ON_AN_ELEMENT and not node.role:
            yield path, f"{node.action} needs the 'role' of its element"
        if isinstance(node, Action) and (secrets_in(node) or bindings_in(node)):
            yield path, "an action takes only text and slots"
        if isinstance(node, Operation) and node.permits and not node.actions:
            yield (*path, "permits"), "this is for an operation with 'actions'"
        if isinstance(node, Operation) and node.actions and (node.method != "GET" or not isinstance(node.url, str)):
            yield path, "a browser begins with a GET of a written-out URL"
