"""Carry out a run that writes: take its turn, get its approval, and send it."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from capabilities.basics import NODE_ID, Json, Policy
from capabilities.codecs.tree import FileInput, as_text
from capabilities.errors import NeverSent, Problem
from capabilities.harness.phases import opening_of
from capabilities.replay.execution import Execution
from capabilities.replay.journal import WriteEffect
from capabilities.replay.preview import preview
from capabilities.replay.site_changes import SiteChanged, detect_site_change
from capabilities.replay.trials import NOT_ASKED
from capabilities.replay.write_sender import WriteSender, mark_confirmed
from capabilities.runs.dispatcher import PAUSES, Dispatcher, RunContext
from capabilities.runs.ledger import Ledger
from capabilities.runs.limits import check_destination
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.reconciler import Reconciler
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.web.text import comparable, excerpt
from vault.login import Login


class Cancelled(Exception):
    """The caller has asked for nothing more to be sent."""


@dataclass(frozen=True)
class _LedgerJournal:
    run: Run
    ledger: Ledger
    is_cancelled: Callable[[], bool]

    async def record_intent(self, effect: WriteEffect) -> None:
        if self.is_cancelled():
            raise Cancelled
        intent = {"operation": effect.operation, "intentId": effect.intent_id, "nodeId": NODE_ID}
        self.run.record("OperationIntentRecorded", intent)
        await self.commit()

    async def commit(self) -> None:
        self.run.state_revision += 1
        await self.ledger.save(self.run)


class WriteExecutor:
    def __init__(
        self,
        ledger: Ledger,
        dispatcher: Dispatcher,
        permissions: WritePermissions,
        reconciler: Reconciler,
        requirement_factory: RequirementFactory,
    ) -> None:
        self._ledger, self._dispatcher, self._permissions = ledger, dispatcher, permissions
        self._reconciler, self._requirement_factory = reconciler, requirement_factory

    async def carry_out(self, context: RunContext, is_cancelled: Callable[[], bool]) -> Json:
        run = context.run
        for url in context.harness.urls:  # now, and not when the write has gone and only its check is refused
            check_destination(run.request, url)
        login = await self._dispatcher.account(context)
        if not run.journal.has_begun:
            run.journal.account = login.ref if login else ""
            await self._take_turn(run, _sameness(context))
        clerk = _LedgerJournal(run, self._ledger, is_cancelled)
        for pause in PAUSES:
            try:
                return await self._attempt(context, login, clerk)
            except NeverSent as problem:
                has_intent = any(effect.request and effect.state == "unstarted" for effect in run.journal.effects)
                if problem.code != "site_unreachable" or not has_intent or run.journal.doubted:
                    raise
            run.record("DecisionRecorded", {"reason": "No connection was made, so the write got a new intent."})
            await asyncio.sleep(pause)
        return await self._attempt(context, login, clerk)

    async def _attempt(self, context: RunContext, login: Login | None, clerk: _LedgerJournal) -> Json:
        run, harness = context.run, context.harness
        opened = await self._dispatcher.read(context, opening_of(harness), login)
        assert opened.execution is not None
        if opened.problem:
            raise _unless_changed(opened.problem, context, opened.execution)
        writing = WriteSender(harness, opened.execution, run.journal, clerk)
        async with self._dispatcher.keeping_cookies(context, login, opened.execution):
            if not run.journal.has_begun:
                await writing.prepare()
            policy = await self._permissions.policy_for(run)
            if not run.journal.has_begun:
                self._require_approval(context, policy, preview(harness, writing.execution), login)
            try:
                evidence = await writing.send(partial(self._reconciler.is_alone, run))
            except Problem as problem:
                raise (
                    _unless_changed(problem, context, writing.execution) if problem.code == "rejected" else problem
                ) from None
        return mark_confirmed(run.journal, evidence)

    def _require_approval(self, context: RunContext, policy: Policy, writes: list[Json], login: Login | None) -> None:
        """An approval is for exactly what was shown. If the site now offers something else, it is asked for again."""
        run = context.run
        if policy == "allow":
            source = "The standing grant" if run.request.authorization_ref else "The key's policy"
            run.record("DecisionRecorded", {"reason": f"{source} allows this write without approval."})
            return
        picks = {name: value for name, value in run.journal.bindings.items() if context.harness.bindings[name].each}
        digest = _digest(writes, picks, _sameness(context))
        given = [each for each in run.requirements if each.about == "write" and each.state == "answered"]
        if any(each.value == digest and (each.is_owners or policy != "owner") for each in given):
            return
        for each in given:
            run.close(each, "superseded", "server")
            run.record("DecisionRecorded", {"reason": "The write has changed since it was approved."})
        title = excerpt(context.harness.metadata.title, 200)
        situation = (
            f"The tool {title} needs approval to write{f', with the login {excerpt(login.caption)}' if login else ''}."
        )
        raise InputRequired(
            [self._requirement_factory.for_approval(run, situation, writes, digest, is_owners=policy == "owner")]
        )

    async def _take_turn(self, run: Run, sameness: str) -> None:
        while holder := await self._ledger.claim(run, sameness):
            if holder.status in IN_PROGRESS:
                await self._ledger.wait_for_stop(holder.workspace_id, holder.id, seconds=None)
                continue
            if holder.status == "outcome_unknown":
                holder = await self._reconciler.look_again(holder)
            if holder.status == "failed":  # declared not_landed just now
                continue
            if holder.status == "succeeded":
                advice = "has now been seen to land. Run this again only if you want a second one."
            elif holder.status == "input_required":
                advice = "is half done and waiting. Answer or cancel that run first."
            else:
                advice = "may have landed. Settle it with unbrowse_reconcile first."
            message = f"Nothing was sent: the same write, in {holder.id}, {advice}"
            raise Problem("write_blocked", message, {"blockedBy": holder.id})


def _unless_changed(problem: Problem, context: RunContext, execution: Execution) -> Problem:
    if problem.code in NOT_ASKED or not (
        sign := detect_site_change(context.harness, execution.responses, context.inputs)
    ):
        return problem
    return SiteChanged(execution.session_secrets.shown(sign))


def _sameness(context: RunContext) -> str:
    """Equal for the same write: its workspace, account, capability and inputs, however those are spelled."""
    inputs = {
        name: [value, hashlib.sha256(value.content).hexdigest()]
        if isinstance(value, FileInput)
        else comparable(as_text(value))
        for name, value in context.inputs.items()
    }
    return _digest(context.run.workspace_id, context.run.journal.account, context.run.capability_id, inputs)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
