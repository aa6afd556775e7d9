"""Files that only their owner can read."""

import os
import tempfile
from pathlib import Path


def make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step. It has mode 0600 from its first byte on."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    move_durably(Path(draft), path)


def move_durably(source: Path, target: Path) -> None:
    source.replace(target)
    if os.name == "posix":  # a new name is on disk only once its folder is
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
