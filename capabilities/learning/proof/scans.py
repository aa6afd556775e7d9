"""The experiment on a list that an input picks from: how to look through all of it, by its pages or its search."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import parse_qsl, urlencode, urlsplit

from capabilities.codecs.tree import as_text
from capabilities.compiler.matching.search_forms import searches_on
from capabilities.compiler.outputs.next_links import is_a_later_page
from capabilities.compiler.outputs.page_fields import constants_of, name_at, unsent_fields
from capabilities.compiler.outputs.scans import picked_rows, scan_for
from capabilities.effects.classification import SEARCH_FIELDS, classify
from capabilities.effects.links import is_command
from capabilities.effects.request_facts import RequestFacts
from capabilities.errors import Problem
from capabilities.harness.model import Harness, ListSearch, Operation, Scan
from capabilities.harness.values import SlotValue, slots_in
from capabilities.learning.proof.list_probe import FirstPage, ListFindings, ListProbe, up_to
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.bindings import has_match
from capabilities.replay.page_walk import is_round
from capabilities.replay.reader import Reader
from capabilities.replay.rows import Rows
from capabilities.replay.scans import searching
from capabilities.web.urls import without_query

_QUESTION = "How is a record found that is not on its list's first page?"
_MOST_SEARCHES = 3  # each is a request
_USUAL_NAMES = ("q", "search")
ScriptNames = Mapping[str, Sequence[str]]


async def learn_picks(proof: ReadProof) -> None:
    if not proof.trials.uses_browser:
        proof.harness = await with_scans(proof.harness, proof.harness, proof.trials, proof.draft.script_names)


async def with_scans(harness: Harness, reads: Harness, trials: TrialRunner, names: ScriptNames) -> Harness:
    """Give each list that an input picks from a scan. `reads` is the harness, or the reads that open its write."""
    for operation in reads.operations:
        each = picked_rows(operation, harness.bindings.values())
        if each is None or (not harness.writes and operation.id == harness.answer.source):
            continue
        if scan := await learn_scan(reads, operation.id, each, trials, names.get(operation.id, ())):
            scan = scan if harness.writes else scan.model_copy(update={"until": "match"})
            harness, reads = _with_scan(harness, operation.id, scan), _with_scan(reads, operation.id, scan)
    return harness


def _with_scan(harness: Harness, operation_id: str, scan: Scan) -> Harness:
    """A read of the same list that confirms a write has to look as far, or it would miss the record that was picked."""

    def request(operation: Operation) -> object:
        return operation.model_dump(include={"method", "url", "path", "query", "json_body", "form", "embedded"})

    own = next(request(op) for op in harness.operations if op.id == operation_id)
    confirming = {check.source for check in harness.outcome if check.appears and check.each}
    scanned = {operation_id} | {op.id for op in harness.operations if op.id in confirming and request(op) == own}
    operations = (op.model_copy(update={"scan": scan}) if op.id in scanned else op for op in harness.operations)
    return harness.model_copy(update={"operations": tuple(operations)})


async def learn_scan(
    reads: Harness, operation_id: str, each: str, trials: TrialRunner, names: Sequence[str] = ()
) -> Scan | None:
    """Find out how to read all rows at `each` of one operation. `reads` has no write, and is run with its examples."""
    operation = next(op for op in reads.operations if op.id == operation_id)
    trials.log.begin(_QUESTION)
    probe = ListProbe(up_to(reads, operation), Rows.of_each(each), trials, False, names)
    example = await probe.first_page(reads.examples)
    if example and example.execution:
        request = example.execution.request_for(operation)
        probe.is_surely_read = classify(RequestFacts.of(request)) == "read"
        known = operation.scan or scan_for(example.response, each, operation)
        proposed = known.paging if known else None
        if (found := await probe.learn(example, proposed)) and not is_a_later_page(example.response, found.paging):
            search = await _find_search(probe, found) if probe.is_surely_read else None
            told = found.summary + (" The site's search finds a record too." if search else "")
            (trials.log.passed if found.paging or search else trials.log.untested)(_QUESTION, told)
            paging = found.paging or (None if found.is_refuted else proposed)
            return Scan(each=each, paging=paging, search=search, end=found.end)
    trials.log.untested(_QUESTION, "The list could not be read from its first row for the example.")
    return None


async def _find_search(probe: ListProbe, found: ListFindings) -> ListSearch | None:
    """A search that gives the list's last record, among fewer rows, in the list's own form."""
    operation, first = probe.operation, found.longest
    bindings = [each for each in probe.harness.bindings.values() if each.source == operation.id]
    picks = [each for each in bindings if each.where and slots_in(each.where)]
    slots = slots_in([each.where for each in picks])
    if len(slots) != 1 or slots & slots_in(operation) or first.execution is None or len(first.rows) < 2:
        return None
    slot, pick = SlotValue(slot=slots.pop()), picks[0]
    inputs = dict(first.inputs)
    if pick.where and slot in pick.where.comparisons.values():
        last = Reader(found.walk.pages[-1] if found.walk else first.response)
        labels = (as_text(last.read(pick.where, item)) for item in reversed(last.items(pick.each or "")))
        inputs[slot.slot] = next(filter(None, labels), inputs.get(slot.slot))
    may_guess = found.paging is not None or is_round(len(first.rows))
    for search in list(dict.fromkeys(_searches(operation, first, slot, probe.names, may_guess)))[:_MOST_SEARCHES]:
        operations = (*probe.harness.operations[:-1], searching(operation, search))
        trial = await probe.trials.run(probe.harness.model_copy(update={"operations": operations}), inputs)
        if trial.problem or trial.answer is None or trial.execution is None:
            continue
        scope = trial.execution.scope
        is_narrowed = probe.place.read(trial.answer) != first.rows
        if is_narrowed and has_match(pick, Reader(trial.answer), scope, is_exact=False):
            try:
                for name, binding in probe.harness.bindings.items():
                    if binding.source == operation.id and binding not in picks:
                        scope.bind(name)
            except Problem:
                continue  # the hits' page lacks a token that the list's has
            return search
    return None


def _searches(
    operation: Operation, first: FirstPage, slot: SlotValue, names: Sequence[str], may_guess: bool
) -> Iterator[ListSearch]:
    """From the page's forms, the request's empty fields, and the names in the site's scripts."""
    for form in searches_on(first.response) if operation.method == "GET" else ():
        address, (name, *_) = form.key[0], form.key[1] or ("",)
        if name and address == without_query(first.response.url) and isinstance(operation.url, str):
            yield ListSearch(field=("query", name), value=slot)
        if name and not slots_in(operation):
            fixed = urlencode([pair for pair in parse_qsl(urlsplit(form.template).query) if pair[0] != name])
            yield ListSearch(url=f"{address}?{fixed}".rstrip("?"), field=("query", name), value=slot)
    if first.response.has_data and isinstance(operation.url, str):
        empty = [where for where, value in constants_of(operation).items() if value in (None, "")]
        places = [*empty, *unsent_fields(operation, [*names, *(_USUAL_NAMES if may_guess else ())])]
        for where in sorted(places, key=lambda where: name_at(where) not in SEARCH_FIELDS):
            is_apt = name_at(where) in SEARCH_FIELDS or (may_guess and where in empty)
            if is_apt and not is_command(str(where[-1])):
                yield ListSearch(field=where, value=slot)
