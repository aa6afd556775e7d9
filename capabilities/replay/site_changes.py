"""Tell a site that has changed under a write from one that has turned this one write down."""

import re
from collections.abc import Mapping

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.reader import visible_text
from capabilities.web.messages import Response
from capabilities.web.page import TEXT_FIELDS
from capabilities.web.text import contains, excerpt

_UNKNOWN_TO_THE_SITE = re.compile(
    r"persisted ?query ?not ?found|persisted_query_not_found|graphql_validation_failed|cannot query field"
    r"|(unknown|unrecogni[sz]ed|unexpected) (field|argument|parameter|property|key)|is not defined by type"
    r"|extra (inputs|fields) (are )?not permitted",
    re.IGNORECASE,
)
_NO_SUCH_ROUTE = re.compile(
    r"\W*((404|error|page|not|found)\W*)+|.*\b(route|endpoint|cannot (post|put|patch|delete))\b.*", re.I | re.S
)


class SiteChanged(Problem):
    def __init__(self, sign: str) -> None:
        advice = "Teach it again with `replace`, or mend it with unbrowse_manage."
        super().__init__("quarantined", f"The site has changed, so this tool sends nothing more. {sign} {advice}")
        self.sign = sign


def detect_site_change(harness: Harness, responses: Mapping[str, Response], inputs: Mapping[str, object]) -> str:
    """For a run that has failed. What an input could have brought about is no sign."""
    sent = [operation for operation in harness.operations if operation.id in responses]
    if not sent or sent[-1].actions:
        return ""
    operation, response = sent[-1], responses[sent[-1].id]
    said = visible_text(response)[:2000] if response.format != "binary" else ""
    if response.status == 405 or (response.status in (404, 410) and _has_lost_its_address(operation, response, said)):
        return f"{operation.id!r} was answered with {response.status}."
    unknown = _UNKNOWN_TO_THE_SITE.search(said) if response.format == "json" else None
    if unknown and not any(contains(as_text(value), unknown[0]) for value in inputs.values()):
        return f"{operation.id!r} was answered with {excerpt(said, 200)}."
    first = harness.writes[0]
    if first.prefill and first.prefill.source == operation.id and response.format == "html" and response.status == 200:
        document = response.page.document
        has_another = document.css_first(f"form[method=post i]:not(:has([type=password])) :is({TEXT_FIELDS})")
        wanted = [
            c.css for c in harness.outcome if c.source == operation.id and (c.css or "").startswith(first.prefill.css)
        ]
        if (
            has_another
            and not slots_in(operation)
            and not bindings_in(operation)
            and not all(map(document.css_first, filter(None, wanted)))
        ):
            return "Its form no longer has the fields that were taught."
    return ""


def _has_lost_its_address(operation: Operation, response: Response, said: str) -> bool:
    if slots_in([operation.url, operation.path]) or bindings_in([operation.url, operation.path]):
        return False
    is_alone = not (slots_in(operation) or bindings_in(operation))
    return is_alone or (
        operation.effect == "write" and (response.status == 410 or bool(_NO_SUCH_ROUTE.fullmatch(said)))
    )
