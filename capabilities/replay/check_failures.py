"""Say why an outcome check failed: what it expected, what came, and what to do."""

from capabilities.errors import Problem
from capabilities.harness.model import Check, Condition, Result
from capabilities.replay.answer_records import lacking_fields
from capabilities.replay.error_responses import asks_for_password, login_required
from capabilities.replay.notices import forbidden_notices
from capabilities.replay.reader import Reader
from capabilities.replay.values import Scope
from capabilities.web.messages import Response
from capabilities.web.text import excerpt
from capabilities.web.urls import site_of

_VERBS = {
    "equals": "be",
    "contains": "contain",
    "mentions": "mention",
    "at_least": "be at least",
    "at_most": "be at most",
}
_SUMMARIES = {
    "not_found": "has nothing for these inputs. Check them.",
    "wrong_answer": "did not answer these inputs. Check them, or try later.",
    "unexpected_response": "sent something other than an answer. Try later; if it has changed, teach the task again.",
}


def _place(condition: Condition) -> str:
    named = condition.css or condition.json_path or condition.header or condition.cookie
    return named or f"the {condition.part or 'response'}"


def _describe(condition: Condition, scope: Scope, place: str) -> str:
    negation = "not " if condition.absent else ""
    for key, value in condition.comparisons.items():
        return f"{place} {negation}to {_VERBS[key]} {excerpt(scope.text(value), 60)}"
    return f"{place} {negation}to {'match a pattern' if condition.pattern else 'be there'}"


def _expectation(check: Check, response: Response, scope: Scope, result: Result | None) -> str:
    if check.fields or check.filled:
        lacking = lacking_fields(check, Reader(response), result or Result(source=check.source))
        return f"the records to have {', '.join(lacking or (*check.fields, *check.filled))}"
    if check.forbids:
        said = " ".join(notice.text for notice in forbidden_notices(check, Reader(response)))
        return f"no {check.forbids} beside the records, where it says {excerpt(said)}"
    if check.unlike_items:
        return "something other than the site's unfiltered list"
    if check.any_of:
        return ", or ".join(_describe(condition, scope, _place(condition)) for condition in check.any_of)
    if check.all_of:
        return ", and ".join(_describe(condition, scope, _place(condition)) for condition in check.all_of)
    if check.file_type:
        return f"a file of the type {check.file_type}"
    if check.format or check.unlike:
        return check.format or "something other than the site's default listing"
    if check.each:
        items, cell = f"{'each' if check.every else 'one'} of {check.each}", check.css or check.json_path
        return _describe(check, scope, f"{cell} in {items}" if cell else items)
    return _describe(check, scope, _place(check))


def failure_of(check: Check, response: Response, scope: Scope, result: Result | None = None) -> Problem:
    if asks_for_password(response):
        return login_required(response)
    summary = check.message or f"{site_of(response.url)} {_SUMMARIES[check.code]}"
    if response.is_binary:
        got = response.media_type[:60]
    else:
        got = excerpt(response.page.text if response.is_page else response.text, 160)
    expected = _expectation(check, response, scope, result)
    return Problem(check.code, f"{summary} The harness's outcome check expected {expected}. Got: {got}")
