"""The sites that a job may go to. They are fixed before the model has read anything that a site wrote."""

import re
from collections.abc import Iterable

from capabilities.agent.job import Job
from capabilities.errors import Problem
from capabilities.registry.discovery.query import ParsedQuery
from capabilities.web.urls import as_site, is_web_url

_ADDRESS = re.compile(r"""https?://[^\s"'<>`]+""", re.I)
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?|[\w-]+:\d+|localhost|\[[\da-f:]+\](:\d+)?")
_MOST_SITES = 20


def sites_in(text: str) -> list[str]:
    addresses = (each.rstrip(".,;:!?)") for each in _ADDRESS.findall(text))
    named = [*filter(is_web_url, addresses), *ParsedQuery(text).hosts]
    return list(dict.fromkeys(as_site(each) for each in named))


def is_among(site: str, sites: Iterable[str]) -> bool:
    return any(site == each or site.endswith(f".{each}") for each in sites)


def allowed_for(job: Job) -> list[str]:
    given = job.request.allowed_destinations
    return job.progress.sites if given is None else given


def are_fixed(job: Job) -> bool:
    return job.request.allowed_destinations is not None or job.progress.has_seen_a_site


def admit(job: Job, site: str) -> None:
    """Refuse a site that the model has named, unless the job has it or may still add it."""
    progress = job.progress
    if is_among(site, allowed_for(job)):
        return
    if are_fixed(job) or not (_HOST.fullmatch(site) and len(progress.sites) < _MOST_SITES):
        raise refusal(job, site)
    progress.sites.append(site)


def refusal(job: Job, site: str) -> Problem:
    listed = ", ".join(allowed_for(job)) or "none"
    where = "the task, or in a resume's message" if job.request.allowed_destinations is None else "allowed_destinations"
    advice = f"Only the caller can add one, in {where}."
    return Problem("destination_refused", f"{site[:200]} is not among this job's sites ({listed}). {advice}")
