"""Choose the capability for a run that names only a task or a page, and say why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from capabilities.accounts.vault import Vault
from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.errors import Problem
from capabilities.learning.indexing.crawl_policy import LimitedTransport
from capabilities.learning.indexing.explorer import SiteExplorer
from capabilities.learning.indexing.first_request import is_about_the_page, known_reader, serve_first_request
from capabilities.learning.learner import Learner
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory
from capabilities.registry.discovery.inputs import ExtractedInputs, extract_inputs
from capabilities.registry.discovery.ranking import Match, clear_winner, to_offer
from capabilities.registry.discovery.search import ToolSearch
from capabilities.registry.discovery.summaries import ToolSummary
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.run import Run
from capabilities.web.text import excerpt
from capabilities.web.urls import identity, origin_of, site_of

_NONE_FITS = "No tool fits this task."
_MOST_OPTIONS = 5
_MOST_CANDIDATES = 4 * _MOST_OPTIONS  # some turn out to be quarantined, or to lack an input
_MOST_INDEXING_REQUESTS = 30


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


@dataclass(frozen=True, kw_only=True)
class TaskRouter:
    catalog: Catalog
    directory: ToolDirectory
    tool_search: ToolSearch
    learner: Learner
    vault: Vault
    dispatcher: Dispatcher
    permissions: WritePermissions
    requirement_factory: RequirementFactory

    async def route(self, run: Run) -> Capability:
        """Choose a capability, and pin the run to it. A write is never picked here: it is only offered."""
        if chosen := run.answers("capability").get("capability"):
            return await self._choose(run, chosen, "The caller chose it.")
        task, url = run.request.task or "", run.request.target_url
        matches = [] if url and is_about_the_page(task, url) else await self._matches(run)
        names_a_page = bool(url and identity(url)[1:] != ("/", ()))
        if names_a_page:  # the address says which page is meant, whatever such a tool would take from the words
            matches = [match for match in matches if not match.tool.is_page_reader]
        winner = clear_winner(matches) if matches else None
        extracted = _extract(run, winner.tool) if winner else None
        has_inputs = bool(run.request.input or (extracted and extracted.inputs))
        # A tool that takes nothing from the task has its own page, which is not the one that was named.
        is_for_another_page = names_a_page and not has_inputs
        if winner and extracted and not (extracted.would_mislead or is_for_another_page):
            reason = f"It fits the task best (confidence {winner.confidence}): {winner.reason}."
            return await self._choose(run, winner.tool.id, reason)
        cause = _NONE_FITS
        if url and (is_for_another_page or not any(match.may_run for match in matches)):
            try:
                return await self._index(run, url)
            except Problem as problem:
                if problem.code != "no_capability":
                    raise
                cause = f"{cause} {problem.message}"
        offered = to_offer(matches, _MOST_OPTIONS)
        if not any(match.fits for match in offered):
            run.record_decision(cause)
            raise no_capability(run, cause, [match.tool for match in offered])
        if url and cause != _NONE_FITS:
            run.record_decision(cause)
        raise self._question(run, offered)

    async def _matches(self, run: Run) -> list[Match]:
        request = run.request
        site = site_of(request.target_url) if request.target_url else None
        found = await self.tool_search.matches(run.workspace_id, request.task or "", site)
        working = []
        for match in found[:_MOST_CANDIDATES]:
            capability = await self.catalog.find(run.workspace_id, match.tool.id)
            if capability and not capability.quarantine:
                working.append(match)
        taking_the_inputs = [match for match in working if request.input.keys() <= match.tool.slots.keys()]
        return taking_the_inputs or working

    def _question(self, run: Run, matches: Sequence[Match]) -> InputRequired:
        if matches[0].tool.writes:
            situation = "The tool that fits best writes, and a write is never picked by similarity."
        elif len(matches) > 1 and matches[1].may_run:
            situation = "Several tools fit this task about as well."
        else:
            situation = "No tool is sure to do all of this task."
        run.record_decision(situation)
        labels = {match.tool.id: _label(run, match.tool) for match in matches}
        return InputRequired([self.requirement_factory.for_capability(situation, labels)])

    async def _choose(self, run: Run, capability_id: str, reason: str) -> Capability:
        if not (capability := await self.catalog.find(run.workspace_id, capability_id)):
            raise no_capability(run, f"{capability_id} has been deleted.")
        extracted = _extract(run, ToolSummary.of(capability.id, capability.harness))
        _pin(run, capability, f"Chose {capability.id}. {reason}", extracted.inputs)
        if extracted.unused:
            run.record_decision(f"These words of the task were not used: {excerpt(', '.join(extracted.unused), 200)}.")
        return capability

    async def _index(self, run: Run, url: str) -> Capability:
        budget = run.request.budget
        send = LimitedTransport(
            partial(self.dispatcher.request, run, None), budget.max_operations if budget else _MOST_INDEXING_REQUESTS
        )
        has_login = bool(await self.vault.accounts_for(run.workspace_id, origin_of(url)))
        explorer = SiteExplorer(self.learner.pipeline, run.workspace_id, send, has_login)
        known = await self.directory.on_site(run.workspace_id, site_of(url))
        task, given = run.request.task or "", run.request.input
        if not await self.permissions.only_reads(run.principal_id):
            served = await serve_first_request(explorer, url, task, given, known)
        elif reader := known_reader(url, task, given, known):
            served = reader
        else:
            raise Problem("no_capability", "This key only reads, so it makes no tool. unbrowse_scrape reads a page.")
        if served.capability.id in explorer.made:
            made = {"capabilityId": served.capability.id, "harnessRevision": served.capability.revision}
            run.record("CandidateCompiled", made)
        _pin(run, served.capability, served.reason, served.inputs)
        return served.capability


def _extract(run: Run, tool: ToolSummary) -> ExtractedInputs:
    return extract_inputs(run.request.task or "", tool, run.request.input)


def _inputs_as_text(inputs: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {excerpt(as_text(value), 200)}" for name, value in inputs.items())


def _pin(run: Run, capability: Capability, reason: str, inputs: Json) -> None:
    run.record_decision(reason)
    if inputs:
        run.record_decision(f"Took from the task: {_inputs_as_text(inputs)}.", inputs=inputs)
    run.pin(capability)


def _label(run: Run, tool: ToolSummary) -> str:
    """Name a tool as an option, with the inputs that it would take, so that to choose it is to confirm them."""
    extracted = _extract(run, tool)
    label = f"{tool.title} ({'writes to' if tool.writes else 'reads'} {tool.site})"
    if extracted.inputs:
        label += f", with {_inputs_as_text(extracted.inputs)}"
    if extracted.would_mislead:
        label += f", ignoring {excerpt(', '.join(extracted.unused))}"
    return label
