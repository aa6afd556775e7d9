"""Tell secrets by their names, and by where they stand."""

import re

_PASSWORD_NAME = re.compile(r"passw(or)?d|passphrase|passcode|(^|[^a-z])(pass|pwd|pw)$", re.IGNORECASE)
_CREDENTIAL_NAME = re.compile(
    r"token|secret|csrf|xsrf|nonce|signature|credential|authorization|authentic|sess(ion)?[-_]?(id|key)?$"
    r"|(api|access|auth|app|private|subscription)[-_]?key|(^|[^a-z])(auth|jwt|sid|sig)([^a-z]|$)",
    re.IGNORECASE,
)
_PAGING = re.compile(r"page|next|cursor|continu", re.IGNORECASE)
_AGAINST_FORGERY = re.compile(r"csrf|xsrf|forgery|verification|authenticity|nonce|signature", re.IGNORECASE)
USERNAME_NAME = r"user|login|e-?mail|account|identi|^(u|uid|name|log|id|phone)$"
CODE_NAME = r"otp|mfa|2fa|two.?factor|one.?time|verif|(^|[^a-z]|auth|sms|email|security)(code|pin)$"
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:|%~$!*-]{16,}", re.ASCII)
_SCHEME = re.compile(r"((?:Bearer|Token|Basic|JWT) )?(.*)", re.DOTALL | re.IGNORECASE)
_SHORTEST_CREDENTIAL = 6


def names_password(name: str) -> bool:
    return bool(_PASSWORD_NAME.search(name))


def names_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name))


def looks_random(value: str) -> bool:
    """Whether a machine, rather than a person, seems to have made this value up."""
    return bool(_TOKEN.fullmatch(value))


def is_credential(name: str, value: str) -> bool:
    """Whether a field or header with this name and value could let someone act as the person who sent it."""
    if names_password(name):
        return bool(value)
    if names_credential(name):
        return len(value) >= _SHORTEST_CREDENTIAL
    return bool(_JWT.fullmatch(value)) or (name.lower() == "key" and looks_random(value))


def is_session_token(name: str, value: str) -> bool:
    """Whether it is a credential that lasts as long as a session, unlike a password, a page token or a record's key."""
    is_other = names_password(name) or _PAGING.search(name) or name.lower() == "key"
    return is_credential(name, value) and not is_other


def identifies(name: str, value: str) -> bool:
    """Whether it may say who is asking, which a CSRF token does not."""
    return is_session_token(name, value) and not _AGAINST_FORGERY.search(name)


def split_scheme(value: str) -> tuple[str, str]:
    """`Bearer abc` as ("Bearer ", "abc")."""
    match = _SCHEME.fullmatch(value)
    assert match is not None
    return match[1] or "", match[2]
