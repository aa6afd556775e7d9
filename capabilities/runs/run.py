"""A run, its events, and how it is shown to callers."""

from dataclasses import dataclass, field
from typing import Any

from capabilities import __version__
from capabilities.basics import Caller, Json, Parent, new_id, now_ms
from capabilities.errors import Problem
from capabilities.harness.selection import select
from capabilities.registry.capability import Capability
from capabilities.replay.execution import LIST_PROGRESS
from capabilities.replay.journal import Journal
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement, RequirementState, RequirementSubject
from capabilities.runs.states import FINAL, IN_PROGRESS, TRANSITIONS, UNFINISHED, IllegalMove, RunStatus

_PHASES = {"accepted": "routing", "working": "executing", "input_required": "waiting", "outcome_unknown": "reconciling"}


@dataclass(frozen=True)
class StoredVersion:
    """How much of a run has been stored."""

    revision: int = 0
    events: int = 0


@dataclass(frozen=True)
class Event:
    seq: int
    type: str
    at: int
    actor: str
    build: str
    payload: Json


@dataclass
class Run:
    workspace_id: str
    principal_id: str
    request: RunRequest
    id: str = field(default_factory=lambda: new_id("run"))
    status: RunStatus = "accepted"
    state_revision: int = 0
    capability_id: str | None = None
    harness_revision: int | None = None
    result: Json | None = None
    error: Json | None = None
    calls: int = 0
    duration_ms: float | None = None
    created_at: int = field(default_factory=now_ms)
    events: list[Event] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    journal: Journal = field(default_factory=Journal)
    is_cancelled: bool = False
    due_at: int | None = None
    """When the server must act on it unasked: to end a wait, or to read the site again."""
    is_claimed: bool = False
    """This node is advancing it, so no other may."""
    progress: Json | None = None
    """How far a long list has come. Only the node that reads it knows."""
    stored: StoredVersion = field(default_factory=StoredVersion)

    @property
    def has_a_row(self) -> bool:
        return self.stored.events > 0

    @property
    def pinned_revision(self) -> tuple[str, str, int]:
        """The workspace, capability id and revision by which the catalogue finds the run's harness."""
        return self.workspace_id, self.capability_id or "", self.harness_revision or 0

    @property
    def open_requirements(self) -> list[Requirement]:
        """What the run waits for. Once one of these has expired, none can be answered."""
        found = [each for each in self.requirements if each.state == "open"]
        return found if all(each.expiration > now_ms() for each in found) else []

    @property
    def sign_in_requirement(self) -> Requirement | None:
        return next((each for each in self.open_requirements if each.is_sign_in), None)

    @property
    def account_refs(self) -> list[str]:
        """The logins to choose from: that of a write that has begun, one named in an answer, or the request's."""
        if self.journal.has_begun and self.journal.account:
            return [self.journal.account]
        answered = [each.account for each in self.requirements if each.account]
        return answered[-1:] or self.request.account_refs

    @property
    def allowed_site(self) -> str | None:
        """The only site that the run's key may reach, if it is limited to one."""
        return next((event.payload.get("site") for event in self.events if event.type == "RunAccepted"), None)

    @property
    def by_job(self) -> str | None:
        """The agent's job that began it."""
        return next((event.payload.get("byJob") for event in self.events if event.type == "RunAccepted"), None)

    @property
    def parent(self) -> Parent | None:
        stored = self.events[0].payload.get("parent") if self.events else None
        return Parent(**stored) if stored else None

    @property
    def is_dry_run(self) -> bool:
        return bool(self.parent and self.parent.is_dry_run)

    @property
    def steps(self) -> list[Json]:
        """For a workflow: what each step has come to."""
        reports = (each["step"] for each in self._payloads("DecisionRecorded") if "step" in each)
        latest = {report["id"]: report for report in reports}.values()
        # A step that asked something has gone on, or ended, with the run.
        return [each | {"status": self.status} if each["status"] == "input_required" else each for each in latest]

    @property
    def workflow_job(self) -> str | None:
        """For a workflow: a name for it with these inputs. Runs that share it go on from each other's writes."""
        return next((e.payload["job"] for e in reversed(self.events) if "job" in e.payload), None)

    @property
    def stopped_at(self) -> str | None:
        """For a workflow: the run of a step that it has last had to wait for, or that left it in doubt."""
        return next((e.payload["stoppedAt"] for e in reversed(self.events) if "stoppedAt" in e.payload), None)

    @property
    def has_been_held_up(self) -> bool:
        """Whether it has ever waited for an answer, or been in doubt."""
        return bool(self.requirements) or any(e["status"] == "outcome_unknown" for e in self._payloads("RunFinalized"))

    @property
    def handed_to(self) -> str | None:
        """The agent's job that was given its task."""
        return next((event.payload["jobId"] for event in self.events if "jobId" in event.payload), None)

    @property
    def is_verified(self) -> bool:
        return self.status == "succeeded" and any(event.type == "OutcomeVerified" for event in self.events)

    @property
    def has_outputs(self) -> bool:
        return any(pinned.get("hasOutputs") for pinned in self._payloads("PackagePinned")[-1:])

    @property
    def via(self) -> str:
        return "rendered" if self._payloads("CaptureRecorded") else "http"

    @property
    def passthrough(self) -> Json | None:
        """What a rendered run costs, at the price when it ran. One that was not verified costs nothing."""
        captures = self._payloads("CaptureRecorded")
        return captures[0].get("price") if captures and self.is_verified else None

    @property
    def inputs(self) -> Json:
        """The inputs from the task's words, from the request, and from answers. The later outweigh the earlier."""
        inputs: Json = dict(next((event.payload["inputs"] for event in self.events if "inputs" in event.payload), {}))
        if not self.handed_to:  # the agent was told what the request gave, and chose the names itself
            for name, value in self.request.input.items():
                if value is not None or name not in inputs:
                    inputs[name] = value
        return inputs | self.answers("slot")

    @property
    def blocks_the_same_write(self) -> bool:
        """Whether another run of the same write must wait for this one, or be refused."""
        return self.status in IN_PROGRESS or (self.status not in FINAL and self.journal.has_begun)

    def answers(self, about: RequirementSubject) -> dict[str, Any]:
        return {each.name: each.value for each in self.requirements if (each.about, each.state) == (about, "answered")}

    def record(self, kind: str, payload: Json, actor: str = "server") -> None:
        self.events.append(Event(len(self.events) + 1, kind, now_ms(), actor, __version__, payload))

    def observe(self, kind: str, payload: Json) -> None:
        if kind == LIST_PROGRESS:
            self.progress = {name: value for name, value in payload.items() if isinstance(value, int)}
        else:
            self.record(kind, payload)

    def record_decision(self, reason: str, actor: str = "server", **details: object) -> None:
        """Record a choice of the server's, which callers read in `routingExplanation`."""
        self.record("DecisionRecorded", {"reason": reason, **details}, actor)

    def pin(self, capability: Capability) -> None:
        self.capability_id, self.harness_revision = capability.id, capability.revision
        self.journal = Journal.for_harness(capability.harness)
        pinned: Json = {"capabilityId": capability.id, "harnessRevision": capability.revision}
        self.record("PackagePinned", pinned | ({"hasOutputs": True} if capability.harness.answer.outputs else {}))

    def require(self, *requirements: Requirement) -> None:
        """Make the run wait for these answers."""
        for asked in requirements:
            for earlier in self.requirements:
                if asked.name and (earlier.about, earlier.name, earlier.state) == (asked.about, asked.name, "answered"):
                    self.close(earlier, "superseded", "server")
            self.requirements.append(asked)
            self.record("RequirementIssued", {"requirementId": asked.id, "kind": asked.kind, "revision": 1})
        self.move_to("input_required")
        self.due_at = min(asked.expiration for asked in requirements)

    def close(self, requirement: Requirement, state: RequirementState, actor: str) -> None:
        requirement.state = state
        self.record("RequirementAnswered", {"requirementId": requirement.id, "state": state}, actor)

    def expire_if_late(self) -> None:
        first = min((each for each in self.requirements if each.state == "open"), key=lambda each: each.expiration)
        self.due_at = first.expiration
        if first.expiration <= now_ms():
            self.move_to(
                "expired", problem=Problem("timeout", f"Nobody answered in time. {first.situation} Run the tool again.")
            )

    def succeed(self, result: Json, checks: int) -> None:
        self.record("OutcomeVerified", {"checks": checks})
        self.move_to("succeeded", result)

    def declare(self, *, has_landed: bool, actor: str) -> None:
        """Settle the write in doubt on someone's word, which verifies nothing."""
        effect = self.journal.doubted
        if self.status != "outcome_unknown" or effect is None:
            raise IllegalMove(f"{self.id} is not in doubt")
        word = "landed" if has_landed else "not_landed"
        self.record_decision(f"The write was declared {word}. No read has shown that.", actor)
        if not has_landed:
            effect.state, effect.is_acknowledged = "rejected", False
            self.move_to("failed", problem=Problem("not_landed", "The write did not land, so it can be sent again."))
            return
        self.journal.confirm()
        if effect is self.journal.effects[-1]:
            self.move_to("succeeded", {})
        else:
            self.move_to("failed", problem=Problem("interrupted", "The writes after the one in doubt were never sent."))

    def move_to(self, status: RunStatus, result: Json | None = None, problem: Problem | None = None) -> None:
        """Change the status. A write in doubt allows only `outcome_unknown`, and success needs all confirmed."""
        effects = self.journal.effects
        is_in_doubt = self.journal.doubted is not None
        is_unconfirmed = status == "succeeded" and any(effect.state != "confirmed" for effect in effects)
        if status not in TRANSITIONS[self.status] or is_unconfirmed or is_in_doubt != (status == "outcome_unknown"):
            raise IllegalMove(f"{self.id} cannot go from {self.status} to {status}")
        self.status, self.result, self.due_at = status, result, None
        self.error = {"code": problem.code, "message": problem.message} if problem else None
        self.state_revision += 1
        sent = [effect.request for effect in effects if effect.may_have_landed]
        if self.error and status in FINAL and sent:
            self.error["message"] += f" (Sent before that, and not undone: {', '.join(sent)})"
        if status in UNFINISHED:
            return
        for requirement in self.requirements:
            if requirement.state == "open":
                self.close(requirement, "expired" if status == "expired" else "superseded", "server")
        self.record("RunFinalized", {"status": status} | ({"code": problem.code} if problem else {}))

    def describe_events(self) -> list[Json]:
        owner = {"runId": self.id, "workspaceId": self.workspace_id}
        return [{"eventId": f"{self.id}.{event.seq}", **owner, **vars(event)} for event in self.events]

    def describe(self, viewer: Caller | None, selection: list[str] | None = None, *, with_events: bool = True) -> Json:
        """Without a viewer, it has nothing that any key of the workspace may not see."""
        evidence = (event for event in self.events if event.type == "OutcomeVerified")
        view: Json = {
            "runId": self.id,
            "workspaceId": self.workspace_id,
            "principalId": self.principal_id,
            "status": self.status,
            "phase": _PHASES.get(self.status, "finished"),
            "stateRevision": self.state_revision,
            "requirements": [each.describe(viewer, self.principal_id) for each in self.requirements],
            "result": self.result,
            "error": self.error,
            "knownEffects": [effect.describe() for effect in self.journal.effects],
            "cost": {
                "calls": self.calls,
                "browserMs": sum(event.payload.get("browserMs", 0) for event in self.events),
                "inference": sum(event.payload.get("tokens", 0) for event in self.events),
                **({"passthrough": price} if (price := self.passthrough) else {}),
            },
            "verified": self.is_verified,
            "evidenceRefs": [f"{self.id}.{event.seq}" for event in evidence],
            "routingExplanation": [decision["reason"] for decision in self._payloads("DecisionRecorded")],
            "createdAt": self.created_at,
            "durationMs": self.duration_ms,
            "events": self.describe_events() if with_events else [],
        }
        if self.capability_id:
            view |= {"capabilityId": self.capability_id, "harnessRevision": self.harness_revision, "via": self.via}
        for made in self._payloads("CandidateCompiled"):
            view["candidateSkill"] = {"id": made["capabilityId"], "lifecycle": made.get("lifecycle", "validated")}
        if self.progress and self.status == "working":
            view["progress"] = self.progress
        if parent := self.parent:
            view["partOf"] = parent.id
        if steps := self.steps:
            view["steps"] = steps
        if job_id := self.handed_to:
            view["jobId"] = job_id
        if self.request.interaction_mode != "interactive":
            view["interactionMode"] = self.request.interaction_mode
        if asked := self.sign_in_requirement:
            view["signIn"] = {
                "url": asked.url_for(viewer, self.principal_id),
                "requestId": asked.id,
                "origin": asked.login_origin,
                "message": asked.reason,
            }
        if selection and self.status == "succeeded" and self.result:
            view["result"], unmatched = select(self.result, selection)
            if unmatched:
                view["warning"] = f"select found nothing at {'; '.join(unmatched[:5])}."
        return view

    def _payloads(self, event_type: str) -> list[Json]:
        return [event.payload for event in self.events if event.type == event_type]
