"""Take out of prose what can be told to be a credential, though the vault has never seen it."""

import re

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
_NAME = re.compile(
    r"(?<![\w-])(?P<name>(?:(?i:api|access|secret|private) )?[\w-]{2,60}+)"
    r"(?:[\"']?[ \t]{0,3}[:=][ \t]{0,3}|(?P<prose>(?: (?:for|of|to|at|on)(?: \S{1,80}+){1,4}?)? (?:is|was):? )| )"
)
_VALUE = re.compile(r"\"(?P<double>[^\"\n]{1,500})\"|'(?P<single>[^'\n]{1,500})'|(?P<bare>\S{1,4000})")
_CLAUSE_END = re.compile(r"[.,;]?[ \t]*(?:\n|\Z)|[.,;]\s")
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
    is_password = names_password(name)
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
    elif named["prose"]:
        is_secret = not (is_bare and secret.isalpha()) or bool(_CLAUSE_END.match(text, end))
    else:
        is_secret = is_assigned or not is_bare or (has_digit and not secret.isdigit())
    return (start, end) if is_secret and secret else None
