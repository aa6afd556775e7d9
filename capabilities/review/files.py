"""A pack's files as harnesses, with the mistakes of those that do not load."""

from dataclasses import dataclass
from functools import cached_property

from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.values import KeyPath
from capabilities.harness.yaml_format import PlaceFinder, load_harness
from capabilities.review.findings import FindingKind, ReviewFinding
from capabilities.review.listings import ChangedFiles
from capabilities.review.pairs import document, spelled


@dataclass
class HarnessFile:
    path: str
    source: bytes = b""
    harness: Harness | None = None
    mistakes: tuple[Json, ...] = ()

    @cached_property
    def _places(self) -> PlaceFinder:
        return PlaceFinder(self.source)

    @property
    def is_utf8(self) -> bool:
        return self.source.decode(errors="replace").encode() == self.source

    def tool_id(self) -> object:
        return f"learned.{self.harness.metadata.site}.{self.harness.metadata.name}" if self.harness else id(self)

    def content(self) -> object:
        return spelled(document(self.harness, "metadata")) if self.harness else id(self)

    def finding(self, kind: FindingKind, place: KeyPath, message: str, quote: str) -> ReviewFinding:
        line, column = self._places.position_of(place)
        return ReviewFinding(kind=kind, file=self.path, line=line, column=column, message=message, quote=quote)


def load_files(files: ChangedFiles) -> list[HarnessFile]:
    loaded = [HarnessFile(path) for path in files.unread]
    for path, source in files.sources.items():
        try:
            loaded.append(HarnessFile(path, source, load_harness(source)))
        except Problem as problem:
            mistakes = problem.details or [{"line": 1, "column": 1, "message": problem.message}]
            loaded.append(HarnessFile(path, source, mistakes=tuple(mistakes)))
    return loaded
