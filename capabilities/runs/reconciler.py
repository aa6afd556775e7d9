"""Settle a write that is in doubt: by reading the site, or on someone's word. Nothing here sends a write."""

import asyncio
import contextlib
import logging
from functools import partial
from typing import Literal

from pydantic import Field

from capabilities.basics import Arguments, Caller, now_ms
from capabilities.errors import Problem, StaleRevision, internal_error
from capabilities.harness.phases import opening_of
from capabilities.registry.catalog import Catalog
from capabilities.replay.write_confirmer import WriteConfirmer
from capabilities.replay.write_sender import mark_confirmed
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.ledger import Ledger
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.web.text import contains

log = logging.getLogger(__name__)
_FIRST_LOOKS = (0.1, 0.5, 1.5)
_LATER_LOOKS = (5, 30, 120, 600, 3600)
"""Seconds after the run ended. Not seeing the write is no proof, since a slow site may still be working on it."""
_LOOK_SECONDS = 40
# The write may have changed what the opening reads find. They have still shown that the session is alive.
_ALIVE = ("", "not_found", "ambiguous", "guard_failed", "unexpected_response", "wrong_answer")


class Reconciliation(Arguments):
    outcome: Literal["landed", "not_landed"] | None = Field(
        default=None, description="Only when the user has looked at the site. Without it, the server reads the site."
    )


class Reconciler:
    def __init__(
        self, ledger: Ledger, catalog: Catalog, dispatcher: Dispatcher, requirement_factory: RequirementFactory
    ) -> None:
        self._ledger, self._catalog, self._dispatcher, self._requirement_factory = (
            ledger,
            catalog,
            dispatcher,
            requirement_factory,
        )

    async def conclude(self, run: Run, cause: str, *, is_hurried: bool) -> None:
        """For a working run with a write in doubt. It ends as succeeded or as outcome_unknown."""
        effect, why_not = run.journal.doubted, ""
        assert effect is not None
        effect.state, began = "uncertain", now_ms()
        for pause in _FIRST_LOOKS[: 1 if is_hurried else None]:
            await asyncio.sleep(pause)
            is_possible, why_not = await self._look(run)
            if run.status == "succeeded":
                return
            if not is_possible or now_ms() - began > 10_000:
                break
        advice = "Do not send it again: call unbrowse_reconcile, or have a person look at the site."
        run.move_to(
            "outcome_unknown",
            problem=Problem(
                "outcome_unknown", f"{effect.request} was sent, and may have landed. {cause} {why_not} {advice}"
            ),
        )
        run.due_at = now_ms() + _LATER_LOOKS[0] * 1000 if is_possible else None

    async def look_again(self, run: Run) -> Run:
        """The run as it then stands."""
        ended = next(event.at for event in run.events if event.type == "RunFinalized")
        is_possible, why_not = await self._look(run)
        if run.status == "outcome_unknown":
            run.record("DecisionRecorded", {"reason": f"Still unsettled. {why_not}"})
            later = (ended + seconds * 1000 for seconds in _LATER_LOOKS if is_possible)
            run.due_at = next((at for at in later if at > now_ms()), None)
            run.state_revision += 1
        with contextlib.suppress(StaleRevision):
            await self._ledger.save(run)
        return await self._ledger.get(run.workspace_id, run.id)

    async def reconcile(self, caller: Caller, run_id: str, outcome: str | None) -> Run:
        """The site is read first, and what it shows outweighs anyone's word."""
        run = await self._ledger.get(caller.workspace_id, run_id)
        if run.status in IN_PROGRESS:
            raise Problem("still_working", "The run is still working, and its write may yet land. Wait until it ends.")
        if run.status != "outcome_unknown":
            if outcome and run.status != ("succeeded" if outcome == "landed" else "failed"):
                raise StaleRevision(f"It is {run.status}, so there is nothing to declare.")
            return run
        if (
            outcome
            and caller.is_restricted
            and (outcome, caller.policy, caller.principal_id) != ("landed", "owner", run.principal_id)
        ):
            page = self._requirement_factory.run_page_url(run.id)
            raise Problem(
                "forbidden", f"Only the server's owner can declare that, at {page}.", {"interactionUrl": page}
            )
        sender = next((each.payload["nodeId"] for each in reversed(run.events) if "nodeId" in each.payload), "")
        if outcome == "not_landed" and await self._ledger.node.may_be_paused(sender):
            advice = "Wait until it is back, or end its process."
            raise Problem("still_working", f"The node that was to send it is paused, and may yet do so. {advice}")
        run = await asyncio.shield(self.look_again(run))
        while outcome and run.status == "outcome_unknown":
            run.declare(has_landed=outcome == "landed", actor=caller.principal_id)
            with contextlib.suppress(StaleRevision):
                await self._ledger.save(run)
            run = await self._ledger.get(caller.workspace_id, run_id)
        return run

    async def is_alone(self, run: Run, seen_slots: set[str]) -> bool:
        """Whether no other write of this tool could be taken for this one, by a check that sees only these inputs."""
        own = run.journal.inputs
        return not any(
            all(contains(other.inputs.get(name, own[name]), own[name]) for name in seen_slots)
            for other in await self._ledger.writes_beside(run)
        )

    async def _look(self, run: Run) -> tuple[bool, str]:
        """Whether a read could ever settle it, and why this one has not."""
        harness = await self._catalog.pinned(run.workspace_id, run.capability_id or "", run.harness_revision or 0)
        if harness is None or not WriteConfirmer.is_possible(harness, run.journal):
            return False, "The tool has no read that could tell."
        try:
            async with asyncio.timeout(_LOOK_SECONDS):
                context = await self._dispatcher.context_for(run, harness)
                opened = await self._dispatcher.read(context, opening_of(harness))
                if opened.problem and opened.code not in _ALIVE:
                    raise opened.problem
                assert opened.execution is not None
                confirming = WriteConfirmer(harness, opened.execution, run.journal)
                evidence = await confirming.evidence(partial(self.is_alone, run))
        except (Problem, TimeoutError) as error:
            return True, f"The site could not be read. {error}".strip()
        except Exception:
            log.exception("run broke while it was being settled", extra={"runId": run.id})
            return True, internal_error().message
        if evidence:
            run.succeed(mark_confirmed(run.journal, evidence), len(harness.outcome))
        return True, confirming.why_not
