"""Find the requests that did a task's writing, among those that a page sends on the side."""

import re
from collections.abc import Mapping, Sequence

from capabilities import lexicon
from capabilities.compiler.graph.counterparts import is_in_every_recording
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.graph.write_responses import assess, was_rejected
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.select.goals import name_examples, no_request_body
from capabilities.effects.classification import says
from capabilities.errors import Problem
from capabilities.harness.values import slots_in
from capabilities.web.fields import is_password
from capabilities.web.text import words

_PREVIEWING = lexicon.word_set("effects.previewing")
_HOUSEKEEPING = _PREVIEWING | lexicon.word_set("effects.housekeeping")
_HEARTBEAT = lexicon.word_set("effects.heartbeat")
_CONTINUING = re.compile(lexicon.alternatives("effects.continuing"), re.IGNORECASE)


def writes_the_task(graph: Graph) -> bool:
    """Whether the task is a write, for a teacher who has not said. A request in doubt counts as one."""
    mutations = [step for step in graph.steps if step.is_mutation and not step.change_sign]
    for step in (step for step in mutations if not _is_about(step, _HOUSEKEEPING)):
        if any(not is_short(graph.inputs[name]) for name in step.inputs) or (step.is_document and not graph.inputs):
            return True
    reads_them_all = any(step.effect == "read" and graph.depends_on_all_inputs(step) for step in graph.steps)
    return not reads_them_all and any(map(graph.depends_on_all_inputs, mutations))


def select_writes(graph: Graph) -> tuple[list[int], dict[int, str]]:
    """The numbers of the writes to keep, in order, and why each of the others is dropped."""
    sent = [step for step in graph.steps if step.is_mutation]
    dropped = {
        step: "another recording of the task lacks it" for step in sent if not is_in_every_recording(step, graph)
    }
    dropped |= {step: "the site turned it down" for step in sent if was_rejected(step, graph.before(step))}
    dropped |= {step: "it only says that the page is open" for step in sent if is_a_heartbeat(step)}
    dropped |= {step: "the page sent it while it was being left" for step in sent if _was_cut_off(step, sent)}
    dropped |= {step: "the form was sent again without it" for step in sent if step.is_superseded}
    dropped |= {step: "nothing shows that it is part of the write" for step in sent if _is_only_suspect(step, sent)}
    accepted = [step for step in sent if step not in dropped]
    carriers = [step for step in accepted if step.inputs or not graph.inputs]
    final = [step for step in carriers if not _is_about(step, _PREVIEWING if graph.inputs else _HOUSEKEEPING)]
    # An input that only a draft carries reaches the site in no other way.
    carried = {name for step in final for name in step.inputs}
    kept = [step for step in carriers if step in final or not final or not step.inputs <= carried]
    dropped |= {step: "it is a preview, a check or an autosave" for step in carriers if step not in kept}
    dropped |= {step: "a later request repeats it" for step in kept if any(_repeats(step, other) for other in kept)}
    dropped |= {step: "it only saves the search" for step in kept if _saves_the_search(step, kept[-1], graph)}
    if not (kept := [step for step in kept if step not in dropped]) or _only_its_drafts_landed(kept, sent, graph):
        raise _why_nothing(sent, dropped, graph)
    kept += [step for step in accepted if step not in carriers and _completes(step, kept[0])]
    kept = [step for step in graph.chain(step.number for step in kept) if step.is_mutation]
    _refuse_unlearnable(kept, graph)
    reasons = {step.number: dropped.get(step, "it is not part of the task") for step in sent if step not in kept}
    return [step.number for step in kept], reasons


def _only_its_drafts_landed(kept: Sequence[Step], sent: Sequence[Step], graph: Graph) -> bool:
    """Whether the site turned the submitted form down, and took only what a script had saved of it before."""
    submitted = [step for step in sent if step.is_document and step.inputs]
    if not submitted or any(step.is_document or step.number > submitted[-1].number for step in kept):
        return False
    return was_rejected(submitted[-1], graph.before(submitted[-1]))


def _saves_the_search(step: Step, last: Step, graph: Graph) -> bool:
    """Whether it only holds the words, under the same name, of the search that found the last write's record."""
    chain = graph.chain([last.number])
    if step.is_document or step in chain or step.bindings or not step.inputs < last.inputs:
        return False
    searches = (each for each in chain if each.is_task_read and each.number < step.number)
    asked = {(each.name, each.text) for search in searches for each in search.fields if each.zone == "query"}
    return all((each.name, each.text) in asked for each in step.fields if slots_in(step.values.get(each.where)))


def _completes(step: Step, first: Step) -> bool:
    """Whether a write with no input belongs to the task, as "place the order" does after "add to the basket"."""
    goes_on = step.effect == "write" or step.is_document or bool(_CONTINUING.search(step.request.url))
    return goes_on and step.number > first.number and step.origin == first.origin and not _is_about(step, _HOUSEKEEPING)


def _was_cut_off(step: Step, sent: Sequence[Step]) -> bool:
    """Whether it is a script's unanswered copy of a form that had been submitted, as an autosave's timer may send."""
    if step.is_document or step.response.status:
        return False
    submitted = (each for each in sent if each.is_document and each.was_redirected and each.is_answered)
    return any(_repeats(each, step) for each in submitted)


def _is_only_suspect(step: Step, sent: Sequence[Step]) -> bool:
    """One on the way to the write is kept, since the write may rest on it, as an order does on "add to basket"."""
    if step.change_sign is None or step.effect == "write":
        return False
    later = [each for each in sent if each.number > step.number]
    return step.change_sign.weight == "aside" or all(each.change_sign and each.effect != "write" for each in later)


def is_a_heartbeat(step: Step) -> bool:
    if step.known_effect == "write":
        return False
    fixed = (each.text for each in step.unexplained if each.zone == "path")
    return not slots_in(step.values) and not _HEARTBEAT.isdisjoint(words(" ".join(fixed)))


def _is_about(step: Step, subjects: frozenset[str]) -> bool:
    buttons = (words(each.name)[-1:] for each in step.fields if each.where in step.buttons)
    return step.known_effect != "write" and (says(step, subjects) or any(map(subjects.intersection, buttons)))


def _repeats(earlier: Step, later: Step) -> bool:
    """The same request again is a second try or a second save. With other values, it is a second write."""

    def essence(step: Step) -> object:
        return step.request.method, step.path, step.verbs, step.inputs

    return later.number > earlier.number and essence(earlier) == essence(later) and earlier.number not in later.needs


def _refuse_unlearnable(kept: Sequence[Step], graph: Graph) -> None:
    for step in kept:
        if step.hops[0].lacks_request_body:
            raise no_request_body(step)
        if any(is_password(each, graph.password_names) for each in step.fields if each.zone != "headers"):
            cause = f"{step.label} sends a password, which would stand in clear in every run."
            raise Problem("write_not_supported", f"{cause} Do this task in the browser each time.")
        if step.fault:
            raise Problem("unexplained_choice", step.fault)
    if unused := [name for name in graph.inputs if all(name not in step.inputs for step in kept)]:
        raise _unused(unused, graph)


def _why_nothing(sent: Sequence[Step], dropped: Mapping[Step, str], graph: Graph) -> Problem:
    if cut := next((step for step in sent if step.hops[0].lacks_request_body), None):
        return no_request_body(cut)
    tries = [step for step in dropped if (step.inputs or not graph.inputs) and not is_a_heartbeat(step)]
    if rejected := [step for step in tries if was_rejected(step, graph.before(step))]:
        said = assess(rejected[-1], graph.before(rejected[-1])).said
        return Problem("nothing_learned", f"The site turned {rejected[-1].label} down: {said} Show a try that works.")
    if sent:
        return _unused(list(graph.inputs), graph)
    advice = 'Do the task up to its last click. If it changes nothing, learn it with effect "read".'
    return Problem("nothing_learned", f"No request in the recording changes the site. {advice}")


def _unused(names: Sequence[str], graph: Graph) -> Problem:
    cause = f"No write in the recording depends on {name_examples(names, graph.inputs)}."
    return Problem("typed_input_unused", f"{cause} Give each value as it was used.")
