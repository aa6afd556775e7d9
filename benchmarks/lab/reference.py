"""Record what a plain browser does to an application's store. Recordings are cached beside the application."""

import hashlib
import json
from dataclasses import asdict

from lab import HOME
from record import drive, plain_browser
from snapshots import Snapshot, settled_snapshot
from tasks import Json, down, load, prepare, state_folder, up, without_outputs

FORMAT = 1  # raise it when snapshots are taken differently


def snapshots_around_reads(name: str) -> list[Snapshot]:
    """The store on fresh data, and after the demo of each of the site's reads, sign-in included."""
    reads = [without_outputs(task) for task in load([name]) if task["kind"] == "read"]  # a browser has no use for them
    return _cached(name, "reads", [(task, task["demo"]) for task in reads])


def snapshots_around_replays(task: Json, attempt: int) -> list[Snapshot]:
    """The store on fresh data, and after each replay of a write. Each attempt is recorded apart."""
    return _cached(task["site"], f"{task['id']}-{attempt}", [(task, case) for case in task["replays"]])


def _cached(name: str, title: str, runs: list[tuple[Json, Json]]) -> list[Snapshot]:
    # Seeding again draws new ids and times, so the time of seeding is part of the key.
    key = [FORMAT, runs, (HOME / name / "seed" / ".recipe").stat().st_mtime]
    file = HOME / name / "references" / f"{title}-{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]}.json"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        unfinished = file.with_suffix(".part")
        unfinished.write_text(json.dumps([asdict(snapshot) for snapshot in _record(name, runs)]))
        unfinished.rename(file)
    return [Snapshot(**each) for each in json.loads(file.read_text())]


def _record(name: str, runs: list[tuple[Json, Json]]) -> list[Snapshot]:
    try:
        site = up(name)
        prepare(runs[0][0])
        snapshots = [settled_snapshot(state_folder(name))]
        with plain_browser() as browser:
            for task, case in runs:
                _, faults = drive(browser, task, case, site, har=None)
                if faults:
                    raise RuntimeError(f"a plain browser could not do {task['id']}: {'; '.join(faults)}")
                snapshots.append(settled_snapshot(state_folder(name)))
        return snapshots
    finally:
        down(name)
