"""Tell which parts of a store change without any write, from what a plain browser's reads did to it."""

import glob
import itertools
from pathlib import PurePosixPath

from snapshots import FOLDER, Record, Snapshot


def noise_patterns(snapshots: list[Snapshot]) -> list[str]:
    """Patterns for "RECORD" or "RECORD:FIELD" that cover each change between the snapshots, and others of its kind."""
    patterns: set[str] = set()
    for before, after in itertools.pairwise(snapshot.records for snapshot in snapshots):
        records = before | after
        for name in records:
            if name in before and name in after:
                patterns.update(_for_edit(name, before[name], after[name], records))
            elif (parent := _parent(name, records)) == "" or (parent in before and parent in after):
                patterns.update(_for_addition_or_removal(name, records))
    return sorted(patterns)


def _for_edit(name: str, old: Record, new: Record, records: dict[str, Record]) -> list[str]:
    """A row's edit stands for that column in every row, and a file's for the files of its type in that folder."""
    if old == new:
        return []
    parent = _parent(name, records)
    if not parent:
        return [glob.escape(name)]
    if records[parent] == FOLDER:
        suffix = PurePosixPath(name).suffix
        return [f"{glob.escape(parent)}/*{glob.escape(suffix)}" if suffix else glob.escape(name)]
    return [f"{glob.escape(parent)}/*:{glob.escape(field)}" for field in old | new if old.get(field) != new.get(field)]


def _for_addition_or_removal(name: str, records: dict[str, Record]) -> list[str]:
    """A row or a file stands for its whole table or folder, and a folder for those of its name."""
    parent = _parent(name, records)
    if not parent:
        return [glob.escape(name), f"{glob.escape(name)}/*"]
    if records[name] == FOLDER:
        folder = glob.escape(PurePosixPath(name).name)
        return [f"*/{folder}", f"*/{folder}/*"]
    return [f"{glob.escape(parent)}/*"]


def _parent(name: str, records: dict[str, Record]) -> str:
    """The table or folder that holds a record. A row's key may have slashes of its own."""
    while name := name.rpartition("/")[0]:
        if name in records:
            break
    return name
