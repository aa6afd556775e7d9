"""Mistakes in how a harness goes through a list."""

from collections.abc import Iterator

from capabilities.harness.model import Operation, Pages, Paging, Result, Scan
from capabilities.harness.request_fields import with_field
from capabilities.harness.values import KeyPath, LintError, Node
from capabilities.web.urls import is_web_url, origin_of


def list_errors(node: Node) -> Iterator[LintError]:
    if isinstance(node, Pages):
        yield from _paging_errors(node)
    if isinstance(node, Result) and (placed := node.paging or node.end) and not (node.items or placed.json_path):
        yield ("paging" if node.paging else "end",), "say where the list is, with 'items' on the result or 'json' here"
    if isinstance(node, Operation) and node.scan:
        yield from _scan_errors(node, node.scan)


def _paging_errors(paging: Pages) -> Iterator[LintError]:
    if paging.by in ("link", "cursor") and paging.next is None:
        yield (), f"say where the next page's {paging.by} is, with 'next'"
    elif paging.numbered and paging.next is None:
        yield (), "say where the numbered links are, with 'next'"
    if not isinstance(paging, Paging):
        if paging.by != "link" and not paging.field:
            yield (), f"say which field of the request takes the {paging.by}, with 'field'"
    elif paging.field:
        yield ("field",), "this is for a scan; a result's paging names an input, with 'start'"
    elif paging.by != "link" and paging.start is None:
        yield (), f"say which input takes the {paging.by}, with 'start'"


def _scan_errors(operation: Operation, scan: Scan) -> Iterator[LintError]:
    if operation.effect != "read" or operation.actions:
        yield ("scan",), "only a read over HTTP is sent again for further pages"
    if scan.search and (url := scan.search.url):
        own = operation.url if isinstance(operation.url, str) and is_web_url(operation.url) else ""
        if not (own and is_web_url(url) and origin_of(url) == origin_of(own)):
            yield ("scan", "search", "url"), "expected a whole URL with the origin of the operation's own"
    for key, part in (("paging", scan.paging), ("search", scan.search)):
        path: KeyPath = ("scan", key, "field")
        try:
            if part and part.field:
                with_field(operation, part.field, "")
        except ValueError as error:
            yield path, str(error)
