"""Take a tool's inputs from a task's words. Whatever is not plain is left open, for the run to ask."""

import contextlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.harness.slots import fit
from capabilities.harness.values import Scalar
from capabilities.registry.discovery.query import QUOTED, ParsedQuery, quoted_text
from capabilities.registry.discovery.summaries import ToolSummary, brand_of, spaced, typed_example
from capabilities.registry.discovery.typed_values import TypedValue, names_in, typed_values
from capabilities.registry.discovery.vocabulary import STOP_WORDS, intent_of, stem, terms
from capabilities.web.text import fold, words

_Span = tuple[int, int]
_TAKEN = "\0"
_TOKEN = re.compile(r"\0+|(?:\.{0,20}+[^\s\0,;:!?.])++|\S")
# In words. A longer stretch is more likely a sentence than a value.
_LONGEST_VALUE = 8


def _word_set(name: str) -> frozenset[str]:
    return lexicon.word_set(f"task_inputs.{name}")


def _any_of(*names: str) -> str:
    return "(?:" + "|".join(lexicon.alternatives(f"task_inputs.{name}") for name in names) + ")"


_CUE_ENTRIES = [entry.split(":") for entry in lexicon.entries("task_inputs.input_cues")]
_CUES = {cue: meant.split() for cues, meant in _CUE_ENTRIES for cue in cues.split()}
_BEFORE_A_VALUE = _word_set("before_a_value")
_BEFORE_A_WHOLE_VALUE = _word_set("before_a_whole_value")
_BEFORE_A_SEARCH_TERM = _word_set("before_a_search_term") | _BEFORE_A_WHOLE_VALUE
_WITHIN_A_VALUE = _word_set("within_a_value")
_ARTICLES = _word_set("articles")
_TITLE_ARTICLES = _word_set("title_articles")
_PRONOUNS = frozenset(map(fold, _word_set("capitalised_pronouns")))
_ANY_SITE = _word_set("any_site")
_VAGUE_TERMS = frozenset(map(stem, _word_set("vague_words")))
_PAGING_TERMS = frozenset(map(stem, _word_set("paging_inputs")))
_SUBJECT = re.compile(rf"\b{_any_of('before_a_subject', 'before_a_whole_value')} (\w+)", re.I)
_NEGATION = re.compile(rf"\b{_any_of('negations')} $", re.I)
_TYPED_VALUE_LEAD = re.compile(rf"\b(?:{'|'.join(_CUES)}|{_any_of('before_a_typed_value')}) $", re.I)
_SEARCH_SCOPE = re.compile(_any_of("search_scopes"), re.I)
_ORDERING = re.compile(rf"\b{_any_of('orderings')}$", re.I)
_BEFORE_THE_SITE = _any_of("before_the_site")
_BEFORE_ANOTHER_SITE = _any_of("before_another_site")
_BEFORE_A_SITE_OR_PLACE = _any_of("before_another_site", "before_a_site_or_place")
_CONJUNCTION = _any_of("conjunctions")


@dataclass(frozen=True)
class ExtractedInputs:
    inputs: dict[str, Scalar]
    unused: list[str]
    """Words that neither the inputs nor the tool's description account for."""
    would_mislead: bool
    """Nothing is left to ask, yet a name, a number or a subject is unused: the answer would be to another question."""
    names_another_site: bool


def extract_inputs(task: str, tool: ToolSummary, given: Mapping[str, object] | None = None) -> ExtractedInputs:
    """Find values in the task for those of the tool's inputs that are not `given`."""
    given = given or {}
    extractor = _InputExtractor(task, tool)
    extractor.run()
    rest, set_aside = extractor.text, extractor.set_aside
    given_words = set(words(as_text(dict(given))))
    unused = [word for word in (*words(rest), *set_aside) if not extractor.is_known(word) and word not in given_words]
    specifics = [*names_in(rest), *(value.text for value in typed_values(rest)), *_SUBJECT.findall(rest), *set_aside]
    leaves_out_specifics = not set(words(" ".join(unused))).isdisjoint(words(" ".join(specifics)))
    is_complete = tool.required.keys() <= {*extractor.found, *given}
    inputs = {name: value for name, value in extractor.found.items() if name not in given}
    would_mislead = (is_complete and leaves_out_specifics) or extractor.names_another_site
    return ExtractedInputs(inputs, unused, would_mislead, extractor.names_another_site)


class _InputExtractor:
    """Takes values out of a task, the surest first. What has been taken is blanked out of `text`."""

    def __init__(self, task: str, tool: ToolSummary) -> None:
        self.text = task.replace(_TAKEN, " ")
        self.found: dict[str, Scalar] = {}
        self.set_aside: list[str] = []
        """Texts that are no input's value, and no part of one."""
        self.names_another_site = False
        self._tool = tool
        self._query = ParsedQuery(task)
        self._open = {name: slot for name, slot in tool.slots.items() if slot.type != "file"}
        self._known_terms = tool.term_counts.keys() | _VAGUE_TERMS | {stem(brand_of(tool.site))}

    def run(self) -> None:
        self._drop_site_names()
        self._take_labelled()
        self._take_quoted()
        self._take_choices()
        self._take_typed()
        self._set_aside_where_and_how()
        self._take_plain_text()

    def is_known(self, text: str) -> bool:
        """Whether the tool's description, or the grammar of a task, accounts for all of these words."""
        return all(map(self._is_known_word, words(text)))

    def _is_known_word(self, word: str) -> bool:
        if word in STOP_WORDS or word in _BEFORE_A_VALUE or stem(word) in self._known_terms:
            return True
        return word in self._query.verbs and intent_of(word) is not None

    def _blank(self, start: int, end: int, mark: str = _TAKEN) -> None:
        self.text = self.text[:start] + mark * (end - start) + self.text[end:]

    def _take(self, name: str, value: str, start: int, end: int) -> None:
        with contextlib.suppress(ValueError):
            self.found[name] = fit(self._open[name], value)
            del self._open[name]
            self._blank(start, end)

    def _take_span(self, name: str, span: _Span) -> None:
        start, end = span
        self._take(name, self.text[start:end], start, end)

    def _text_inputs(self) -> list[str]:
        """The open inputs that take any text."""
        strings = {name: slot for name, slot in self._open.items() if slot.type == "string"}
        return [name for name, slot in strings.items() if not (typed_example(slot) or slot.enum)]

    def _required(self, names: Collection[str]) -> list[str]:
        return [name for name in names if name in self._tool.required]

    def _cued(self, names: Collection[str], start: int, following: str = "") -> list[str]:
        """The inputs that the word before a value, or the one after a number, points to."""
        cues = words(following)[:1]
        if before := words(self.text[:start].rpartition(_TAKEN)[2]):
            cues += [before[-1], *_CUES.get(before[-1], ())]
        stems = set(map(stem, cues))
        return [name for name in names if not stems.isdisjoint(map(stem, words(spaced(name))))]

    def _drop_site_names(self) -> None:
        patterns = [re.escape(host) for host in (*self._query.hosts, self._tool.site)]
        patterns.append("[ -]?".join(brand_of(self._tool.site)))
        for site in filter(None, patterns):
            for match in re.finditer(rf"{_BEFORE_THE_SITE}(?:https?://)?(?:www\.)?{site}/?(?![\w/])", self.text, re.I):
                if not any(quoted.start() < match.start() < quoted.end() for quoted in QUOTED.finditer(self.text)):
                    self._blank(*match.span(), " ")

    def _take_labelled(self) -> None:
        """Take `name: value` and `name=value`."""
        labels = {name: re.escape(spaced(name)).replace(r"\ ", "[ _]?") for name in self._tool.slots}
        ending = rf"[,;\0]|\.?\s*$|\s+(?:{_CONJUNCTION} )?(?:{'|'.join(labels.values())})\s*[:=]"
        for name in list(self._open):
            if not (label := re.search(rf"\b{labels[name]}\s*[:=]\s*", self.text, re.I)):
                continue
            unquoted = re.compile(rf"(.+?)(?={ending})", re.I)
            if value := QUOTED.match(self.text, label.end()) or unquoted.match(self.text, label.end()):
                self._take(name, quoted_text(value).strip(), label.start(), value.end())

    def _take_quoted(self) -> None:
        quotes = list(QUOTED.finditer(self.text))
        for quote in quotes:
            names = self._cued(self._open, quote.start())
            if not names and len(quotes) == 1:
                names = self._required(self._text_inputs()) or self._required(self._open)
            if len(names) == 1:
                self._take(names[0], quoted_text(quote), *quote.span())

    def _take_choices(self) -> None:
        for name, slot in list(self._open.items()):
            choices = [each for each in slot.enum if isinstance(each, str) and fold(each) not in STOP_WORDS]
            matches = (re.search(rf"(?<!\w){re.escape(each)}(?!\w)", self.text, re.I) for each in choices)
            found = [match for match in matches if match]
            if len(found) == 1 and not _NEGATION.search(self.text[: found[0].start()]):
                self._take_span(name, found[0].span())

    def _take_typed(self) -> None:
        """Give each date, number or code to the one input whose example is of its kind."""
        values = typed_values(self.text)
        for value in values:
            is_number, before = value.kind == "number", self.text[: value.start]
            alike = [name for name, slot in self._open.items() if _is_like(value, typed_example(slot))]
            names = self._cued(alike, value.start, self.text[value.end :] if is_number else "")
            is_alone = sum(each.kind == value.kind for each in values) == 1
            is_part_of_a_name = is_number and re.search(r"\s[A-Z]\w* $", before)  # as in "Pixel 9"
            if not names and is_alone and not is_part_of_a_name:
                names = [name for name in alike if name in self._tool.required or not _is_for_paging(name)]
            lead = _TYPED_VALUE_LEAD.search(before)
            start = lead.start() if lead else value.start
            if len(names) == 1:
                self._take(names[0], value.text, start, value.end)
            elif not is_number and any(each.kind == value.kind for each in self._tool.typed_examples):
                self.set_aside.append(value.text)  # it is meant for another input, and no part of a phrase
                self._blank(start, value.end)

    def _set_aside_where_and_how(self) -> None:
        """Set aside an order and a place. In "stories on Reddit", the name is more likely a site than a subject."""
        if scope := _SEARCH_SCOPE.match(self.text):
            self.set_aside += [word for word in words(scope[1]) if word not in _ANY_SITE]
            self.names_another_site = bool(self._unknown_names(scope[0]))
            self._blank(*scope.span(1), " ")
        if ordering := _ORDERING.search(self.text):
            self.set_aside.append(ordering[0])
            self._blank(*ordering.span())
        for name in self._unknown_names(self.text):
            lead = _BEFORE_A_SITE_OR_PLACE if re.search("[a-z][A-Z]", name) else _BEFORE_ANOTHER_SITE
            if place := re.search(rf"\b{lead} {re.escape(name)}[.?!]?\s*$", self.text):
                self.set_aside.append(name)
                self.names_another_site = True
                self._blank(*place.span())

    def _unknown_names(self, text: str) -> list[str]:
        return [name for name in names_in(text) if not self.is_known(name)]

    def _take_plain_text(self) -> None:
        """Take capitalised names, and the one phrase that is left, by where they stand."""
        if len(QUOTED.findall(self.text)) > 1:  # each is a value of its own, and no phrase may span them
            return
        names = self._unknown_names(self.text)
        spans = {name: (self.text.index(name), self.text.index(name) + len(name)) for name in names}
        if len(self._text_inputs()) > 1:
            for name in names:
                cued = self._cued(self._text_inputs(), spans[name][0]) if name in spans else []
                if len(cued) == 1:
                    self._take(cued[0], name, *spans.pop(name))
        required = self._required(self._text_inputs())
        taking_names = [name for name in required if as_text(self._open[name].example)[:1].isupper()]
        phrase = self._phrase() if len(required) == 1 else None
        if phrase and not (taking_names and spans and self.text[phrase[0]].islower()):
            self._take_span(required[0], phrase)
        elif len(taking_names) == len(spans) == 1:
            (span,) = spans.values()
            # In "the Orlo Mini projector", the name is only a part of the value.
            following = re.match(r" (\w+)", self.text[span[1] :])
            if not following or self.is_known(following[1]):
                self._take_span(taking_names[0], span)

    def _phrase(self) -> _Span | None:
        """Find the one stretch of words that the tool's description does not explain, if it is plainly a value."""
        matches = list(_TOKEN.finditer(self.text))
        tokens = [match[0] for match in matches]
        unknown = [index for index, token in enumerate(tokens) if not self.is_known(token)]
        if not unknown or _TAKEN in self.text[matches[unknown[0]].start() : matches[unknown[-1]].end()]:
            return None
        first, last = _widened(tokens, unknown[0], unknown[-1])
        before = [word for word in map(fold, tokens[:first]) if word not in _ARTICLES and word != ":"]
        lead = before[-1] if before else ""
        is_led = lead in _BEFORE_A_VALUE or (bool(words(lead)) and lead not in STOP_WORDS)
        is_whole = lead in _BEFORE_A_WHOLE_VALUE or _is_one_phrase(tokens[first : last + 1])
        # In a question, an unknown word may just as well be another way to name what is asked for.
        is_safe = not self._query.is_question or lead in _BEFORE_A_SEARCH_TERM or tokens[first].istitle()
        return (matches[first].start(), matches[last].end()) if is_led and is_whole and is_safe else None


def _widened(tokens: list[str], first: int, last: int) -> _Span:
    """Extend a stretch of unknown tokens over the known ones that belong to the same value."""
    folded = [fold(token) for token in tokens]
    leads = [index for index in range(first) if folded[index] in _BEFORE_A_VALUE]
    if leads and folded[leads[-1]] in _BEFORE_A_SEARCH_TERM and STOP_WORDS.isdisjoint(folded[leads[-1] + 1 : first]):
        first = leads[-1] + 1  # "search books for book thief"
    while first > 1 and tokens[first - 1].istitle() and folded[first - 1] in _TITLE_ARTICLES:
        first -= 1
    while last + 1 < len(tokens) and tokens[last + 1].istitle() and folded[last + 1] not in _PRONOUNS:
        last += 1
    return first, last


def _is_one_phrase(tokens: list[str]) -> bool:
    has_a_break = any(
        word in ",.;:!?" or (word in STOP_WORDS and word not in _WITHIN_A_VALUE) for word in map(fold, tokens)
    )
    return not has_a_break and len(tokens) <= _LONGEST_VALUE


def _is_for_paging(input_name: str) -> bool:
    return not _PAGING_TERMS.isdisjoint(terms(spaced(input_name)))


def _is_like(value: TypedValue, example: TypedValue | None) -> bool:
    """Whether the value is of the example's kind. A site takes a date or a time only as its example is written."""
    if example is None or example.kind != value.kind:
        return False
    return value.kind not in ("date", "time") or value.shape == example.shape
