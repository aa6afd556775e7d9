"""Compile a lesson again, with what the experiments have found. That is how their results reach the pure compiler."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from capabilities.compiler.draft import Draft
from capabilities.compiler.lesson import Findings

Compile = Callable[[Findings], Awaitable[list[Draft]]]


@dataclass
class Recompiler:
    compile: Compile
    findings: Findings = field(default_factory=Findings)

    async def with_findings(self, findings: Findings) -> list[Draft]:
        """The drafts that explain these findings too. If there are none, this raises and keeps the earlier findings."""
        drafts = await self.compile(findings)
        self.findings = findings
        return drafts
