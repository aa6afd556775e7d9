"""The limits that a caller puts on one run."""

from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.runs.request import RunRequest
from capabilities.web.urls import endpoint_of, is_web_url, origin_of, site_of


def check_budget(request: RunRequest, harness: Harness) -> None:
    if request.budget and (needed := len(harness.operations)) > request.budget.max_operations:
        raise Problem(
            "budget_exceeded", f"This capability needs {needed} operations. Raise budget.maxOperations to that."
        )


def check_destination(request: RunRequest, url: str) -> None:
    if request.allowed_destinations is None:
        return
    allowed = {origin_of(entry) if is_web_url(entry) else entry.lower() for entry in request.allowed_destinations}
    if allowed.isdisjoint({origin_of(url), site_of(url), endpoint_of(url)[0]}):
        raise Problem("destination_refused", f"{origin_of(url)} is not among this run's allowedDestinations.")
