"""The limits that a caller puts on one run."""

import time
from collections.abc import Mapping

from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Slot
from capabilities.replay.record_lists import MOST_ITEMS, SKIP_ITEMS, ListExtent
from capabilities.replay.record_results import lists_records
from capabilities.runs.request import RunRequest
from capabilities.web.text import whole_number
from capabilities.web.urls import endpoint_of, is_web_url, origin_of, site_of

_SHARE_FOR_PAGES = 0.9  # of a run's time; the rest is for handing over what it has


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


def extent_of(request: RunRequest, harness: Harness, inputs: Mapping[str, object], skip: object) -> ListExtent | None:
    """How much of a list the run is to read, if its caller wants the records alone. `skip` is from `nextInputs`."""
    if not (request.max_items or request.format or skip):
        return None
    if not lists_records(harness):
        if request.format and not (harness.answer.outputs and not harness.writes):
            advice = "Leave out `format`, or give the tool `outputs` with unbrowse_manage."
            raise Problem("invalid_input", f"This tool gives no records to make a file of. {advice}")
        return None
    if (skip_items := whole_number(as_text(skip or 0))) is None:
        raise Problem("invalid_input", f'"{SKIP_ITEMS}" must be a whole number, as `nextInputs` gave it.')
    paging = harness.answer.paging
    allowed = pages_within_budget(request, harness, {**inputs, paging.count.slot: MOST_ITEMS}) if paging else {}
    ends_at = time.time() + request.timeout_ms / 1000 * _SHARE_FOR_PAGES
    return ListExtent(request.max_items, skip_items, next(map(int, map(str, allowed.values())), None), ends_at)


def slots_for(request: RunRequest, harness: Harness) -> dict[str, Slot]:
    """The inputs that this run takes. With `maxItems`, a list may begin at any page."""
    slots, paging = harness.inputs, harness.answer.paging
    if request.max_items and paging and paging.start and paging.by == "link":
        slots[paging.start.slot] = slots[paging.start.slot].model_copy(update={"maximum": MOST_ITEMS})
    return slots


def check_destination(request: RunRequest, url: str) -> None:
    if request.allowed_destinations is None:
        return
    allowed = {origin_of(entry) if is_web_url(entry) else entry.lower() for entry in request.allowed_destinations}
    if allowed.isdisjoint({origin_of(url), site_of(url), endpoint_of(url)[0]}):
        raise Problem("destination_refused", f"{origin_of(url)} is not among this run's allowedDestinations.")
