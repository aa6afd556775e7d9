"""When a site has changed under a read: do the task in the browser again, and learn the next revision from that."""

import time
from dataclasses import replace

from capabilities.accounts.sign_in.required import Needs
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller
from capabilities.cluster.node import ClusterNode
from capabilities.codecs.tree import leaves
from capabilities.compiler.lesson import SignedInWith
from capabilities.errors import Problem
from capabilities.harness.model import Check, Harness, Operation, SignIn
from capabilities.learning.learner import Learner
from capabilities.learning.lessons import Demonstrated, Teaching
from capabilities.recording.model import Recording
from capabilities.registry.capability import Capability, Revision, signature
from capabilities.registry.catalog import Catalog
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.runs.dispatcher import Dispatcher, RunContext
from vault.login import Login
from vault.site_session import ACCOUNT_ID

_MAY_BE_A_CHANGE = ("not_found", "wrong_answer", "unexpected_response", "error_page", "site_refused", "site_error")
_PAUSE_SECONDS = 300
"""After a repair that came to nothing. The example may simply be gone from the site."""


class Repairer:
    def __init__(
        self, catalog: Catalog, learner: Learner, dispatch: Dispatcher, vault: Vault, node: ClusterNode
    ) -> None:
        self._catalog, self._learner, self._dispatch, self._vault = catalog, learner, dispatch, vault
        self._node = node
        self._failed_at: dict[str, float] = {}
        node.on("repair_failed", self._pause)

    async def successor(self, errand: RunContext, trial: Trial) -> Capability | None:
        """The revision to run instead, if the site has changed and one could be had."""
        run, visit = errand.run, errand.harness.repair
        # A site that no longer knows a parameter may find nothing for any input.
        if visit is None or not (trial.code in _MAY_BE_A_CHANGE or (trial.is_empty and not trial.problem)):
            return None
        where = run.workspace_id, run.capability_id or ""
        pinned = f"{run.workspace_id} {run.capability_id} {run.harness_revision}"
        example = replace(errand, inputs={**errand.harness.defaults, **errand.harness.examples})
        if self._is_paused(pinned) or (errand.inputs != example.inputs and not await self._fails(example)):
            return None
        async with self._node.lock("repair {} {}".format(*where)):
            current = await self._catalog.get(*where)
            if current.revision != run.harness_revision:
                return None if current.harness.writes else current
            if current.source is not None or self._is_paused(pinned):
                return None
            try:
                revision = await self._relearned(example, visit, current)
            except Problem as problem:
                await self._pause(pinned)
                await self._node.announce("repair_failed", pinned)
                reason = f"The tool's own example finds nothing or fails too, and no repair worked. {problem.message}"
                run.record("DecisionRecorded", {"reason": reason})
                return None
            if (await self._catalog.get(*where)).revision != current.revision:
                return None  # someone has changed it meanwhile
            repaired = await self._catalog.save(run.workspace_id, revision, replace=current.id)
        run.record("CandidateCompiled", {"capabilityId": repaired.id, "harnessRevision": repaired.revision})
        reason = f"The site had changed, so the task was done in the browser, and revision {repaired.revision} learned."
        run.record("DecisionRecorded", {"reason": reason})
        return repaired

    async def _pause(self, pinned: str) -> None:
        self._failed_at[pinned] = time.monotonic()

    def _is_paused(self, pinned: str) -> bool:
        return pinned in self._failed_at and time.monotonic() < self._failed_at[pinned] + _PAUSE_SECONDS

    async def _fails(self, example: RunContext) -> bool:
        trial = await self._dispatch.read(example, example.harness)
        return trial.code in _MAY_BE_A_CHANGE or (trial.is_empty and trial.code not in NOT_ASKED)

    async def _relearned(self, example: RunContext, visit: Operation, old: Capability) -> Revision:
        """With the example, since the caller's inputs may find nothing, and would teach nothing."""
        workspace_id, harness, recordings = example.run.workspace_id, old.harness, list[Recording]()
        try:
            login = await self._dispatch.account(example)
            visited = await self._dispatch.read(
                replace(example, keep=recordings.append), _as_a_tool(visit, harness), login
            )
        except Needs as needs:
            raise Problem("login_required", needs.situation) from None
        if visited.problem:
            raise visited.problem
        teaching = Teaching(inputs=harness.examples, effect="read")
        studied = await self._learner.study(recordings[-1], teaching, await self._account(login, harness))
        if isinstance(studied.compiled, Problem):
            raise studied.compiled
        # The browser has sent only what the harness permits, so the caller's own rights do not come into it.
        new = await self._learner.proved(Caller(workspace_id, example.run.id), studied.compiled, login)
        if new.lifecycle != "validated" or (harness.answer.file != new.harness.answer.file):
            raise Problem("proof_failed", "What the browser did could not be proved.")
        await self._require_the_same_task(old, new.harness, studied, workspace_id)
        return replace(
            new,
            harness=_in_place_of(harness, new.harness),
            was_signed_in=old.was_signed_in,
            notes=[f"Repaired in {example.run.id}, after the site had changed.", *new.notes],
            trace_id=await self._learner.keep_trace(workspace_id, studied.gzipped_trace),
        )

    async def _require_the_same_task(
        self, old: Capability, new: Harness, studied: Demonstrated, workspace_id: str
    ) -> None:
        """A page that loads only in part teaches another response, and one that says "gone" the same request."""
        had, has = _fields_of(old.harness), _fields_of(new)
        keeps_its_fields = len(had & has) * 2 > len(had)
        if keeps_its_fields and signature(new) != signature(old.harness):
            return
        if had and not keeps_its_fields and old.harness.outcome[0].format == new.outcome[0].format == "json":
            raise Problem("proof_failed", "What the site gives now has other fields. Teach the task again.")
        if not (old.trace_id and await self._learner.is_as_taught(workspace_id, old.trace_id, studied)):
            raise Problem("proof_failed", "The example's page no longer shows what it did. Teach the task again.")

    async def _account(self, login: Login | None, harness: Harness) -> SignedInWith:
        if not (login and harness.sign_in):
            return SignedInWith()
        kept = await self._vault.sessions.get(login, harness.sign_in.origin)
        fields = {name: login.secrets[name] for name in ("username", "email") if name in login.secrets}
        fields |= {ACCOUNT_ID: kept.session.account_id} if kept and kept.session.account_id else {}
        hidden = frozenset([*login.hidden_values, *(kept.session.hidden_values if kept else ())])
        return SignedInWith(fields, hidden, harness.sign_in.origin)


def _fields_of(harness: Harness) -> set[str]:
    """Of its result, at any depth."""
    answer = harness.answer
    nested = (
        path[index + 1]
        for path, _ in leaves(answer.json_schema)
        for index in range(len(path) - 1)
        if path[index] == "properties"
    )
    return {*map(str, nested), *(answer.items.fields if answer.items else ())} - {"items"}


def _as_a_tool(visit: Operation, harness: Harness) -> Harness:
    sign_in = harness.sign_in and SignIn(origin=harness.sign_in.origin, page=harness.sign_in.page, in_browser=True)
    parts = {"operations": (visit,), "outcome": (Check(source=visit.id, format="html"),), "sign_in": sign_in}
    return harness.model_copy(update={**parts, "bindings": {}, "guards": (), "result": None, "repair": None})


def _in_place_of(old: Harness, new: Harness) -> Harness:
    """The actions stay the teacher's, which say more of how each element is found than a replay of them does."""
    assert old.repair is not None
    repair = None if new.is_rendered else old.repair
    return new.model_copy(update={"metadata": old.metadata, "repair": repair})
