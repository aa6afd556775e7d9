"""Learn where an edited record can be read whole, and which of its fields the edit or the site itself changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.checks.confirmations import Confirmation
from capabilities.compiler.checks.reads_around import ReadsAround, request_key
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import core_of, id_key_of, is_outside_lists, objects_in
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.sources.kinds.edits.intent import goal_says_add
from capabilities.harness.model import Check, Unchanged
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.reader import Reader
from capabilities.replay.record_fields import Fields, differing, is_added_to, is_among, record_fields
from capabilities.web.messages import Response
from capabilities.web.text import contains, same

_LABELLED_VALUES = "dl, table:has(th + td):not(:has(th + th))"
_MOST_CONTAINERS = 10  # on one page


@dataclass(frozen=True)
class RecordComparison:
    step: Step
    """A read from before the write."""
    check: Check
    compared: int
    """How many fields have to stay as they are."""


def find_comparison(reads: ReadsAround, confirmations: Sequence[Confirmation]) -> RecordComparison | None:
    """The read that shows most of the record. None if the write is no edit, or no read shows it on both sides."""
    if not confirmations or confirmations[0].is_removal:
        return None
    recorded_after = {request_key(step): step.response for step in reads.after if step.is_answered and not step.role}
    found: list[RecordComparison] = []
    for key, step in reads.before.items():
        after = recorded_after.get(key) or reads.answer_now(step)
        if step.is_answered and after and not step.prefill:
            places = [*_own_places(step, reads), *_rows(step, confirmations[0], reads)]
            found += filter(None, (_compared(step, place, after, reads) for place in places))
    return max(found, key=lambda each: (each.compared, each.step in reads.chain), default=None)


def _own_places(step: Step, reads: ReadsAround) -> Iterator[Check]:
    """Where a response that is about one record has that record."""
    response, graph = step.response, reads.graph
    if not step.inputs and any(each.inputs for each in reads.chain if not each.is_mutation):
        return
    if response.has_data:
        with_ids = [path for path, each in objects_in(response.data) if is_outside_lists(path) and id_key_of(each)]
        path, core = core_of(response.data)
        for at in with_ids or ([path] if isinstance(core, dict) and not _holds_records(list(core.values())) else []):
            yield Check(source=step.id, json_path=to_json_path(at))
    for write in reads.writes:
        if write.prefill and write.prefill.source == step.id:
            yield Check(source=step.id, css=write.prefill.css)
    for node in response.css(_LABELLED_VALUES)[:_MOST_CONTAINERS]:
        yield Check(source=step.id, css=graph.selectors.covering([node], response.page.document.root or node))


def _rows(step: Step, confirmation: Confirmation, reads: ReadsAround) -> Iterator[Check]:
    """The row that confirms the write, found by what picked it. In any other list, an edit may move it out of sight."""
    shows = confirmation.checks[0]
    if shows.each and request_key(confirmation.step) == request_key(step):
        known = {each.id for each in reads.graph.steps[: step.number + 1]}
        picks = {name for write in reads.writes for name, each in write.bindings.items() if each.source in known}
        by_id = [each for each in shows.all_of if bindings_in(each) and bindings_in(each) <= picks]
        by_input = [each for each in shows.all_of if slots_in(each) - reads.written.carried]
        yield from (Check(source=step.id, each=shows.each, where=where) for where in (*by_id, *by_input))


def _compared(step: Step, place: Check, now: Response, reads: ReadsAround) -> RecordComparison | None:
    before, after = (record_fields(place, Reader(each), reads.scope) for each in (step.response, now))
    if not before or not after:
        return None
    changed = differing(before, after)
    written = [name for name in after if _holds_an_input(name, after[name], reads)]
    edited = [name for name in changed if name in written or not reads.written.carried]
    # A list of records that gains one has had something created in it, unless the write sent the others too.
    edited = [name for name in edited if not _holds_records([after.get(name)]) or _was_sent(before.get(name), reads)]
    if not edited:
        return None
    added_to = [name for name in edited if name in written and _has_grown(before.get(name), after[name], reads)]
    # An empty list does not show that the write keeps its entries, so a run has to see to that.
    were_empty = (name for name in edited if isinstance(after.get(name), list) and not before.get(name))
    added_to += [name for name in were_empty if name in written and goal_says_add(reads.graph)]
    by_itself = [*changed, *_naming_the_account(after, reads)]
    exempt = [_whole_reference(name, by_itself) for name in (*by_itself, *written) if name not in added_to]
    rule = Unchanged(apart_from=tuple(dict.fromkeys(exempt)), added_to=tuple(added_to))
    compared = [name for name in before if not is_among(name, rule.apart_from)]
    # To open a form again may lock its record, which a form with nothing else to lose is not worth.
    if not compared or (now.is_page and not any(as_text(before[name]) for name in compared if name not in added_to)):
        return None
    return RecordComparison(step, place.model_copy(update={"unchanged": rule}), len(compared))


def _holds_records(values: list[object]) -> bool:
    return any(isinstance(value, list) and any(isinstance(each, dict) for each in value) for value in values)


def _holds_an_input(name: str, value: object, reads: ReadsAround) -> bool:
    for slot in reads.written.carried:
        example = as_text(reads.graph.inputs[slot])
        if name.rpartition(".")[2] in reads.written.keys.get(slot, ()) or same(as_text(value), example):
            return True
        if not is_short(example) and contains(as_text(value), example):
            return True
    return False


def _was_sent(value: object, reads: ReadsAround) -> bool:
    return any(as_text(leaf) in write.sent for _, leaf in leaves(value) if leaf for write in reads.writes)


def _has_grown(old: object, new: object, reads: ReadsAround) -> bool:
    """Whether it has kept what it had, though no input repeats that."""
    given = [reads.graph.inputs[name] for name in reads.written.carried]
    return is_added_to(old, new) and not is_added_to(old, given)


def _naming_the_account(record: Fields, reads: ReadsAround) -> list[str]:
    """A site notes who made the last change. In the demonstration's record, that may have been this account before."""
    own = {value for name, value in (reads.graph.account or {}).items() if name != "password" and not is_short(value)}
    return [name for name, value in record.items() if as_text(value) in own and not _was_sent(value, reads)]


def _whole_reference(name: str, changing: Sequence[str]) -> str:
    """A field that names another record changes as a whole, whatever two such records happen to share."""
    outer = name.rpartition(".")[0]
    siblings = {each.rpartition(".")[2]: True for each in changing if each.rpartition(".")[0] == outer}
    return outer if outer and id_key_of(siblings) else name
