"""Responses that are no answer, whatever their status: error pages, login pages and challenges."""

import json
import re
from collections.abc import Collection, Iterable

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS, ancestors, label_of
from capabilities.web.text import contains, excerpt, words
from capabilities.web.urls import site_of

# An article about errors or logins is long; the real thing says little else.
_BRIEF_PAGE = 600
# A page this short is only its form or widget, whatever its heading says.
_BARE_PAGE = 200
_SEARCHED_CHARACTERS = 2000
_TITLE_PARTS = re.compile(r"\s[-|\u2013\u2014·»]\s|[:\[\]()]")
LOGIN_WORDS = re.compile(lexicon.alternatives("error_responses.login"), re.IGNORECASE)
CHALLENGE_WIDGETS = ", ".join(lexicon.entries("markup.challenges"))
_SIGNED_OUT = re.compile(lexicon.alternatives("error_responses.signed_out"), re.IGNORECASE)
_CHALLENGE_WORDS = re.compile(lexicon.alternatives("error_responses.challenge"), re.IGNORECASE)
_MISSING = re.compile(rf"\b({lexicon.alternatives('error_responses.missing')})\b")
_FAILING = re.compile(rf"\b({lexicon.alternatives('error_responses.failure')})\b")
_ERROR_VOCABULARY = lexicon.word_set("error_responses.heading_words")
_SUCCESS_KEYS = lexicon.entries("error_responses.success_keys")
_ERROR_KEYS = lexicon.entries("error_responses.error_keys")
_STATUS_KEYS = lexicon.entries("error_responses.status_keys")
_FAILED_STATUSES = lexicon.entries("error_responses.failed_statuses")
_ENVELOPE_KEYS = lexicon.word_set("error_responses.envelope_keys")
_MESSAGE_KEYS = lexicon.entries("error_responses.message_keys")
_GRAPHQL_ANSWER = frozenset({"data", "errors", "extensions"})


def detect_error(response: Response, inputs: Iterable[object] = (), tolerate: Collection[str] = ()) -> Problem | None:
    """Run the built-in checks. `tolerate` names those that an operation has turned off."""
    site = site_of(response.url)
    if "challenge" not in tolerate and _is_challenge(response, inputs):
        advice = "It is not solved for you. A person can pass it from a read's run in the console. Or try later."
        return Problem("challenge", f"{site} answered with a CAPTCHA or bot check. {advice}")
    if response.status == 401:
        return login_required(response)
    if "login_required" not in tolerate and (_is_login_page(response) or _says_signed_out(response)):
        return login_required(response)
    if not response.is_success:
        return _status_problem(response, site)
    if "error_page" in tolerate or not (message := _error_message(response, inputs)):
        return None
    if _MISSING.search(" ".join(words(message))):
        return Problem("not_found", f"{site} says {excerpt(message)}. Check the inputs.")
    return Problem("error_page", f"{site} answered with an error: {excerpt(message)}. Check the inputs, or try later.")


def asks_for_password(response: Response) -> bool:
    return response.is_page and response.page.content.css_first("input[type=password]") is not None


def login_required(response: Response) -> Problem:
    advice = "Save one with `unbrowse login` if none is, and teach the task signed in. Indexing uses no login."
    return Problem("login_required", f"{site_of(response.url)} asks for a login. {advice}")


def _headings(response: Response) -> list[str]:
    first = response.page.content.css_first("h1, h2, [role=alert]")
    return [response.page.title, label_of(first) if first else response.page.text.partition("\n")[0]]


def _is_brief(response: Response) -> bool:
    return response.is_page and len(response.page.text) < _BRIEF_PAGE


def _is_login_page(response: Response) -> bool:
    if not asks_for_password(response):
        return False
    if len(response.page.text) < _BARE_PAGE or any(LOGIN_WORDS.search(each) for each in _headings(response)):
        return True
    # In any language: a brief page with nothing to fill in but a name and a password, and no list or table of its own.
    content = response.page.content
    is_only_a_form = len(content.css("input[type=password]")) == 1 and not content.css_first("thead, article")
    form = response.page.document.css_first("form:has(input[type=password])")
    return _is_brief(response) and is_only_a_form and form is not None and _is_most_of(form, response)


def _is_most_of(form: LexborNode, response: Response) -> bool:
    """A login box beside a page's content has that page's heading and text around it."""
    around = next((outer for outer in ancestors(form) if outer.css_first("h1, h2")), None)
    has_the_heading = form.css_first("h1, h2") or (around and len(around.css("h1, h2, h3, form, table, ul")) == 2)
    return (
        bool(has_the_heading) and len(response.page.content.css("h1, h2, h3")) == 1 and len(form.css(TEXT_FIELDS)) <= 1
    )


def _says_signed_out(response: Response) -> bool:
    """Whether an API says that nobody is signed in, which it may do in a 200."""
    is_error = response.status >= 400 or _is_error_envelope(response.any_data)
    return is_error and bool(_SIGNED_OUT.search(as_text(response.any_data)[:_SEARCHED_CHARACTERS]))


def _is_challenge(response: Response, inputs: Iterable[object]) -> bool:
    if not _is_brief(response):
        return False
    page = response.page
    phrases = (match[0] for heading in _headings(response) if (match := _CHALLENGE_WORDS.search(heading)))
    if any(not _repeats_an_input(phrase, inputs) for phrase in phrases):
        return True
    return len(page.text) < _BARE_PAGE and page.content.css_first(CHALLENGE_WIDGETS) is not None


def _repeats_an_input(phrase: str, inputs: Iterable[object]) -> bool:
    # A search for "error" is titled "error".
    return any(contains(as_text(value), phrase) for value in inputs)


def _status_problem(response: Response, site: str) -> Problem:
    status = response.status
    detail = _message_in(response.any_data)
    answered = f"{site} answered {status}" + (f" ({excerpt(detail)})" if detail else "")
    if status in (404, 410):
        return Problem(
            "not_found",
            f"{answered}: it has nothing for these inputs. Check them; if they are right, teach the task again.",
        )
    if status == 429:
        wait = response.header("retry-after")
        when = f"in {wait} s" if wait.isdecimal() else "later"
        return Problem("site_busy", f"{answered}: too many requests. Try again {when}.")
    if status >= 500:
        return Problem("site_error", f"{answered}. Try again later.")
    return Problem("site_refused", f"{answered}. Check the inputs; if they are right, teach the task again.")


def _error_message(response: Response, inputs: Iterable[object]) -> str:
    """Return the error that a successful response holds, if it does."""
    if response.has_data:
        messages = response.data if response.codec.is_stream else [response.data]
        return next((_message_in(each) for each in messages if _is_error_envelope(each)), "")
    if _is_error_envelope(response.any_data):
        return response.page.text or _message_in(response.any_data)
    headings = []
    if _is_brief(response):
        headings = _headings(response)
    elif response.is_plain_text and len(response.text) < _BRIEF_PAGE:
        headings = [response.text]
    for heading in headings:
        if any(_is_error_phrase(part) and not _repeats_an_input(part, inputs) for part in _TITLE_PARTS.split(heading)):
            return heading
    return ""


def _is_error_phrase(text: str) -> bool:
    if text.strip().isdigit():  # a number alone is more often a record's id than a status
        return False
    phrase = " ".join(words(text))
    return bool(_FAILING.search(phrase) or _MISSING.search(phrase)) and _ERROR_VOCABULARY.issuperset(phrase.split())


def denies_success(data: dict[str, object]) -> bool:
    return any(data.get(key) is False for key in _SUCCESS_KEYS)


def has_failed_status(data: dict[str, object]) -> bool:
    return any(data.get(key) in _FAILED_STATUSES for key in _STATUS_KEYS)


def _is_error_envelope(data: object) -> bool:
    if isinstance(data, list):  # a GraphQL batch
        is_batch = bool(data) and all(isinstance(each, dict) and each.keys() <= _GRAPHQL_ANSWER for each in data)
        return is_batch and any(map(_is_error_envelope, data))
    if not isinstance(data, dict):
        return False
    if denies_success(data):
        return True
    if data.get("errors") and "data" in data:
        return True  # GraphQL: part of the answer is missing
    if not (any(map(data.get, _ERROR_KEYS)) or has_failed_status(data)):
        return False
    # A record may describe an error of its own, as a failed job does. An envelope holds nothing else.
    return not any(
        as_text(value).strip(" 0") for key, value in data.items() if "".join(words(key)) not in _ENVELOPE_KEYS
    )


def _message_in(data: object) -> str:
    if isinstance(data, list):
        return _message_in(data[0]) if data else ""
    if not isinstance(data, dict):
        return as_text(data)
    detail = (data[key] for key in _MESSAGE_KEYS if data.get(key))
    return next(map(_message_in, detail), "") or json.dumps(data, ensure_ascii=False)
