"""Find what an answer says beside its records: errors, and other notices."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Check
from capabilities.replay.reader import Reader
from capabilities.web.names import name_words
from capabilities.web.page import ancestors, label_of
from capabilities.web.text import is_sentence, words

NoticeKind = Literal["errors", "notices"]
_ERROR_KEYS = lexicon.word_set("answers.error_keys")
_NO_RESULTS = re.compile(lexicon.alternatives("answers.no_results"), re.IGNORECASE)
_MARKUP = {
    "errors": f":is(div, p, section, ul):is({', '.join(lexicon.entries('markup.errors'))})",
    "notices": f":is(div, p, section, ul):is({', '.join(lexicon.entries('markup.warnings'))}), [role=alert]",
}
_LONGEST_NOTICE = 600  # more text is content, in an element that happens to have such a class


@dataclass(frozen=True)
class Notice:
    place: str
    """In data, its keys joined by dots. On a page, its element's tag and classes."""
    text: str


def notices_in(reader: Reader, each: str | None, kind: NoticeKind) -> list[Notice]:
    """Those outside the records at `each`."""
    if reader.response.is_page:
        return list(_on_page(reader.response.page.content, each, kind))
    records = {id(record) for record in reader.items(each)} if each else set()
    return list(_in_data(reader.response.data, (), records, kind))


def forbidden_notices(check: Check, reader: Reader) -> list[Notice]:
    assert check.forbids is not None
    found = notices_in(reader, check.each, check.forbids)
    if check.each and not reader.items(check.each):
        found = [notice for notice in found if not _NO_RESULTS.search(notice.text)]
    return [notice for notice in found if not any(_is_allowed(notice, allowed) for allowed in check.allows)]


def is_error_key(key: str) -> bool:
    return not _ERROR_KEYS.isdisjoint(name_words(key))


def _is_allowed(notice: Notice, allowed: str) -> bool:
    return allowed == notice.place or set(allowed.split()) <= set(words(notice.text))


def _on_page(content: LexborNode, each: str | None, kind: NoticeKind) -> Iterator[Notice]:
    candidates = content.css(_MARKUP[kind])
    records = content.css(each) if each and candidates else []
    inside = {record.mem_id for record in records}
    around = {outer.mem_id for record in records for outer in ancestors(record)}
    for node in candidates:
        is_beside = node.mem_id not in around and inside.isdisjoint(n.mem_id for n in (node, *ancestors(node)))
        text = label_of(node)
        if is_beside and words(text) and len(text) < _LONGEST_NOTICE:
            yield Notice(".".join([node.tag or "", *sorted((node.attributes.get("class") or "").split())]), text)


def _in_data(data: Any, keys: tuple[str, ...], records: set[int], kind: NoticeKind) -> Iterator[Notice]:
    if isinstance(data, list):
        if not (data and id(data[0]) in records):
            for item in data:
                yield from _in_data(item, keys, records, kind)
    elif isinstance(data, dict):
        if id(data) in records:
            return
        for key, value in data.items():
            if kind == "errors" and value and is_error_key(key):
                if set(words(as_text(value))) - {"0", "false"}:
                    yield Notice(".".join((*keys, key)), as_text(value))
            elif not isinstance(value, list) or not any(isinstance(item, dict) for item in value[:1]):
                # Another list of objects is more data, such as a search's facets.
                yield from _in_data(value, (*keys, key), records, kind)
    elif kind == "notices" and isinstance(data, str) and is_sentence(data):
        yield Notice(".".join(keys), data)
