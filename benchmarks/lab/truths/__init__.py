"""What the scorer knows of each application. truths/NAME.py has:

READS: for each read, by task id, where its true records come from.
DERIVED, if any: patterns for caches, indexes, locks, queues, logs and sessions that a few reads do not show in full.

These stand apart from apps/NAME/, since a change there seeds the application again.
"""

import importlib

from tasks import Json
from true_records import Truth


def derived(site: str) -> list[str]:
    return getattr(importlib.import_module(f"truths.{site}"), "DERIVED", [])


def truth_of(task: Json) -> Truth:
    truth: Truth = importlib.import_module(f"truths.{task['site']}").READS[task["id"]]
    return truth
