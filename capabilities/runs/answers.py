"""Answers to a waiting run, and what they change in it. Nothing here touches a store or a site."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from capabilities.basics import Arguments, Caller, Json, digest_of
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
    idempotency_key: str | None = Field(
        default=None, min_length=1, max_length=200, description="With a repeated key, nothing is answered again."
    )

    @property
    def mark(self) -> Json:
        """What the run's events keep of these answers, so that a repeat is known."""
        if not self.idempotency_key:
            return {}
        given = digest_of(self.answers, [each.model_dump() for each in self.responses])
        return {"idempotencyKey": self.idempotency_key, "answersDigest": given}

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
    mark: Json = field(default_factory=dict)

    @property
    def is_change(self) -> bool:
        """Whether it clears or replaces an earlier answer."""
        requirement = self.requirement
        return requirement.state == "answered" and (self.action == "clear" or self.value != requirement.value)


def is_repeat(run: Run, answers: Answers) -> bool:
    """Whether the run has taken these answers before, under their idempotency key."""
    key = answers.idempotency_key
    earlier = [event.payload for event in run.events if key and "answersDigest" in event.payload]
    digests = {payload["answersDigest"] for payload in earlier if payload["idempotencyKey"] == key}
    if digests and digests != {answers.mark["answersDigest"]}:
        raise Problem("idempotency_conflict", "That idempotencyKey came with other answers before. Use a new one.")
    return bool(digests)


def check_answers(run: Run, answers: Answers, caller: Caller) -> list[CheckedAnswer]:
    """Check all the answers before any is applied, so that a refusal changes nothing."""
    if is_repeat(run, answers):
        raise StaleRevision(f"It has taken the answers with that idempotencyKey, and is {run.status}.")
    if not run.open_requirements or answers.expected_state_revision not in (None, run.state_revision):
        raise StaleRevision(f"It is {run.status}, at stateRevision {run.state_revision}.")
    given = [_by_id(run, each) for each in answers.responses]
    given += [_by_name(run, name, value) for name, value in answers.answers.items()]
    if not given:
        if run.open_requirements[0].kind != "authentication":
            raise Problem("invalid_request", f"Give `answers` or `responses`. {_waiting_for(run)}")
        given = [CheckedAnswer(run.open_requirements[0])]
    if len({answer.requirement.id for answer in given}) < len(given):
        raise Problem("invalid_request", "A requirement is answered twice. Answer each once.")
    for answer in given:
        _check_authority(run, answer, caller)
    checked = [
        replace(answer, value=answer.requirement.check(answer.value)) if answer.action == "accept" else answer
        for answer in given
    ]
    changed = [answer.requirement for answer in checked if answer.is_change]
    for answer in checked:
        if answer.action == "accept" and any(_depends_on(answer.requirement, each) for each in changed):
            cause = f'"{answer.requirement.answer_field}" rests on what is being changed.'
            raise Problem("invalid_request", f"{cause} Send the change alone, and the run will ask again.")
    return [replace(answer, mark=answers.mark) for answer in checked]


def apply(run: Run, answers: list[CheckedAnswer], actor: str, expiration: int) -> None:
    """Put the answers into the run, which goes on once nothing is open. `expiration` is for what is opened again."""
    known = len(run.events)
    _put_in(run, answers, actor, expiration)
    if len(run.events) > known:
        run.events[known].payload.update(answers[0].mark)


def _put_in(run: Run, answers: list[CheckedAnswer], actor: str, expiration: int) -> None:
    if declined := [answer.requirement for answer in answers if answer.action == "decline"]:
        run.close(declined[0], "declined", actor)
        run.move_to("cancelled")
        return
    for answer in answers:
        if answer.is_change:
            _reopen(run, answer, actor, expiration)
    for answer in answers:
        requirement = answer.requirement
        if answer.action != "accept" or requirement.state != "open":
            continue
        if requirement.about in ("capability", "slot", "binding", "unexplained"):
            requirement.value = answer.value
        # A second answer to the same revision has lost a race, and must not pass for a change of mind.
        requirement.revision += 1
        run.close(requirement, "answered", actor)
    if all(each.state != "open" for each in run.requirements):
        run.move_to("working")
    elif len(run.events) > run.stored.events:
        run.state_revision += 1


def _reopen(run: Run, change: CheckedAnswer, actor: str, expiration: int) -> None:
    requirement = change.requirement
    requirement.state, requirement.value, requirement.expiration = "open", None, expiration
    if change.action == "clear":
        requirement.revision += 1
    _invalidate(run, requirement)
    issued = {"requirementId": requirement.id, "kind": requirement.kind, "revision": requirement.revision}
    run.record("RequirementIssued", issued, actor)


def _invalidate(run: Run, changed: Requirement) -> None:
    """Withdraw the bindings and requirements that depend on an answer that has changed."""
    live = [each for each in run.requirements if each.state in ("open", "answered")]
    dependants = [each for each in live if _depends_on(each, changed)]
    in_use = {event.payload["binding"] for event in run.events if event.type == "BindingResolved"}
    in_use |= {each.name for each in dependants}
    for name in changed.feeds:
        if name in in_use:
            run.record("BindingInvalidated", {"binding": name, "because": changed.answer_field})
    for each in dependants:
        run.close(each, "superseded", "server")


def _depends_on(requirement: Requirement, changed: Requirement) -> bool:
    return requirement.about == "write" or (requirement.about == "binding" and requirement.name in changed.feeds)


def _answerable(run: Run) -> list[Requirement]:
    """The open requirements and, until something has been written, the answers that can still be changed."""
    if run.journal.has_begun:
        return run.open_requirements
    given = [each for each in run.requirements if each.state == "answered" and each.about in ("slot", "binding")]
    return run.open_requirements + given


def _by_id(run: Run, answer: Answer) -> CheckedAnswer:
    requirement = next((each for each in _answerable(run) if each.id == answer.requirement_id), None)
    if requirement is None or answer.expected_revision not in (None, requirement.revision):
        raise StaleRevision(_waiting_for(run))
    if answer.values.keys() - {requirement.answer_field}:
        if requirement.kind == "authentication":
            requirement.check(answer.values)
        raise Problem(
            "invalid_request", f'Give the value for {requirement.id} under the name "{requirement.answer_field}".'
        )
    return _checked(requirement, answer.action, answer.values.get(requirement.answer_field, answer.value))


def _by_name(run: Run, name: str, value: object) -> CheckedAnswer:
    requirement = next((each for each in _answerable(run) if each.answer_field == name), None)
    if requirement is None:
        if run.open_requirements[0].kind == "authentication":
            run.open_requirements[0].check({name: value})
        if name in run.inputs:
            raise Problem(
                "invalid_request", f"The run began with {name[:80]!r}. To change it, cancel the run and begin anew."
            )
        raise Problem("invalid_request", f"The run has not asked for {name[:80]!r}. {_waiting_for(run)}")
    if requirement.kind == "approval" and value is None:
        raise Problem("invalid_request", 'Give "approval" as true or false.')
    return _checked(requirement, "accept", value)


def _checked(requirement: Requirement, action: AnswerAction, value: object) -> CheckedAnswer:
    if requirement.kind == "approval" and value in (False, "false"):
        return CheckedAnswer(requirement, "decline")
    return CheckedAnswer(requirement, action, value)


def may_answer_for(run: Run, requirement: Requirement, caller: Caller) -> bool:
    may_write = run.journal.effects or requirement.about in ("capability", "write")
    return not may_write or caller.may_act_for(run.principal_id)


def _check_authority(run: Run, answer: CheckedAnswer, caller: Caller) -> None:
    if answer.requirement.is_owners and answer.action != "decline" and not caller.is_owner:
        raise Problem("forbidden", f"Only the server's owner can answer this, at {answer.requirement.url}.")
    if not may_answer_for(run, answer.requirement, caller):
        raise Problem("forbidden", "This key may not write by itself, so it cannot answer for another key's write.")


def _waiting_for(run: Run) -> str:
    listed = (f'"{each.answer_field}" ({each.id}, revision {each.revision})' for each in run.open_requirements)
    return f"It is waiting for {', '.join(listed)}."
