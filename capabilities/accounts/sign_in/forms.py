"""Find the fields of a login form, in any frame."""

import contextlib
import re
from dataclasses import dataclass, field

from patchright.async_api import ElementHandle, Error, Frame, Page

from capabilities.basics import Json
from vault.recognition import CODE_NAME, USERNAME_NAME

_TEXT_INPUTS = (
    "input:visible:enabled:is(:not([type]), [type=text], [type=email], [type=password], [type=tel], [type=number])"
)
_DESCRIBE = """(inputs) => inputs.map((input) => ({
  type: input.type, name: input.name || input.id, label: input.labels?.[0]?.innerText ?? input.ariaLabel ?? "",
  autocomplete: input.autocomplete, isBox: input.maxLength === 1, form: [...document.forms].indexOf(input.form),
}))"""
_ABOUT = "() => [self.origin, [location.pathname, document.title, document.querySelector('h1, h2')?.innerText].join()]"
SIGNING_IN = re.compile(r"(log|sign)[ _-]?(in|on)\b|authenticat|authoriz|\bsso\b|continue with", re.IGNORECASE)
_MOST_FIELDS = 40


@dataclass
class LoginForm:
    frame: Frame
    origin: str
    fields: list[tuple[str, ElementHandle]] = field(default_factory=list)
    """By the vault's name for each. Several `totp` fields are boxes for one digit each."""
    is_sign_up: bool = False
    is_titled: bool = False
    """Its page says that it is for signing in."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.fields))

    def named(self, name: str) -> list[ElementHandle]:
        return [handle for kind, handle in self.fields if kind == name]

    def has(self, name: str) -> bool:
        return name in self.names


def _kind(each: Json) -> str:
    said = (each["name"], each["label"].strip(" :*"))
    if (
        each["autocomplete"] == "one-time-code"
        or each["isBox"]
        or any(re.search(CODE_NAME, s, re.IGNORECASE) for s in said)
    ):
        return "totp"
    if each["type"] == "password":
        return "password"
    if "username" not in each["autocomplete"] and (
        each["type"] == "email" or re.fullmatch("e-?mail", each["name"], re.I)
    ):
        return "email"
    is_named = "username" in each["autocomplete"] or any(re.search(USERNAME_NAME, s, re.IGNORECASE) for s in said)
    return "username" if is_named and each["name"] not in ("name", "phone") else ""


def _form_of(frame: Frame, origin: str, about: str, inputs: list[tuple[Json, ElementHandle]]) -> LoginForm | None:
    kinds = [_kind(each) for each, _ in inputs]
    if "password" in kinds:
        before = kinds.index("password") - 1
        if {"username", "email"}.isdisjoint(kinds) and before >= 0:
            kinds[before] = kinds[before] or "username"
    elif "totp" in kinds:
        if sum(not each["isBox"] for each, _ in inputs) > 2:
            return None
    elif not (
        len(inputs) == 1 and kinds[0] and (SIGNING_IN.search(about) or "username" in inputs[0][0]["autocomplete"])
    ):
        return None  # a lone email field is more often for a newsletter
    fields = [(kind, handle) for kind, (_, handle) in zip(kinds, inputs, strict=True) if kind]
    is_sign_up = kinds.count("password") > 1 or any(each["autocomplete"] == "new-password" for each, _ in inputs)
    return LoginForm(frame, origin, fields, is_sign_up, bool(SIGNING_IN.search(about)))


async def _forms_in(frame: Frame) -> list[LoginForm]:
    with contextlib.suppress(Error):  # it navigated while being read
        handles = (await frame.locator(_TEXT_INPUTS).element_handles())[:_MOST_FIELDS]
        described, (origin, about) = await frame.evaluate(_DESCRIBE, handles), await frame.evaluate(_ABOUT)
        groups: dict[int, list[tuple[Json, ElementHandle]]] = {}
        for each, handle in zip(described, handles, strict=True):
            groups.setdefault(each["form"], []).append((each, handle))
        return list(filter(None, (_form_of(frame, origin, about, inputs) for inputs in groups.values())))
    return []


async def find_login_forms(page: Page) -> list[LoginForm]:
    """Sign-in forms come before sign-up forms, and those with a password before those without."""
    forms = [form for frame in page.frames for form in await _forms_in(frame)]
    return sorted(forms, key=lambda form: (form.is_sign_up, not form.has("password")))
