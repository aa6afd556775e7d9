"""Find the example inputs in a text, however the page spelled them."""

import re
import unicodedata
from functools import lru_cache

from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Inputs
from capabilities.harness.values import Concat, DateFormat, Scalar, SlotValue, Transform, Value
from capabilities.replay.transforms import transform
from capabilities.web.amounts import WITH_DECIMAL_COMMA
from capabilities.web.dates import FORMATS, ISO, TIME_FORMATS, readings_of, write_date
from capabilities.web.text import is_number

Via = tuple[Transform, ...]
SPELLINGS: tuple[Via, ...] = (
    (), ("lower",), ("slug",), ("upper",), ("title",), ("underscores",), ("dashes",), ("pluses",),
    ("lower", "underscores"), ("lower", "dashes"), ("title", "underscores"), ("slug", "upper"),
    ("urlencode",), ("quoted",), ("base64",), ("single_quoted",), ("regex",), ("unicode_slug",), ("html",), ("xml",),
    ("crlf",),
)  # fmt: skip
_MARKUP_ESCAPES = ("html", "xml")
_OPENING_TAG = re.compile(r"\s*<(\??[A-Za-z][\w:.-]*)[\s/>]")
_RICH_TEXT_TAGS = frozenset(
    {"p", "div", "span", "br", "ul", "ol", "li", "blockquote", "h1", "h2", "h3", "h4", "html", "body"}
)
# Anything shorter turns up in a request or a page by chance.
_SHORTEST_TEXT, _SHORTEST_NUMBER = 3, 4


def is_short(example: object) -> bool:
    text = as_text(example)
    # One character of Chinese, Japanese or Korean says as much as two letters.
    length = sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in text[:_SHORTEST_NUMBER])
    return isinstance(example, bool) or length < (_SHORTEST_NUMBER if is_number(text) else _SHORTEST_TEXT)


def date_format(layout: str, given: str) -> DateFormat:
    return DateFormat(date=layout, given=None if given == ISO else given)


@lru_cache(maxsize=256, typed=True)
def _spellings(example: Scalar, preferred: Via) -> dict[str, Via]:
    """Each way to write the example, and the transforms that give it."""
    if is_number(as_text(example)):
        return {as_text(example).replace(".", ","): ("decimal_comma",), as_text(example): ()}
    found: dict[str, Via] = {}
    if WITH_DECIMAL_COMMA.fullmatch(text := as_text(example)):
        with_point = as_text(transform(text, ("decimal_point",)))
        found[with_point] = found[with_point.rstrip("0").rstrip(".")] = ("decimal_point",)
        if text[-3] == ",":  # an amount. The site would read another caller's 2.25 as 225.
            found[text] = ("decimal_comma",)
    for via in ((), preferred, *SPELLINGS):
        found.setdefault(as_text(transform(example, via)), via)
    for day, given in readings_of(as_text(example)).items():
        for layout in TIME_FORMATS if "HH" in given else FORMATS:
            found.setdefault(str(write_date(day, layout)), (date_format(layout, given),))
    found.pop("", None)
    return found


def template(text: str, inputs: Inputs, preferred: Via = ()) -> Value | None:
    """The text with every input in it as a slot, or None if it holds none."""
    spelled = {
        spelling: (name, via)
        for name, example in inputs.items()
        for spelling, via in _spellings(example, preferred).items()
        if spelling in text
    }
    if not spelled:
        return None
    if text in spelled:
        return SlotValue(slot=spelled[text][0], via=spelled[text][1])
    alternatives = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    # Only whole words and whole numbers count, and a date that a time follows.
    pieces = re.split(rf"(?<![^\W_])(?<!\d\.)({alternatives})(?:(?=T\d\d:)|(?![^\W_])(?!\.\d))", text)
    parts: list[Value] = list(pieces)
    for index in range(1, len(pieces), 2):
        name, via = spelled[pieces[index]]
        escape = _escape_between("".join(pieces[:index]), "".join(pieces[index + 1 :]))
        if escape in _MARKUP_ESCAPES:
            via = tuple(each for each in via if each not in _MARKUP_ESCAPES)
        parts[index] = SlotValue(slot=name, via=(*via, escape) if escape and escape not in via else via)
    return Concat(concat=tuple(part for part in parts if part != "")) if len(pieces) > 1 else None


def wording(label: str, inputs: Inputs) -> Value | None:
    """Like `template`, for what a page says. Quotes there are punctuation."""
    found = template(label, inputs)
    if not isinstance(found, Concat):
        return found
    parts = (SlotValue(slot=each.slot) if isinstance(each, SlotValue) else each for each in found.concat)
    return Concat(concat=tuple(parts))


def _escape_between(before: str, after: str) -> Transform | None:
    """The escape for an input that stands in markup or between quotes, which it must not be able to close."""
    if (opening := _OPENING_TAG.match(before)) and (before + after).rstrip().endswith(">"):
        if before.rfind("<![CDATA[") > before.rfind("]]>"):
            return "cdata"
        is_in_a_tag = before.rfind("<") > before.rfind(">")
        return "html" if opening[1].lower() in _RICH_TEXT_TAGS and not is_in_a_tag else "xml"
    if len(re.findall(r'(?<!\\)"', before)) % 2:
        return "quoted"
    is_opened = before.count("'") % 2 and re.search(r"(?<!\w)'[^']*$", before.replace("''", ""))
    return "single_quoted" if is_opened and "'" in after else None
