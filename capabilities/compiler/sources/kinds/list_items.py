"""Source: an id, a cursor or an option from an earlier response. An entry is picked by an input, never by position.

Equal texts may be a coincidence, above all short ones. A sighting is sure if the names agree or the text is
distinctive. Any other counts if the request is known to be about the record, or the value changes with the inputs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.causes import action_behind
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import (
    CURSOR_WORDS,
    could_be,
    holds_a_number,
    is_a_setting,
    is_a_slug,
    is_stray_id,
    names_an_id,
    shared_words,
)
from capabilities.compiler.matching.recorded import resolved
from capabilities.compiler.matching.selectors import by_attribute, tag_of
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources import sightings
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, to_recorded_type
from capabilities.compiler.sources.constants import differs_elsewhere, is_sent_for_any_input, stands_in_a_script
from capabilities.compiler.sources.context import SourceContext
from capabilities.compiler.sources.kinds.created_ids import fields_created_by
from capabilities.compiler.sources.kinds.tokens import is_secret
from capabilities.compiler.sources.sightings import Sighting
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import Concat, SlotValue, Value, slots_in
from capabilities.web.fields import Field, Where
from capabilities.web.names import name_words
from capabilities.web.page import ancestors, label_of
from capabilities.web.pairs import caption_of
from capabilities.web.text import contains, same, words
from capabilities.web.urls import without_query
from vault.recognition import is_credential, looks_random

_AFTER_THE_LAST = CURSOR_WORDS | lexicon.word_set("paging.after_the_last")
_WITH_EXTENSION = re.compile(r"(.+?)(\.[a-z]{2,5})")
_PART = re.compile(r"([0-9a-fA-F]{8}-[0-9a-fA-F-]{27}|\d+(?:[.:-]\d+){2,}|\d+\.\d+|[^\W_]+)")
_HEARTBEAT = lexicon.word_set("effects.heartbeat")
_FLAGS = ("0", "1")
_FEW_PARTS, _MOST_PARTS = 4, 200  # of a key such as "acme:128", and of a query that names an id
# A value such as 1 stands in every response, and its source is among the last.
_MOST_CHOICES, _MOST_CREATIONS, _MOST_LISTS = 20, 50, 5


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    graph = context.graph
    if not graph.inputs or not graph.may_be_in_the_tool(step):
        return
    created = set() if graph.is_write else _created_on_the_side(step, context)
    places = [each for each in step.explainable if each.where not in created and _is_open(each, step, context)]
    values = [_SentValue(place, step, context) for place in places]
    sure = [candidate for value in values for candidate in value.sure()]
    yield from sure
    picked_by = step.inputs.union(*(_inputs_behind(each) for each in sure))
    for value in values:
        for candidate in (*value.likely(picked_by), *value.in_parts()):
            yield candidate
            picked_by |= _inputs_behind(candidate)
    # An entry that no input picks spoils a read. In a write, it is left for the owner to explain.
    if (step.effect == "read" or not graph.is_write) and not step.fault:
        sources = {source.number for each in sure for source in each.needs}
        yield from (fault for value in values for fault in value.unpicked(sources))


def candidates_for(place: Field, step: Step, context: SourceContext) -> Iterator[Candidate]:
    """For a value outside the request's tree, such as a cookie's."""
    return _SentValue(place, step, context).sure()


def _inputs_behind(candidate: Candidate) -> set[str]:
    return slots_in(candidate.bindings).union(*(source.inputs for source in candidate.needs))


@dataclass(frozen=True)
class _SentValue:
    """A value of a request, and what speaks for each place where an earlier response has it."""

    place: Field
    step: Step
    context: SourceContext

    def sure(self) -> Iterator[Candidate]:
        place = self.place
        if place.zone != "headers":
            yield from self._chosen()
            yield from self._after_the_last()
        for text, suffix, sighting in self._sightings:
            if sighting.binding and self._is_sure(text, sighting):
                yield from self._candidate(text, sighting, suffix)

    def likely(self, picked_by: frozenset[str]) -> Iterator[Candidate]:
        """`picked_by` are the inputs that the request is known to depend on."""
        for text, suffix, sighting in self._sightings:
            if sighting.binding and not self._is_sure(text, sighting) and self._is_likely(text, sighting, picked_by):
                yield from self._candidate(text, sighting, suffix)

    def in_parts(self) -> Iterator[Candidate]:
        """A text with a record's values in it, such as "acme:128", "128-oak" or a query that names an id."""
        place = self.place
        held = self.step.values.get(place.where, place.text)
        literals: Sequence[Value] = held.concat if isinstance(held, Concat) else [held]
        pieces = [piece for each in literals for piece in (_PART.split(each) if isinstance(each, str) else [each])]
        texts = [piece for piece in pieces if isinstance(piece, str) and _PART.fullmatch(piece)]
        if not isinstance(place.value, str) or texts == [place.text] or len(texts) > _MOST_PARTS or self._is_a_token:
            return
        found = {}
        for previous, text in zip(["", *texts], texts, strict=False):
            if texts.count(text) == 1 and (bound := self._part(text, previous, is_a_key=len(texts) <= _FEW_PARTS)):
                found[text] = bound
        if found:
            parts = [found[e].values[place.where] if isinstance(e, str) and e in found else e for e in pieces]
            yield Candidate(
                EvidenceKind.PICKED_ITEM,
                (place.where,),
                {place.where: Concat(concat=_joined(parts))},
                bindings={name: binding for each in found.values() for name, binding in each.bindings.items()},
                needs=tuple(source for each in found.values() for source in each.needs),
            )

    def unpicked(self, picked_from: set[int]) -> Iterator[Candidate]:
        """`picked_from` are the steps in which an input has picked something for this request."""
        for text, _, sighting in self._sightings:
            source = sighting.source
            is_an_id = names_an_id(sighting.key) or (source.response.is_page and is_stray_id(self.place))
            is_open = sighting.binding is None and source.number not in picked_from and self.place.zone != "headers"
            if is_open and is_an_id and text not in source.sent and could_be("id", self.place, text):
                fault = (
                    f"{self.step.label} opens one entry of a list, and no input says which entry to pick. "
                    "Name that entry's text as another input, or end the task at the list."
                )
                yield Candidate(EvidenceKind.NONE, (self.place.where,), needs=(source,), fault=fault)
                return

    @cached_property
    def _sightings(self) -> list[tuple[str, str, Sighting]]:
        """Each with the text that it holds, and the file extension that the request has after that."""
        place, splits = self.place, [(self.place.text, "")]
        if place.zone == "path" and (match := _WITH_EXTENSION.fullmatch(place.text)):
            splits.append((match[1], match[2]))
        return [(text, suffix, each) for text, suffix in splits for each in self._find(text, self._name)]

    def _find(self, text: str, name: str) -> list[Sighting]:
        """The best named first, since a record may have the same small number as its id and as its revision."""
        found = [*sightings.in_data(text, self.context), *self._on_pages(text)]

        def fit(each: Sighting) -> tuple[int, bool, bool, int]:
            own_words = len(name_words(" ".join(each.keys[1:] or each.keys)))
            is_the_address = each.binding is not None and each.binding.part == "url"
            return -shared_words(name, each.keys[-2:]), not is_the_address, not names_an_id(each.key), own_words

        found = [each for each in found if not self._is_an_echo(text, each)]
        if any(each.is_picked for each in found):  # for another input, the only hit may be one of several
            found.sort(key=lambda each: each.is_lone)
        if not is_short(text):
            return found
        named = [each for each in found if each.binding and not each.is_wording and shared_words(name, each.keys[-1:])]
        is_settled = named and self.place.zone != "path" and not (self._differs or names_an_id(name))
        return sorted(named if is_settled else found, key=fit)

    def _on_pages(self, text: str) -> Iterator[Sighting]:
        step, zone, is_write = self.step, self.place.zone, self.context.graph.is_write
        if EvidenceKind.LINK in step.ranks.values() and zone in ("path", "query"):
            return  # the links beside its own have shown how the address is made
        if self._may_be_housekeeping and not _HEARTBEAT.isdisjoint(words(" ".join(step.path))):
            return
        writes = self.context.accepted_writes() if step.effect == "read" else []
        if any(write.url for write in writes):
            return  # the write's own address says which record it is
        spelled = step.values.get(self.place.where)
        for sighting in sightings.on_pages(text, self.context):
            sent_too = slots_in(sighting.binding) & slots_in(step.values)
            # A filter's value is also in some row of the unfiltered list, whose other cells are not the filter's.
            is_a_filter = sent_too - sighting.source.inputs and zone != "path" and not names_an_id(self._name)
            if is_a_filter or (sent_too and sighting.is_common and not self._differs):
                continue
            # A part of a record is named as the record's page was, so that both rest on the same pick or on none.
            if is_a_slug(spelled) and not is_write and (sighting.source.url is None or sighting.is_picked):
                continue
            is_doubtful = spelled and (holds_a_number(spelled) or is_a_slug(spelled) or self._differs)
            if spelled and not (is_doubtful or (sighting.identifies and not is_write)):
                continue
            # A write may have made the record that a later read is about.
            if sighting.is_picked or not (writes or self._may_be_housekeeping):
                yield sighting

    @cached_property
    def _may_be_housekeeping(self) -> bool:
        """A record's page also reports that it is open. Such a POST is part of a read only if its answer was shown."""
        graph = self.context.graph
        if graph.is_write or self.step.effect == "read":
            return False
        said = set(words(self.step.response.visible_text))
        return len(said.intersection(words(graph.recording.shown or ""))) * 2 <= len(said)

    @property
    def _name(self) -> str:
        return self.step.name_of(self.place)

    @cached_property
    def _differs(self) -> bool:
        """Whether it changed with the inputs in a way that none of them spells."""
        is_spelled = self.place.where in self.step.values
        return not is_spelled and differs_elsewhere(self.place, self.step, self.context.graph)

    @cached_property
    def _is_a_token(self) -> bool:
        return self.place.zone != "path" and is_secret(self.place, self.step)

    def _is_an_echo(self, text: str, sighting: Sighting) -> bool:
        """Whether the response has the text because its own request did. Page 1 of a list may still have entry 1."""
        source, is_entry = sighting.source, bool(sighting.binding and sighting.binding.each)
        for sent in (each for each in source.explainable if each.text == text):
            is_alike = source.name_of(sent) == self._name
            if is_alike or source.varies(sent.where) or not (is_entry or is_short(text)):
                return True
        return False

    def _is_sure(self, text: str, sighting: Sighting) -> bool:
        place, is_named = self.place, shared_words(self._name, sighting.keys[-1:]) > 0
        if sighting.is_wording or (place.zone == "headers" and not self._may_be_a_header(text, sighting)):
            return False
        if sighting.source.response.is_page and not sighting.is_picked:
            return self._is_sure_on_a_page(text, sighting)
        # A record that was opened refers to another by its kind, as `"maker": 1` does to /makers/1.
        is_a_reference = bool(sighting.source.bindings) and text.isdecimal()
        if (is_named and (place.zone != "path" or is_a_reference)) or text == "0":
            return is_named
        # An id of 1 is not the 1 that the site's script puts after "newest=".
        is_chance = self._is_the_sites_own if text in _FLAGS else is_short(text) and self._is_in_a_script
        return could_be(sighting.key, place, text) and not is_chance

    def _is_sure_on_a_page(self, text: str, sighting: Sighting) -> bool:
        """A page also holds the site's settings and the visit's tokens."""
        binding = sighting.binding
        assert binding is not None
        if (binding.each or "").startswith("input[") and binding.pattern is None:
            return len(text) > 1 and bool(re.search(r"\d", text)) and could_be(sighting.key, self.place, text)
        is_an_id = sighting.identifies or is_stray_id(self.place) or names_an_id(sighting.key)
        if not (is_an_id and re.search(r"\d", text)) or self._is_a_token or is_a_setting(self.place):
            return False
        if looks_random(text) and self.place.zone != "path" and binding.part != "url":
            return False
        is_named = shared_words(self._name, sighting.keys) > 0 or (
            (names_an_id(sighting.key) or sighting.identifies)
            and (is_stray_id(self.place) or not (text in _FLAGS or self.step.is_mutation))
        )
        return (is_named or not is_short(text)) and not self._is_the_sites_own and not self._is_everywhere(sighting)

    def _may_be_a_header(self, text: str, sighting: Sighting) -> bool:
        is_named = shared_words(self._name, sighting.keys) > 0 or names_an_id(self._name)
        return (is_named or not is_short(text)) and (sighting.is_picked or not self._is_a_token) and not self._is_usual

    def _is_likely(self, text: str, sighting: Sighting, picked_by: frozenset[str]) -> bool:
        place = self.place
        if self._is_a_token:
            return False
        if self._differs or (is_a_slug(self.step.values.get(place.where)) and self._was_chosen(sighting)):
            return True
        if sighting.is_wording or is_a_setting(place) or self._is_the_sites_own or self._was_entered:
            return False
        is_first = not slots_in(sighting.binding) <= picked_by
        is_the_id = sighting.is_picked and is_first and (sighting.identifies or place.zone == "path")
        if self.context.graph.is_write:  # a wrong guess would be written, and the owner can be asked instead
            return is_the_id or (sighting.is_picked and place.zone == "path")
        is_named = shared_words(self._name, sighting.keys) > 0
        if sighting.source.response.is_page and not sighting.is_picked:
            is_apt = is_named or (place.zone == "path" and text not in _FLAGS)
            return is_apt and bool(picked_by) and not self._is_everywhere(sighting)
        if place.zone == "headers" or (text in _FLAGS and not (is_named or is_the_id or place.zone == "path")):
            return False
        is_addressed = is_the_id and text.isdecimal() and (place.zone == "path" or sighting.source.response.is_page)
        return bool(picked_by) or is_addressed or self._follows_the_pick

    @staticmethod
    def _was_chosen(sighting: Sighting) -> bool:
        """Whether it belongs to an entry that an input picks, or to the page that such an entry leads to."""
        return sighting.is_picked or sighting.source.url is not None

    @cached_property
    def _is_usual(self) -> bool:
        return is_sent_for_any_input(self.place, self.step, self.context.earlier)

    @cached_property
    def _is_the_sites_own(self) -> bool:
        return self._is_in_a_script or (self._is_usual and not self._differs)

    @cached_property
    def _is_in_a_script(self) -> bool:
        return not self._differs and stands_in_a_script(self.place, self.step, self.context.graph)

    @property
    def _was_entered(self) -> bool:
        return any(same(self.place.text, each) for each in self.context.graph.entered_values)

    @cached_property
    def _follows_the_pick(self) -> bool:
        """Whether the click that sent the request, or its response, shows an input."""
        graph = self.context.graph
        action = action_behind(self.step, graph)
        said = f"{action.label} {action.row}" if action and action.action == "click" else ""
        examples = [as_text(each) for each in graph.inputs.values() if not is_short(each)]
        return any(contains(text, each) for text in (said, self.step.response.visible_text) for each in examples)

    def _is_everywhere(self, sighting: Sighting) -> bool:
        """Whether a page that no input changes has the same value in the same place."""
        binding, inputs = sighting.binding, self.context.graph.inputs
        pages = (page.step for page in sightings.recent_pages(self.context) if not page.step.inputs)
        return binding is not None and any(resolved(binding, e.response, inputs) == sighting.value for e in pages)

    def _part(self, text: str, previous: str, *, is_a_key: bool) -> Candidate | None:
        """Only an entry that an input picks, or an answer's own field, is trusted for a part of a text."""
        for sighting in self._find(text, previous or self._name):
            if sighting.is_wording or not (sighting.is_picked or (sighting.binding and not sighting.binding.each)):
                continue
            is_named = names_an_id(previous) or shared_words(previous, sighting.keys) > 0
            if re.search(r"\d", text):
                is_an_id = names_an_id(sighting.key) or sighting.identifies
                is_apt = (is_an_id and (is_a_key or not is_short(text))) or (is_named and (is_an_id or is_a_key))
            else:
                is_apt = is_a_key and sighting.is_picked and not is_short(text) and not self.context.graph.is_write
            if (is_apt or self._differs) and not (self._is_the_sites_own or self._was_entered):
                for candidate in self._candidate(text, replace(sighting, value=text), ""):
                    return candidate
        return None

    def _candidate(self, text: str, sighting: Sighting, suffix: str) -> Iterator[Candidate]:
        place, binding, source = self.place, sighting.binding, sighting.source
        if binding is None or self.context.earlier.resolved(binding, source) != as_text(sighting.value):
            return
        used_at = (self.context.graph.first_used_at.get(name, 0) for name in slots_in(binding) - source.inputs)
        if is_short(text) and self.step.sent_at < max(used_at, default=0) and not self.step.is_mutation:
            return  # it was sent before the input that would pick it was given
        if not sighting.is_picked and (is_credential(place.name, text) or is_credential(sighting.key, text)):
            # Each form of a page may have a token of its own, and any of them will do.
            single = {"each": None, "css": binding.each} if source.response.is_page else {}
            binding = binding.model_copy(update={"secret": True, **single})
        via = (*(("urldecode",) if sighting.is_encoded else ()), *to_recorded_type(place, sighting.value))
        hint = place.name or (sighting.key if binding.pattern is None else "") or "id"
        yield by_binding(EvidenceKind.PICKED_ITEM, place, hint, binding, source, via=via, suffix=suffix)

    def _chosen(self) -> Iterator[Candidate]:
        """An option that an input names. A page that depends on fewer inputs comes first, and otherwise the latest."""
        place, text = self.place, self.place.text
        offers = reversed(self.context.earlier.lookup(_choices, text)[-_MOST_CHOICES:])
        for source, (key, binding) in sorted(offers, key=lambda offer: len(offer[0].inputs)):
            # What was sent under this name to ask for the options did not come from them.
            is_older = key != place.name and any((e.name, e.text) == (place.name, text) for e in source.fields)
            if (could_be(key, place, text) or place.zone == "cookies") and not (is_older and is_short(text)):
                hint, via = place.name or key, to_recorded_type(place, text)
                yield by_binding(EvidenceKind.PICKED_ITEM, place, hint, binding, source, expected=text, via=via)

    def _after_the_last(self) -> Iterator[Candidate]:
        """A list that goes on from its last entry."""
        place = self.place
        if _AFTER_THE_LAST.isdisjoint(name_words(place.name)):
            return
        earlier = self.context.earlier.lookup(_by_address, without_query(self.step.request.url))
        for source, _ in reversed(earlier[-_MOST_LISTS:]):
            for path, value in source.response.leaves() if place.text not in source.sent else ():
                depths = [depth for depth, key in enumerate(path) if isinstance(key, int)]
                if depths and as_text(value) == place.text:
                    last = to_json_path((*path[: depths[-1]], -1, *path[depths[-1] + 1 :]))
                    binding, via = Binding(source=source.id, json_path=last), to_recorded_type(place, value)
                    kind = EvidenceKind.PICKED_ITEM
                    yield by_binding(kind, place, place.name, binding, source, expected=place.text, via=via)


def _joined(parts: Sequence[Value]) -> tuple[Value, ...]:
    joined: list[Value] = []
    for part in (each for each in parts if each != ""):
        if joined and isinstance(joined[-1], str) and isinstance(part, str):
            joined[-1] += part
        else:
            joined.append(part)
    return tuple(joined)


def _created_on_the_side(step: Step, context: SourceContext) -> set[Where]:
    makers = context.earlier.lookup(_by_status, 201)[-_MOST_CREATIONS:]
    return {each.where for maker, _ in makers for each in fields_created_by(maker, step) if each.zone != "path"}


def _is_open(place: Field, step: Step, context: SourceContext) -> bool:
    """A value that merely resembles its input, as a slug or an option's value does, is safer taken from the site."""
    value = step.values.get(place.where)
    if place.is_ordinary_header or isinstance(place.value, bool) or not re.search(r"\w", place.text):
        return False
    if value is None or (isinstance(value, Concat) and (place.zone == "path" or not step.is_mutation)):
        return True
    is_an_option = any(key == place.name for _, (key, _) in context.earlier.lookup(_choices, place.text))
    return is_an_option or is_a_slug(value)


def _by_status(step: Step, graph: Graph) -> Iterator[tuple[int, None]]:
    yield step.response.status, None


def _by_address(step: Step, graph: Graph) -> Iterator[tuple[str, None]]:
    if step.offers_values and step.inputs:
        yield without_query(step.request.url), None


def _choices(step: Step, graph: Graph) -> Iterator[tuple[str, tuple[str, Binding]]]:
    """Index: the values of the choices that an input names, each with its name."""
    if not step.offers_values:
        return

    def slots_named(label: str) -> list[SlotValue]:
        return [SlotValue(slot=name) for name, example in graph.inputs.items() if same(label, as_text(example))]

    for node in step.response.css("option, button[value], [data-id], [data-value]"):
        for slot in slots_named(label_of(node)):
            each, key, attribute = _choice(node)
            binding = Binding(source=step.id, each=each, where=Condition(equals=slot), attribute=attribute)
            yield node.attributes.get(attribute, label_of(node)) or "", (key, binding)
    for node in step.response.css("input:is([type=radio i], [type=checkbox i])[name][value]"):
        for slot in slots_named(caption_of(node)):
            key, where = node.attributes["name"] or "", Condition(attribute="label", equals=slot)
            binding = Binding(source=step.id, each=by_attribute("input", "name", key), where=where, attribute="value")
            yield node.attributes["value"] or "", (key, binding)


def _choice(node: LexborNode) -> tuple[str, str, str]:
    """For one of several things to choose from: their selector, their name, and the attribute with the value."""
    is_option = node.tag == "option"
    attribute = next(name for name in ("value", "data-id", "data-value") if is_option or name in node.attributes)
    owner = next((each for each in (node, *ancestors(node)) if each.tag in ("select", "button")), None)
    if owner and (name := owner.attributes.get("name")):
        return by_attribute(tag_of(owner), "name", name) + (" option" if is_option else ""), name, attribute
    if not is_option:
        return f"{tag_of(node)}[{attribute}]", "id", attribute
    for key in ("id", "aria-label"):
        # Digits or a colon show an id that a framework makes anew for each page.
        if owner and (text := owner.attributes.get(key)) and not re.search(r"\d\d|:", text):
            return f"{by_attribute('select', key, text)} option", "id", attribute
    return "option", "id", attribute
