"""Take out of prose what can be told to be a credential, though the vault has never seen it."""

import re
from itertools import pairwise

from vault.recognition import names_credential, names_password
from vault.redaction import MASK, is_distinctive

# Every repetition here is bounded, or begins only at the start of a word, so that a long text takes linear time.
_BY_SHAPE = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z ]{1,40}-----|\Z)"
    r"|(?<![\w-])eyJ[\w-]++\.[\w-]++\.[\w-]*+"
    r"|(?<![\w-])(?:ub_[a-z]{2,10}_|[sr]k[-_]|gsk_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_|hf_|AIza)"
    r"(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}"
    r"|\bA[KS]IA[A-Z\d]{16}\b"
)
_AFTER_A_PREFIX = re.compile(
    r"(://[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)"
    r"|(\b(?:[Bb]earer|Basic|Token) )(?![A-Za-z][a-z]{0,19}\.?(?![\w+/=.~-]))[\w+/=.~-]{12,}"
    r"|(\b(?i:cookie): ?)(?=[\w.-]{1,100}=)[^\n]+"
)
# The lexicon's languages. Fields have English names on most sites, but people write notes in their own words.
_PASSWORD_WORD = re.compile(
    r"(?:passw(?:or)?[dt]|passphrase|passcode|(?<![a-z])(?:pass|pwd|pw)|kennwort|mot_de_passe|contrase[ñn]a"
    r"|wachtwoord|l[öo]senord(?:et)?|пароль|パスワード|密[码碼])\d?$",
    re.IGNORECASE,
)
_FOR, _IS = "for|of|to|at|on|für|pour|du|de|del|para|per|di|voor|van|för|till|для|от", "is|was|ist|lautet|est|es|è|är"
_UNSPACED = r"\u3000-\u9fff\uff00-\uffef"  # Japanese and Chinese, which end a name or a value without a space
_LETTER, _GAP = rf"[^\W{_UNSPACED}]", r"[ \t\xa0\u202f\u3000]{0,3}"
_NAME = re.compile(
    rf"(?P<name>パスワード|密[码碼]"
    rf"|(?<!{_LETTER})(?<!-)(?:(?i:api|access|secret|private|mot de) )?(?:{_LETTER}|-){{2,60}}+)"
    rf"(?:(?:[\"']|\*\*)?{_GAP}[:\uff1a=](?:\*\* )?{_GAP}"
    rf"|(?P<prose>(?: (?:{_FOR})(?: [^\s:]{{1,80}}+){{1,4}}?)?"
    rf"(?: (?:{_IS}|[—\u2013]):? |{_GAP}:[ \t])|[は是为][:\uff1a]?{_GAP})| )"
)
_VALUE = re.compile(
    rf"[\"„“«「](?P<double>[^\"“”»」\n]{{1,500}})[\"“”»」]|'(?P<single>[^'\n]{{1,500}})'|(?P<bare>[^\s{_UNSPACED}]{{1,4000}})"
)
_NOT_MADE_UP = re.compile(r"https?://.*|\d{4}-\d\d-\d\d|\d{1,3}[A-Za-z]{0,2}\+?")  # an address, a date, "8+" or "2FA"
_MOST_JOINED_WORDS = 3
_SHORTEST_TOKEN = 8


def without_credentials(text: str) -> str:
    text = _BY_SHAPE.sub(MASK, text)
    text = _AFTER_A_PREFIX.sub(lambda found: (found[1] or found[2] or found[3]) + MASK, text)
    parts, copied_to, position = [], 0, 0
    while named := _NAME.search(text, position):
        position = named.end("name")
        if span := _secret_after(named):
            parts += [text[copied_to : span[0]], MASK]
            copied_to = position = span[1]
    return "".join([*parts, text[copied_to:]])


def _secret_after(named: re.Match[str]) -> tuple[int, int] | None:
    """The place of the value that follows a name, if that is a secret. "The password is in the safe" has none."""
    text, name = named.string, named["name"].replace(" ", "_")
    is_password_word = bool(_PASSWORD_WORD.search(name))
    is_password = is_password_word or names_password(name)
    if not (is_password or names_credential(name)) or not (value := _VALUE.match(text, named.end())):
        return None
    start, end = value.span(value.lastgroup or 0)
    is_bare, is_assigned = value["bare"] is not None, not named["prose"] and named[0] != f"{named['name']} "
    if is_bare and named[0].endswith("=") and text[named.start() - 1 : named.start()] in ("?", "&"):
        end = start + len(value[0].partition("&")[0])
    elif is_bare and value[0][-1] in ".,;":
        end -= 1
    secret = text[start:end]
    has_digit = any(map(str.isdigit, secret))
    if not is_password:
        is_secret = len(secret) >= _SHORTEST_TOKEN and (has_digit or (is_assigned and is_distinctive(secret)))
    elif is_assigned or named["prose"]:
        is_literal = not is_bare or named[0].rstrip().endswith("=")
        is_secret = (is_password_word and is_literal) or _looks_made_up(secret)
    else:
        is_secret = has_digit and not secret.isdigit() and _looks_made_up(secret)
    return (start, end) if is_secret and secret else None


def _looks_made_up(value: str) -> bool:
    """Whether it is unlike a word of a sentence, such as "case-sensitive" or "90-day"."""
    value = value.strip("()[]*_`\"'!?:.,;…")
    if _NOT_MADE_UP.fullmatch(value):
        return False
    parts = re.findall(r"[^-\u2013/.'\u2019]+", value)
    if len(parts) > _MOST_JOINED_WORDS or sum(a.islower() and b.isupper() for a, b in pairwise(value)) > 1:
        return True
    has_letters_or_digits = any(map(str.isalnum, value))
    return has_letters_or_digits and not all(part.isalpha() or re.fullmatch(r"\d{1,3}", part) for part in parts)
