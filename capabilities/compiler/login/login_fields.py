"""Find the fields of a request that carry a login: its password, its name and its one-time code."""

import re
from collections.abc import Container, Mapping

from capabilities import lexicon
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.selectors import form_with
from capabilities.effects.sign_in import basic_login, purpose_of
from capabilities.web.fields import Field, Where, is_password
from capabilities.web.page import TEXT_FIELDS
from vault.recognition import CODE_NAME, USERNAME_NAME, is_credential

LoginPlaces = dict[Where, str]
"""The vault's name for each such field."""
_BASIC_EXCHANGE = re.compile(lexicon.alternatives("sign_in_requests.basic_exchange"))
_NOT_A_USERNAME = re.compile(lexicon.alternatives("sign_in_requests.not_a_username"), re.IGNORECASE)
_SETTINGS = re.compile(lexicon.alternatives("sign_in_requests.settings"), re.IGNORECASE)
_VAGUE_USERNAMES = lexicon.word_set("sign_in_requests.vague_usernames")
_DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}|[\w+/=-]{100,}", re.IGNORECASE)
_CODE = re.compile(r"[\dA-Z]{3,4}[ -]?[\dA-Z]{1,6}")
_BODIES = ("json", "form", "multipart")


def password_in(step: Step, password_names: Container[str], known: Mapping[str, str]) -> Field | None:
    for each in step.fields:
        is_known = step.request.method != "GET" and each.text == known.get("password") != known.get("username")
        if each.zone not in ("headers", "path") and (is_known or is_password(each, password_names)):
            return each
        if each.name == "authorization" and step.request.method == "POST" and basic_login(step.request) is not None:
            # With Basic on every request, there is no sign-in to split off.
            return each if _BASIC_EXCHANGE.search(purpose_of(step)) else None
    return None


def login_fields(step: Step, graph: Graph) -> LoginPlaces:
    """The login's fields in the request with the password. A password that a script has hashed is not among them."""
    known = graph.lesson.account.fields
    password = password_in(step, graph.password_names, known)
    if password and password.zone == "headers":
        return {password.where: "basic"}
    places: LoginPlaces = {}
    if password and (
        password.text == known["password"] if "password" in known else not _DIGEST.fullmatch(password.text)
    ):
        places[password.where] = "password"
    for where, name in (*name_fields(step, known).items(), *code_fields(step, known).items()):
        places.setdefault(where, name)
    typed = _typed_in_form(step, places, graph) or set()
    if any(each.name in typed for each in step.fields):  # a hidden `loginToken` is then no username
        untyped = {each.where for each in step.fields if each.name not in typed and each.text not in known.values()}
        return {at: name for at, name in places.items() if at not in untyped or name not in ("username", "email")}
    return places


def name_fields(step: Step, known: Mapping[str, str]) -> LoginPlaces:
    fields = _with_text(step)
    if exact := {each.where: name for name in ("email", "username") for each in fields if each.text == known.get(name)}:
        return exact
    named = [each for each in fields if re.search(USERNAME_NAME, each.name, re.IGNORECASE)]
    named = [each for each in named if not is_password(each, ()) and not _NOT_A_USERNAME.search(each.name)]

    def doubts(field: Field) -> tuple[bool, bool, bool]:
        """`id=start` is a page, and `login=Log in` a button."""
        return field.name in _VAGUE_USERNAMES, " " in field.text or field.text.isdigit(), "@" not in field.text

    best = min(named, key=doubts, default=None)
    if best is None or (" " in best.text and "user" not in best.name.lower()):
        return {}
    return {best.where: "email" if "@" in best.text else "username"}


def code_fields(step: Step, known: Mapping[str, str]) -> LoginPlaces:
    fields = _with_text(step)
    exact = [each for each in fields if each.text == known.get("totp")]
    named = [e for e in fields if re.search(f"{CODE_NAME}|^token$", e.name, re.IGNORECASE) and _CODE.fullmatch(e.text)]
    return {each.where: "totp" for each in exact or named[:1]}


def name_by_position(step: Step, places: LoginPlaces, graph: Graph) -> LoginPlaces:
    """Whatever it is called, the username is the text that was typed just before the password."""
    fields = [each for each in step.fields if each.zone in _BODIES]
    if not (password := next((each for each in fields if places.get(each.where) == "password"), None)):
        return {}
    if (typed := _typed_in_form(step, places, graph)) is not None:
        found = [each for each in fields if each.name in typed and each.text]
    else:
        siblings = [each for each in fields if each.where[:-1] == password.where[:-1] and each.where not in places]
        texts = [each for each in siblings if isinstance(each.value, str) and each.text]
        found = [each for each in texts if not is_credential(each.name, each.text) and not _SETTINGS.search(each.name)]
    before = [each for each in found if fields.index(each) < fields.index(password)]
    return {each.where: "username" for each in before[-1:] or found[:1]}


def _with_text(step: Step) -> list[Field]:
    zones = ("query",) if step.request.method == "GET" else _BODIES
    return [each for each in step.fields if each.zone in zones and each.text and not isinstance(each.value, bool)]


def _typed_in_form(step: Step, places: LoginPlaces, graph: Graph) -> set[str | None] | None:
    """The names of the text fields beside the password, if the recording has its form."""
    if password := next((each for each in step.fields if places.get(each.where) == "password"), None):
        for page in reversed(graph.before(step)):
            if forms := page.response.css(form_with(password.name)):
                return {node.attributes.get("name") for node in forms[0].css(TEXT_FIELDS)}
    return None
