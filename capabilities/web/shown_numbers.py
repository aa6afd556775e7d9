"""Read the one number that a text shows, however its language writes numbers."""

import re
import unicodedata
from decimal import Decimal

DIGITS = "[0-9]+(?:[.,'\u2019][0-9]+|[ \u00a0\u202f][0-9]{3}\\b)*"
"""A number without its sign. It is written into harnesses too, so it keeps to what RE2 has."""
_DIGITS = re.compile(DIGITS.replace("[0-9]", r"\d"))
_ARABIC_MARKS = str.maketrans("\u066b\u066c", ".,")
_MINUS_BEFORE = re.compile(r"(?:^|[^\w-]|\b[A-Z]{3})[-\u2212\u2013][^\w\s]{0,3}$|^[-\u2212\u2013]\s?\D{0,4}$")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}|\d+")
_LONGEST_TEXT = 60
_MOST_DIGITS = 30


def number_in(text: str, decimal_sign: str | None) -> Decimal | None:
    """None if the text has no number or several, or one that could be read in two ways."""
    text = text.translate(_ARABIC_MARKS)
    if len(text) > _LONGEST_TEXT or len(found := list(_DIGITS.finditer(text))) != 1:
        return None
    before, after = text[: found[0].start()], text[found[0].end() :]
    # 1.2k and 3M are not 1.2 and 3, a ledger's (5.00) is below zero, and <5 is no number at all.
    is_scaled = after[:1].isascii() and after[:1].isalpha()
    is_bound = before.rstrip().endswith(("<", ">", "≤", "≥")) or after.startswith("+")
    if is_scaled or is_bound or (before.lstrip().startswith("(") and after.rstrip().endswith(")")):
        return None
    digits = found[0][0]
    if before[-1:] in (".", ",") and not before[-2:-1].isalpha():
        digits = f"0{before[-1]}{digits}"
    number = _unsigned(digits, decimal_sign)
    is_negative = _MINUS_BEFORE.search(before) or (after.strip() == "-" and digits[-1].isdecimal())
    return -number if number is not None and is_negative else number


def decimal_sign_in(text: str) -> str | None:
    """The sign before the decimals, if the text's number leaves no doubt about it."""
    if not (found := _DIGITS.search(text)):
        return None
    marks = re.findall("[.,]", found[0])
    if not marks:
        return None
    whole, _, decimals = found[0].rpartition(marks[-1])
    if len(set(marks)) == 1 and len(marks) > 1:
        return "," if marks[0] == "." else "."
    is_grouping_possible = len(decimals) == 3 and whole.isdecimal() and len(whole) <= 3 and not whole.startswith("0")
    return None if is_grouping_possible else marks[-1]


def _unsigned(digits: str, decimal_sign: str | None) -> Decimal | None:
    digits = "".join(str(unicodedata.digit(each, each)) for each in digits)
    sign = decimal_sign_in(digits) or decimal_sign
    if sign is None and re.search("[.,]", digits):
        return None
    whole, _, decimals = digits.partition(sign) if sign else (digits, "", "")
    whole = re.sub(r"\D", ",", whole)
    if not _GROUPED.fullmatch(whole) or not (decimals + "0").isdecimal() or len(digits) > _MOST_DIGITS:
        return None
    return Decimal(f"{whole.replace(',', '')}.{decimals or 0}")
