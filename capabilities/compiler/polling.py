"""Requests that a page sent again and again until the site had finished its work."""

import re
from collections.abc import Sequence

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.steps import Step
from capabilities.harness.model import Condition
from capabilities.harness.queries import to_json_path
from capabilities.web.names import related
from capabilities.web.urls import without_query

_ABOUT_PROGRESS = "status state phase done complete completed finished ready pending running loading"
_UNFINISHED = re.compile(r"true|false|new|busy|queued|created|started|submitted|scheduled|.*progress|\w+ing", re.I)


def mark_polls(chain: Sequence[Step], steps: Sequence[Step]) -> None:
    """A record that an input picked may be in any state, so it is not waited for."""
    for step in chain:
        if step.response.format == "json" and not any(each.each for each in step.bindings.values()):
            earlier = [each for each in steps[: step.number] if _asks_the_same(each, step)]
            step.until = _sign_of_the_end(earlier[0], step) if earlier and step.inputs else None


def _asks_the_same(one: Step, other: Step) -> bool:
    """Apart from a cache-buster."""

    def sent(step: Step) -> object:
        fields = (
            each.text for each in step.fields if each.zone != "headers" and not re.fullmatch(r"[\d.]{10,}", each.text)
        )
        return step.request.method, without_query(step.request.url), list(fields)

    return sent(one) == sent(other) and one.response.format == "json"


def _sign_of_the_end(first: Step, last: Step) -> Condition | None:
    before = {path: as_text(value) for path, value in leaves(first.response.json)}
    for path, value in leaves(last.response.json):
        is_single = bool(path) and all(isinstance(key, str) for key in path)
        has_changed = _UNFINISHED.fullmatch(was := before.get(path, "")) and was != as_text(value)
        if is_single and has_changed and related(str(path[-1]), _ABOUT_PROGRESS):
            return Condition(json_path=to_json_path(path), equals=as_text(value))
    return None
