"""One account's secrets, and the origins that they may go to."""

import base64
import hashlib
import re
import secrets
import string
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyotp

from vault.hints import distinct_hints, first_letter

REF_PREFIX = "vault://"
FIELDS = ("username", "email", "password", "totp", "token")
_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits, "!#%+-_")
_GENERATED_LENGTH = 20
_SHORTEST_SEED_BYTES = 10


def new_password() -> str:
    """A random password with a character of each kind, which sign-up forms tend to demand."""
    while True:
        password = "".join(secrets.choice("".join(_ALPHABETS)) for _ in range(_GENERATED_LENGTH))
        if all(set(password) & set(alphabet) for alphabet in _ALPHABETS):
            return password


def name_digest(name: str) -> str:
    """Stands for an account in a harness, which outlives the login's ref and may be passed around."""
    return "account-" + hashlib.sha256(name.casefold().encode()).hexdigest()[:8]


def totp_generator(seed: str) -> pyotp.TOTP:
    """Read a setup key as sites print it, or the otpauth:// address in their QR code."""
    try:
        is_address = seed.strip().startswith("otpauth://")
        made = pyotp.parse_uri(seed.strip()) if is_address else pyotp.TOTP(re.sub(r"[\s=-]", "", seed).upper())
        if isinstance(made, pyotp.TOTP) and made.interval > 0 and len(made.byte_secret()) >= _SHORTEST_SEED_BYTES:
            return made
    except ValueError:
        pass
    raise ValueError("expected the setup key (16 or more of A-Z and 2-7) or an otpauth://totp/ address, not a code")


@dataclass(frozen=True)
class Login:
    id: str
    workspace_id: str
    origins: tuple[str, ...]
    secrets: Mapping[str, str] = field(repr=False)
    label: str = ""
    longer_hints: Mapping[str, str] = field(default_factory=dict, compare=False)
    """By field, where it takes more than a first letter to tell this login from the site's others."""

    @property
    def ref(self) -> str:
        return REF_PREFIX + self.id

    @property
    def names(self) -> set[str]:
        return {self.secrets[name].casefold() for name in ("username", "email") if name in self.secrets}

    @property
    def hints(self) -> dict[str, str]:
        named = (name for name in ("username", "email") if name in self.secrets)
        return {name: self.longer_hints.get(name) or first_letter(self.secrets[name]) for name in named}

    @property
    def caption(self) -> str:
        return self.label or next(iter(self.hints.values()), "unnamed")

    def is_among(self, refs: Collection[str]) -> bool:
        """Whether `refs` has its ref or its label."""
        return self.ref in refs or (bool(self.label) and self.label in refs)

    @property
    def hidden_values(self) -> list[str]:
        """What must never be shown. Sites show their users' names, so a name is not among them."""
        values = [value for name in ("password", "totp", "token") if (value := self.secrets.get(name))]
        if "totp" in self.secrets:
            values.append(totp_generator(self.secrets["totp"]).secret)
        return values

    def has(self, name: str) -> bool:
        return name in self.secrets or bool(self.value(name))

    def value(self, name: str) -> str | None:
        """What to send for a field. A username and an email stand in for each other, as many sites take either."""
        if name in ("username", "email"):
            return self.secrets.get(name) or self.secrets.get("email") or self.secrets.get("username")
        if name == "basic" and "password" in self.secrets:
            pair = f"{self.value('username') or ''}:{self.secrets['password']}"
            return f"Basic {base64.b64encode(pair.encode()).decode()}"
        return self.secrets.get(name) if name in ("password", "token") else None


def told_apart(logins: Sequence[Login]) -> list[Login]:
    """Give one site's logins hints that differ. A caption shows a login's first name, so that is the one to differ."""
    first_fields = {login.id: next(iter(login.hints)) for login in logins if login.hints}
    names = [login.secrets[first_fields[login.id]] for login in logins if login.hints]
    hints = dict(zip(first_fields, distinct_hints(names), strict=True))
    return [
        replace(login, longer_hints={first_fields[login.id]: hints[login.id]}) if login.hints else login
        for login in logins
    ]
