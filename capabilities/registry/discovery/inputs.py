"""Take a tool's inputs from a task's words. Whatever is not plain is left open, for the run to ask."""

import contextlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from capabilities.codecs.tree import as_text
from capabilities.harness.slots import fit
from capabilities.harness.values import Scalar
from capabilities.registry.discovery.query import QUOTED, ParsedQuery
from capabilities.registry.discovery.summaries import ToolSummary, brand_of, kind_of, spaced
from capabilities.registry.discovery.typed_values import TypedValue, names_in, typed_values
from capabilities.registry.discovery.vocabulary import STOP_WORDS, action_of, stem, terms
from capabilities.web.text import fold, words

_TAKEN = "\0"
_TOKEN = re.compile(r"\0+|[^\s\0,;:!?]*[^\s\0,;:!?.]|\S")
_CUES = {
    "from since": "from origin start since source base",
    "to until into": "to destination end until target",
    "under below": "max",
    "over above": "min",
    "top first last": "limit count size",
}
_BEFORE_A_VALUE = frozenset(words("about called containing for in matching mentioning named of on titled up"))
_NAMING = frozenset(words("called containing matching mentioning named titled"))
_WITHIN_A_VALUE = frozenset(words("a an and at for in of on the to with"))
_SAYS_NOTHING = frozenset(terms("current details info information latest page results open today up"))
_ANY_SITE = frozenset(words("blog catalog catalogue docs shop site store website wiki"))
_KNOBS = frozenset(terms("count days limit offset page size"))
_LONGEST_VALUE = 8


@dataclass(frozen=True)
class ExtractedInputs:
    inputs: dict[str, Scalar]
    unused: list[str]
    """Words that neither the inputs nor the tool's description account for."""
    would_mislead: bool
    """Nothing is left to ask, yet a name, a number or a subject is unused: the answer would be to another question."""


def extract_inputs(task: str, card: ToolSummary, given: Mapping[str, object] | None = None) -> ExtractedInputs:
    filling = _InputExtractor(task, card)
    filling.by_name()
    filling.by_quotes()
    filling.by_choice()
    filling.by_kind()
    filling.set_aside_where_and_how()
    filling.by_place()
    rest, said = filling.text, set(words(as_text(dict(given or {}))))
    unused = [word for word in (*words(rest), *filling.left_over) if not filling.is_known(word) and word not in said]
    subjects = re.findall(rf"\b(?:about|at|for|from|in|on|{'|'.join(_NAMING)}) (\w+)", rest, re.I)
    particulars = [*names_in(rest), *(each.text for each in typed_values(rest)), *subjects, *filling.left_over]
    is_complete = card.required.keys() <= {*filling.found, *(given or ())}
    is_particular = not set(words(" ".join(unused))).isdisjoint(words(" ".join(particulars)))
    inputs = {name: value for name, value in filling.found.items() if name not in (given or ())}
    return ExtractedInputs(inputs, unused, (is_complete and is_particular) or filling.names_another_site)


class _InputExtractor:
    """What has been taken is blanked out of `text`."""

    def __init__(self, task: str, card: ToolSummary) -> None:
        self.text, self.found = task.replace(_TAKEN, " "), dict[str, Scalar]()
        self.left_over: list[str] = []
        self.names_another_site = False
        self._card, self._wish = card, ParsedQuery(task)
        self._open = {n: slot for n, slot in card.slots.items() if slot.type != "file"}
        brand = "[ -]?".join(brand_of(card.site))
        for site in filter(None, [*map(re.escape, (*self._wish.hosts, card.site)), brand]):
            mention = rf"(?:\b(?:on|at|from|in|via|using) (?:the |my )?|^|(?<=search )|(?<=my ))(?:https?://)?(?:www\.)?{site}/?(?![\w/])"
            for match in re.finditer(mention, self.text, re.I):
                if not any(quoted.start() < match.start() < quoted.end() for quoted in QUOTED.finditer(self.text)):
                    self._blank(*match.span(), " ")

    def is_known(self, token: str) -> bool:
        known = self._card.counts.keys() | _SAYS_NOTHING | {stem(brand_of(self._card.site))}
        return all(
            word in STOP_WORDS or word in _BEFORE_A_VALUE or stem(word) in known
            or (word in self._wish.verbs and bool(action_of(word)))
            for word in words(token)
        )  # fmt: skip

    def _blank(self, start: int, end: int, mark: str = _TAKEN) -> None:
        self.text = self.text[:start] + mark * (end - start) + self.text[end:]

    def _take(self, name: str, value: str, start: int, end: int) -> None:
        with contextlib.suppress(ValueError):
            self.found[name] = fit(self._open[name], value)
            del self._open[name]
            self._blank(start, end)

    def _texts(self) -> list[str]:
        return [n for n, slot in self._open.items() if slot.type == "string" and not (kind_of(slot) or slot.enum)]

    def _needed_texts(self) -> list[str]:
        return [name for name in self._texts() if name in self._card.required]

    def _cued(self, names: Collection[str], start: int, following: str = "") -> list[str]:
        """The inputs that the word before a value, or the one after a number, points to."""
        before = words(self.text[:start].rpartition(_TAKEN)[2])[-1:]
        meant = next((meant for cues, meant in _CUES.items() if set(before) & set(cues.split())), "")
        cues = {stem(word) for word in (*before, *meant.split(), *words(following)[:1])}
        return [name for name in names if cues & {stem(word) for word in words(spaced(name))}]

    def by_name(self) -> None:
        """`name: value` and `name=value`."""
        labels = {name: re.escape(spaced(name)).replace(r"\ ", "[ _]?") for name in self._card.slots}
        ending = rf"[,;\0]|\.?\s*$|\s+(?:and )?(?:{'|'.join(labels.values())})\s*[:=]"
        for name in list(self._open):
            if label := re.search(rf"\b{labels[name]}\s*[:=]\s*", self.text, re.I):
                rest = QUOTED.match(self.text, label.end()) or re.compile(rf"(.+?)(?={ending})", re.I).match(
                    self.text, label.end()
                )
                if rest:
                    self._take(name, next(filter(None, rest.groups())).strip(), label.start(), rest.end())

    def by_quotes(self) -> None:
        for quoted in (found := list(QUOTED.finditer(self.text))):
            value, needed = next(filter(None, quoted.groups())), [n for n in self._open if n in self._card.required]
            names = self._cued(self._open, quoted.start()) or (
                (self._needed_texts() or needed) if len(found) == 1 else []
            )
            if len(names) == 1:
                self._take(names[0], value, *quoted.span())

    def by_choice(self) -> None:
        for name, slot in list(self._open.items()):
            choices = (each for each in slot.enum if isinstance(each, str) and fold(each) not in STOP_WORDS)
            found = [m for each in choices if (m := re.search(rf"(?<!\w){re.escape(each)}(?!\w)", self.text, re.I))]
            if len(found) == 1 and not re.search(r"\b(not|no|except|without) $", self.text[: found[0].start()], re.I):
                self._take(name, found[0][0], *found[0].span())

    def by_kind(self) -> None:
        values = typed_values(self.text)
        for value in values:
            alike = [n for n, slot in self._open.items() if _is_like(value, kind_of(slot))]
            names = self._cued(alike, value.start, self.text[value.end :] if value.kind == "number" else "")
            is_alone = [each.kind for each in values].count(value.kind) == 1
            # A number after a name is part of it, as in "Pixel 9".
            is_a_model = value.kind == "number" and re.search(r"\s[A-Z]\w* $", self.text[: value.start])
            if not names and is_alone and not is_a_model:
                names = [name for name in alike if name in self._card.required or not _KNOBS & set(terms(spaced(name)))]
            lead = re.search(rf"\b({'|'.join(' '.join(_CUES).split())}|on|at) $", self.text[: value.start], re.I)
            if len(names) == 1:
                self._take(names[0], value.text, lead.start() if lead else value.start, value.end)
            elif value.kind != "number" and value.kind in {each.kind for each in self._card.kinds}:
                self.left_over.append(value.text)  # it is meant for another input, and no part of a phrase
                self._blank(lead.start() if lead else value.start, value.end)

    def set_aside_where_and_how(self) -> None:
        """In "stories on Reddit", the name may be a subject, but it is more likely where they are wanted from."""
        if scope := re.match(r"\W*(?:please )?search (.+?) for ", self.text, re.I):
            self.left_over += [word for word in words(scope[1]) if word not in _ANY_SITE]
            self.names_another_site = any(not self.is_known(each) for each in names_in(scope[0]))
            self._blank(*scope.span(1), " ")
        if order := re.search(r"\b(?:(?:sorted|ordered|filtered) by .*|page \d+\W*)$", self.text, re.I):
            self.left_over.append(order[0])
            self._blank(*order.span())
        for name in (each for each in names_in(self.text) if not self.is_known(each)):
            leads = "on|at|in" if re.search("[a-z][A-Z]", name) else "on|at"  # "in Oslo" is a place, "in GitLab" a site
            if place := re.search(rf"\b(?:{leads}) {re.escape(name)}[.?!]?\s*$", self.text):
                self.left_over.append(name)
                self.names_another_site = True
                self._blank(*place.span())

    def by_place(self) -> None:
        if len(QUOTED.findall(self.text)) > 1:  # each is a value of its own, and no phrase may span them
            return
        names = [each for each in names_in(self.text) if not self.is_known(each)]
        spans = {each: (at := self.text.index(each), at + len(each)) for each in names}
        for each in names if len(self._texts()) > 1 else ():
            if len(cued := self._cued(self._texts(), spans[each][0])) == 1:
                self._take(cued[0], each, *spans.pop(each, (0, 0)))
        needed = self._needed_texts()
        named = [name for name in needed if as_text(self._open[name].example)[:1].isupper()]
        phrase = self._phrase() if len(needed) == 1 else None
        if phrase and not (named and spans and self.text[phrase[0]].islower()):
            self._take(needed[0], self.text[slice(*phrase)], *phrase)
        elif len(named) == len(spans) == 1 and self._stands_alone(*(span := next(iter(spans.values())))):
            self._take(named[0], self.text[slice(*span)], *span)

    def _stands_alone(self, start: int, end: int) -> bool:
        """In "the Orlo Mini projector", the name is only a part of the value."""
        following = re.match(r" (\w+)", self.text[end:])
        return not following or self.is_known(following[1])

    def _phrase(self) -> tuple[int, int] | None:
        """The one stretch of words that the tool's description does not explain."""
        tokens = list(_TOKEN.finditer(self.text))
        said = [fold(token[0]) for token in tokens]
        unknown = [at for at, token in enumerate(tokens) if not self.is_known(token[0])]
        if not unknown or _TAKEN in self.text[tokens[unknown[0]].start() : tokens[unknown[-1]].end()]:
            return None
        first, last = unknown[0], unknown[-1]
        cue = next((at for at in reversed(range(first)) if said[at] in _BEFORE_A_VALUE), None)
        if cue is not None and said[cue] in ("for", "about", *_NAMING) and STOP_WORDS.isdisjoint(said[cue + 1 : first]):
            first = cue + 1  # "search books for book thief"
        while first > 1 and tokens[first - 1][0].istitle() and said[first - 1] in ("the", "a"):
            first -= 1
        while last + 1 < len(tokens) and tokens[last + 1][0].istitle() and said[last + 1] != "i":
            last += 1
        lead = next((word for word in reversed(said[:first]) if word not in ("the", "a", "an", ":")), "")
        is_led = lead in _BEFORE_A_VALUE or (bool(words(lead)) and lead not in STOP_WORDS)
        inner = said[first : last + 1]
        is_plain = all(word not in ",.;:!?" and (word not in STOP_WORDS or word in _WITHIN_A_VALUE) for word in inner)
        is_whole = lead in _NAMING or (is_plain and len(inner) <= _LONGEST_VALUE)
        # In a question, an unknown word may just as well be another way to name what is asked for.
        is_safe = not self._wish.is_question or lead in ("about", "for", *_NAMING) or tokens[first][0].istitle()
        return (tokens[first].start(), tokens[last].end()) if is_led and is_whole and is_safe else None


def _is_like(value: TypedValue, example: TypedValue | None) -> bool:
    """A site takes a date only as its example is written."""
    if example is None or example.kind != value.kind:
        return False
    return value.kind not in ("date", "time") or value.shape == example.shape
