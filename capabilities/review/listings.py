"""Choose the files to read from two listings of a pack. A folder and a commit are listed alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from capabilities.harness.pack_files import is_hidden, is_yaml
from capabilities.harness.yaml_format import LARGEST_HARNESS
from capabilities.review.pairs import pair_up

MOST_FILES = 500
MOST_BYTES = 8 << 20
"""Both are for the changed files of one version, and once more for a pull request's unchanged files."""
LINK = "It is a link, which is not followed"


@dataclass(frozen=True)
class ListedFile:
    digest: str
    size: int = 0
    fault: str = ""
    """Why it cannot be read. Such an entry may stand for a whole folder, and may have changed unseen."""


@dataclass
class ChangedFiles:
    """Those of one version, by their paths in the pack."""

    to_read: list[str] = field(default_factory=list)
    sources: dict[str, bytes] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    """Why each was not read."""


@dataclass(frozen=True)
class PackChange:
    old: ChangedFiles
    new: ChangedFiles
    left_out: list[str]
    unchanged: ChangedFiles = field(default_factory=ChangedFiles)
    """The rest of the new version, which a change can clash with."""


Listing = Mapping[str, ListedFile]


def change_between(old: Listing, new: Listing, *, all_unchanged: bool = False) -> PackChange:
    hidden = [path for path in new if is_hidden(PurePosixPath(path)) and is_yaml(PurePosixPath(path))]
    left_out = sorted(path for path in hidden if new[path] != old.get(path))
    before, after = _pack_files(old), _pack_files(new)
    same = pair_up(before, after, lambda entry: entry, lambda entry: entry[1])
    kept = set(same.values())
    gone = [entry for index, entry in enumerate(before) if index not in kept]
    come = [entry for index, entry in enumerate(after) if index not in same or entry[1].fault]
    rest = [after[index] for index in sorted(same) if not after[index][1].fault] if gone or come else []
    return PackChange(_within_limits(gone), _within_limits(come), left_out, _within_limits(rest, all_unchanged))


def _pack_files(listing: Listing) -> list[tuple[str, ListedFile]]:
    return [
        (path, file)
        for path, file in sorted(listing.items())
        if not is_hidden(PurePosixPath(path)) and (file.fault or is_yaml(PurePosixPath(path)))
    ]


def _within_limits(entries: list[tuple[str, ListedFile]], any_number: bool = False) -> ChangedFiles:
    files, total = ChangedFiles(), 0
    for path, file in entries:
        if file.fault:
            files.unread[path] = file.fault
        elif file.size > LARGEST_HARNESS:
            files.unread[path] = f"A harness may be {LARGEST_HARNESS >> 20} MiB at most"
        elif not any_number and (len(files.to_read) >= MOST_FILES or total + file.size > MOST_BYTES):
            files.unread[path] = f"A review reads {MOST_FILES} files and {MOST_BYTES >> 20} MiB, so split the change"
        else:
            files.to_read.append(path)
            total += file.size
    return files
