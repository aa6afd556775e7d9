"""Turn what stands at a field's place into a value of the field's type."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from capabilities.codecs.tree import as_text
from capabilities.harness.model import Output
from capabilities.harness.queries import regex
from capabilities.web.locales import conventions_of
from capabilities.web.shown_dates import moment_in, orders_fitting
from capabilities.web.shown_numbers import number_in
from capabilities.web.text import is_number, squeeze

_TRUTHS = {"true": True, "false": False, "1": True, "0": False}


class Unreadable(Exception):
    """Something stands at the place, and it is not one value of the field's type. Its text is the argument."""


def typed_value(field: Output, found: list[Any], language: str, *, is_data: bool) -> Any:
    """None if the record lacks the field. `language` is the page's own."""
    found = parts_of(field, found)
    if field.type == "boolean" and field.means:
        return _meaning(field, found)
    filled = (each for each in found if not isinstance(each, str) or each.strip())
    values = [_converted(field, each, field.language or language, is_data) for each in filled]
    values = [each for each in values if each is not None]
    if field.is_list:
        return values
    if any(each != values[0] for each in values):
        raise Unreadable(" | ".join(map(as_text, values)))
    return values[0] if values else None


def parts_of(field: Output, found: list[Any]) -> list[Any]:
    """What the field's pattern and separator leave of what was found."""
    found = [each for each in found if each is not None]
    if field.pattern:
        found = _matches(field, found)
    if field.separator:
        found = [part.strip() for each in found for part in as_text(each).split(field.separator)]
    return found


def date_in_another_order(field: Output, found: list[Any]) -> str | None:
    """A text that is no date in the field's order, and is one in another. It proves the field's order wrong."""
    for text in map(as_text, parts_of(field, found)) if field.date_order else ():
        if orders_fitting(text) and not moment_in(text, field.date_order, ""):
            return text
    return None


def _matches(field: Output, found: list[Any]) -> list[str]:
    pattern = regex(field.pattern or "")
    matches = (match for each in found for match in pattern.finditer(as_text(each)))
    texts = (text.strip() for match in matches if (text := match.group(1 if pattern.groups else 0)))
    return list(texts) if field.all else [text for text in [next(texts, None)] if text]


def _meaning(field: Output, found: list[Any]) -> bool | None:
    """With one sign known, any other is its opposite. With both known, a third is neither. No sign is never true."""
    sign = squeeze(as_text(found[0])) if found else ""
    if sign in field.means:
        return field.means[sign]
    if not sign and False in field.means.values():
        return None
    if len(known := set(field.means.values())) == 1:
        return not known.pop()
    raise Unreadable(sign)


def _converted(field: Output, found: Any, language: str, is_data: bool) -> Any:
    text = as_text(found)
    if isinstance(found, dict | list):
        raise Unreadable(text)
    if field.type == "string":
        return squeeze(text) if field.one_line else text
    value: Any
    if field.type == "boolean":
        value = _TRUTHS.get(text.strip().lower())
    elif field.type == "number":
        value = _number(field, found, language, is_data)
    else:
        value = _moment(field, text, language)
    if value is None and any(map(str.isalnum, text)):  # a lone dash says that there is none
        raise Unreadable(text)
    return value


def _number(field: Output, found: Any, language: str, is_data: bool) -> int | float | None:
    text = as_text(found).strip()
    if type(found) in (int, float) and field.over == 1:
        return int(found) if found % 1 == 0 else float(found)
    number: Decimal | None
    if type(found) in (int, float) or (is_data and is_number(text) and field.decimal_sign != ","):
        number = Decimal(text)
    else:
        conventions = conventions_of(language)
        number = number_in(text, field.decimal_sign or (conventions.decimal_sign if conventions else None))
    if number is None or not number.is_finite() or (field.over > 1 and not text.lstrip("-").isdecimal()):
        return None  # cents have no decimals, so the site has changed its unit
    number /= field.over
    return int(number) if number == number.to_integral_value() else float(number)


def _moment(field: Output, text: str, language: str) -> str | None:
    moment = moment_in(text, field.date_order, language)
    if isinstance(moment, datetime):
        return moment.isoformat() if field.type == "datetime" else moment.date().isoformat()
    return moment.isoformat() if moment and field.type == "date" else None
