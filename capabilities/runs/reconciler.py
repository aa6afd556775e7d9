"""Settle a write that is in doubt: by reading the site, or on someone's word. Nothing here sends a write."""

import asyncio
import contextlib
import logging
from dataclasses import dataclass
from functools import partial
from typing import Literal

from pydantic import Field

from capabilities.basics import Arguments, Caller, now_ms
from capabilities.errors import Problem, StaleRevision, internal_error, only_reads
from capabilities.harness.phases import opening_of
from capabilities.registry.catalog import Catalog
from capabilities.replay.write_confirmer import WriteConfirmer
from capabilities.replay.write_sender import OtherFieldsChanged, mark_confirmed
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.ledger import Ledger
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, IN_PROGRESS
from capabilities.web.text import contains

log = logging.getLogger(__name__)
TO_GO_ON = (
    "To go on, run it again with the same inputs, or retry its batch. A write that has landed is passed over if its "
    "values, or those in its step's `key`, are still the same."
)
ADVICE_IN_DOUBT = "Do not send it again: call unbrowse_reconcile, or have a person look at the site."
STILL_UNSETTLED = "Still unsettled."
_FIRST_CHECK_PAUSES = (0.1, 0.5, 1.5)
_LATER_CHECKS = (5, 30, 120, 600, 3600)
"""Seconds after the run ended. Not seeing the write is no proof, since a slow site may still be working on it."""
_CHECK_TIMEOUT_SECONDS = 40
_FIRST_CHECKS_MS = 10_000  # a caller is waiting, so a slow site gets fewer of them
# The write may have changed what the opening reads find. They have still shown that the session is alive.
_SESSION_ALIVE_CODES = ("", "not_found", "ambiguous", "guard_failed", "unexpected_response", "wrong_answer")


class Reconciliation(Arguments):
    outcome: Literal["landed", "not_landed"] | None = Field(
        default=None, description="Only when the user has looked at the site."
    )


def may_declare(caller: Caller, run: Run, outcome: str) -> bool:
    # To say that its own write has landed cannot make a second one go out.
    is_harmless = outcome == "landed" and caller.policy == "owner" and caller.principal_id == run.principal_id
    return is_harmless or not caller.is_restricted


@dataclass(frozen=True, kw_only=True)
class Reconciler:
    ledger: Ledger
    catalog: Catalog
    dispatcher: Dispatcher
    requirement_factory: RequirementFactory

    async def conclude(self, run: Run, cause: str, *, is_hurried: bool) -> None:
        """End a working run whose write is in doubt, as succeeded if a read shows it and else as outcome_unknown."""
        effect = run.journal.doubted
        assert effect is not None
        effect.state = "uncertain"
        give_up_at = now_ms() + _FIRST_CHECKS_MS
        pauses = _FIRST_CHECK_PAUSES[:1] if is_hurried else _FIRST_CHECK_PAUSES
        for pause in pauses:
            await asyncio.sleep(pause)
            is_possible, why_not = await self._check_site(run)
            if not run.journal.doubted:
                return
            if not is_possible or now_ms() > give_up_at:
                break
        message = f"{effect.request} was sent, and may have landed. {cause} {why_not} {ADVICE_IN_DOUBT}"
        run.move_to("outcome_unknown", problem=Problem("outcome_unknown", message))
        run.due_at = now_ms() + _LATER_CHECKS[0] * 1000 if is_possible else None

    async def recheck(self, run: Run) -> Run:
        """Read the site again for a run in doubt, and return the run as it then stands."""
        if step_run_id := run.stopped_at:
            step_run = await self.ledger.get(run.workspace_id, step_run_id)
            is_open = step_run.status == "outcome_unknown"
            return await self.settle_workflow(run, await self.recheck(step_run) if is_open else step_run)
        ended = next(event.at for event in run.events if event.type == "RunFinalized")
        is_possible, why_not = await self._check_site(run)
        if run.status == "outcome_unknown":
            run.record_decision(f"{STILL_UNSETTLED} {why_not}")
            times = [ended + seconds * 1000 for seconds in _LATER_CHECKS]
            upcoming = [at for at in times if at > now_ms()]
            run.due_at = upcoming[0] if is_possible and upcoming else None
            run.state_revision += 1
        with contextlib.suppress(StaleRevision):
            await self.ledger.save(run)
        return await self.ledger.get(run.workspace_id, run.id)

    async def reconcile(self, caller: Caller, run_id: str, outcome: str | None) -> Run:
        """Settle a run at a caller's request. The site is read first, and what it shows outweighs anyone's word."""
        if caller.only_reads:
            raise only_reads("settle a write")
        run = await self.ledger.get(caller.workspace_id, run_id)
        if run.status in IN_PROGRESS:
            raise Problem("still_working", "The run is still working, and its write may yet land. Wait until it ends.")
        if run.status != "outcome_unknown":
            if outcome and run.status != ("succeeded" if outcome == "landed" else "failed"):
                raise StaleRevision(f"It is {run.status}, so there is nothing to declare.")
            return run
        if step_run_id := run.stopped_at:
            return await self.settle_workflow(run, await self.reconcile(caller, step_run_id, outcome))
        if outcome and not may_declare(caller, run, outcome):
            page = self.requirement_factory.run_page_url(run.id)
            raise Problem(
                "forbidden", f"Only the server's owner can declare that, at {page}.", {"interactionUrl": page}
            )
        sender = next((each.payload["nodeId"] for each in reversed(run.events) if "nodeId" in each.payload), "")
        if outcome == "not_landed" and await self.ledger.node.may_be_paused(sender):
            advice = "Wait until it is back, or end its process."
            raise Problem("still_working", f"The node that was to send it is paused, and may yet do so. {advice}")
        run = await asyncio.shield(self.recheck(run))
        while outcome and run.status == "outcome_unknown":
            run.declare(has_landed=outcome == "landed", actor=caller.principal_id)
            with contextlib.suppress(StaleRevision):
                await self.ledger.save(run)
            run = await self.ledger.get(caller.workspace_id, run_id)
        return run

    async def settle_workflow(self, run: Run, step_run: Run) -> Run:
        """End a workflow's run once the step's run that left it in doubt has been settled."""
        effect = run.journal.doubted
        if effect is None or step_run.status not in FINAL:
            return run
        report = run.steps[-1]
        effect.state = "confirmed" if step_run.journal.has_begun or effect.resource_ref else "rejected"
        steps = dict((run.result or {}).get("steps", {}))
        if step_run.is_verified and report.get("isLast"):
            earlier = steps.get(report["id"])
            steps[report["id"]] = step_run.result if earlier is None else [*earlier, step_run.result]
            done = report | {"status": "succeeded", "succeeded": report["succeeded"] + 1}
            run.record_decision(f"The write of {step_run.id} has been seen, and was the last.", step=done)
            run.journal.effects = [each for each in run.journal.effects if each.may_have_landed]
            run.succeed({"steps": steps}, checks=len(run.steps))
        else:
            fate = "has landed" if step_run.journal.has_begun else "did not land"
            run.record_decision(f"The write of {step_run.id} {fate}.", step=report | {"status": "failed"})
            problem = Problem("interrupted", f"The write of the step {report['id']!r} {fate}. {TO_GO_ON}")
            run.move_to("failed", {"steps": steps}, problem)
        with contextlib.suppress(StaleRevision):
            await self.ledger.save(run)
        return await self.ledger.get(run.workspace_id, run.id)

    async def is_alone(self, run: Run, seen_slots: set[str]) -> bool:
        """Whether no other write of this tool could be taken for this one, by a check that sees only these inputs."""
        own = run.journal.inputs
        return not any(
            all(contains(other.inputs.get(name, own[name]), own[name]) for name in seen_slots)
            for other in await self.ledger.concurrent_writes(run)
        )

    async def _check_site(self, run: Run) -> tuple[bool, str]:
        """Look for the write, and end the run if it is there.

        Return whether a read could ever settle it, and why this one has not.
        """
        harness = await self.catalog.pinned(*run.pinned_revision)
        if harness is None or not WriteConfirmer.is_possible(harness, run.journal):
            return False, "The tool has no read that could tell."
        try:
            async with asyncio.timeout(_CHECK_TIMEOUT_SECONDS):
                context = await self.dispatcher.context_for(run, harness)
                opened = await self.dispatcher.read(context, opening_of(context.harness))
                if opened.problem and opened.code not in _SESSION_ALIVE_CODES:
                    raise opened.problem
                assert opened.execution is not None
                confirmer = WriteConfirmer(context.harness, opened.execution, run.journal)
                evidence = await confirmer.evidence(partial(self.is_alone, run))
        except (Problem, TimeoutError) as error:
            return True, f"The site could not be read. {error}".strip()
        except Exception:
            log.exception("run broke while it was being settled", extra={"runId": run.id})
            return True, internal_error().message
        try:
            if evidence:
                run.succeed(mark_confirmed(run.journal, evidence), len(harness.outcome))
        except OtherFieldsChanged as changed:
            run.move_to("failed", changed.details, changed)
        return True, confirmer.why_not
