"""Repair a read whose site has changed: do the task in the browser again, and learn the next revision from that."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from capabilities.accounts.sign_in.required import SignInRequired
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller, Json
from capabilities.cluster.node import ClusterNode
from capabilities.codecs.tree import as_text, leaves
from capabilities.errors import Problem
from capabilities.harness.model import Check, Harness, Outputs, SignIn
from capabilities.learning.extension import with_inputs_of
from capabilities.learning.learner import Learner
from capabilities.learning.lessons import Demonstrated, Teaching, shows_the_same, teaching_of
from capabilities.learning.pipeline import LearningTask
from capabilities.learning.recorded_account import signed_in_with
from capabilities.recording.model import Recording
from capabilities.registry.capability import Capability, Revision, signature
from capabilities.registry.catalog import Catalog
from capabilities.replay.reader import Reader
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.replay.values import Scope
from capabilities.web.text import excerpt
from vault.login import Login

_MAY_BE_A_CHANGE = ("not_found", "wrong_answer", "unexpected_response", "error_page", "site_refused", "site_error")
# After a repair that came to nothing. The example may simply be gone from the site.
_PAUSE_SECONDS = 300


class SiteReader(Protocol):
    """Sends reads as part of a run: with its account, within its limits, and into its events."""

    async def login(self) -> Login | None: ...

    async def read(
        self,
        harness: Harness,
        inputs: Mapping[str, object],
        login: Login | None = None,
        on_recording: Callable[[Recording], None] | None = None,
    ) -> Trial: ...


@dataclass(frozen=True)
class RepairRequest:
    """What repair needs of the run that made a read."""

    run_id: str
    workspace_id: str
    capability_id: str
    revision: int | None
    harness: Harness
    inputs: Mapping[str, object]
    reader: SiteReader
    record_event: Callable[[str, Json], None]

    @property
    def example_inputs(self) -> Mapping[str, object]:
        return {**self.harness.defaults, **self.harness.examples}


@dataclass(kw_only=True)
class _RepairTask(LearningTask):
    replaces: Capability
    demonstration: Demonstrated
    learner: Learner
    run_id: str

    async def review(self, revision: Revision) -> Revision:
        if revision.lifecycle != "validated" or self.replaces.harness.answer.file != revision.harness.answer.file:
            raise Problem("proof_failed", "What the browser did could not be proved.")
        await self._require_the_same_task(revision.harness)
        return replace(
            revision,
            was_signed_in=self.replaces.was_signed_in,
            notes=[f"Repaired in {self.run_id}, after the site had changed.", *revision.notes],
            trace_id=await self.learner.traces.add(self.caller.workspace_id, self.demonstration.gzipped_trace),
        )

    async def merge(self, old: Harness, new: Harness) -> Harness:
        """Keep the teacher's actions, which say more of how each element is found than a replay of them does."""
        new = with_inputs_of(old, new)
        return new.model_copy(update={"metadata": old.metadata, "repair": None if new.is_rendered else old.repair})

    async def _require_the_same_task(self, new: Harness) -> None:
        """Refuse what a page teaches that has loaded only in part, or that now says "gone"."""
        old = self.replaces.harness
        if old.answer.outputs and new.answer.outputs:  # the example's record has been found again, whole
            _require_own_values(old.answer.outputs, new.answer.outputs)
            return
        old_fields, new_fields = _result_fields(old), _result_fields(new)
        keeps_most_fields = len(old_fields & new_fields) > len(old_fields) / 2
        if keeps_most_fields and new_fields < old_fields:
            lost = excerpt(", ".join(sorted(old_fields - new_fields)))
            raise Problem("proof_failed", f"What the site gives now lacks {lost}. To go without, teach the task again.")
        has_lost_a_wait = any(each.until for each in old.operations) and not any(each.until for each in new.operations)
        if keeps_most_fields and signature(new) != signature(old) and not has_lost_a_wait:
            return
        if old_fields and not keeps_most_fields and old.outcome[0].expects_data and new.outcome[0].expects_data:
            raise Problem("proof_failed", "What the site gives now has other fields. Teach the task again.")
        if old_fields and not new_fields:
            raise Problem("proof_failed", "What the site gives now is only text, with no fields. Teach the task again.")
        if not await self._page_is_as_taught():
            raise Problem("proof_failed", "The example's page no longer shows what it did. Teach the task again.")

    async def _page_is_as_taught(self) -> bool:
        if not self.replaces.trace_id:
            return False
        trace = await self.learner.traces.get(self.caller.workspace_id, self.replaces.trace_id)
        return await self.learner.pipeline.workers.run(shows_the_same, trace, self.demonstration.result)


class Repairer:
    def __init__(self, catalog: Catalog, learner: Learner, vault: Vault, node: ClusterNode) -> None:
        self._catalog = catalog
        self._learner = learner
        self._vault = vault
        self._node = node
        self._failed_at: dict[str, float] = {}
        node.on("repair_failed", self._pause)

    async def successor(self, request: RepairRequest, trial: Trial) -> Capability | None:
        """Return the revision to run instead, if `trial` shows that the site has changed and one could be had."""
        if request.harness.repair is None:
            return None
        # A site that no longer knows a parameter may find nothing for any input.
        if not (trial.code in _MAY_BE_A_CHANGE or (trial.is_empty and not trial.problem)):
            return None
        if trial.last_response and trial.last_response.is_malformed:  # a fault of the site's, and no new design
            return None
        workspace_id, capability_id = request.workspace_id, request.capability_id
        revision_key = f"{workspace_id} {capability_id} {request.revision}"
        if self._is_paused(revision_key):
            return None
        if request.inputs != request.example_inputs and not await _example_fails(request):
            return None
        async with self._node.lock(f"repair {workspace_id} {capability_id}"):
            current = await self._catalog.get(workspace_id, capability_id)
            if current.revision != request.revision:
                return None if current.harness.writes else current
            if current.source is not None or self._is_paused(revision_key):
                return None
            try:
                task = await self._demonstrate(request, current)
                revision = await self._learner.pipeline.prove(task)
            except Problem as problem:
                await self._pause(revision_key)
                await self._node.announce("repair_failed", revision_key)
                reason = f"The tool's own example finds nothing or fails too, and no repair worked. {problem.message}"
                request.record_event("DecisionRecorded", {"reason": reason})
                return None
            if (await self._catalog.get(workspace_id, capability_id)).revision != current.revision:
                return None  # someone has changed it meanwhile
            repaired = (await self._learner.pipeline.keep(task, revision)).capability
        request.record_event("CandidateCompiled", {"capabilityId": repaired.id, "harnessRevision": repaired.revision})
        reason = f"The site had changed, so the task was done in the browser, and revision {repaired.revision} learned."
        request.record_event("DecisionRecorded", {"reason": reason})
        return repaired

    async def _pause(self, revision_key: str) -> None:
        self._failed_at[revision_key] = time.monotonic()

    def _is_paused(self, revision_key: str) -> bool:
        return revision_key in self._failed_at and time.monotonic() < self._failed_at[revision_key] + _PAUSE_SECONDS

    async def _demonstrate(self, request: RepairRequest, old: Capability) -> _RepairTask:
        """Do the task in the browser with the example. The caller's inputs may find nothing, and so teach nothing."""
        recordings: list[Recording] = []
        try:
            login = await request.reader.login()
            in_browser = _repair_harness(request.harness)
            trial = await request.reader.read(in_browser, request.example_inputs, login, recordings.append)
        except SignInRequired as required:
            raise Problem("login_required", required.situation) from None
        if trial.problem:
            raise trial.problem
        _require_the_same_status(request, recordings[-1])
        teaching = Teaching(inputs=old.harness.examples, outputs=teaching_of(old).outputs, effect="read")
        if old.harness.answer.outputs and not teaching.outputs:
            raise Problem("proof_failed", "Its outputs have no `example` to find them again by.")
        account = await signed_in_with(login, old.harness, self._vault)
        demonstration = await self._learner.pipeline.compile_demonstration(recordings[-1], teaching, account)
        if isinstance(demonstration.compiled, Problem):
            raise demonstration.compiled
        return _RepairTask(
            # The browser has sent only what the harness permits, so the caller's own rights do not come into it.
            caller=Caller(request.workspace_id, request.run_id),
            drafts=demonstration.compiled.drafts,
            compile=self._learner.pipeline.compiler_of(recordings[-1], replace(teaching.lesson, account=account)),
            login=login,
            replaces=old,
            demonstration=demonstration,
            learner=self._learner,
            run_id=request.run_id,
        )


async def _example_fails(request: RepairRequest) -> bool:
    trial = await request.reader.read(request.harness, request.example_inputs)
    return trial.code in _MAY_BE_A_CHANGE or (trial.is_empty and trial.code not in NOT_ASKED)


def _require_the_same_status(request: RepairRequest, recording: Recording) -> None:
    """A site may be asked in a new way. What it says of work that is done stays, or a failure would become the norm."""
    harness, scope = request.harness, Scope(request.example_inputs, str)
    awaited = [each for operation in harness.operations if operation.until for each in operation.until.conditions]
    said = [check for check in harness.outcome if not (check.each or check.has_second_opinion)]
    readers = [Reader(each.response) for each in recording.exchanges if each.response]
    for status in (each for each in (*awaited, *said) if each.json_path and isinstance(each.equals, str | int)):
        stating = [reader for reader in readers if reader.read(status)]
        if stating and not any(reader.holds(status, scope) for reader in stating):
            now = excerpt(as_text(stating[-1].read(status)), 60)
            raise Problem("proof_failed", f"In the browser too, the site says {now} where it said {status.equals!r}.")


def _require_own_values(old: Outputs, new: Outputs) -> None:
    """A value that has left the rows may still stand elsewhere on the page, by chance."""
    for name, output in new.fields.items():
        was = old.fields[name]
        if new.each and output.source and not output.key and (was.key or not was.source):
            raise Problem(
                "proof_failed", f"The rows no longer have {name}. To go without, give the tool other outputs."
            )


def _result_fields(harness: Harness) -> set[str]:
    """The names of the result's fields, at any depth."""
    answer = harness.answer
    names = set(answer.items.fields if answer.items else ())
    for path, _ in leaves(answer.json_schema):
        names.update(str(name) for key, name in pairwise(path) if key == "properties")
    return names - {"items"}


def _repair_harness(harness: Harness) -> Harness:
    """A harness whose only operation is the teacher's actions in the browser."""
    assert harness.repair is not None
    sign_in = harness.sign_in and SignIn(origin=harness.sign_in.origin, page=harness.sign_in.page, in_browser=True)
    return harness.model_copy(
        update={
            "operations": (harness.repair,),
            "outcome": (Check(source=harness.repair.id, format="html"),),
            "sign_in": sign_in,
            "bindings": {},
            "guards": (),
            "result": None,
            "repair": None,
        }
    )
