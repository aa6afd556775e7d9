"""Answers to a waiting run, and what they change in it. Nothing here touches a store or a site."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from capabilities.basics import Arguments, Caller
from capabilities.errors import Problem, StaleRevision
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run

AnswerAction = Literal["accept", "decline", "clear"]


class Answer(Arguments):
    requirement_id: str
    expected_revision: int | None = None
    action: AnswerAction = "accept"
    value: Any = Field(default=None, repr=False)
    values: dict[str, Any] = Field(default_factory=dict, repr=False)


class Answers(Arguments):
    answers: dict[str, Any] = Field(
        default_factory=dict,
        repr=False,
        description='Values by each requirement\'s affectedAction. {"approval": true} approves, and false declines.',
    )
    responses: list[Answer] = Field(default_factory=list, max_length=50)
    expected_state_revision: int | None = None

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if self.answers and self.responses:
            raise ValueError("give either `answers` or `responses`")
        return self


@dataclass(frozen=True)
class CheckedAnswer:
    requirement: Requirement
    action: AnswerAction = "accept"
    value: Any = field(default=None, repr=False)

    @property
    def is_change(self) -> bool:
        asked = self.requirement
        return asked.state == "answered" and (self.action == "clear" or self.value != asked.value)


def replies_to(run: Run, answers: Answers, caller: Caller) -> list[CheckedAnswer]:
    """All of them checked, so that a refusal changes nothing."""
    if not run.open_requirements or answers.expected_state_revision not in (None, run.state_revision):
        raise StaleRevision(f"It is {run.status}, at stateRevision {run.state_revision}.")
    replies = [_by_id(run, each) for each in answers.responses] + [_by_name(run, *e) for e in answers.answers.items()]
    if not replies and run.open_requirements[0].kind != "authentication":
        raise Problem("invalid_request", f"Give `answers` or `responses`. {_waiting_for(run)}")
    replies = replies or [CheckedAnswer(run.open_requirements[0])]
    if len({reply.requirement.id for reply in replies}) < len(replies):
        raise Problem("invalid_request", "A requirement is answered twice. Answer each once.")
    for reply in replies:
        _check_authority(run, reply, caller)
    replies = [
        CheckedAnswer(r.requirement, r.action, r.requirement.check(r.value)) if r.action == "accept" else r
        for r in replies
    ]
    changed = [reply.requirement for reply in replies if reply.is_change]
    for reply in replies:
        if reply.action == "accept" and any(_rests_on(reply.requirement, each) for each in changed):
            advice = "Send the change alone, and the run will ask again."
            raise Problem(
                "invalid_request", f'"{reply.requirement.answer_field}" rests on what is being changed. {advice}'
            )
    return replies


def apply(run: Run, replies: list[CheckedAnswer], actor: str, expiration: int) -> None:
    """The run goes on once nothing is open. `expiration` is for what is opened again."""
    if declined := [reply.requirement for reply in replies if reply.action == "decline"]:
        run.close(declined[0], "declined", actor)
        run.move_to("cancelled")
        return
    for reply in (reply for reply in replies if reply.is_change):
        asked = reply.requirement
        asked.state, asked.value, asked.expiration = "open", None, expiration
        asked.revision += reply.action == "clear"
        _invalidate(run, asked)
        run.record(
            "RequirementIssued", {"requirementId": asked.id, "kind": asked.kind, "revision": asked.revision}, actor
        )
    for reply in (reply for reply in replies if reply.action == "accept" and reply.requirement.state == "open"):
        if reply.requirement.about in ("capability", "slot", "binding", "unexplained"):
            reply.requirement.value = reply.value
        # A second answer to the same revision has lost a race, and must not pass for a change of mind.
        reply.requirement.revision += 1
        run.close(reply.requirement, "answered", actor)
    if all(each.state != "open" for each in run.requirements):
        run.move_to("working")
    elif len(run.events) > run.stored.events:
        run.state_revision += 1


def _invalidate(run: Run, changed: Requirement) -> None:
    resolved = {event.payload["binding"] for event in run.events if event.type == "BindingResolved"}
    dependants = [each for each in run.requirements if each.state in ("open", "answered") and _rests_on(each, changed)]
    for name in (name for name in changed.feeds if name in resolved or any(name == d.name for d in dependants)):
        run.record("BindingInvalidated", {"binding": name, "because": changed.answer_field})
    for each in dependants:
        run.close(each, "superseded", "server")


def _rests_on(asked: Requirement, changed: Requirement) -> bool:
    return asked.about == "write" or (asked.about == "binding" and asked.name in changed.feeds)


def _answerable(run: Run) -> list[Requirement]:
    """An answer can be changed until something has been written."""
    given = (each for each in run.requirements if each.state == "answered" and each.about in ("slot", "binding"))
    return [*run.open_requirements, *(() if run.journal.has_begun else given)]


def _by_id(run: Run, answer: Answer) -> CheckedAnswer:
    asked = next((each for each in _answerable(run) if each.id == answer.requirement_id), None)
    if asked is None or answer.expected_revision not in (None, asked.revision):
        raise StaleRevision(_waiting_for(run))
    if answer.values.keys() - {asked.answer_field}:
        if asked.kind == "authentication":
            asked.check(answer.values)
        raise Problem("invalid_request", f'Give the value for {asked.id} under the name "{asked.answer_field}".')
    return _reply(asked, answer.action, answer.values.get(asked.answer_field, answer.value))


def _by_name(run: Run, name: str, value: object) -> CheckedAnswer:
    asked = next((each for each in _answerable(run) if each.answer_field == name), None)
    if asked is None:
        if run.open_requirements[0].kind == "authentication":
            run.open_requirements[0].check({name: value})
        if name in run.inputs:
            raise Problem(
                "invalid_request", f"The run began with {name[:80]!r}. To change it, cancel the run and begin anew."
            )
        raise Problem("invalid_request", f"The run has not asked for {name[:80]!r}. {_waiting_for(run)}")
    if asked.kind == "approval" and value is None:
        raise Problem("invalid_request", 'Give "approval" as true or false.')
    return _reply(asked, "accept", value)


def _reply(asked: Requirement, action: AnswerAction, value: object) -> CheckedAnswer:
    return (
        CheckedAnswer(asked, "decline")
        if asked.kind == "approval" and value in (False, "false")
        else CheckedAnswer(asked, action, value)
    )


def _check_authority(run: Run, reply: CheckedAnswer, caller: Caller) -> None:
    if reply.requirement.is_owners and reply.action != "decline" and not caller.is_owner:
        raise Problem("forbidden", f"Only the server's owner can answer this, at {reply.requirement.url}.")
    may_write = run.journal.effects or reply.requirement.about in ("capability", "write")
    if may_write and caller.is_restricted and caller.principal_id != run.principal_id:
        raise Problem("forbidden", "This key may not write by itself, so it cannot answer for another key's write.")


def _waiting_for(run: Run) -> str:
    listed = (f'"{each.answer_field}" ({each.id}, revision {each.revision})' for each in run.open_requirements)
    return f"It is waiting for {', '.join(listed)}."
