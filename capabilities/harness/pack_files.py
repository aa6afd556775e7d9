"""Read and write a folder of harnesses."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from capabilities.errors import Problem


def is_yaml(path: PurePath) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_hidden(path: PurePath) -> bool:
    """Hidden folders hold a repository's own files."""
    return any(part.startswith((".", "__")) for part in path.parts)


def read_pack(folder: Path) -> dict[str, str]:
    """Read every YAML file beneath a folder, by its path there."""
    files = {}
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if is_yaml(inner) and not is_hidden(inner):
            try:
                files[inner.as_posix()] = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                raise Problem("invalid_harness", f"{path} is not UTF-8. Save it as that.") from None
            except OSError as error:
                raise Problem("invalid_harness", f"{path} cannot be read: {error.strerror}.") from None
    return files


def write_pack(folder: Path, files: Mapping[str, str]) -> None:
    for name, source in files.items():
        if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
            raise Problem("invalid_request", f"{name!r} would be outside {folder}, so it was not written.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source.encode())
        except OSError as error:
            raise Problem("invalid_request", f"{path} cannot be written: {error.strerror}.") from None
