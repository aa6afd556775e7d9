"""The closed set of changes that a value may pass through on its way into a request."""

import base64
import json
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote

from capabilities.errors import Problem
from capabilities.harness.values import Transform
from capabilities.web.text import as_text, excerpt, is_number, words


def _number(text: str) -> object:
    if not is_number(text) or len(text) > 100:
        raise Problem("invalid_input", f"The site takes a number here, and {excerpt(text, 40)} is not one.")
    return float(text) if "." in text else int(text)


_TRANSFORMS: dict[Transform, Callable[[str], object]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: " ".join(word.capitalize() for word in text.split(" ")),
    "slug": lambda text: "-".join(words(text.replace("'", "").replace("\u2019", ""))),
    "dashes": lambda text: "-".join(text.split()),
    "underscores": lambda text: "_".join(text.split()),
    "pluses": lambda text: "+".join(text.split()),
    "urlencode": lambda text: quote(text, safe=""),
    "urldecode": unquote,
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "quoted": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    "text": str,
    "number": _number,
    "segments": str,  # only a permission: the path builder does the splitting
}


def transform(value: object, via: Iterable[Transform]) -> object:
    for name in via:
        value = _TRANSFORMS[name](as_text(value))
    return value
