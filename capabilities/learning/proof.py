"""Prove a draft against the live site, in a few polite requests, and sharpen its checks with what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from capabilities.accounts.runner import AccountCall
from capabilities.compiler.assembly import without_unused_bindings
from capabilities.compiler.draft import Draft, signed_by_a_script
from capabilities.compiler.evidence import Evidence, Sample, nonsense_like
from capabilities.compiler.outcome import ignores_inputs, with_outcome
from capabilities.errors import Problem
from capabilities.harness.inline_slots import without_paging
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import opening_of, sources_of
from capabilities.harness.values import SESSION, bindings_in, secrets_in, slots_in
from capabilities.registry.capability import Revision
from capabilities.replay.browser_fallback import BrowserFallback, was_blocked
from capabilities.replay.execution import Execution
from capabilities.replay.trials import NOT_ANSWERED, NOT_ASKED, Trial, run_trial
from capabilities.web.messages import Transport
from vault.site_session import ACCOUNT_ID, SiteSession

_MOST_PROBES = 4
# A stranger who gets one of these for the example may get an answer for other inputs.
_NO_REFUSAL = ("not_found", "wrong_answer", "unexpected_response")


@dataclass(frozen=True)
class Executions:
    """`call` and `session` are for a tool that signs in."""

    send: Transport
    call: AccountCall | None
    session: SiteSession

    def __call__(self, harness: Harness, inputs: Mapping[str, object], is_anonymous: bool = False) -> Execution:
        if self.call is None or harness.sign_in is None:
            return Execution(harness, inputs, self.send)
        call = replace(self.call, harness=harness, send=self.send)
        return call.execution(self.session, inputs, is_anonymous=is_anonymous)


def unproved(drafts: Sequence[Draft], why: str) -> Revision:
    draft = drafts[-1] if drafts[0].is_signed else drafts[0]
    if draft.is_signed:
        raise signed_by_a_script(draft.computed)
    harness = without_paging(draft.harness) if draft.has_guessed_paging else draft.harness
    notes = [f"Not proved against the site: {why}", *draft.notes, *draft.check_notes]
    return Revision(harness, "candidate", notes, draft.dropped)


async def prove(drafts: list[Draft], send: Transport, call: AccountCall | None, session: SiteSession) -> Revision:
    """Another response is tried only if the likelier one ignores the inputs, and the browser if none will do."""
    execution, failure = Executions(send, call, session), None
    for draft in drafts:
        if draft.evidence is None:
            return await _prove_opening(draft, execution)
        if failure and not draft.harness.is_rendered:
            continue
        example = await run_trial(execution(draft.harness, draft.harness.examples))
        if example.problem and example.code in NOT_ASKED and not failure:
            return unproved(drafts[drafts.index(draft) :], example.problem.message)
        if was_blocked(example, draft.harness) and not (drafts[-1].harness.is_rendered or draft.is_signed):
            execution = replace(execution, send=BrowserFallback(send))
            relayed = await run_trial(execution(draft.harness, draft.harness.examples))
            example = example if relayed.code in NOT_ASKED else relayed
        try:
            if verdict := await _prove_read(draft, example, execution):
                return verdict
        except Problem as problem:
            failure = failure or problem
    advice = "Try an example that finds something and is not the default. If it was one, the page filters by itself."
    raise failure or Problem("typed_input_unused", f"The site gives the same answer whatever the inputs are. {advice}")


async def _prove_read(draft: Draft, example: Trial, execution: Executions) -> Revision | None:
    """None if the answer does not depend on the inputs."""
    harness, evidence, notes = draft.harness, draft.evidence, list[str]()
    assert evidence is not None
    if example.problem and draft.is_signed:
        raise signed_by_a_script(draft.computed)
    if example.problem or not example.answer:
        cause = f"The example did not work in a clean session: {example.problem}"
        raise Problem(example.code if example.code != "not_found" else "proof_failed", cause)
    if harness.sign_in:
        harness, notes = await _against_a_stranger(draft, harness, example, execution)
    is_relayed = isinstance(execution.send, BrowserFallback)
    if is_relayed:
        notes.append("The site turns other clients away, so each run may need the browser.")
    elif not harness.is_rendered:
        harness, trim_notes = await _trimmed(harness, draft.choices, example.fingerprint, execution)
        notes += trim_notes
    if harness.answer.file or harness.is_rendered:  # a recording seldom has the file, or the page as it is replayed
        evidence = replace(evidence, example=Sample(evidence.example.inputs, example.answer))
    if evidence.is_surely_read:
        evidence = await _probed(harness, evidence, execution)
    if draft.computed and _rejects_other_inputs(evidence, draft.is_signed):
        raise signed_by_a_script(draft.computed)
    if ignores_inputs(evidence):
        return None
    harness, check_notes = with_outcome(harness, evidence)
    if draft.has_guessed_paging and not await _turns_the_page(harness, execution):
        harness = without_paging(harness)
    proved = "Proved: the example works " + ("signed in." if harness.sign_in else "in a clean session.")
    return Revision(harness, "validated", [proved, *draft.notes, *notes, *check_notes], draft.dropped)


def _rejects_other_inputs(evidence: Evidence, is_signed: bool) -> bool:
    if is_signed and not evidence.is_surely_read:
        return True  # nothing else may be sent to find out
    return any(page.status in (401, 403) or (is_signed and page.status != 404) for page in evidence.error_pages)


async def _turns_the_page(harness: Harness, execution: Executions) -> bool:
    assert harness.answer.paging is not None
    trial = await run_trial(execution(harness, {**harness.examples, harness.answer.paging.count.slot: 2}))
    return trial.result.get("pagesRead") == 2


async def _prove_opening(draft: Draft, execution: Executions) -> Revision:
    """A write is never sent, so the tool stays a candidate until its first run."""
    harness, opening, notes = draft.harness, opening_of(draft.harness), list[str]()
    said = "Learning sends no write, so the first run will be its first test."
    example = await run_trial(execution(opening, opening.examples)) if opening else None
    if example and example.problem:
        said += f" The reads before it did not work for the example, which may be used up: {example.problem.message}"
    elif example and opening and opening.sign_in:
        harness, notes = await _against_a_stranger(draft, opening, example, execution)
    return Revision(harness, "candidate", [said, *draft.check_notes, *notes, *draft.notes], draft.dropped)


async def _against_a_stranger(
    draft: Draft, reads: Harness, own: Trial, execution: Executions
) -> tuple[Harness, list[str]]:
    """How a lapsed session will show, going by what the example's reads give with no session."""
    harness, wanted = draft.harness, draft.harness.sign_in
    assert wanted is not None
    strangers = await run_trial(execution(reads, harness.examples, is_anonymous=True))
    if strangers.code in NOT_ANSWERED:
        return harness, []
    if strangers.problem and (wanted.shows or strangers.code not in _NO_REFUSAL):
        return _signing_in(harness, anonymous_view=False), []
    harness = _signing_in(harness, shows=None, anonymous_view=True)
    notes = ["The site answers strangers too, so each answer is compared with a stranger's."]
    for witness in draft.access.witnesses:
        if await _tells_strangers_apart(_signing_in(harness, witness=witness).of_witness(), execution):
            return _signing_in(harness, witness=witness), notes
    is_personal = harness.writes or harness.secrets & {"username", "email", SESSION + ACCOUNT_ID}
    if strangers.outcome == own.outcome and not is_personal:
        advice = "If other inputs need the login, teach it again with one of those."
        return draft.other_form, [
            f"The example gives the same answer without the login, so the tool uses none. {advice}"
        ]
    return harness, notes


def _signing_in(harness: Harness, **changes: object) -> Harness:
    return harness.model_copy(update={"sign_in": harness.sign_in and harness.sign_in.model_copy(update=changes)})


async def _tells_strangers_apart(witness: Harness | None, execution: Executions) -> bool:
    assert witness is not None
    own, first, second = [await run_trial(execution(witness, {}, is_anonymous)) for is_anonymous in (False, True, True)]
    return not own.problem and first.code not in NOT_ASKED and own.outcome != first.outcome == second.outcome


def _without_headers(harness: Harness) -> Harness:
    kept = ("accept", "content-type")
    picks = {name for name, binding in harness.bindings.items() if not binding.secret}

    def is_direct(value: object) -> bool:
        # A cookie from the demonstration may stand in for it now, but nothing would renew that cookie.
        return "basic" in secrets_in(value)

    operations = tuple(
        op.model_copy(
            update={
                "headers": {
                    n: v
                    for n, v in op.headers.items()
                    if n in kept or slots_in(v) or bindings_in(v) & picks or is_direct(v)
                }
            }
        )
        for op in harness.operations
    )
    return without_unused_bindings(harness.model_copy(update={"operations": operations}))


def _without_warm_up(harness: Harness, choices: frozenset[str]) -> Harness:
    """Operations that nothing reads from. One that carries an input makes a choice, and stays."""
    if any(binding.cookie for binding in harness.bindings.values()) and harness.sign_in:
        return harness  # this session has the cookie, but the next one may get it only from such a page
    read = {part.source for part in (harness.answer, *harness.answer.also.values())}
    read |= {binding.source or "" for binding in harness.bindings.values()}
    operations = tuple(op for op in harness.operations if op.id in read | choices or slots_in(op) or bindings_in(op))
    return harness.model_copy(update={"operations": operations})


def _without_lone_picks(harness: Harness) -> Harness:
    """A parameter from a list that had one entry, such as a saved view. For other inputs it may have none, or many."""
    lone = {name for name, binding in harness.bindings.items() if binding.each and not binding.where}

    def lighter(operation: Operation) -> Operation:
        query = {name: value for name, value in operation.query.items() if not bindings_in(value) & lone}
        return operation.model_copy(update={"query": query}) if slots_in(query) or bindings_in(query) else operation

    changed = without_unused_bindings(
        harness.model_copy(update={"operations": tuple(map(lighter, harness.operations))})
    )
    freed = {b.source for b in harness.bindings.values()} - {b.source for b in changed.bindings.values()}
    freed -= {part.source for part in (harness.answer, *harness.answer.also.values())}
    return without_unused_bindings(
        changed.model_copy(update={"operations": tuple(op for op in changed.operations if op.id not in freed)})
    )


async def _trimmed(
    harness: Harness, choices: frozenset[str], expected: str, execution: Executions
) -> tuple[Harness, list[str]]:
    """Something is needless only if the very same answer comes back without it."""
    if (direct := _without_lone_picks(harness)) != harness and not lint(direct):
        harness = direct if (await run_trial(execution(direct, harness.examples))).fingerprint == expected else harness
    tried = [harness]
    bare = _without_headers(harness)
    for lighter in (_without_warm_up(bare, choices), _without_warm_up(harness, choices), bare):
        if lighter not in tried:
            tried.append(lighter)
            if (await run_trial(execution(lighter, harness.examples))).fingerprint == expected:
                dropped = len(harness.operations) - len(lighter.operations)
                return lighter, [
                    f"Dropped {dropped} of the kept requests: the answer is the same without."
                ] if dropped else []
    return harness, []


async def _probed(harness: Harness, evidence: Evidence, execution: Executions) -> Evidence:
    """How the site answers an input that it cannot know."""
    answer = harness.answer.model_copy(update={"also": {}, "paging": None, "empty_when": ()})
    extras = {part.source for part in harness.answer.also.values()}
    extras -= sources_of(harness, [op for op in harness.operations if op.id not in extras])
    alone = tuple(op for op in harness.operations if op.id not in extras)
    format_only = harness.model_copy(update={"operations": alone, "outcome": harness.outcome[:1], "result": answer})
    accepted, error_pages = {}, []
    for name, example in [e for e in evidence.example.inputs.items() if not isinstance(e[1], bool)][:_MOST_PROBES]:
        inputs = {**harness.examples, name: nonsense_like(example)}
        trial = await run_trial(execution(format_only, inputs))
        if trial.answer and trial.problem:
            error_pages.append(trial.answer)
        elif trial.answer:
            accepted[name] = Sample(inputs, trial.answer)
    return replace(evidence, accepted=accepted, error_pages=tuple(error_pages))
