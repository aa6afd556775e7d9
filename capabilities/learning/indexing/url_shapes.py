"""Tell from one address which of its parts name the page, and which the kind of page."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from capabilities.harness.model import Harness
from capabilities.web.names import identifier
from capabilities.web.text import unique_name
from capabilities.web.urls import origin_of

_PAGE_SUFFIX = re.compile(r"(?=\.(?:html?|php|aspx?|json)$)|$")
_SCRIPT = re.compile(r"\.(php|aspx?|jsp|cgi|do)$")
# Sites name their sections and actions with these. An action stays fixed, so that a read's input cannot choose one.
_PLAIN_WORD = re.compile(r"[a-z]+")
_MOST_INPUTS = 5


@dataclass(frozen=True)
class _UrlPart:
    text: str
    parameter: str | None = None
    """None in the path."""
    suffix: str = ""
    slot: str = ""

    @property
    def value(self) -> object:
        """As a harness writes it."""
        if not self.slot:
            return self.text + self.suffix
        return {"concat": [{"slot": self.slot}, self.suffix]} if self.suffix else {"slot": self.slot}

    def __str__(self) -> str:
        text = f"{{{self.slot}}}" if self.slot else self.text
        return text + self.suffix if self.parameter is None else f"{self.parameter}={text}"


@dataclass(frozen=True)
class UrlShape:
    url: str
    parts: tuple[_UrlPart, ...]

    @property
    def inputs(self) -> dict[str, str]:
        return {part.slot: part.text for part in self.parts if part.slot}

    @property
    def has_only_words(self) -> bool:
        """Whether its inputs may as well name sections of the site."""
        return all(map(_PLAIN_WORD.fullmatch, self.inputs.values()))

    @property
    def is_one_word(self) -> bool:
        return self.has_only_words and sum(bool(part.text) for part in self.parts) == 1

    @property
    def subject(self) -> str:
        return " ".join(part.text + part.suffix for part in self._path if not part.slot)

    @property
    def template(self) -> str:
        """For people: /goods/{id}."""
        return f"/{'/'.join(map(str, self._path))}?{'&'.join(map(str, self._query))}".removesuffix("?")

    def applied_to(self, harness: Harness) -> Harness:
        """Turn the harness of one page into that of any page of this shape."""
        document = harness.to_document()
        (operation,) = document["operations"]
        fixed = list(takewhile(lambda part: not part.slot, self._path))
        segments = urlsplit(self.url).path.split("/")[: len(fixed) + 1]
        operation["url"] = origin_of(self.url) + "/".join(segments)
        operation["path"] = [part.value for part in self._path[len(fixed) :]]
        operation["query"] = operation.get("query", {}) | {part.parameter: part.value for part in self._query}
        document["slots"] = document.get("slots", {}) | {name: {"example": text} for name, text in self.inputs.items()}
        # A site may answer an unknown address with a redirect to another page.
        for before, part in pairwise([_UrlPart(""), *self.parts]):
            if part.slot:
                label = part.parameter or ("" if before.slot else before.text + before.suffix)
                stays = {"concat": [f"{label} ", {"slot": part.slot}]}
                document["outcome"].append(
                    {"from": operation["id"], "part": "url", "contains": stays, "code": "wrong_answer"}
                )
        return Harness.model_validate(document)

    def with_prefix(self, prefix: str) -> Self:
        return replace(self, parts=tuple(replace(each, slot=each.slot and prefix + each.slot) for each in self.parts))

    @property
    def _path(self) -> list[_UrlPart]:
        return [part for part in self.parts if part.parameter is None]

    @property
    def _query(self) -> list[_UrlPart]:
        return [part for part in self.parts if part.parameter is not None]


def shape_of(url: str) -> UrlShape | None:
    """Make an input of each part that is no plain word, or else of the last. A front page has no shape."""
    address = urlsplit(url)
    parts = []
    for segment in address.path.split("/")[1:]:
        text, suffix = _PAGE_SUFFIX.split(unquote(segment))[:2]
        parts.append(_UrlPart(text, suffix=suffix))
    parts += [_UrlPart(value, name) for name, value in parse_qsl(address.query, keep_blank_values=True)]
    places = [at for at, part in enumerate(parts) if part.text and not _is_a_script(part)]
    if len(places) > 1 and parts[places[0]].parameter is None and not parts[places[0]].text.isdecimal():
        del places[0]  # the section, however it is spelled
    places = [at for at in places if not _PLAIN_WORD.fullmatch(parts[at].text)] or places[-1:]
    if not places or len(places) > _MOST_INPUTS:
        return None
    for at in places:
        part = parts[at]
        name = identifier(part.parameter, "value") if part.parameter else "id" if part.text.isdecimal() else "name"
        parts[at] = replace(part, slot=unique_name(name, [each.slot for each in parts]))
    return UrlShape(url, tuple(parts))


def _is_a_script(part: _UrlPart) -> bool:
    return part.parameter is None and bool(_SCRIPT.search(part.text + part.suffix))
