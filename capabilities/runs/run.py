"""A run, its events, and how it is shown to callers."""

from dataclasses import dataclass, field

from capabilities import __version__
from capabilities.basics import Json, new_id, now_ms
from capabilities.errors import Problem
from capabilities.runs.request import RunRequest
from capabilities.runs.requirements import Requirement, State
from capabilities.runs.selection import select
from capabilities.runs.states import TRANSITIONS, IllegalMove, Status

_PHASES = {"accepted": "routing", "working": "executing", "input_required": "waiting"}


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
    status: Status = "accepted"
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

    @property
    def open_requirement(self) -> Requirement | None:
        return next((each for each in self.requirements if each.state == "open" and each.expiration > now_ms()), None)

    @property
    def account_refs(self) -> list[str]:
        """A login that was named in an answer takes the place of those in the request."""
        return [each.account for each in self.requirements if each.account][-1:] or self.request.account_refs

    def require(self, requirement: Requirement) -> None:
        self.requirements.append(requirement)
        self.record("RequirementIssued", {"requirementId": requirement.id, "kind": requirement.kind})
        self.move_to("input_required")

    def settle(self, requirement: Requirement, state: State, actor: str) -> None:
        requirement.state = state
        self.record("RequirementAnswered", {"requirementId": requirement.id, "state": state}, actor)

    @property
    def is_finished(self) -> bool:
        return not TRANSITIONS[self.status]

    def record(self, kind: str, payload: Json, actor: str = "server") -> None:
        self.events.append(Event(len(self.events) + 1, kind, now_ms(), actor, __version__, payload))

    def move_to(self, status: Status, result: Json | None = None, problem: Problem | None = None) -> None:
        if status not in TRANSITIONS[self.status]:
            raise IllegalMove(f"{self.id} cannot go from {self.status} to {status}")
        self.status, self.result = status, result
        self.error = {"code": problem.code, "message": problem.message} if problem else None
        self.state_revision += 1
        if self.is_finished:
            self.record("RunFinalized", {"status": status} | ({"code": problem.code} if problem else {}))

    def describe_events(self) -> list[Json]:
        whose = {"runId": self.id, "workspaceId": self.workspace_id}
        return [{"eventId": f"{self.id}.{event.seq}", **whose, **vars(event)} for event in self.events]

    def describe(self, selection: list[str] | None = None, *, with_events: bool = True) -> Json:
        is_verified = self.status == "succeeded"
        evidence = (event for event in self.events if event.type == "OutcomeVerified")
        view: Json = {
            "runId": self.id,
            "workspaceId": self.workspace_id,
            "principalId": self.principal_id,
            "status": self.status,
            "phase": _PHASES.get(self.status, "finished"),
            "stateRevision": self.state_revision,
            "requirements": [each.describe() for each in self.requirements],
            "result": self.result,
            "error": self.error,
            "knownEffects": [],
            "cost": {
                "calls": self.calls,
                "browserMs": sum(event.payload.get("browserMs", 0) for event in self.events),
                "inference": 0,
            },
            "verified": is_verified,
            "evidenceRefs": [f"{self.id}.{event.seq}" for event in evidence],
            "routingExplanation": [
                event.payload["reason"] for event in self.events if event.type == "DecisionRecorded"
            ],
            "createdAt": self.created_at,
            "durationMs": self.duration_ms,
            "events": self.describe_events() if with_events else [],
        }
        if self.capability_id:
            view |= {"capabilityId": self.capability_id, "harnessRevision": self.harness_revision, "via": "http"}
        if (asked := self.open_requirement) and asked.url:
            view["signIn"] = {
                "url": asked.url,
                "requestId": asked.id,
                "origin": asked.login_origin,
                "message": asked.reason,
            }
        if selection and is_verified and self.result is not None:
            view["result"], unmatched = select(self.result, selection)
            if unmatched:
                view["warning"] = f"select found nothing at {'; '.join(unmatched[:5])}."
        return view
