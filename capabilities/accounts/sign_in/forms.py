"""Find the fields of a login form, in any frame."""

import contextlib
import re
from dataclasses import dataclass, field

from patchright.async_api import BrowserContext, ElementHandle, Error, Frame, Page

from capabilities import lexicon
from capabilities.basics import Json
from vault.recognition import CODE_NAME, USERNAME_NAME

_TEXT_INPUTS = (
    "input:visible:enabled:is(:not([type]), [type=text], [type=email], [type=password], [type=tel], [type=number])"
)
_DESCRIBE = """(inputs) => inputs.map((input) => ({
  type: input.type, name: input.name || input.id, label: input.labels?.[0]?.innerText ?? input.ariaLabel ?? "",
  autocomplete: input.autocomplete, isBox: input.maxLength === 1, form: [...document.forms].indexOf(input.form),
}))"""
_HEADING = (
    "() => [self.origin, [location.pathname, document.title, document.querySelector('h1, h2')?.innerText].join()]"
)
SIGN_IN_WORDS = re.compile(lexicon.alternatives("login_forms.sign_in"), re.IGNORECASE)
_EMAIL_FIELD = re.compile(lexicon.alternatives("login_forms.email_field"), re.IGNORECASE)
_DOUBTFUL_USERNAME_FIELDS = lexicon.word_set("login_forms.doubtful_username_fields")
_MOST_FIELDS = 40
# A form with more is a page of the site, whatever one of its fields is called.
_MOST_FIELDS_WITH_CODE = 2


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


def _vault_name(described: Json) -> str:
    """The part of a login that a field asks for, if any."""
    autocomplete, name = described["autocomplete"], described["name"]

    def is_called(pattern: str) -> bool:
        return any(re.search(pattern, text, re.IGNORECASE) for text in (name, described["label"].strip(" :*")))

    if autocomplete == "one-time-code" or described["isBox"] or is_called(CODE_NAME):
        return "totp"
    if described["type"] == "password":
        return "password"
    if "username" not in autocomplete and (described["type"] == "email" or _EMAIL_FIELD.fullmatch(name)):
        return "email"
    if ("username" in autocomplete or is_called(USERNAME_NAME)) and name not in _DOUBTFUL_USERNAME_FIELDS:
        return "username"
    return ""


def _form_of(frame: Frame, origin: str, heading: str, inputs: list[tuple[Json, ElementHandle]]) -> LoginForm | None:
    described = [each for each, _ in inputs]
    names = [_vault_name(each) for each in described]
    is_titled = bool(SIGN_IN_WORDS.search(heading))
    if "password" in names:
        before = names.index("password") - 1
        if {"username", "email"}.isdisjoint(names) and before >= 0:
            names[before] = names[before] or "username"
    elif "totp" in names:
        if sum(not each["isBox"] for each in described) > _MOST_FIELDS_WITH_CODE:
            return None
    else:
        asks_only_for_name = len(names) == 1 and names[0]
        if not (asks_only_for_name and (is_titled or "username" in described[0]["autocomplete"])):
            return None  # a lone email field is more often for a newsletter
    fields = [(name, handle) for name, (_, handle) in zip(names, inputs, strict=True) if name]
    is_sign_up = names.count("password") > 1 or any(each["autocomplete"] == "new-password" for each in described)
    return LoginForm(frame, origin, fields, is_sign_up, is_titled)


async def _forms_in(frame: Frame) -> list[LoginForm]:
    with contextlib.suppress(Error):  # it navigated while being read
        handles = (await frame.locator(_TEXT_INPUTS).element_handles())[:_MOST_FIELDS]
        described = await frame.evaluate(_DESCRIBE, handles)
        origin, heading = await frame.evaluate(_HEADING)
        groups: dict[int, list[tuple[Json, ElementHandle]]] = {}
        for each, handle in zip(described, handles, strict=True):
            groups.setdefault(each["form"], []).append((each, handle))
        return [form for inputs in groups.values() if (form := _form_of(frame, origin, heading, inputs))]
    return []


async def find_login_forms(page: Page) -> list[LoginForm]:
    """The page's forms: sign-in before sign-up, and those with a password before those without."""
    forms = [form for frame in page.frames for form in await _forms_in(frame)]
    return sorted(forms, key=lambda form: (form.is_sign_up, not form.has("password")))


async def shows_login_form(context: BrowserContext) -> bool:
    """Whether the newest tab still asks for a login. A field for a code may be a page's own."""
    forms = await find_login_forms(context.pages[-1]) if context.pages else []
    return any(not form.is_sign_up and not form.has("totp") for form in forms)
