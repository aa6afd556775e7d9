"""Find where a recording signs in, and set those steps apart from the task."""

import base64
import binascii
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

from capabilities.compiler.effects import destroys
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.selectors import form_with
from capabilities.compiler.steps import Step, steps_of
from capabilities.recording.model import Exchange, Recording
from capabilities.replay.login_responses import asks_for_code, is_refusal
from capabilities.web.fields import Field, Where, is_password, password_fields
from capabilities.web.names import name_words
from capabilities.web.page import TEXT_FIELDS
from capabilities.web.urls import is_web_url, origin_of, without_query
from vault.recognition import CODE_NAME, USERNAME_NAME, is_credential, looks_random, split_scheme

_OTHER_USES = re.compile(r"regist|sign ?up|join|create|reset|change|forgot|update|invite")
_DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}|[\w+/=-]{100,}", re.IGNORECASE)
_CODE = re.compile(r"[\dA-Z]{3,4}[ -]?[\dA-Z]{1,6}")
_FIXED_FIELDS = re.compile(r"type|next|redirect|return|url|action|scope|client|lang|locale|remember", re.IGNORECASE)
_SIGN_IN_STEP = re.compile(
    r"((log|sign) ?(in|on)|authenticate|t?otp|2fa|mfa|two factor|saml|acs|callback)( php| aspx)?"
)
_NEARBY_STEPS = 12


@dataclass
class ShownSignIn:
    with_password: Step
    places: dict[Step, dict[Where, str]]
    """Each request that carried part of the login, with the vault's name for each such field."""
    typed_at: str
    """The origin of the page with the form."""
    end: Step
    found: dict[str, str] = field(default_factory=dict, repr=False)
    """The login, as far as the recording shows it."""

    @property
    def last_proof(self) -> Step:
        return max(self.places, key=lambda step: step.number)


def basic_login(step: Step) -> dict[str, str] | None:
    scheme, encoded = split_scheme(step.request.header("authorization"))
    if scheme.lower() != "basic ":
        return None
    try:
        username, _, password = base64.b64decode(encoded, validate=True).decode().partition(":")
    except (binascii.Error, ValueError):
        return {}
    return {name: value for name, value in (("username", username), ("password", password)) if value}


def find_sign_in(steps: list[Step], recording: Recording, lesson: Lesson) -> ShownSignIn | None:
    """Also makes a step of its own of the page that the sign-in led to, which may well be the answer."""
    names = password_fields(step.response for step in steps)
    later = [step for step in steps if step.hops[0].at >= lesson.account.sign_in_after]
    tries = [s for s in later if _password_in(s, names, lesson.account.fields) and not _is_other_use(s, names)]
    if not (accepted := list(filter(_is_accepted, tries or _after_typing(later, recording)))):
        return None
    # A refusal that went unnoticed is followed by another try at the same address.
    step = [each for each in accepted if without_query(each.request.url) == without_query(accepted[0].request.url)][-1]
    places = {step: _login_fields(step, names, lesson.account.fields)}
    typed = _typed_in_form(step, places[step], steps) or set()
    if any(each.name in typed for each in step.fields):  # a hidden `loginToken` is then no username
        known = lesson.account.fields.values()
        untyped = {each.where for each in step.fields if each.name not in typed and each.text not in known}
        places[step] = {at: n for at, n in places[step].items() if at not in untyped or n not in ("username", "email")}
    if _lacks_name(places[step]):
        places |= _nearest(reversed(steps[max(0, step.number - _NEARBY_STEPS) : step.number]), step, lesson, "username")
    if len(places) == 1 and _lacks_name(places[step]):
        places[step] |= _name_by_position(step, places[step], steps)
    if "totp" not in places[step].values():
        places |= _nearest(steps[step.number + 1 : step.number + _NEARBY_STEPS], step, lesson, "totp")
    shown = ShownSignIn(step, places, _typed_at(step, steps), step, _found(places))
    shown.end = _end(shown.last_proof, steps)
    _split_off_landing(shown.end, steps)
    for earlier in steps[: shown.end.number + 1]:
        earlier.is_signed_out = True
    return shown


def was_accepted(recording: Recording, password: str, is_sign_up: bool, is_over: bool) -> bool | None:
    """What the site said to this password, or None if the recording does not show that."""
    steps = steps_of(recording)
    sent = [
        step for step in steps
        if _password_in(step, set(), {"password": password}) and (is_sign_up or not _is_other_use(step, set()))
    ]  # fmt: skip
    if not sent:  # a script may have sent only a hash
        posts = (step for step in steps if step.request.method == "POST")
        return (is_over and any(map(_is_accepted, posts))) or None
    return _is_accepted(sent[-1]) if 0 < sent[-1].response.status < 500 else None


def is_part_of_sign_in(step: Step, passwords: Collection[str]) -> bool:
    """From the request alone, before it is sent."""
    if step.request.method != "POST" or _is_other_use(step, set()):
        return False
    is_there = _SIGN_IN_STEP.fullmatch(" ".join(name_words(next((p for p in reversed(step.tree["path"]) if p), ""))))
    return bool(is_there) or (
        not destroys(step) and any(each.text in passwords for each in step.fields if each.zone != "headers")
    )


def _is_accepted(step: Step) -> bool:
    return asks_for_code(step.response) or not is_refusal(step.response, len(step.hops) > 1)


def _lacks_name(places: dict[Where, str]) -> bool:
    return {"username", "email", "basic"}.isdisjoint(places.values())


def _password_in(step: Step, names: set[str], known: Mapping[str, str]) -> Field | None:
    for each in step.fields:
        if each.zone not in ("headers", "path") and (is_password(each, names) or _is_known(each, step, known)):
            return each
        if each.name == "authorization" and step.request.method == "POST" and basic_login(step) is not None:
            # With Basic on every request, there is no sign-in to split off.
            return each if re.search(r"log ?in|sign ?in|token|session|auth", _purpose(step)) else None
    return None


def _is_known(each: Field, step: Step, known: Mapping[str, str]) -> bool:
    return step.request.method != "GET" and each.text == known.get("password") != known.get("username")


def _purpose(step: Step) -> str:
    stated = (each.text for each in step.fields if each.name in ("operationName", "action", "do", "op"))
    return " ".join(name_words(" ".join([*step.tree["path"][-2:], *stated])))


def _is_other_use(step: Step, names: set[str]) -> bool:
    """Signing up and changing a password are writes, and must never be replayed as a sign-in."""
    passwords = [each for each in step.fields if is_password(each, names) and each.text != "password"]
    is_new = any(re.search("new|confirm|repeat", each.name, re.IGNORECASE) for each in passwords)
    is_renamed = _OTHER_USES.search(_purpose(step)) and not re.search(r"session|token|log ?in", _purpose(step))
    return len(passwords) > 1 or is_new or bool(is_renamed) or step.request.method not in ("GET", "POST")


def _after_typing(steps: Sequence[Step], recording: Recording) -> list[Step]:
    """A script may send only a hash of the password, under any name."""
    typed = [action.at for action in recording.actions if "password" in action.vault.split()]
    later = (step for step in steps if typed and step.hops[0].at >= typed[-1] and step.request.method == "POST")
    return [step for step in later if step.request.body and not _is_other_use(step, set())][:1]


def _login_fields(step: Step, names: set[str], known: Mapping[str, str]) -> dict[Where, str]:
    password, places = _password_in(step, names, known), {}
    if password and password.zone == "headers":
        return {password.where: "basic"}
    if password and (
        password.text == known["password"] if "password" in known else not _DIGEST.fullmatch(password.text)
    ):
        places[password.where] = "password"
    for kind in ("username", "totp"):
        places |= {where: name for where, name in _holding(step, kind, known).items() if where not in places}
    return places


def _holding(step: Step, kind: str, known: Mapping[str, str]) -> dict[Where, str]:
    zones = ("query",) if step.request.method == "GET" else ("json", "form", "multipart")
    fields = [each for each in step.fields if each.zone in zones and each.text and not isinstance(each.value, bool)]
    if kind == "totp":
        named = [
            e for e in fields if re.search(f"{CODE_NAME}|^token$", e.name, re.IGNORECASE) and _CODE.fullmatch(e.text)
        ]
        return {each.where: "totp" for each in [e for e in fields if e.text == known.get("totp")] or named[:1]}
    exact = {e.where: name for name in ("email", "username") for e in fields if e.text == known.get(name)}
    named = [e for e in fields if re.search(USERNAME_NAME, e.name, re.IGNORECASE) and not is_password(e, ())]
    named = [each for each in named if not re.search("token|nonce|csrf", each.name, re.IGNORECASE)]
    # `login=Log in` is a button, and `id=start` a page.
    named.sort(key=lambda e: (e.name in ("id", "name"), " " in e.text or e.text.isdigit(), "@" not in e.text))
    guess = [e for e in named[:1] if " " not in e.text or "user" in e.name.lower()]
    return exact or {each.where: "email" if "@" in each.text else "username" for each in guess}


def _typed_in_form(step: Step, places: dict[Where, str], steps: Sequence[Step]) -> set[str | None] | None:
    """The names of the text fields beside the password, if the recording has its form."""
    password = next((each for each in step.fields if places.get(each.where) == "password"), None)
    pages = (s.response.page for s in reversed(steps[: step.number]) if s.response.format == "html")
    form = password and next(filter(None, (p.document.css_first(form_with(password.name)) for p in pages)), None)
    return {node.attributes.get("name") for node in form.css(TEXT_FIELDS)} if form else None


def _name_by_position(step: Step, places: dict[Where, str], steps: Sequence[Step]) -> dict[Where, str]:
    """Whatever it is called, it is the text that was typed just before the password."""
    fields = [each for each in step.fields if each.zone in ("json", "form", "multipart")]
    password = next((each for each in fields if places.get(each.where) == "password"), None)
    if (typed := _typed_in_form(step, places, steps)) is not None:
        found = [each for each in fields if each.name in typed and each.text]
    else:
        siblings = [e for e in fields if password and e.where[:-1] == password.where[:-1] and e.where not in places]
        found = [e for e in siblings if isinstance(e.value, str) and e.text and not is_credential(e.name, e.text)]
        found = [each for each in found if not _FIXED_FIELDS.search(each.name)]
    before = [each for each in found if password and fields.index(each) < fields.index(password)]
    return {each.where: "username" for each in before[-1:] or found[:1]}


def _nearest(steps: Iterable[Step], beside: Step, lesson: Lesson, kind: str) -> dict[Step, dict[Where, str]]:
    """The request that gave the username on a page before the password, or a code on one after it."""
    found: dict[Step, dict[Where, str]] = {}
    for step in steps:
        is_sibling = step.request.method == "POST" and origin_of(step.request.url) == origin_of(beside.request.url)
        if is_sibling and (places := _holding(step, kind, lesson.account.fields)):
            is_asked = kind != "totp" or "totp" in lesson.account.fields or asks_for_code(beside.response)
            if is_asked or re.search(CODE_NAME, _purpose(step)):
                found = {step: places}
                if kind != "totp" or not (
                    asks_for_code(step.response) or is_refusal(step.response, len(step.hops) > 1)
                ):
                    break
    return found


def _found(places: dict[Step, dict[Where, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for step, named in places.items():
        found |= {named[each.where]: each.text for each in step.fields if named.get(each.where) not in (None, "totp")}
        if found.pop("basic", None):
            found |= basic_login(step) or {}
    return found


def _typed_at(step: Step, steps: Sequence[Step]) -> str:
    pages = (each.response.url for each in reversed(steps[: step.number]) if each.is_top_page)
    return origin_of(next(filter(is_web_url, [step.request.header("origin"), *pages, step.request.url])))


def _end(last_proof: Step, steps: Sequence[Step]) -> Step:
    """Single sign-on goes on until a page of the site itself has loaded."""
    pages = [step for step in steps[last_proof.number :] if step.is_top_page]
    if not pages:
        return last_proof
    site = origin_of(pages[-1].response.url)
    if _typed_at(last_proof, steps) == site:
        return last_proof
    arrival = next(step for step in pages if origin_of(step.response.url) == site)
    is_handed_over = origin_of(arrival.request.url) != site or arrival.request.method == "POST" or len(arrival.hops) > 1
    return arrival if is_handed_over else steps[arrival.number - 1]


def _split_off_landing(end: Step, steps: list[Step]) -> None:
    """From the first redirect that anyone who is signed in could ask for again."""
    landing: list[Exchange] = []
    for hop in reversed(end.hops[1:]):
        is_own = hop.request.method == "GET" and origin_of(hop.request.url) == origin_of(end.response.url)
        is_particular = any(map(looks_random, chain.from_iterable(parse_qsl(urlsplit(hop.request.url).query))))
        if not is_own or (landing and is_particular):
            break
        landing.insert(0, hop)
    if landing:
        steps.insert(end.number + 1, Step(0, landing))
        for number, step in enumerate(steps):
            step.number = number
