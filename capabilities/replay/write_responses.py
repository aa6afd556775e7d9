"""What a site's answer to a write says of it. Only a read can say that it worked."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from capabilities.codecs.tree import as_text, leaves
from capabilities.errors import Problem
from capabilities.replay.error_responses import detect_error
from capabilities.web.forms import error_messages, hidden_names, names_in, says_no
from capabilities.web.messages import REDIRECTS, Response
from capabilities.web.text import excerpt
from capabilities.web.urls import site_of

_ERROR_KEY = re.compile(r"((user|field|validation|form)_?)?errors?|error_?(code|message)", re.IGNORECASE)
_MESSAGE_KEY = re.compile(r"(error_?)?(message|msg|detail|description|reason)", re.IGNORECASE)
_BREAKDOWN = re.compile(
    r"internal|time[d -]*out|unexpected|unavailable|went wrong|exception|again later", re.IGNORECASE
)
_GAVE_UP = (408, 499)
_DEEPEST_ERROR = 3


@dataclass(frozen=True)
class WriteAssessment:
    kind: Literal["accepted", "refused", "complaint", "unclear"]
    """`refused` is the site's own status. A `complaint` is read from its words, so a read may overrule it."""
    said: str = ""

    def rejection(self, response: Response) -> Problem:
        code = "site_busy" if response.status == 429 else "rejected"
        return Problem(code, f"{site_of(response.url)} did not take the write: {self.said}")


@dataclass(frozen=True)
class SentWrite:
    """What is known of a write besides its answer."""

    field_names: Collection[str]
    inputs: Iterable[object]
    pages_before: Sequence[Response]
    can_be_read_back: bool = False


def assess_write(answer: Response, landing: Response | None, attempt: SentWrite) -> WriteAssessment:
    """`landing` is where the answer's redirects led."""
    seen = attempt.pages_before
    status = answer.status
    if 400 <= status < 500 and status not in _GAVE_UP:
        said = _objection(answer, seen) or (answer.text if answer.format == "text" else "")
        return WriteAssessment("refused", f"it answered {status}" + (f", {excerpt(said, 400)}" if said else "."))
    if status in (307, 308):
        return WriteAssessment("unclear", f"It answered {status}, which asks for the write to be sent again elsewhere.")
    if not (200 <= status < 300 or status in REDIRECTS):
        return WriteAssessment("unclear", f"It answered {status}.")
    if status in (201, 202) or landing is None or not 200 <= landing.status < 300:
        return WriteAssessment("accepted")
    symptom = detect_error(landing)
    if symptom and symptom.code in ("login_required", "challenge"):  # the session may have ended just after the write
        return WriteAssessment(
            "unclear", f"It then asked for a {'login' if symptom.code == 'login_required' else 'CAPTCHA'}."
        )
    if said := _objection(landing, seen):
        is_plain = landing.format != "html" or _shows_form_again(landing, attempt.field_names)
        # An error on some other page may be about something else, so a read has to bear it out.
        is_borne_out = attempt.can_be_read_back and says_no(said)
        own_words = reduce(lambda text, value: text.replace(as_text(value) or " ", " "), attempt.inputs, said)
        if (is_plain or is_borne_out) and not _BREAKDOWN.search(own_words):
            return WriteAssessment("complaint", excerpt(said, 400))
        return WriteAssessment("unclear", f"It said {excerpt(said, 400)}")
    return (
        WriteAssessment("unclear", symptom.message)
        if symptom and landing.format != "json"
        else WriteAssessment("accepted")
    )


def news_on(response: Response, seen: Iterable[Response]) -> str:
    """What a page says that the pages before it did not. It finds a message in any language and any markup."""
    if response.format != "html":
        return response.text
    known = {line for each in seen if each.format == "html" for line in each.page.text.splitlines()}
    return " ".join(line for line in response.page.text.splitlines() if line not in known)


def _objection(response: Response, seen: Iterable[Response]) -> str:
    if response.format == "html":
        known = {text for each in seen if each.format == "html" for text in error_messages(each.page)}
        return " ".join(text for text in error_messages(response.page) if text not in known)
    if response.format != "json":
        return ""
    data = response.json
    if isinstance(data, dict) and isinstance(data.get("data"), dict) and any(data["data"].values()):
        data = data["data"]  # GraphQL's own `errors` are then about a part of the answer, not about the mutation
    found = next(_errors_in(data), data if response.status >= 400 else None)
    texts = [(path, as_text(value)) for path, value in leaves(found) if value is not None and value != ""]
    messages = [text for path, text in texts if path and _MESSAGE_KEY.fullmatch(str(path[-1]))]
    codes = [text for path, text in texts if path[-1:] == ("code",) and _BREAKDOWN.search(text)]
    named = (f"{next((k for k in reversed(path) if isinstance(k, str)), 'error')}: {text}" for path, text in texts)
    return "; ".join([*messages, *codes] if messages else named)


def _errors_in(data: object, depth: int = 0) -> Iterator[object]:
    if isinstance(data, list) and depth == 0:  # a batch
        for item in data:
            yield from _errors_in(item, 1)
    if not isinstance(data, dict) or depth > _DEEPEST_ERROR:
        return
    for key, value in data.items():
        if _ERROR_KEY.fullmatch(key) and value and value != "0":
            yield value if isinstance(value, dict | list) else data
    is_marked = data.get("success") is False or data.get("ok") is False
    if is_marked or data.get("status") in ("error", "fail") or str(data.get("__typename")).endswith("Error"):
        yield data
    for value in data.values():
        yield from _errors_in(value, depth + 1)


def _shows_form_again(response: Response, sent: Collection[str]) -> bool:
    forms = response.page.document.css("form")
    return any((names_in(form, "input, select, textarea") - hidden_names(form)) & set(sent) for form in forms)
