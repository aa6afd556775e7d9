"""Choose the reads to send after the demonstration's write. None may change the site, and they are few."""

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.reads_around import ReadsAround, what_it_asks
from capabilities.compiler.graph.causes import action_behind
from capabilities.compiler.graph.step import Step
from capabilities.effects.classification import is_plain_read
from capabilities.effects.links import may_change_something
from capabilities.harness.values import slots_in
from capabilities.web.text import contains
from capabilities.web.urls import identity

_MOST_SENT = 12


def reads_to_send(reads: ReadsAround) -> list[Step]:
    """Those likeliest to show the write, each request once."""
    last_page = next((step for step in reversed(reads.graph.steps) if step.is_top_page), None)
    after = [step for step in reads.after if step is last_page or _is_apart_from_the_write(step, reads)]
    steps = [*reads.searches, *reads.addresses, *filter(_may_show_records, (*after, *reads.before.values()))]

    def promise(step: Step) -> tuple[bool, bool, int, int]:
        is_expected = step is last_page or step.number > reads.last.number or step in reads.chain
        shared = sum(part in reads.last.path for part in step.path if part)
        return is_expected, _is_about_an_input(step, reads), shared, step.number

    chosen: dict[object, Step] = {}
    for step in sorted((step for step in steps if is_safe_to_send(step, reads)), key=promise, reverse=True):
        # Of a landing page's two steps, the one that the inputs spell can also be sent with other values.
        key = what_it_asks(step.request)
        if key not in chosen or slots_in(step.values) > slots_in(chosen[key].values):
            chosen[key] = step
    return list(chosen.values())[:_MOST_SENT]


def is_safe_to_send(step: Step, reads: ReadsAround) -> bool:
    """Whether it is surely a read. What opens the write is sent by every run, and by proving, in any case."""
    request = step.request
    if not step.is_task_read or step.prefill:  # a form's fields are its page's, which has changed
        return False
    if step in reads.chain:
        return True
    if request.method != "GET":
        return not step.is_document and (is_plain_read(request) or bool(step.operation_name))
    end = max((index for index, segment in enumerate(step.path) if segment), default=0)
    if step.role == "assumed" and not step.varies(("path", end)):
        return False  # it ends in a word, which may be a verb, and a site need not look at the method
    # A link that acts usually sends the browser on to another page.
    leads_elsewhere = identity(step.response.url)[1].rstrip("/") != identity(request.url)[1].rstrip("/")
    return not (leads_elsewhere or may_change_something(request.url))


def _may_show_records(step: Step) -> bool:
    response = step.response
    is_text = response.is_plain_text and response.media_type in ("text/plain", "text/csv", "text/markdown")
    return step.is_answered and (response.is_structured or is_text)


def _is_apart_from_the_write(step: Step, reads: ReadsAround) -> bool:
    """Whether it is the write's landing page, or something that the teacher went on to."""
    graph = reads.graph
    if step.role:
        return True
    if graph.recording.actions:
        return action_behind(step, graph) != action_behind(reads.last, graph)
    return any(each.is_top_page for each in graph.steps[reads.last.number + 1 : step.number] if not each.role)


def _is_about_an_input(step: Step, reads: ReadsAround) -> bool:
    if step.inputs or not step.is_answered:
        return True
    text = step.response.visible_text
    return any(contains(text, as_text(example)) for example in reads.graph.inputs.values())
