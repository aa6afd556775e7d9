"""Read the task lists, start and stop a task's site, and measure a write's effect."""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from databases import is_server_store, server_query
from lab import DIRECT, HOME, ROOT

Json = dict[str, Any]
PATIENCE = float(os.environ.get("SITES_PATIENCE", "30"))  # seconds allowed for one step


def load(only: list[str], *, extra: bool = False) -> list[Json]:
    tasks = [task for file in sorted(ROOT.glob("task_lists/*.json")) for task in json.loads(file.read_text())]
    if extra:
        tasks += [task | {"extra": True} for task in json.loads((ROOT / "extra_tasks.json").read_text())]
    return [task for task in tasks if not only or {task["id"], task["site"]} & set(only)]


def without_outputs(task: Json) -> Json:
    return {key: value for key, value in task.items() if key != "outputs"}


def state_folder(name: str) -> Path:
    return HOME / name / "state"


def install(name: str) -> None:
    subprocess.run([ROOT / "sites", "install", name], check=True)


def up(name: str, build: int = 1) -> Json:
    """Restart a site on fresh data. One that has fewer builds serves its last."""
    site: Json = json.loads(subprocess.check_output([ROOT / "sites", "up", name, "--build", str(build)]))
    return site


def down(name: str) -> None:
    subprocess.run([ROOT / "sites", "down", name], check=False)


def filled(template: str, values: Json) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: str(values[match[1]]), template)


def prepare(task: Json) -> None:
    """Make the task's own changes to the seeded data, such as a blank in the demo's record."""
    for change in task.get("prepare", []):
        with contextlib.closing(sqlite3.connect(state_folder(task["site"]) / change["db"])) as db, db:
            db.execute(change["sql"])


def query(name: str, file: str, sql: str, parameters: Json | None = None) -> list[Any]:
    """Read rows from a SQLite file, or from a database server's folder, in a site's state folder."""
    path = state_folder(name) / file
    if is_server_store(path):
        return server_query(path, sql, parameters)
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql, parameters or {}).fetchall()


def records(name: str, file: str) -> list[Json]:
    """Read a JSON file in a site's state folder that holds a list of records.

    In an XML file the records are the root's children, and their fields are their attributes.
    """
    if file.endswith(".xml"):
        return [dict(child.attrib) for child in ElementTree.parse(state_folder(name) / file).getroot()]
    found: list[Json] = json.loads((state_folder(name) / file).read_text())
    return found


def count(check: Json, site: Json) -> int:
    """Measure a write's effect without the browser."""
    if "sql" in check:
        return len(query(site["name"], check["db"], check["sql"]))
    if "where" in check:
        return sum(check["where"].items() <= record.items() for record in records(site["name"], check["file"]))
    with DIRECT.open(site["url"] + filled(check["path"], site), timeout=PATIENCE) as response:
        return int(response.read().decode().count(check["contains"]))
