"""What each experiment asked of the site and what came of it, for `explain` and for a teacher who waits."""

from dataclasses import dataclass, field

from capabilities.basics import Json
from capabilities.compiler.lesson import Report, unreported


@dataclass
class ExperimentLog:
    """A `question` is short and the same for every site. A `detail` may quote the site, but never a secret."""

    report: Report = unreported
    entries: list[Json] = field(default_factory=list)

    def begin(self, question: str) -> None:
        """Tell the teacher what is being tried, before an experiment that takes a while."""
        self.report(question, len(self.entries), len(self.entries) + 1)

    def passed(self, question: str, detail: str) -> None:
        self._add(question, "passed", detail)

    def failed(self, question: str, detail: str) -> None:
        self._add(question, "failed", detail)

    def untested(self, question: str, why: str) -> None:
        self._add(question, "untested", why)

    def _add(self, question: str, outcome: str, detail: str) -> None:
        entry = {"question": question, "outcome": outcome, "detail": detail}
        if entry not in self.entries:
            self.entries.append(entry)
