"""Drop the headers, parameters and requests without which the site gives the very same answer."""

from capabilities.compiler.emit.assembly import without_unused_bindings
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import sources_of
from capabilities.harness.values import bindings_in, secrets_in, slots_in
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.web.fields import ORDINARY_HEADERS

_QUESTION = "Does the site need every header and request?"


async def drop_needless_parts(proof: ReadProof) -> None:
    """Keep the lightest harness that has the same answers. The operations that make a choice stay."""
    if proof.trials.uses_browser:
        proof.notes.append("The site turns other clients away, so each run may need the browser.")
    if proof.trials.uses_browser or proof.harness.is_rendered:
        return
    direct = _without_lone_picks(proof.harness)
    if direct != proof.harness and not lint(direct) and await proof.gives_the_same(direct):
        proof.harness = direct
    harness, choices = proof.harness, proof.draft.choices
    tried, bare = [harness], _without_headers(harness)
    for lighter in (_without_warm_up(bare, choices), _without_warm_up(harness, choices), bare):
        if lighter in tried:
            continue
        tried.append(lighter)
        if await proof.gives_the_same(lighter):
            if dropped := len(harness.operations) - len(lighter.operations):
                proof.notes.append(f"Dropped {dropped} of the kept requests: the answer is the same without.")
            proof.harness = lighter
            proof.trials.log.passed(_QUESTION, "No: some were left out, and the answer stayed the same.")
            return
    if len(tried) > 1:
        proof.trials.log.passed(_QUESTION, "Yes, or its answer changes by itself, so all are kept.")


def _with_operations(harness: Harness, operations: list[Operation]) -> Harness:
    return harness.model_copy(update={"operations": tuple(operations)})


def _answer_sources(harness: Harness) -> set[str]:
    return {part.source for part in (harness.answer, *harness.answer.also.values())}


def _binding_sources(harness: Harness) -> set[str]:
    return {binding.source for binding in harness.bindings.values() if binding.source}


def _without_headers(harness: Harness) -> Harness:
    picks = {name for name, binding in harness.bindings.items() if not binding.secret}

    def is_needed(name: str, value: object) -> bool:
        # A cookie from the demonstration may stand in for Basic now, but nothing would renew that cookie.
        is_basic = "basic" in secrets_in(value)
        return bool(name in ORDINARY_HEADERS or slots_in(value) or bindings_in(value) & picks or is_basic)

    operations = []
    for operation in harness.operations:
        headers = {name: value for name, value in operation.headers.items() if is_needed(name, value)}
        operations.append(operation.model_copy(update={"headers": headers}))
    return without_unused_bindings(_with_operations(harness, operations))


def _without_warm_up(harness: Harness, choices: frozenset[str]) -> Harness:
    """Drop the operations that nothing reads from. One that carries an input makes a choice, and stays."""
    if harness.sign_in and any(binding.cookie for binding in harness.bindings.values()):
        return harness  # this session has the cookie, but the next one may get it only from such a page
    needed = _answer_sources(harness) | _binding_sources(harness) | choices
    operations = [op for op in harness.operations if op.id in needed or slots_in(op) or bindings_in(op)]
    return _with_operations(harness, operations)


def _without_lone_picks(harness: Harness) -> Harness:
    """Drop a parameter from a list of one entry, such as a saved view. For other inputs it may have none, or many."""
    lone = {name for name, binding in harness.bindings.items() if binding.each and not binding.where}

    def lighter(operation: Operation) -> Operation:
        query = {name: value for name, value in operation.query.items() if not bindings_in(value) & lone}
        return operation.model_copy(update={"query": query}) if slots_in(query) or bindings_in(query) else operation

    changed = without_unused_bindings(_with_operations(harness, [lighter(op) for op in harness.operations]))
    unread = _binding_sources(harness) - _binding_sources(changed) - _answer_sources(harness)
    return without_unused_bindings(_with_operations(changed, [op for op in changed.operations if op.id not in unread]))


def without_unread_parts(harness: Harness) -> Harness:
    """Drop the further responses that no output comes from, unless an input or another request needs them."""
    spec = harness.answer
    assert spec.outputs is not None
    unread = {part.source for part in spec.also.values()} - spec.outputs.sources - {spec.source}
    unread -= {op.id for op in harness.operations if op.until}
    unread -= sources_of(harness, [op for op in harness.operations if op.id not in unread])
    parts = {
        "operations": tuple(op for op in harness.operations if op.id not in unread),
        "outcome": tuple(check for check in harness.outcome if check.source not in unread),
        "guards": tuple(guard for guard in harness.guards if guard.before not in unread),
        "result": spec.model_copy(
            update={"also": {n: part for n, part in spec.also.items() if part.source not in unread}}
        ),
    }
    lighter = without_unused_bindings(harness.model_copy(update=parts))
    return harness if lint(lighter) else lighter
