"""Review the change from one folder to another."""

import hashlib
from pathlib import Path

from capabilities.harness.pack_files import is_yaml
from capabilities.review.findings import PackReview
from capabilities.review.listings import LINK, ListedFile, change_between
from capabilities.review.packs import review_change


def review_folders(old: Path, new: Path) -> PackReview:
    change = change_between(_listing(old, old), _listing(new, new), all_unchanged=True)
    for folder, files in ((old, change.old), (new, change.new), (new, change.unchanged)):
        files.sources = {path: (folder / path).read_bytes() for path in files.to_read}
    return review_change(change)


def _listing(root: Path, folder: Path) -> dict[str, ListedFile]:
    listing = {}
    for path in folder.iterdir():
        name = path.relative_to(root).as_posix()
        try:
            if path.is_symlink():
                listing[name] = ListedFile(str(path.readlink()), fault=LINK)
            elif path.is_dir():
                listing |= {} if path.name == ".git" else _listing(root, path)
            elif is_yaml(path):
                listing[name] = _listed(path)
        except OSError as error:
            listing[name] = ListedFile(name, fault=str(error.strerror))
    return listing


def _listed(path: Path) -> ListedFile:
    if not path.is_file():  # opening a pipe would wait for ever
        return ListedFile(path.name, fault="It is not a regular file")
    with path.open("rb") as stream:
        return ListedFile(hashlib.file_digest(stream, "sha256").hexdigest(), path.stat().st_size)
