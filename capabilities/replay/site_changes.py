"""Tell a site that has changed under a write from one that has turned this one write down."""

import re
from collections.abc import Mapping

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import checks_on
from capabilities.harness.values import bindings_in, slots_in
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS
from capabilities.web.text import contains, excerpt

_UNKNOWN_FIELD = re.compile(lexicon.alternatives("write_responses.unknown_field"), re.IGNORECASE)
_NO_SUCH_ROUTE = re.compile(
    rf"\W*(({lexicon.alternatives('write_responses.bare_not_found')})\W*)+"
    rf"|.*\b({lexicon.alternatives('write_responses.unknown_route')})\b.*",
    re.IGNORECASE | re.DOTALL,
)
_SEARCHED_CHARACTERS = 2000


class SiteChanged(Problem):
    def __init__(self, sign: str) -> None:
        advice = "Teach it again with `replace`, or mend it with unbrowse_manage."
        super().__init__("quarantined", f"The site has changed, so this tool sends nothing more. {sign} {advice}")
        self.sign = sign


def detect_site_change(harness: Harness, responses: Mapping[str, Response], inputs: Mapping[str, object]) -> str:
    """Say what shows that a failed run met a changed site. What an input could have brought about does not count."""
    sent = [operation for operation in harness.operations if operation.id in responses]
    if not sent or sent[-1].actions:
        return ""
    operation, response = sent[-1], responses[sent[-1].id]
    text = "" if response.is_binary else response.visible_text[:_SEARCHED_CHARACTERS]
    if response.status == 405 or (response.status in (404, 410) and _route_is_gone(operation, response, text)):
        return f"{operation.id!r} was answered with {response.status}."
    unknown = _UNKNOWN_FIELD.search(text) if response.has_data else None
    if unknown and not any(contains(as_text(value), unknown[0]) for value in inputs.values()):
        return f"{operation.id!r} was answered with {excerpt(text, 200)}."
    if _form_has_changed(harness, operation, response):
        return "Its form no longer has the fields that were taught."
    return ""


def _is_constant(part: object) -> bool:
    return not (slots_in(part) or bindings_in(part))


def _route_is_gone(operation: Operation, response: Response, text: str) -> bool:
    if not _is_constant([operation.url, operation.path]):
        return False
    if _is_constant(operation):
        return True
    return operation.effect == "write" and (response.status == 410 or bool(_NO_SUCH_ROUTE.fullmatch(text)))


def _form_has_changed(harness: Harness, operation: Operation, response: Response) -> bool:
    prefill = harness.writes[0].prefill
    if not prefill or prefill.source != operation.id or response.status != 200 or not _is_constant(operation):
        return False
    if not response.css(f"form[method=post i]:not(:has([type=password])) :is({TEXT_FIELDS})"):
        return False
    selectors = (check.css for check in checks_on(harness, operation) if check.css)
    return any(selector.startswith(prefill.css) and not response.css(selector) for selector in selectors)
