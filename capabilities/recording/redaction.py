"""Take the secrets out of a recording before it is stored, and leave it fit to learn from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar
from urllib.parse import unquote

from capabilities.codecs.tree import JsonPath, leaves
from capabilities.effects.preferences import is_preference_cookie
from capabilities.recording.model import Exchange, Recording
from capabilities.recording.sessions import carries_token
from capabilities.web.fields import cookies_sent, cookies_set, decode, fields_of, is_password, password_fields
from capabilities.web.messages import Request, Response
from vault.recognition import is_credential, looks_random, split_scheme
from vault.redaction import Redactor, stand_in

_Message = TypeVar("_Message", Request, Response)
_COOKIE = re.compile(r"([^=; ]*)=((?!redacted0)[^;]+)")


def _cookie_secrets(cookies: dict[str, str]) -> Iterator[str]:
    for name, value in cookies.items():
        if looks_random(value) or is_credential(name, value):
            yield from (value, unquote(value))


def _named_secrets(named: Iterator[tuple[JsonPath, object]]) -> Iterator[str]:
    for path, value in named:
        if path and isinstance(value, str) and is_credential(str(path[-1]), value):
            yield split_scheme(value)[1]


def _secrets(exchange: Exchange, password_names: set[str]) -> Iterator[str]:
    fields = list(fields_of(decode(exchange.request)))
    yield from (field.text for field in fields if is_password(field, password_names))
    yield from (split_scheme(field.text)[1] for field in fields if carries_token(field))
    yield from _cookie_secrets(cookies_sent(exchange.request))
    yield from _named_secrets(((field.name,), field.value) for field in fields)
    if response := exchange.response:
        yield from _cookie_secrets(cookies_set(response))
        random_values = (((name,), value) for name, value in response.headers if looks_random(value))
        yield from _named_secrets(random_values)
        if exchange.kind == "fetch" and response.format == "json":
            yield from filter(looks_random, _named_secrets(leaves(response.json)))
        elif exchange.kind == "document" and response.format == "html":
            yield from (
                node.attributes["value"] or "" for node in response.page.document.css("input[type=password][value]")
            )
            carriers = (node.attributes for node in response.page.document.css("input[name], meta[name]"))
            yield from filter(
                looks_random, _named_secrets(((a["name"] or "",), a.get("value") or a.get("content")) for a in carriers)
            )


def _unless_a_choice(cookie: re.Match[str]) -> str:
    return cookie[0] if is_preference_cookie(cookie[1], cookie[2]) else f"{cookie[1]}=redacted"


def _scrub_header(name: str, value: str, redact: Redactor) -> str:
    value = redact(value)
    # Too short to be searched for everywhere, a cookie may still be a secret.
    if name.lower() in ("cookie", "set-cookie"):
        return _COOKIE.sub(_unless_a_choice, value, count=0 if name.lower() == "cookie" else 1)
    return value


def _scrub_message(message: _Message, redact: Redactor) -> _Message:
    return replace(
        message,
        url=redact(message.url),
        headers=tuple((name, _scrub_header(name, value, redact)) for name, value in message.headers),
        body=redact.in_bytes(message.body),
    )


def secrets_of(recording: Recording) -> set[str]:
    names = password_fields(each.response for each in recording.exchanges)
    return {secret for exchange in recording.exchanges for secret in _secrets(exchange, names)}


def scrub(recording: Recording, known: Iterable[str] = ()) -> Recording:
    """`known` are secrets from the vault, which are taken out wherever they stand."""
    redact = Redactor({secret: stand_in() for secret in {*known, *secrets_of(recording)}})
    exchanges = (
        replace(
            exchange,
            request=_scrub_message(exchange.request, redact),
            response=exchange.response and _scrub_message(exchange.response, redact),
        )
        for exchange in recording.exchanges
    )
    actions = (
        replace(action, **{key: redact(getattr(action, key)) for key in ("label", "value", "url", "row")})  # type: ignore[arg-type]
        for action in recording.actions
    )
    page = recording.page and _scrub_message(recording.page, redact)
    return Recording(
        tuple(exchanges), tuple(actions), recording.shown and redact(recording.shown), recording.task, page
    )
