"""Account for the actions of a read's lesson, so that the tool reflects each or says that it does not."""

from collections.abc import Iterator, Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.causes import action_behind
from capabilities.compiler.graph.graph import Graph, top_pages
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.ids import is_stray_id
from capabilities.compiler.matching.spellings import is_short, template
from capabilities.errors import Problem
from capabilities.harness.values import slots_in
from capabilities.recording.model import ENTERING, RecordedAction
from capabilities.web.fields import cookies_sent
from capabilities.web.page import label_of
from capabilities.web.text import contains, excerpt, same
from capabilities.web.urls import identity
from vault.recognition import looks_random

_MOST_NOTES = 5  # they go into an agent's context


def refuse_lost_record(chain: Sequence[Step], graph: Graph) -> None:
    """Raise if the lesson went on to open a record, and the tool would give the list in its place."""
    end = max(step.sent_at for step in chain)
    seen = {identity(step.response.url) for step in graph.steps if step.sent_at <= end}
    for step in (each for each in graph.steps if each.sent_at > end and not (each.inputs or each.embedded)):
        action = action_behind(step, graph)
        was_asked_for = not graph.recording.actions or (action and action.action == "click" and action.at > end)
        is_new = step.is_answered and graph.is_repeatable(step) and identity(step.response.url) not in seen
        if was_asked_for and is_new and _opens_a_record(step, graph) and not _picks_in(chain):
            cause = f"The task ends with {step.label}, and nothing shows how to ask for it for another input."
            advice = "Name what you clicked as an input, show the task with the browse tools, or end it at the list."
            raise Problem("nothing_learned", f"{cause} {advice}")


def ends_with_a_pick_in_the_page(chain: Sequence[Step], graph: Graph) -> bool:
    """Whether an input's entry was clicked after the last request, so that a script has opened it."""
    end, picked = max(step.sent_at for step in chain), _picks_in(chain)
    clicks = [each for each in graph.recording.actions if each.action == "click" and each.at > end]
    unpicked = [as_text(each) for name, each in graph.inputs.items() if name not in picked and not is_short(each)]
    return any(contains(f"{click.label} {click.row}", text) for click in clicks for text in unpicked)


def notes_on_actions(chain: Sequence[Step], graph: Graph) -> list[str]:
    missed = dict.fromkeys(map(_described, _unreflected(chain, graph)))
    return [f"The tool does not repeat {each}: no request that it keeps came of it." for each in missed][-_MOST_NOTES:]


def _picks_in(chain: Sequence[Step]) -> set[str]:
    """The inputs that pick an entry, other than an option of a form."""
    bindings = (binding for step in chain for binding in step.bindings.values())
    return slots_in([each.where for each in bindings if not (each.each or "").endswith("option")])


def _opens_a_record(step: Step, graph: Graph) -> bool:
    examples = [as_text(each) for each in graph.inputs.values() if not is_short(each)]
    fields = (each for each in step.fields if each.zone != "headers")
    has_an_id = any(is_stray_id(each) or (each.zone == "path" and looks_random(each.text)) for each in fields)
    headings = step.response.css("h1") if step.is_top_page else []
    said = step.response.visible_text if has_an_id else " ".join(map(label_of, headings))
    return any(contains(said, example) for example in examples)


def _unreflected(chain: Sequence[Step], graph: Graph) -> Iterator[RecordedAction]:
    """A click before the last request only led the way to it."""
    end = max(step.sent_at for step in chain)
    causes = [action_behind(step, graph) for step in chain]
    for action in graph.recording.actions:
        if action.at <= graph.signed_in_at or action.vault or action in causes:
            continue
        if action.action in ENTERING:
            if action.value and not template(action.value, graph.inputs) and not _was_sent(action.value, chain, graph):
                yield action
        elif action.at > end and (action.action in ("goto", "back") or (action.action != "hover" and action.label)):
            yield action


def _was_sent(value: str, chain: Sequence[Step], graph: Graph) -> bool:
    """As it is, or as the value of the option that has it as its label."""
    options = (node for page in top_pages(graph.steps) for node in page.response.css("option[value]"))
    spellings = {value, *(node.attributes["value"] or "" for node in options if same(label_of(node), value))}
    sent = [text for step in chain for text in (*step.sent, *cookies_sent(step.request).values())]
    return any(text in spellings or template(text, {"value": value}) for text in sent)


def _described(action: RecordedAction) -> str:
    verb = {"click": "the click on", "check": "ticking", "select": "the choice in"}.get(action.action)
    if action.action in ("goto", "back"):
        return "going to another page at the end"
    return f"{verb or 'the typing in'} {excerpt(action.label, 60)}"
