"""Review a pack's changed files: check each, find its old version, and compare the two as harnesses, not as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.yaml_format import PlaceFinder, load_harness
from capabilities.review.access import origin_changes, secret_changes
from capabilities.review.checks import check_changes
from capabilities.review.findings import HarnessChange, PackReview, ReviewFinding
from capabilities.review.listings import ChangedFiles, PackChange
from capabilities.review.pairs import document, pair_up, spelled, with_ids_of
from capabilities.review.writes import write_changes


@dataclass
class _HarnessFile:
    path: str
    source: bytes = b""
    harness: Harness | None = None
    mistakes: tuple[Json, ...] = ()

    @cached_property
    def places(self) -> PlaceFinder:
        return PlaceFinder(self.source)

    def tool_id(self) -> object:
        return f"learned.{self.harness.metadata.site}.{self.harness.metadata.name}" if self.harness else id(self)

    def content(self) -> object:
        return spelled(document(self.harness, "metadata")) if self.harness else id(self)


def review_change(change: PackChange) -> PackReview:
    old, new = _loaded(change.old), _loaded(change.new)
    pairs = pair_up(old, new, _HarnessFile.tool_id, _HarnessFile.content, lambda file: file.path)
    findings = [_unread(path, cause) for path, cause in change.new.unread.items()]
    for index, file in enumerate(new):
        findings += _findings_in(old[pairs[index]] if index in pairs else None, file)
    findings += _duplicates(new)
    is_unsure = any(not file.harness for index, file in enumerate(new) if index not in pairs)
    for file in (old[index] for index in set(range(len(old))) - set(pairs.values())):
        if cause := change.old.unread.get(file.path):
            findings.append(_unread(file.path, cause).model_copy(update={"side": "old"}))
        else:
            message = "This leaves the pack" + (", unless it is now a file that is not reviewed" if is_unsure else "")
            findings.append(ReviewFinding(kind="removed", file=file.path, side="old", message=message))
    return PackReview(findings=sorted(findings, key=lambda each: each.order), left_out=change.left_out)


def review_as_json(change: PackChange) -> Json:
    """For a process of its own."""
    return review_change(change).model_dump()


def _unread(path: str, cause: str) -> ReviewFinding:
    return ReviewFinding(kind="unread", file=path, message=f"Not reviewed. {cause}")


def _loaded(files: ChangedFiles) -> list[_HarnessFile]:
    loaded = [_HarnessFile(path) for path in files.unread]
    for path, source in files.sources.items():
        try:
            loaded.append(_HarnessFile(path, source, load_harness(source)))
        except Problem as problem:
            mistakes = problem.details or [{"line": 1, "column": 1, "message": problem.message}]
            loaded.append(_HarnessFile(path, source, mistakes=tuple(mistakes)))
    return loaded


def _findings_in(old: _HarnessFile | None, new: _HarnessFile) -> Iterator[ReviewFinding]:
    for each in new.mistakes:
        place = {"file": new.path, "line": each["line"], "column": each["column"]}
        yield ReviewFinding(
            kind="error", **place, message="Not valid, so its changes are not reviewed", quote=each["message"]
        )
    if not new.harness:
        return
    if not _is_utf8(new.source):
        yield ReviewFinding(kind="error", file=new.path, message="A pack's import takes only UTF-8. Save it as that")
    if old and not old.harness:
        message = "The old version is invalid or was not read, so a check that is removed would not show"
        yield ReviewFinding(kind="check", file=new.path, message=message)
    for change in _harness_changes(old.harness if old else None, new.harness):
        file = old if old and change.is_in_old else new
        line, column = file.places.position_of(change.place)
        yield ReviewFinding(
            kind=change.kind,
            file=file.path,
            line=line,
            column=column,
            side="new" if file is new else "old",
            message=change.message,
            quote=change.quote,
        )


def _harness_changes(old: Harness | None, new: Harness) -> Iterator[HarnessChange]:
    if old:
        old = with_ids_of(new, old)
    else:
        metadata = new.metadata.model_copy(update={"webhook_trigger": None})
        old = Harness(api_version=new.api_version, kind=new.kind, metadata=metadata)
    for changes in (write_changes, secret_changes, origin_changes, check_changes):
        yield from changes(old, new)


def _is_utf8(source: bytes) -> bool:
    return source.decode(errors="replace").encode() == source


def _duplicates(files: list[_HarnessFile]) -> Iterator[ReviewFinding]:
    first: dict[object, str] = {}
    for file in files:
        if (other := first.setdefault(file.tool_id(), file.path)) != file.path:
            yield ReviewFinding(kind="error", file=file.path, message="It has the site and name of", quote=other)
