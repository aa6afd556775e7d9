"""Propose which field of a list's request asks for another page: a cursor, a page's number or an offset."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from capabilities import lexicon
from capabilities.codecs import registry
from capabilities.codecs.tree import JsonPath, Nested, as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph, top_pages
from capabilities.compiler.matching.data_records import id_key_of
from capabilities.compiler.matching.derived_values import OFFSETS, PAGES, SIZES
from capabilities.compiler.outputs.next_links import CURSORS, NEXT_KEY, Proposal, beside_the_rows, key_at
from capabilities.effects.classification import SEARCH_FIELDS
from capabilities.effects.links import is_command
from capabilities.harness.model import Operation, Pages, Reading
from capabilities.harness.queries import to_json_path
from capabilities.harness.request_fields import ZONES, field_at
from capabilities.harness.values import Encode, LiteralKeys, Node
from capabilities.web.fields import Where
from capabilities.web.messages import Response
from capabilities.web.names import name_words, plain_name

_AFTER_THE_LAST = lexicon.word_set("paging.after_the_last") | lexicon.word_set("paging.cursor_words")
_USUAL_NAMES = ("page", "offset")
_NAME_IN_A_SCRIPT = re.compile(
    r"""[?&]([A-Za-z_][\w\[\].-]{0,30})=|\.(?:set|append)\(['"]([\w\[\].-]{1,30})['"]|[{,]\s*['"]?(\w{1,30})['"]?\s*:"""
)
_NAME_AND_VARIABLE = re.compile(r"""[?&]([A-Za-z_][\w\[\].-]{0,30})=['"`\s+${(]*(\w*)""")
_KNOWN = PAGES | OFFSETS | CURSORS | SEARCH_FIELDS | lexicon.word_set("paging.after_the_last")
_NEAR_CHARACTERS = 300
_MOST_SIGHTINGS, _MOST_NAMES = 5, 12
_SHORTEST_CURSOR = 4


def names_in_scripts(operations: Iterable[Operation], graph: Graph) -> dict[str, tuple[str, ...]]:
    """For each read, the parameters that the site's scripts write near its address."""
    pages = top_pages(graph.steps)[-RECENT_PAGES:]
    inline = [node.text() for page in pages for node in page.response.css("script:not([src])")]
    reads = (each for each in operations if each.effect == "read" and not each.actions)
    return {each.id: _names_near(each, [*inline, *graph.recording.scripts]) for each in reads}


def _names_near(operation: Operation, scripts: Iterable[str]) -> tuple[str, ...]:
    path = urlsplit(operation.url).path.rstrip("/") if isinstance(operation.url, str) else ""
    names: list[str] = []
    for script in scripts if path else ():
        for sighting, _ in zip(re.finditer(re.escape(path), script), range(_MOST_SIGHTINGS), strict=False):
            near = script[max(0, sighting.start() - _NEAR_CHARACTERS) : sighting.end() + _NEAR_CHARACTERS]
            names += [name for each in _NAME_IN_A_SCRIPT.findall(near) if plain_name(name := "".join(each)) in _KNOWN]
            # Another name may be an order to the site, unless it is sent with this request's own, or counted.
            statement = re.split(r"[;\n]|fetch\(", script[sighting.end() : sighting.end() + _NEAR_CHARACTERS])[0]
            written = dict(_NAME_AND_VARIABLE.findall(statement))
            is_this_request = not written.keys().isdisjoint(operation.query)
            names += [name for name, variable in written.items() if is_this_request or _is_counted(variable, script)]
    return tuple(name for name in dict.fromkeys(names) if name and not is_command(name))[:_MOST_NAMES]


def _is_counted(variable: str, script: str) -> bool:
    name = re.escape(variable)
    return len(variable) > 1 and bool(re.search(rf"\b{name}\s*(\+\+|\+=)|\+\+{name}\b", script))


def constants_of(operation: Operation) -> dict[Where, Any]:
    """The request's fields that are written out, the empty ones too."""
    found: dict[Where, Any] = {}
    for zone, attribute in ZONES.items():
        if (data := getattr(operation, attribute)) is not None:
            found |= _constants(data, (zone,))
    return found


def _constants(data: Any, where: Where) -> Iterator[tuple[Where, Any]]:
    data = (registry.read_value(data) or data) if isinstance(data, str) else data
    if isinstance(data, Nested):
        yield from _constants(data.data, where)
    elif isinstance(data, Encode | LiteralKeys):
        yield from _constants(data.value if isinstance(data, Encode) else data.literal, where)
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _constants(value, (*where, key))
    elif not isinstance(data, Node):
        yield where, data


def name_at(where: Where) -> str:
    """A field's name as the lexicon spells it. Of `page[offset]`, that is the last part."""
    name = str(where[-1])
    return plain_name(name.rpartition("[")[2])


def unsent_fields(operation: Operation, names: Iterable[str]) -> list[Where]:
    """Where fields by these names would go. GraphQL takes only the variables that its query declares."""
    constants = constants_of(operation)
    places: list[Where] = []
    for where, text in constants.items():
        if where[-1] == "query" and isinstance(text, str) and "{" in text:
            holder = (*where[:-1], "variables")
            declared = re.findall(r"\$(\w+)\s*:", text) if field_at(operation, holder) is not None else []
            return [(*holder, name) for name in declared if field_at(operation, (*holder, name)) is None]
    for zone in ("json", "form", "multipart", "query"):
        if isinstance(getattr(operation, ZONES[zone]), dict):
            places = [(zone, name) for name in dict.fromkeys(names) if not is_command(name)]
            break
    return [where for where in places if where not in constants and field_at(operation, where) is None]


def cursors_in(response: Response) -> list[tuple[Reading, str, str]]:
    """The values of an answer that may say how it goes on: each one's place, its key and its text."""
    said, found = beside_the_rows(response), []
    for path, value in said.items():
        is_named = bool(NEXT_KEY.fullmatch(plain_name(key_at(path))))
        is_opaque = isinstance(value, str) and len(value) >= _SHORTEST_CURSOR and " " not in value
        if (is_named or is_opaque) and not isinstance(value, bool):
            found.append((not is_named, not value, Reading(json_path=_while_more(path, said)), key_at(path), value))
    return [(place, key, as_text(value)) for *_, place, key, value in sorted(found, key=lambda each: each[:2])]


def _while_more(path: JsonPath, said: dict[JsonPath, object]) -> str:
    """Relay's last page has a cursor too."""
    if (*path[:-1], "hasNextPage") in said and len(path) > 1:
        return f"{to_json_path(path[:-2])}[?@.hasNextPage == true]{to_json_path(path[-1:])[1:]}"
    return to_json_path(path)


def cursor_pages(
    operation: Operation, response: Response, rows: Sequence[Any], list_path: str, names: Sequence[str] = ()
) -> list[Proposal]:
    """Each value that may be a cursor, with each field that may take it. A declared one has both by name."""
    constants = constants_of(operation)
    if not isinstance(operation.url, str) or any(name_at(at) in CURSORS and each for at, each in constants.items()):
        return []
    offered = [at for at, value in constants.items() if value in (None, "")] + unsent_fields(operation, names)
    offered = [where for where in offered if not is_command(str(where[-1]))]
    ranked: list[tuple[int, Proposal]] = []
    for place, key, text in cursors_in(response):
        if text.startswith(("http", "/", "?")):
            continue
        is_named = bool(NEXT_KEY.fullmatch(plain_name(key)))
        like_the_key = re.sub(r"^next_?(.)", lambda match: match[1].lower(), key)
        guessed = unsent_fields(operation, [like_the_key, *(["cursor", "after"] if is_named else [])])
        for where in dict.fromkeys([*offered, *guessed]):
            rank = (not is_named) * 2 + (name_at(where) not in CURSORS)
            is_declared = rank == 0 and where in unsent_fields(operation, ()) + list(constants)
            ranked.append((rank, Proposal(Pages(by="cursor", next=place, field=where), is_declared)))
    if rows and isinstance(rows[-1], dict) and (id_key := "cursor" if "cursor" in rows[-1] else id_key_of(rows[-1])):
        last = Reading(json_path=f"{list_path}[-1]{to_json_path((id_key,))[1:]}")
        apt = (where for where in offered if not _AFTER_THE_LAST.isdisjoint(name_words(str(where[-1]))))
        ranked += [(1, Proposal(Pages(by="cursor", next=last, field=where), False)) for where in apt]
    return [proposal for _, proposal in sorted(ranked, key=lambda each: each[0])]


def counting_fields(operation: Operation, response: Response, names: Sequence[str], *, may_guess: bool) -> list[Where]:
    """The fields that may take a page's number or an offset, the likeliest first."""
    sent = [at for at, value in constants_of(operation).items() if as_text(value) in ("0", "1")]
    segments = (("path", index) for index in range(len(urlsplit(response.url).path.split("/")) - 1))
    sent += [where for where in segments if field_at(operation, where) in ("0", "1")]
    echoed = [str(at[-1]) for at, value in beside_the_rows(response).items() if type(value) is int and value in (0, 1)]
    on_buttons = [node.attributes["name"] or "" for node in response.css("form :is(button, option)[name][value='2']")]
    found = [*sent, *unsent_fields(operation, [*on_buttons, *names, *echoed])]
    found = [where for where in found if name_at(where) not in SIZES | CURSORS and not is_command(str(where[-1]))]
    found.sort(key=lambda where: name_at(where) not in PAGES | OFFSETS)
    return list(dict.fromkeys([*found, *(unsent_fields(operation, _USUAL_NAMES) if may_guess else [])]))
