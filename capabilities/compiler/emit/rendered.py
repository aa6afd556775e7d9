"""Drafts that run in a browser, for a task whose input never reaches a request or is signed by a script."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.by_example.lesson_outputs import outputs_of_a_write, proposal_for, with_asked_rows
from capabilities.compiler.checks.evidence import Evidence, Sample
from capabilities.compiler.checks.outcome import kind_checks, with_outcome
from capabilities.compiler.checks.write_checks import checks_showing
from capabilities.compiler.checks.written import Written
from capabilities.compiler.draft import Draft
from capabilities.compiler.emit.actions import address_of, permits_for, visit_of
from capabilities.compiler.emit.drafts import finish_draft, redactor_for
from capabilities.compiler.emit.naming import metadata_for
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.matching.slots import slots_for
from capabilities.compiler.matching.spellings import template
from capabilities.compiler.outputs.results import learn_result
from capabilities.effects.classification import is_plain_read
from capabilities.harness.model import API_VERSION, Action, Harness, Operation
from capabilities.harness.values import slots_in
from capabilities.recording.model import ENTERING, Exchange
from capabilities.replay.error_responses import detect_error
from capabilities.web.messages import Request
from capabilities.web.urls import identity

_WHY = "in a browser, which takes seconds: plain HTTP cannot repeat what the page's scripts did."
WRITES_IN_A_BROWSER = f"It writes {_WHY}"


def reading_visit(graph: Graph) -> Operation | None:
    """The recorded actions as a read. It is the last draft, and repairs the others."""
    if not (visit := visit_of(graph)):
        return None
    own = [step for step in graph.steps if not step.is_before_sign_in]
    # A page may renew its token by a POST. With no password in it, that signs nobody in.
    reads = [s for s in own if s.effect in ("read", "sign_in") or (s.inputs and graph.is_repeatable(s))]
    return visit.model_copy(update={"permits": permits_for(reads, graph.recording)})


def goes_over_a_socket(graph: Graph) -> bool:
    sent = (each.request.body.decode(errors="replace") for each in graph.recording.exchanges if each.kind == "socket")
    return any(template(message, graph.inputs) for message in sent)


def draft_rendered_read(graph: Graph, visit: Operation) -> Draft | None:
    if (page := _last_page(graph)) is None:
        return None
    graph = with_asked_rows(graph, [page.response])
    inputs, result, typed = graph.inputs, learn_result(visit.id, page, graph), _typed_in(visit)
    clicked = slots_in([[each.name, each.within] for each in visit.actions])
    carriers = {name: "search" if name in typed else "" for name in inputs if name not in clicked}
    titles = frozenset(name for name in clicked if name in typed or " " in as_text(inputs[name]))
    others = tuple(Sample(other.inputs, other.recording.page) for other in graph.others if other.recording.page)
    evidence = Evidence(
        result, Sample(inputs, page.response), carriers, typed, titles, True, is_rendered=True, other_examples=others
    )
    harness, check_notes = with_outcome(_harness(visit, page, graph, operations=(visit,), result=result), evidence)
    reads = [step for step in graph.steps if step.is_task_read and not step.embedded]
    draft = finish_draft(harness, graph, chain=[page], goal=page, reads=reads, shown_by=page, notes=[f"It runs {_WHY}"])
    outputs = proposal_for(harness, [{visit.id: page.response}], graph, redactor_for(harness, draft.access, graph))
    return replace(draft, evidence=evidence, check_notes=check_notes, outputs=outputs)


def draft_rendered_write(graph: Graph, writes: Sequence[Step]) -> Draft | None:
    """The first page is opened to show that the session is alive, and the last one, if it can be, to confirm."""
    visit, page, recording = visit_of(graph), _last_page(graph), graph.recording
    # The browser would let a write that looks like a read pass, and nothing would count it.
    if visit is None or page is None or any(is_plain_read(write.request) for write in writes):
        return None
    reads = [step for step in graph.steps if step.is_task_read and not step.role]
    looking = visit.model_copy(update={"permits": permits_for(reads, recording)})
    operations = [
        looking.model_copy(update={"id": "start", "actions": visit.actions[:1]}),
        visit.model_copy(update={"effect": "write", "permits": permits_for([*writes, *reads], recording)}),
    ]
    checks, typed = kind_checks("start", page.response), _typed_in(visit)
    showing = checks_showing(Written(graph.inputs, typed), page.response, None)
    confirming = (each for each in showing if slots_in(each) & typed and each[0].appears == "new")
    can_be_opened = any(each.url and identity(each.url) == identity(page.response.url) for each in recording.actions)
    check_notes = []
    if can_be_opened and (found := next(confirming, None)):
        again = Action(action="goto", value=address_of(page.response.url, graph.inputs))
        operations.append(looking.model_copy(update={"id": "confirm", "actions": (again,)}))
        checks += [check.model_copy(update={"source": "confirm"}) for check in found]
    else:
        check_notes.append(
            "No page that can be opened again shows the write, so every run will end as outcome_unknown."
        )
    harness = _harness(visit, page, graph, operations=tuple(operations), outcome=tuple(checks))
    draft = finish_draft(
        harness, graph, chain=[page], goal=page, reads=reads, shown_by=None, notes=[WRITES_IN_A_BROWSER]
    )
    shown = None if check_notes else page.response
    outputs = outputs_of_a_write(harness, shown, graph, redactor_for(harness, draft.access, graph))
    return replace(draft, check_notes=check_notes, write_was_unseen=bool(check_notes), outputs=outputs)


def _typed_in(visit: Operation) -> frozenset[str]:
    return frozenset(slots_in([[each.value if each.action in ENTERING else "", each.reply] for each in visit.actions]))


def _harness(visit: Operation, page: Step, graph: Graph, **parts: object) -> Harness:
    shared = {"metadata": metadata_for(page, graph), "slots": slots_for(graph.inputs, [visit])}
    return Harness.model_validate({"api_version": API_VERSION, "kind": "Capability", **shared, **parts})


def _last_page(graph: Graph) -> Step | None:
    """The page as it ended, if that is an answer."""
    page, loads = graph.recording.page, [step for step in graph.steps if step.is_top_page]
    if page is None or not loads or loads[-1].response.status >= 400 or detect_error(page, graph.inputs.values()):
        return None
    headers = tuple(each for each in loads[-1].hops[-1].request.headers if each[0] in ("cookie", "authorization"))
    last = Exchange(graph.recording.exchanges[-1].at, "document", Request("GET", page.url, headers), page)
    return new_step(len(graph.steps), [last], effect="read")
