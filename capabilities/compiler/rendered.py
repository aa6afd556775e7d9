"""Drafts that run in a browser, for a task whose input never reaches a request or is signed by a script."""

from collections.abc import Sequence
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.actions import address_of, permits_for, visit_of
from capabilities.compiler.assembly import learn_result, slots_for
from capabilities.compiler.draft import Draft
from capabilities.compiler.effects import is_plain_read
from capabilities.compiler.evidence import Evidence, Sample
from capabilities.compiler.outcome import kind_checks, with_outcome
from capabilities.compiler.records import find_items, rows_selector
from capabilities.compiler.signs import Sought, signs_in
from capabilities.compiler.spotting import Inputs, template
from capabilities.compiler.steps import Step
from capabilities.compiler.task import Task
from capabilities.compiler.tracing import is_repeatable
from capabilities.harness.model import API_VERSION, Action, Harness, Operation
from capabilities.harness.values import slots_in
from capabilities.recording.model import Exchange, Recording
from capabilities.replay.error_responses import detect_error
from capabilities.replay.reader import visible_text
from capabilities.web.messages import Request
from capabilities.web.page import label_of
from capabilities.web.text import contains, words
from capabilities.web.urls import identity


def reading_visit(task: Task, inputs: Inputs) -> Operation | None:
    visit = visit_of(task.recording, inputs, task.signed_in_at)
    taught_as_read = task.lesson.effect == "read"
    # A page may renew its token by a POST. With no password in it, that signs nobody in.
    reads = [
        step for step in task.steps if not step.is_signed_out
        and (is_repeatable(step, taught_as_read and bool(step.inputs)) or step.effect == "sign_in")
    ]  # fmt: skip
    return visit and visit.model_copy(update={"permits": permits_for(reads, task.recording)})


def goes_over_a_socket(recording: Recording, inputs: Inputs) -> bool:
    sent = (each.request.body.decode(errors="replace") for each in recording.exchanges if each.kind == "socket")
    return any(template(message, inputs) for message in sent)


def leaves_the_list_unexplained(draft: Draft, recording: Recording) -> bool:
    """The page ended on a list of matches, and the chosen responses hold little of it."""
    if draft.evidence is None or recording.page is None or draft.harness.answer.also or draft.harness.answer.file:
        return False
    page, examples = recording.page.page, [as_text(each) for each in draft.harness.examples.values()]
    items = find_items(page, examples)
    rows = [label_of(row) for row in page.content.css(rows_selector(items))] if items else []
    if len(rows) < 2 or not any(all(contains(row, each) for row in rows) for each in examples):
        return False
    listed = set(words(" ".join(rows))) - set(words(" ".join(examples)))
    return len(listed.intersection(words(visible_text(draft.evidence.example.response)))) * 8 < len(listed)


def _last_page(task: Task, inputs: Inputs) -> Step | None:
    """The page as it ended, if that is an answer."""
    page, loads = task.recording.page, [step for step in task.steps if step.is_top_page]
    if page is None or not loads or loads[-1].response.status >= 400 or detect_error(page, inputs.values()):
        return None
    headers = tuple(each for each in loads[-1].hops[-1].request.headers if each[0] in ("cookie", "authorization"))
    last = Exchange(task.recording.exchanges[-1].at, "document", Request("GET", page.url, headers), page)
    return Step(len(task.steps), [last], effect="read")


def draft_rendered_read(task: Task, inputs: Inputs, visit: Operation) -> Draft | None:
    if (page := _last_page(task, inputs)) is None:
        return None
    result = learn_result(visit.id, page, inputs)
    harness = Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=task.metadata(page, "Read"),
        slots=slots_for(inputs, [visit]),
        operations=(visit,),
        result=result,
    )
    typed = frozenset(slots_in([each.value for each in visit.actions if each.action in ("fill", "select")]))
    clicked = frozenset(slots_in([[each.name, each.within] for each in visit.actions]))
    carriers = {name: "" if name not in typed else "search" for name in inputs if name not in clicked}
    titles = frozenset(name for name in clicked if name in typed or " " in as_text(inputs[name]))
    evidence = Evidence(result, Sample(inputs, page.response), carriers, typed, titles, True, is_rendered=True)
    harness, check_notes = with_outcome(harness, evidence)
    notes = ["It runs in a browser, which takes seconds: plain HTTP cannot repeat what the page's scripts did."]
    reads = [step for step in task.steps if step.effect == "read" and not (step.is_signed_out or step.embedded)]
    return replace(task.with_access(harness, [page], page, reads, notes), evidence=evidence, check_notes=check_notes)


def draft_rendered_write(task: Task, inputs: Inputs, writes: Sequence[Step]) -> Draft | None:
    """The first page is opened to show that the session is alive, and the last one, if it can be, to confirm."""
    visit, page = visit_of(task.recording, inputs, task.signed_in_at), _last_page(task, inputs)
    # The browser would let a write that looks like a read pass, and nothing would count it.
    if visit is None or page is None or any(is_plain_read(write.request) for write in writes):
        return None
    reads = [step for step in task.steps if step.effect == "read" and not (step.is_signed_out or step.role)]
    looking = visit.model_copy(update={"permits": permits_for(reads, task.recording)})
    operations = [
        looking.model_copy(update={"id": "start", "actions": visit.actions[:1]}),
        visit.model_copy(update={"effect": "write", "permits": permits_for([*writes, *reads], task.recording)}),
    ]
    checks = kind_checks("start", page.response)
    written = frozenset(slots_in([each.value for each in visit.actions if each.action in ("fill", "select")]))
    signs = (each for each in signs_in(page.response, None, Sought(inputs, written)) if slots_in(each) & written)
    is_known = any(each.url and identity(each.url) == identity(page.response.url) for each in task.recording.actions)
    check_notes = ["No page that can be opened again shows the write, so every run will end as outcome_unknown."]
    if is_known and (found := next((each for each in signs if each[0].appears == "new"), None)):
        again = Action(action="goto", value=address_of(page.response.url, inputs))
        operations.append(looking.model_copy(update={"id": "confirm", "actions": (again,)}))
        checks += [check.model_copy(update={"source": "confirm"}) for check in found]
        check_notes = []
    harness = Harness(
        api_version=API_VERSION,
        kind="Capability",
        metadata=task.metadata(page, "Write to"),
        slots=slots_for(inputs, [visit]),
        operations=tuple(operations),
        outcome=tuple(checks),
    )
    notes = ["It writes in a browser, which takes seconds: plain HTTP cannot repeat what the page's scripts did."]
    draft = task.with_access(harness, [page], page, reads, notes)
    return replace(draft, check_notes=check_notes, write_was_unseen=bool(check_notes))
