"""Mistakes that types alone cannot show: dangling names, impossible orders, bad queries and stray secrets."""

import re
from collections.abc import Callable, Iterator
from operator import attrgetter
from urllib.parse import parse_qsl, urlsplit

from capabilities.codecs import registry
from capabilities.codecs.body import python_charset
from capabilities.harness.choices import choose_from
from capabilities.harness.list_rules import list_errors
from capabilities.harness.model import (
    Binding,
    Check,
    Condition,
    Guard,
    Harness,
    Items,
    Operation,
    Output,
    Part,
    Prefill,
    Reading,
    Result,
    Slot,
    Unchanged,
)
from capabilities.harness.output_rules import output_errors
from capabilities.harness.queries import check_selector, is_json_path, json_query, regex
from capabilities.harness.rendering_rules import rendering_errors
from capabilities.harness.secret_rules import secret_errors
from capabilities.harness.slots import fit
from capabilities.harness.steps import WorkflowStep
from capabilities.harness.values import (
    BindingValue,
    Encode,
    Entry,
    KeyPath,
    LintError,
    Node,
    Pick,
    SlotValue,
    bindings_in,
    secrets_in,
    slots_in,
    walk,
)
from capabilities.harness.workflow_rules import kind_errors, step_errors
from capabilities.harness.write_rules import write_errors
from capabilities.web.urls import is_web_url
from vault.recognition import identifies, names_password

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN_SIZED_VALUE = "x" * 20
_TRANSPORT_HEADERS = frozenset({"host", "content-length", "transfer-encoding", "connection"})
_SECRET_HEADERS = frozenset({"authorization", "proxy-authorization", "cookie"})


def lint(harness: Harness) -> list[LintError]:
    if errors := list(kind_errors(harness)):
        return errors
    errors += _name_errors(harness)
    if harness.is_workflow:
        errors += step_errors(harness)
    else:
        errors += [*secret_errors(harness), *rendering_errors(harness), *output_errors(harness)]
    for path, node in walk(harness):
        errors += [((*path, *keys), message) for keys, message in (*_query_errors(node), *_node_errors(node))]
    if errors or harness.is_workflow:
        return errors
    # Each later pass takes for granted what the one before it has checked.
    return list(_order_errors(harness)) or list(write_errors(harness))


def _name_errors(harness: Harness) -> Iterator[LintError]:
    operations = [operation.id for operation in harness.operations]
    for index, name in enumerate(operations):
        if name in operations[:index]:
            yield ("operations", index, "id"), f"the id {name!r} is used twice"
    for path, node in walk(harness):
        if isinstance(node, SlotValue) and node.slot not in harness.slots:
            yield (*path, "slot"), f"no slot is named {node.slot!r}; {choose_from(node.slot, harness.slots)}"
        elif isinstance(node, BindingValue) and node.binding not in harness.bindings:
            choices = choose_from(node.binding, harness.bindings)
            yield (*path, "binding"), f"no binding is named {node.binding!r}; {choices}"
        elif isinstance(node, Binding | Check | Part | Guard | Prefill | Output):
            key, target = ("before", node.before) if isinstance(node, Guard) else ("from", node.source)
            if target is not None and target not in operations:
                yield (*path, key), f"no operation has the id {target!r}; {choose_from(target, operations)}"
    for index, check in enumerate(harness.outcome):
        for key, inputs in (("control", check.control), ("baseline", check.baseline)):
            for name in inputs.keys() - harness.slots.keys():
                yield ("outcome", index, key, name), f"no slot is named {name!r}; {choose_from(name, harness.slots)}"
    for path, node in walk(harness.outcome, ("outcome",)):
        named = [("ifGiven", node.if_given)] if isinstance(node, Condition) else []
        named += [("setBy", slot) for slot in node.set_by.values()] if isinstance(node, Unchanged) else []
        for key, slot in named:
            if slot is not None and slot not in harness.slots:
                yield (*path, key), f"no slot is named {slot!r}; {choose_from(slot, harness.slots)}"
    used = slots_in(harness)
    if used <= harness.slots.keys():
        for name in harness.slots.keys() - used:
            yield ("slots", name), f"nothing uses the slot {name!r}; use it as {{slot: {name}}} or remove it"


def _query_errors(node: Node) -> Iterator[LintError]:
    each = None if isinstance(node, WorkflowStep) else getattr(node, "each", None)
    parsers: list[tuple[str, str | None, Callable[[str], object]]] = [
        ("json", getattr(node, "json_path", None), json_query),
        ("css", getattr(node, "css", None), check_selector),
        ("decoded", getattr(node, "decoded", None), json_query),
        ("by", node.by if isinstance(node, Entry) else None, json_query),
        ("form", node.form if isinstance(node, Binding) else None, check_selector),
        ("element", node.element if isinstance(node, Output) else None, check_selector),
        ("table", getattr(node, "table", None), check_selector),
        ("pairs", getattr(node, "pairs", None), check_selector),
        ("pattern", getattr(node, "pattern", None), regex),
        ("numbered", getattr(node, "numbered", None), _pattern_with_a_group),
        ("each", each, json_query if each and is_json_path(each) else check_selector),
    ]
    if isinstance(node, Pick):
        parsers += [
            ("pick", path, json_query) for path in ([node.pick] if isinstance(node.pick, str) else node.pick.values())
        ]
    for key, query, parse in parsers:
        try:
            if query is not None:
                parse(query)
        except ValueError as error:
            yield (key,), str(error)


def _pattern_with_a_group(pattern: str) -> None:
    if not regex(pattern).groups:
        raise ValueError("put the page's number in a group, as in [?&]page=([0-9]+)")


def _node_errors(node: Node) -> Iterator[LintError]:
    """Find what is wrong in one node, without looking at the others."""
    if isinstance(node, Operation):
        yield from _operation_errors(node)
    if isinstance(node, Slot):
        yield from _slot_errors(node)
    if isinstance(node, Reading) and _count_given(node.json_path, node.css, node.header, node.cookie, node.part) > 1:
        yield (), "give only one of: json, css, header, cookie, part"
    if isinstance(node, Condition) and len(node.comparisons) > 1:
        yield (), "give only one of: equals, contains, mentions, atLeast, atMost"
    if isinstance(node, Binding | Check | Prefill | Output) and node.where and not node.each:
        yield ("where",), "'where' picks among the items of 'each', so add 'each'"
    if isinstance(node, Check) and node.every and not node.each:
        yield ("every",), "'every' is about the items of 'each', so add 'each'"
    if isinstance(node, Check) and (node.baseline or node.unlike_items) and not node.each:
        yield ("baseline" if node.baseline else "unlikeItems",), "this compares the items of 'each', so add 'each'"
    if isinstance(node, Check) and "" in map(str.strip, node.allows):
        yield ("allows",), "an empty entry would allow everything"
    if isinstance(node, Binding) and (node.all or node.set) and not (node.each and is_json_path(node.each)):
        yield ("all" if node.all else "set",), "this is about the records of 'each', so add 'each' with a JSONPath"
    if isinstance(node, Binding) and not (node.source or node.cookie):
        yield (), "a binding needs 'from' (an operation's id) or 'cookie'"
    if isinstance(node, Binding) and not (names_a_place(node) or node.each or node.link is not None):
        yield (), "say what to read, with one of: json, css, link, each, header, cookie, part, pattern"
    if isinstance(node, Check) and not _checks_something(node):
        keys = "format, fileType, json, css, each, header, cookie, part, pattern, anyOf, allOf, unlike, fields, forbids"
        yield (), f"say what to check, with one of: {keys}"
    if isinstance(node, Entry) and (node.add is None) == (node.remove is None):
        yield (), "give exactly one of: add, remove"
    if isinstance(node, Guard) and not (node.pattern or node.one_of or node.blank):
        yield (), "a guard needs one of: pattern, oneOf, blank"
    if isinstance(node, Result) and node.empty_when and not node.items:
        yield ("emptyWhen",), "'emptyWhen' empties a page's 'items', so add 'items'"
    if isinstance(node, Items) and _count_given(node.table, node.pairs, node.each) != 1:
        yield (), "give exactly one of: table, pairs, each"
    yield from list_errors(node)
    if isinstance(node, Encode) and registry.text_codecs()[node.encode].is_flat and not isinstance(node.value, dict):
        yield ("value",), f"a {node.encode} is a mapping from names to values"


def _count_given(*values: object) -> int:
    return sum(map(bool, values))


def _checks_something(check: Check) -> bool:
    others = (check.each, check.format, check.file_type, check.any_of, check.all_of, check.unlike)
    return names_a_place(check) or any((*others, check.fields, check.filled, check.forbids))


_PLACE_OF = attrgetter(*Reading.model_fields)


def names_a_place(reading: Reading) -> bool:
    return any(_PLACE_OF(reading))


def _slot_errors(slot: Slot) -> Iterator[LintError]:
    if slot.unexplained and slot.example is None:
        yield ("unexplained",), "give the recorded value as 'example'"
    if slot.type == "file" and slot.default is not None:
        yield ("default",), "a file has no default"
    for key, value in (("example", slot.example), ("default", slot.default)):
        try:
            if value is not None:
                fit(slot, value)
        except ValueError as error:
            yield (key,), f"the {key} {error}"


def _holds_a_login(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.username) or any(names_password(name) for name, _ in parse_qsl(parts.query))


def _operation_errors(operation: Operation) -> Iterator[LintError]:
    url = operation.url
    if not (isinstance(url, BindingValue) or (isinstance(url, str) and is_web_url(url))):
        yield ("url",), "expected a whole http(s) URL or {binding: name}; inputs go in 'path' and 'query'"
    elif isinstance(url, str) and _holds_a_login(url):
        yield ("url",), "a harness holds no secret, so take the login out of the URL"
    elif isinstance(url, str) and re.search(r"\{\w+\}", url):
        yield ("url",), "text is never a template; put inputs in 'path' or 'query' as {slot: name}"
    if operation.effect == "read" and operation.method not in ("GET", "HEAD", "POST"):
        yield ("method",), f"{operation.method} changes the site, so it cannot be a read; set 'effect: write'"
    if operation.until and operation.effect == "write":
        yield ("until",), "a write is never sent again; put 'until' on a read after it"
    if operation.prefill and operation.form_fields is None:
        yield ("prefill",), "a form's fields go into 'form' or 'multipart', so add one of them"
    if len(operation.bodies) > 1:
        yield (), "give only one of: json, form, multipart, body"
    elif operation.bodies and operation.method in ("GET", "HEAD"):
        yield ("method",), f"a {operation.method} has no body; use POST, or move the fields to 'query'"
    for name in operation.cookies:
        if not HEADER_NAME.fullmatch(name) or identifies(name, _TOKEN_SIZED_VALUE):
            yield ("cookies", name), f"{name!r} cannot be set here; a harness holds choices, and no session"
    if operation.charset and not python_charset(operation.charset):
        yield ("charset",), "not a charset of the web, such as windows-1252 or shift_jis"
    for name, value in operation.headers.items():
        if not HEADER_NAME.fullmatch(name) or name.lower() in _TRANSPORT_HEADERS:
            yield ("headers", name), f"a harness cannot set the header {name!r}"
        elif name.lower() in _SECRET_HEADERS and not (bindings_in(value) or secrets_in(value)):
            yield ("headers", name), f"a harness holds no secret, so {name} must come from a binding or {{secret: …}}"


def _order_errors(harness: Harness) -> Iterator[LintError]:
    position = {operation.id: index for index, operation in enumerate(harness.operations)}
    if not isinstance(harness.operations[0].url, str):
        yield ("operations", 0, "url"), "the first operation needs a written-out URL"
    # Each part that may use a binding, with how many operations have been sent by then.
    users: list[tuple[KeyPath, object, int]] = [
        *((("operations", index), op, index) for index, op in enumerate(harness.operations)),
        *((("guards", index), guard, position[guard.before]) for index, guard in enumerate(harness.guards)),
        *((("outcome", index), check, position[check.source] + 1) for index, check in enumerate(harness.outcome)),
        *((("bindings", name), b, position[b.source] if b.source else 0) for name, b in harness.bindings.items()),
    ]
    for start, user, sent in users:
        for path, node in walk(user, start):
            used = harness.bindings[node.binding] if isinstance(node, BindingValue) else None
            source = used.source if used else None
            # One binding may pick by another from the same response, as long as that cannot go round in a circle.
            is_sibling = isinstance(user, Binding) and user.source == source and not bindings_in(used)
            if source and position[source] >= sent and not is_sibling:
                yield (*path, "binding"), f"this binding comes from {source!r}, which has not been sent by then"
    for index, operation in enumerate(harness.operations):
        if operation.prefill and position[operation.prefill.source] >= index:
            yield ("operations", index, "prefill", "from"), f"{operation.prefill.source!r} has not been sent by then"
    if harness.writes:
        return
    for name in harness.unexplained:
        yield ("slots", name, "unexplained"), "only a tool that writes waits for an explanation"
    if all(check.source != harness.answer.source for check in harness.outcome):
        yield ("outcome",), f"no check looks at {harness.answer.source!r}, whose response is the result"
