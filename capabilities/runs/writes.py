"""Execute a run that writes: lock out the same write, get the approval, and send it."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from capabilities.basics import NODE_ID, Json, Policy, digest_of
from capabilities.codecs.tree import FileInput, as_text
from capabilities.errors import NeverSent, Problem
from capabilities.harness.phases import opening_of
from capabilities.replay.execution import Execution
from capabilities.replay.journal import WriteEffect
from capabilities.replay.preview import preview, requests_in, without_tokens
from capabilities.replay.site_changes import SiteChanged, detect_site_change
from capabilities.replay.trials import NOT_ASKED
from capabilities.replay.write_sender import WriteSender, mark_confirmed
from capabilities.runs.dispatcher import RETRY_PAUSES, Dispatcher, RunContext
from capabilities.runs.ledger import Ledger
from capabilities.runs.limits import check_destination
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.reconciler import Reconciler
from capabilities.runs.requirement_factory import InputRequired, RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import IN_PROGRESS
from capabilities.web.parsing_cost import parse_aside
from capabilities.web.text import comparable, excerpt
from capabilities.web.urls import is_web_url
from vault.login import Login


class Cancelled(Exception):
    """The caller has asked for nothing more to be sent."""


class Previewed(Exception):
    """A dry run has come as far as its first write."""

    def __init__(self, writes: list[Json]) -> None:
        self.writes = writes


@dataclass(frozen=True)
class _LedgerJournal:
    """Commits a write's progress to its run's row."""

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


@dataclass(frozen=True, kw_only=True)
class WriteExecutor:
    ledger: Ledger
    dispatcher: Dispatcher
    permissions: WritePermissions
    reconciler: Reconciler
    requirement_factory: RequirementFactory

    async def execute(self, context: RunContext, is_cancelled: Callable[[], bool]) -> Json:
        run = context.run
        for url in context.harness.urls:  # now, and not when the write has gone and only its check is refused
            check_destination(run.request, url)
        login = await self.dispatcher.account(context)
        if not run.journal.has_begun:
            run.journal.account = login.ref if login else ""
            await self._lock(run, _write_key(context))
        journal = _LedgerJournal(run, self.ledger, is_cancelled)
        for pause in RETRY_PAUSES:
            try:
                return await self._attempt(context, login, journal)
            except NeverSent as problem:
                has_intent = any(effect.request and effect.state == "unstarted" for effect in run.journal.effects)
                if problem.code != "site_unreachable" or not has_intent or run.journal.doubted:
                    raise
            run.record_decision("No connection was made, so the write got a new intent.")
            await asyncio.sleep(pause)
        return await self._attempt(context, login, journal)

    async def _attempt(self, context: RunContext, login: Login | None, journal: _LedgerJournal) -> Json:
        run, harness = context.run, context.harness
        opened = await self.dispatcher.read(context, opening_of(harness), login)
        assert opened.execution is not None
        for response in opened.execution.responses.values():  # a worker hands them back unparsed
            await parse_aside(response)
        if opened.problem:
            raise _as_site_change(opened.problem, context, opened.execution)
        sender = WriteSender(harness, opened.execution, run.journal, journal)
        async with self.dispatcher.keeping_cookies(context, login, opened.execution):
            if not run.journal.has_begun:
                await sender.prepare()
            policy = await self.permissions.policy_for(run)
            if not run.journal.has_begun:
                self._require_approval(context, policy, preview(harness, sender.execution), login)
            try:
                evidence = await sender.send(partial(self.reconciler.is_alone, run))
            except Problem as problem:
                if problem.code == "rejected":
                    raise _as_site_change(problem, context, sender.execution) from None
                raise
        return mark_confirmed(run.journal, evidence)

    def _require_approval(self, context: RunContext, policy: Policy, writes: list[Json], login: Login | None) -> None:
        """Ask for approval unless the write has it.

        An approval is for exactly what was shown. If the site now offers something else, it is asked for again.
        """
        run = context.run
        if run.is_dry_run:
            raise Previewed(writes)
        if policy == "allow":
            run.record_decision(why_allowed(run))
            return
        chosen_items = {
            name: without_tokens(value) if isinstance(value, str) and is_web_url(value) else value
            for name, value in run.journal.bindings.items()
            if context.harness.bindings[name].each
        }
        digest = digest_of(requests_in(writes), chosen_items, _write_key(context))
        given = [each for each in run.requirements if each.about == "write" and each.state == "answered"]
        if any(each.value == digest and (each.is_owners or policy != "owner") for each in given):
            return
        for each in given:
            run.close(each, "superseded", "server")
            run.record_decision("The write has changed since it was approved.")
        title = excerpt(context.harness.metadata.title, 200)
        with_login = f", with the login {excerpt(login.caption)}" if login else ""
        situation = f"The tool {title} needs approval to write{with_login}."
        raise InputRequired(
            [self.requirement_factory.for_approval(run, situation, writes, digest, is_owners=policy == "owner")]
        )

    async def _lock(self, run: Run, write_key: str) -> None:
        """Wait until no other run of the same write is in progress. Refuse if one is waiting or in doubt."""
        while holder := await self.ledger.lock_write(run, write_key):
            if holder.status in IN_PROGRESS:
                await self.ledger.wait_for_stop(holder.workspace_id, holder.id, seconds=None)
                continue
            if holder.status == "outcome_unknown":
                holder = await self.reconciler.recheck(holder)
            has_landed = holder.journal.effects[-1].state == "confirmed"
            if holder.status == "failed" and not has_landed:  # declared not_landed just now
                continue
            if has_landed:
                advice = "has now been seen to land. Run this again only if you want a second one."
            elif holder.status == "input_required":
                advice = "is half done and waiting. Answer or cancel that run first."
            else:
                advice = "may have landed. Settle it with unbrowse_reconcile first."
            message = f"Nothing was sent: the same write, in {holder.id}, {advice}"
            raise Problem("write_blocked", message, {"blockedBy": holder.id})


def why_allowed(run: Run) -> str:
    if run.parent and run.parent.approved_by:
        return f"This write is covered by the approval of {run.parent.id}."
    source = "The standing grant" if run.request.authorization_ref else "The key's policy"
    return f"{source} allows this write without approval."


def _as_site_change(problem: Problem, context: RunContext, execution: Execution) -> Problem:
    """SiteChanged if the responses show that the site has changed, and otherwise the problem itself."""
    if problem.code in NOT_ASKED:
        return problem
    change = detect_site_change(context.harness, execution.responses, context.inputs)
    return SiteChanged(execution.session_secrets.shown(change)) if change else problem


def _write_key(context: RunContext) -> str:
    """A digest of the workspace, account, capability and inputs. It is equal for the same write, however spelled."""
    inputs: Json = {}
    for name, value in context.inputs.items():
        if isinstance(value, FileInput):
            inputs[name] = [value, hashlib.sha256(value.content).hexdigest()]
        else:
            inputs[name] = comparable(as_text(value))
    return digest_of(context.run.workspace_id, context.run.journal.account, context.run.capability_id, inputs)
