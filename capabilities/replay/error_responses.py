"""Responses that are no answer, whatever their status: error pages, login pages and challenges."""

import json
import re
from collections.abc import Collection, Iterable

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import contains, excerpt, words
from capabilities.web.urls import site_of

# An article about errors or logins is long; the real thing says little else.
_BRIEF_PAGE = 600
_TITLE_PARTS = re.compile(r"\s[-|\u2013\u2014·»]\s|[:\[\]()]")
LOGIN_WORDS = re.compile(r"\b(log|sign)[ -]?(in|on)\b|\bauthenticat", re.IGNORECASE)
_SIGNED_OUT = re.compile(
    r"unauthenticated|not (\w+ )?(authenticated|(logged|signed).in)|(log|sign).?in.required|must (be )?(log|sign)"
    r"|authentication (\w+ )*(required|not provided)"
    r"|(session|token|jwt) (\w+ )?expired|(invalid|expired).(session|token)",
    re.IGNORECASE,
)
_CHALLENGE_WORDS = re.compile(
    r"just a moment|checking (your|if the site)|(are|you're) (you )?(a |not a )?(human|robot|bot)|unusual traffic"
    r"|human verification|attention required|captcha|security check|enable javascript and cookies",
    re.IGNORECASE,
)
CHALLENGE_WIDGETS = (
    "[class*=captcha i], [id*=captcha i], [name*=captcha i], iframe[src*=captcha i], [data-sitekey], [id^=challenge-]"
)
_MISSING = re.compile(r"\b(404|410|not found|not exist|not be found|no such)\b")
_FAILING = re.compile(
    r"\b(40\d|410|429|50\d|error|oops|wrong|unavailable|maintenance|denied|forbidden|too many|gateway)\b"
)
_ERROR_VOCABULARY = frozenset(
    words(
        "400 401 403 404 410 429 500 502 503 504 a access an application are bad be been could currently database "
        "denied does down error exist fatal file for forbidden found gateway happened has http internal is many "
        "maintenance no not occurred oops our page please problem re request requested requests scheduled search "
        "server service site something sorry such temporarily that the there this timeout too try again later "
        "unavailable under unexpected was we went wrong"
    )
)
_GRAPHQL_ANSWER = frozenset({"data", "errors", "extensions"})
_ENVELOPE_KEYS = frozenset(
    words(
        "error errors extensions message msg code status statuscode success ok detail details reason type title "
        "timestamp path"
    )
)


def detect_error(response: Response, inputs: Iterable[object] = (), tolerate: Collection[str] = ()) -> Problem | None:
    site = site_of(response.url)
    if "challenge" not in tolerate and _is_challenge(response, inputs):
        advice = "It is not solved for you. Try later, or ask the site for access."
        return Problem("challenge", f"{site} answered with a CAPTCHA or bot check. {advice}")
    if response.status == 401 or ("login_required" not in tolerate and (_is_login(response) or _is_denial(response))):
        return login_required(response)
    if not 200 <= response.status < 300:
        return _status_problem(response, site)
    if "error_page" in tolerate or not (complaint := _complaint(response, inputs)):
        return None
    if _MISSING.search(" ".join(words(complaint))):
        return Problem("not_found", f"{site} says {excerpt(complaint)}. Check the inputs.")
    return Problem(
        "error_page", f"{site} answered with an error: {excerpt(complaint)}. Check the inputs, or try later."
    )


def asks_for_password(response: Response) -> bool:
    return response.format == "html" and response.page.content.css_first("input[type=password]") is not None


def login_required(response: Response) -> Problem:
    advice = "Save one with `unbrowse login`, and teach the task signed in."
    return Problem("login_required", f"{site_of(response.url)} asks for a login. {advice}")


def _headings(response: Response) -> list[str]:
    first = response.page.content.css_first("h1, h2, [role=alert]")
    return [response.page.title, label_of(first) if first else response.page.text.partition("\n")[0]]


def _is_brief(response: Response) -> bool:
    return response.format == "html" and len(response.page.text) < _BRIEF_PAGE


def _is_login(response: Response) -> bool:
    if not asks_for_password(response):
        return False
    return len(response.page.text) < _BRIEF_PAGE // 3 or any(LOGIN_WORDS.search(each) for each in _headings(response))


def _is_denial(response: Response) -> bool:
    """An API may say in a 200 that nobody is signed in."""
    is_error = response.format == "json" and (response.status >= 400 or _is_error_envelope(response.json))
    return is_error and bool(_SIGNED_OUT.search(as_text(response.json)[:2000]))


def _is_challenge(response: Response, inputs: Iterable[object]) -> bool:
    if not _is_brief(response):
        return False
    page = response.page
    says_so = (match[0] for heading in _headings(response) if (match := _CHALLENGE_WORDS.search(heading)))
    if any(not _is_echo(phrase, inputs) for phrase in says_so):
        return True
    return len(page.text) < _BRIEF_PAGE // 3 and page.content.css_first(CHALLENGE_WIDGETS) is not None


def _is_echo(phrase: str, inputs: Iterable[object]) -> bool:
    """A search for "error" is titled "error"."""
    return any(contains(as_text(value), phrase) for value in inputs)


def _status_problem(response: Response, site: str) -> Problem:
    status = response.status
    said = _json_complaint(response.json) if response.format == "json" else ""
    answered = f"{site} answered {status}" + (f" ({excerpt(said)})" if said else "")
    if status in (404, 410):
        return Problem(
            "not_found",
            f"{answered}: it has nothing for these inputs. Check them; if they are right, teach the task again.",
        )
    if status == 429:
        wait = response.header("retry-after")
        return Problem(
            "site_busy", f"{answered}: too many requests. Try again {f'in {wait} s' if wait.isdecimal() else 'later'}."
        )
    if status >= 500:
        return Problem("site_error", f"{answered}. Try again later.")
    return Problem("site_refused", f"{answered}. Check the inputs; if they are right, teach the task again.")


def _complaint(response: Response, inputs: Iterable[object]) -> str:
    if response.format == "json":
        return _json_complaint(response.json) if _is_error_envelope(response.json) else ""
    headings = _headings(response) if _is_brief(response) else []
    if response.format == "text" and len(response.text) < _BRIEF_PAGE:
        headings = [response.text]
    for heading in headings:
        for part in _TITLE_PARTS.split(heading):
            said = words(part)
            alarming = _FAILING.search(" ".join(said)) or _MISSING.search(" ".join(said))
            # A number alone is more often a record's id than a status.
            if (
                alarming
                and _ERROR_VOCABULARY.issuperset(said)
                and not part.strip().isdigit()
                and not _is_echo(part, inputs)
            ):
                return heading
    return ""


def _is_error_envelope(data: object) -> bool:
    if isinstance(data, list):  # a GraphQL batch
        is_batch = bool(data) and all(isinstance(each, dict) and each.keys() <= _GRAPHQL_ANSWER for each in data)
        return is_batch and any(map(_is_error_envelope, data))
    if not isinstance(data, dict):
        return False
    if data.get("success") is False or data.get("ok") is False:
        return True
    if data.get("errors") and "data" in data:
        return True  # GraphQL: part of the answer is missing
    if not (data.get("error") or data.get("errors") or data.get("status") in ("error", "fail")):
        return False
    # A record may describe an error of its own, as a failed job does. An envelope holds nothing else.
    return not any(
        as_text(value).strip(" 0") for key, value in data.items() if "".join(words(key)) not in _ENVELOPE_KEYS
    )


def _json_complaint(data: object) -> str:
    if isinstance(data, list):
        return _json_complaint(data[0]) if data else ""
    if not isinstance(data, dict):
        return as_text(data)
    said = (data[key] for key in ("message", "detail", "error", "errors", "msg") if data.get(key))
    return next(map(_json_complaint, said), "") or json.dumps(data, ensure_ascii=False)
