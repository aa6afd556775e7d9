"""Rison, which writes JSON's values for a query string: `(filters:!((col:name,value:'Jade Kettle')),page:0)`."""

import json
import re
from typing import Any

from capabilities.codecs.base import TextCodec
from capabilities.codecs.json import load_json

_NAME = r"[^-0-9\x00- '!:(),*@$][^\x00- '!:(),*@$]*"
_TOKEN = re.compile(rf"!\(|[():,]|![tfn]|'(?:[^'!]|![!'])*'|-?\d+(?:\.\d+)?(?:e-?\d+)?|{_NAME}")
_PLAIN_NAME = re.compile(r"[^\W\d][\w./~-]*")
_OPENING = re.compile(rf"\((?:{_PLAIN_NAME.pattern}|'[^']*'):|!\(")
_CONSTANTS = {"!t": "true", "!f": "false", "!n": "null"}


class RisonCodec(TextCodec):
    name = "rison"
    is_for_responses = False

    def is_value(self, text: str) -> bool:
        return text.endswith(")") and bool(_OPENING.match(text))

    def decode(self, text: str) -> Any:
        tokens, at = [], 0
        while at < len(text):
            if not (found := _TOKEN.match(text, at)):
                raise ValueError("not Rison")
            tokens.append(found[0])
            at = found.end()
        closers, as_json = list[str](), []
        for token in tokens:
            if token in ("(", "!("):
                closers.append("}" if token == "(" else "]")
                as_json.append("{" if token == "(" else "[")
            else:
                as_json.append(closers.pop() if token == ")" else _as_json(token))
        return load_json("".join(as_json))

    def encode(self, data: Any) -> str:
        if isinstance(data, dict):
            return f"({','.join(f'{self.encode(key)}:{self.encode(value)}' for key, value in data.items())})"
        if isinstance(data, list):
            return f"!({','.join(map(self.encode, data))})"
        if isinstance(data, str):
            return data if _PLAIN_NAME.fullmatch(data) else f"'{self.escape(data)}'"
        text = json.dumps(data).replace("e+", "e")
        return next((sign for sign, constant in _CONSTANTS.items() if constant == text), text)

    def escape(self, text: str) -> str:
        return re.sub(r"[!']", r"!\g<0>", text)


def _as_json(token: str) -> str:
    if token in (":", ",") or token[0] in "-0123456789":
        return token
    return _CONSTANTS.get(token) or json.dumps(re.sub(r"!(.)", r"\1", token[1:-1]) if token[0] == "'" else token)
