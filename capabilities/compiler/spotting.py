"""Find the example inputs in a request, however the page spelled them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from capabilities.codecs.tree import as_text
from capabilities.compiler import deriving
from capabilities.compiler.steps import Step
from capabilities.harness.values import Concat, Scalar, SlotValue, Transform, Value, slots_in
from capabilities.replay.transforms import transform
from capabilities.web.dates import FORMATS, TIME_FORMATS, readings_of, write_date
from capabilities.web.fields import ORDINARY_HEADERS, Field, Where
from capabilities.web.names import related
from capabilities.web.text import is_number
from capabilities.web.urls import identity

Inputs = Mapping[str, Scalar]
Via = tuple[Transform, ...]
SPELLINGS: tuple[Via, ...] = (
    (), ("lower",), ("slug",), ("upper",), ("title",), ("underscores",), ("dashes",), ("pluses",),
    ("lower", "underscores"), ("lower", "dashes"), ("title", "underscores"), ("slug", "upper"),
    ("urlencode",), ("quoted",), ("base64",), ("single_quoted",), ("regex",),
)  # fmt: skip


def is_short(example: object) -> bool:
    """Short values turn up by chance."""
    text = as_text(example)
    return len(text) < 3 or isinstance(example, bool) or (is_number(text) and len(text) < 4)


def telling_inputs(inputs: Inputs, source: Step) -> dict[str, str]:
    """The inputs that can identify a row of this response. A short one counts only if the response was asked for it."""
    return {name: as_text(value) for name, value in inputs.items() if name in source.inputs or not is_short(value)}


@lru_cache(maxsize=256, typed=True)
def _spellings(example: Scalar, preferred: Via) -> dict[str, Via]:
    found: dict[str, Via] = {}
    for via in SPELLINGS[:1] if is_number(as_text(example)) else ((), preferred, *SPELLINGS):
        found.setdefault(as_text(transform(example, via)), via)
    for day, given in readings_of(as_text(example)).items() if not is_number(as_text(example)) else ():
        for layout in TIME_FORMATS if "HH" in given else FORMATS:
            found.setdefault(str(write_date(day, layout)), (deriving.date_format(layout, given),))
    found.pop("", None)
    return found


def template(text: str, inputs: Inputs, preferred: Via = ()) -> Value | None:
    """The text with every input in it as a slot, or None if it holds none."""
    spelled = {
        spelling: SlotValue(slot=name, via=via)
        for name, example in inputs.items()
        for spelling, via in _spellings(example, preferred).items()
    }
    if not spelled or text in spelled:
        return spelled.get(text)
    if not (present := [spelling for spelling in spelled if spelling in text]):
        return None
    alternatives = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    pieces = re.split(rf"(?<![^\W_])(?<!\d\.)({alternatives})(?:(?=T\d\d:)|(?![^\W_])(?!\.\d))", text)
    parts: list[Value] = list(pieces)
    for index in range(1, len(pieces), 2):
        slot = spelled[pieces[index]]
        escape = _escape_between("".join(pieces[:index]), "".join(pieces[index + 1 :]))
        parts[index] = SlotValue(slot=slot.slot, via=(*slot.via, escape)) if escape and escape not in slot.via else slot
    return Concat(concat=tuple(part for part in parts if part != "")) if len(pieces) > 1 else None


def wording(label: str, inputs: Inputs) -> Value | None:
    """Like `template`, for what a page says. Quotes there are punctuation."""
    found = template(label, inputs)
    if not isinstance(found, Concat):
        return found
    return Concat(
        concat=tuple(SlotValue(slot=each.slot) if isinstance(each, SlotValue) else each for each in found.concat)
    )


def _escape_between(before: str, after: str) -> Transform | None:
    """Between quotes, an input must not be able to close them."""
    if len(re.findall(r'(?<!\\)"', before)) % 2:
        return "quoted"
    is_opened = before.count("'") % 2 and re.search(r"(?<!\w)'[^']*$", before.replace("''", ""))
    return "single_quoted" if is_opened and "'" in after else None


@dataclass
class Spotter:
    """Reads steps in order, since what earlier ones held tells a coincidence from an input."""

    inputs: Inputs
    used_at: Mapping[str, float] = field(default_factory=dict)
    """When each input was first typed or clicked. A short value in an earlier request is there by chance."""
    _presets: set[object] = field(default_factory=set)
    _seen: set[tuple[Where, str]] = field(default_factory=set)

    def spot(self, step: Step, preferred: Via | None = None) -> dict[Where, Value]:
        spanning = self._join_segments(step)
        fields = [each for each in step.fields if not (each.zone == "headers" and each.name in ORDINARY_HEADERS)]
        chosen: dict[str, list[Field]] = {}
        values: dict[Where, Value] = {}
        for name, example in self.inputs.items():
            if is_short(example) and step.hops[0].at < self.used_at.get(name, 0):
                continue
            places = self._places_of(name, fields, step)
            derived = self._derived(name, places, fields)
            chosen[name] = [] if derived else places
            values |= {place.where: self._typed(value, place, False) for place, value in derived.items()}
        for each in fields:
            here = {name: self.inputs[name] for name, places in chosen.items() if each in places}
            usual: Via = ("slug",) if each.zone == "path" else ()
            if value := template(each.text, here, usual if preferred is None else preferred):
                values[each.where] = self._typed(value, each, each.text in spanning)
        for name in self.inputs.keys() - slots_in(values):
            values |= deriving.as_span(name, self.inputs[name], fields, values, step.hops[0].at)
        return values

    def _derived(self, name: str, places: Sequence[Field], fields: Sequence[Field]) -> deriving.Derived:
        """Where the input is not sent as it is, or only seems to be."""
        example = self.inputs[name]
        is_named = any(related(each.name, name) or deriving.is_count(each, deriving.PAGES) for each in places)
        if is_named or (places and not (is_short(example) and related(name, "page"))):
            return {}
        ways = (deriving.as_position, deriving.as_amount, deriving.as_moment, deriving.as_date_parts)
        return next(filter(None, (way(name, example, fields) for way in ways)), {})

    def remember(self, step: Step) -> None:
        self._seen.update((each.where, each.text) for each in step.fields if each.where not in step.values)
        if step.response.format == "html":
            page = step.response.page
            for form in page.document.css("form"):
                self._presets.add(identity(page.address(form.attributes.get("action")) or page.url)[:2])
            for hidden in page.document.css("input[type=hidden][name], button[name], input[type=submit][name]"):
                self._presets.add((hidden.attributes["name"], hidden.attributes.get("value")))

    def _join_segments(self, step: Step) -> set[str]:
        """An example such as owner/repo covers several path segments, which then count as one."""
        path, joined = step.tree["path"], set()
        for example in map(as_text, self.inputs.values()):
            parts = example.split("/")
            if (
                len(parts) > 1
                and f"/{example}" in identity(step.request.url)[1]
                and "%2f" not in step.request.url.lower().partition("?")[0]
            ):
                joined.add(example)
                for start in range(len(path)):
                    if path[start : start + len(parts)] == parts:
                        path[start : start + len(parts)] = [example]
        return joined

    def _places_of(self, name: str, fields: Sequence[Field], step: Step) -> list[Field]:
        example = self.inputs[name]
        found = {
            each: value for each in fields if (value := template(each.text, self.inputs)) and name in slots_in(value)
        }
        whole = [each for each, value in found.items() if isinstance(value, SlotValue)]
        if is_short(example):
            candidates = [each for each in whole or found if each.zone != "headers" or related(each.name, name)]
            rank = {
                each: (related(each.name, name), (each.where, each.text) not in self._seen, each.zone == "path", index)
                for index, each in enumerate(candidates)
            }
            best = sorted(candidates, key=rank.__getitem__)[-1:]
            # It may be sent twice under one name, in the query and in the body.
            return best + [
                each for each in whole if best and each.name and each.name == best[0].name and each.zone != best[0].zone
            ]
        # A word that only happens to stand in a GraphQL document or a header is not the input.
        places = [
            e
            for e in found
            if e in whole or not (e.zone == "headers" or (whole and e.name == "query" and "{" in e.text))
        ]
        address = identity(step.request.url)[:2]
        free = [
            each for each in places if (address if each.zone == "path" else (each.name, each.text)) not in self._presets
        ]
        return free if any(each.zone != "path" for each in free) else places

    def _typed(self, value: Value, place: Field, spans_segments: bool) -> Value:
        if not isinstance(value, SlotValue):
            return value
        extra: Via = ()
        is_text = isinstance(transform(self.inputs[value.slot], value.via), str)
        if place.zone == "path" and spans_segments:
            extra = ("segments",)
        elif isinstance(place.value, int | float) and not isinstance(place.value, bool):
            extra = ("number",)
        elif place.zone != "path" and isinstance(place.value, str) and not is_text:
            extra = ("text",)
        return SlotValue(slot=value.slot, via=(*value.via, *extra))
