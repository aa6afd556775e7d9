"""Guards, which come before a request, and outcome checks, which come after."""

from capabilities.errors import Problem
from capabilities.harness.lint import names_a_place
from capabilities.harness.model import Check, Guard, Result
from capabilities.harness.queries import regex
from capabilities.harness.values import slots_in
from capabilities.replay.reading import Reader
from capabilities.replay.results import fingerprint, result_of
from capabilities.replay.symptoms import asks_for_password, login_required
from capabilities.replay.values import Scope
from capabilities.web.text import excerpt, same
from capabilities.web.urls import site_of


def enforce_guard(guard: Guard, scope: Scope) -> None:
    value = scope.text(guard.value)
    fits_pattern = not guard.pattern or regex(guard.pattern).search(value)
    is_listed = not guard.one_of or any(same(value, scope.text(choice)) for choice in guard.one_of)
    if not (fits_pattern and is_listed):
        standard = f"The harness's guard stopped {guard.before!r} from being sent. Check the inputs."
        raise Problem("guard_failed", guard.message or standard)


def passes(check: Check, reader: Reader, scope: Scope, wanted: Result) -> bool:
    response = reader.response
    if check.format and response.format != check.format:
        return False
    if check.any_of and not any(reader.holds(condition, scope) for condition in check.any_of):
        return False
    if check.unlike and fingerprint(result_of(wanted, response), response) == check.unlike:
        return False
    if check.each:
        items = (item for item in reader.items(check.each) if not check.where or reader.holds(check.where, scope, item))
        present = check.model_copy(update={"absent": False})
        quantifier = all if check.every else any
        return quantifier(reader.holds(present, scope, item) for item in items) != check.absent
    return not names_a_place(check) or reader.holds(check, scope)


def failure_of(check: Check, position: int, reader: Reader) -> Problem:
    response = reader.response
    if asks_for_password(response):
        return login_required(response)
    site = site_of(response.url)
    inputs = " and ".join(excerpt(name) for name in sorted(slots_in(check))) or "these inputs"
    title = response.page.title if response.format == "html" else ""
    got = f"a page titled {excerpt(title)}" if title else f"{response.media_type[:60] or 'a response'}"
    standard = {
        "not_found": f"{site} has nothing for {inputs}. Check the inputs.",
        "wrong_answer": f"{site} sent {got}, which is not an answer for {inputs}. Check the inputs, or try later.",
        "unexpected_response": f"{site} sent {got}, which is not what this tool expects. "
        "Try later; if the site has changed, teach the task again.",
    }
    return Problem(check.code, f"{check.message or standard[check.code]} (Outcome check {position} did not hold.)")
