"""The limits that a caller puts on one run."""

from collections.abc import Mapping

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.runs.request import RunRequest
from capabilities.web.urls import endpoint_of, is_web_url, origin_of, site_of


def check_budget(request: RunRequest, harness: Harness) -> None:
    if request.budget and (needed := len(harness.operations)) > request.budget.max_operations:
        raise Problem(
            "budget_exceeded", f"This capability needs {needed} operations. Raise budget.maxOperations to that."
        )


def pages_within_budget(request: RunRequest, harness: Harness, inputs: Mapping[str, object]) -> dict[str, object]:
    """Lower the input that counts pages to what the budget allows. The result then says how to go on."""
    paging = harness.answer.paging
    if not (request.budget and paging):
        return {}
    start = as_text(inputs.get(paging.start.slot)) if paging.start else ""
    count = as_text(inputs.get(paging.count.slot))
    skipped = int(start) - 1 if paging.by == "link" and start.isdecimal() else 0
    skipped += 0 if start or count else paging.skip
    if (spare := request.budget.max_operations - len(harness.operations) - skipped) < 0:
        cause = f"Reaching that page takes {len(harness.operations) + skipped} operations."
        raise Problem("budget_exceeded", f"{cause} Raise budget.maxOperations to that.")
    return {paging.count.slot: min(int(count), spare + 1)} if count.isdecimal() else {}


def check_destination(request: RunRequest, url: str) -> None:
    if request.allowed_destinations is None:
        return
    allowed = {origin_of(entry) if is_web_url(entry) else entry.lower() for entry in request.allowed_destinations}
    if allowed.isdisjoint({origin_of(url), site_of(url), endpoint_of(url)[0]}):
        raise Problem("destination_refused", f"{origin_of(url)} is not among this run's allowedDestinations.")
