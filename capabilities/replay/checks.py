"""Guards, which come before a request, and outcome checks, which come after."""

from capabilities.errors import Problem
from capabilities.harness.lint import names_a_place
from capabilities.harness.model import Check, Guard, Result
from capabilities.harness.queries import regex
from capabilities.replay.reading import Reader
from capabilities.replay.results import fingerprint, result_of
from capabilities.replay.values import Scope
from capabilities.web.text import same


def enforce_guard(guard: Guard, scope: Scope) -> None:
    value = scope.text(guard.value)
    fits_pattern = not guard.pattern or regex(guard.pattern).search(value)
    is_listed = not guard.one_of or any(same(value, scope.text(choice)) for choice in guard.one_of)
    if not (fits_pattern and is_listed):
        standard = f"The harness's guard stopped {guard.before!r} from being sent. Check the inputs."
        raise Problem("guard_failed", guard.message or standard)


def is_declared_empty(wanted: Result, reader: Reader, scope: Scope) -> bool:
    return bool(wanted.empty_when) and all(reader.holds(condition, scope) for condition in wanted.empty_when)


def passes(check: Check, reader: Reader, scope: Scope, wanted: Result) -> bool:
    response = reader.response
    if check.format and response.format != check.format:
        return False
    if check.any_of and not any(reader.holds(condition, scope) for condition in check.any_of):
        return False
    if check.unlike and fingerprint(result_of(wanted, response), response) == check.unlike:
        return False
    if check.every and check.source == wanted.source and is_declared_empty(wanted, reader, scope):
        return True
    if check.each:
        items = (item for item in reader.items(check.each) if not check.where or reader.holds(check.where, scope, item))
        present = check.model_copy(update={"absent": False})
        quantifier = all if check.every else any
        return quantifier(reader.holds(present, scope, item) for item in items) != check.absent
    return not names_a_place(check) or reader.holds(check, scope)
