"""Choose the capability for a run that names only a task or a page, and say why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.learning.indexing.crawl_policy import LimitedTransport
from capabilities.learning.indexing.explorer import SiteExplorer
from capabilities.learning.indexing.first_request import is_about_the_page, serve_first_request
from capabilities.learning.learner import Learner
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory
from capabilities.registry.discovery.inputs import ExtractedInputs, extract_inputs
from capabilities.registry.discovery.ranking import Match, clear_winner
from capabilities.registry.discovery.search import ToolSearch
from capabilities.registry.discovery.summaries import ToolSummary
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.run import Run
from capabilities.web.text import excerpt
from capabilities.web.urls import identity, site_of

_NONE_FITS = "No tool fits this task."
_MOST_OPTIONS = 5
_MOST_REQUESTS = 30


def no_capability(run: Run, cause: str, nearest: Sequence[ToolSummary] = ()) -> Problem:
    url = run.request.target_url
    result: Json = {"next": {"tool": "unbrowse.browse.open"} | ({"url": url} if url else {})}
    advice = "Do the task once with unbrowse_browse_open, and it becomes a tool."
    if nearest:
        result["capabilities"] = [
            {"id": each.id, "title": each.title, "inputs": list(each.required)} for each in nearest
        ]
        advice = f"If one of result.capabilities does it after all, run that. Otherwise: {advice}"
    return Problem("no_capability", f"{cause} {advice}", result)


@dataclass(frozen=True)
class TaskRouter:
    catalog: Catalog
    directory: ToolDirectory
    tool_search: ToolSearch
    learner: Learner
    dispatcher: Dispatcher
    requirement_factory: RequirementFactory

    async def route(self, run: Run) -> Capability:
        """Pins the run to it. A write is never picked here: it is only offered."""
        if chosen := run.answers("capability").get("capability"):
            return await self._take(run, chosen, "The caller chose it.")
        task, url = run.request.task or "", run.request.target_url
        matches = [] if url and is_about_the_page(task, url) else await self._matches(run)
        winner = clear_winner(matches) if matches else None
        filled = winner and _filled(run, winner.tool)
        # A tool that takes nothing from the task has its own page, which is not the one that was named.
        is_elsewhere = bool(url and identity(url)[1:] != ("/", ())) and not (
            run.request.input or (filled and filled.inputs)
        )
        if winner and filled and not (filled.would_mislead or is_elsewhere):
            reason = f"It fits the task best (confidence {winner.confidence}): {winner.reason}."
            return await self._take(run, winner.tool.id, reason)
        cause = _NONE_FITS
        if url and (is_elsewhere or not any(match.may_run for match in matches)):
            try:
                return await self._index(run, url)
            except Problem as problem:
                if problem.code != "no_capability":
                    raise
                cause = f"{cause} {problem.message}"
        if not any(match.fits for match in matches):
            _decide(run, cause)
            raise no_capability(run, cause, [match.tool for match in matches[:_MOST_OPTIONS]])
        if url and cause != _NONE_FITS:
            _decide(run, cause)
        raise self._question(run, matches[:_MOST_OPTIONS])

    async def _matches(self, run: Run) -> list[Match]:
        request = run.request
        site = site_of(request.target_url) if request.target_url else None
        found = await self.tool_search.matches(run.workspace_id, request.task or "", site)
        known = [
            (match, await self.catalog.find(run.workspace_id, match.tool.id)) for match in found[: 4 * _MOST_OPTIONS]
        ]
        working = [match for match, capability in known if capability and not capability.quarantine]
        return [match for match in working if request.input.keys() <= match.tool.slots.keys()] or working

    def _question(self, run: Run, matches: Sequence[Match]) -> InputRequired:
        if matches[0].tool.writes:
            situation = "The tool that fits best writes, and a write is never picked by similarity."
        elif len(matches) > 1 and matches[1].may_run:
            situation = "Several tools fit this task about as well."
        else:
            situation = "No tool is sure to do all of this task."
        _decide(run, situation)
        return InputRequired(
            [self.requirement_factory.for_capability(situation, {m.tool.id: _label(run, m.tool) for m in matches})]
        )

    async def _take(self, run: Run, capability_id: str, reason: str) -> Capability:
        if not (capability := await self.catalog.find(run.workspace_id, capability_id)):
            raise no_capability(run, f"{capability_id} has been deleted.")
        filled = _filled(run, ToolSummary.of(capability.id, capability.harness))
        _pin(run, capability, f"Chose {capability.id}. {reason}", filled.inputs)
        if filled.unused:
            _decide(run, f"These words of the task were not used: {excerpt(', '.join(filled.unused), 200)}.")
        return capability

    async def _index(self, run: Run, url: str) -> Capability:
        budget = run.request.budget
        send = LimitedTransport(
            partial(self.dispatcher.request, run, None), budget.max_operations if budget else _MOST_REQUESTS
        )
        scout = SiteExplorer(self.learner.pipeline, run.workspace_id, send)
        known = await self.directory.on_site(run.workspace_id, site_of(url))
        served = await serve_first_request(scout, url, run.request.task or "", run.request.input, known)
        if served.capability.id in scout.made:
            made = {"capabilityId": served.capability.id, "harnessRevision": served.capability.revision}
            run.record("CandidateCompiled", made)
        _pin(run, served.capability, served.reason, served.inputs)
        return served.capability


def _filled(run: Run, card: ToolSummary) -> ExtractedInputs:
    return extract_inputs(run.request.task or "", card, run.request.input)


def _decide(run: Run, reason: str) -> None:
    run.record("DecisionRecorded", {"reason": reason})


def _listed(inputs: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {excerpt(as_text(value), 200)}" for name, value in inputs.items())


def _pin(run: Run, capability: Capability, reason: str, inputs: Json) -> None:
    _decide(run, reason)
    if inputs:
        run.record("DecisionRecorded", {"reason": f"Took from the task: {_listed(inputs)}.", "inputs": inputs})
    run.pin(capability)


def _label(run: Run, card: ToolSummary) -> str:
    """With the inputs that it would take, so that to choose it is to confirm them."""
    filled = _filled(run, card)
    label = f"{card.title} ({'writes to' if card.writes else 'reads'} {card.site})"
    label += f", with {_listed(filled.inputs)}" if filled.inputs else ""
    return label + (f", ignoring {excerpt(', '.join(filled.unused))}" if filled.would_mislead else "")
