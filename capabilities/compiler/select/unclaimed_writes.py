"""Refuse to learn a read from a recording that may be of a write, if the teacher has not said what the task is.

Named inputs tie a task to its requests. Without them, any page of the recording would pass for the answer, and the
tool would report success for a write that it never sends.
"""

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.change_signs import holds_a_list, is_receipt
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.graph.triggers import Trigger
from capabilities.compiler.graph.write_responses import was_rejected
from capabilities.compiler.matching.ids import names_an_id
from capabilities.compiler.matching.spellings import is_short
from capabilities.compiler.select.writes import is_a_heartbeat
from capabilities.effects.classification import is_named_as_noise
from capabilities.errors import Problem
from capabilities.web.text import contains
from capabilities.web.urls import identity

_LAST_STEPS = 150  # the task is at the end of a long recording
_MOST_TEXTS = 20  # each is looked for in whole responses


def refuse_unclaimed_writes(graph: Graph) -> None:
    """The graph has been traced as a read."""
    if graph.lesson.effect or graph.lesson.inputs or any(action.input for action in graph.recording.actions):
        return
    for step in reversed(graph.steps[-_LAST_STEPS:]):
        if reason := _why_it_may_be_the_task(step, graph):
            cause = f"{step.label} may have changed the site: {reason}. It was not sent again."
            advice = (
                'If the task changes something, learn again with effect "write", and name the values that should vary '
                'as inputs. If it does not, learn again with effect "read".'
            )
            raise Problem("not_a_read", f"{cause} {advice}")


def _why_it_may_be_the_task(step: Step, graph: Graph) -> str | None:
    is_safe = step.request.method in ("GET", "HEAD", "OPTIONS") and not step.is_mutation
    if is_safe or step.embedded or step.is_before_sign_in or step.effect == "sign_in":
        return None
    trigger = Trigger(step, graph)
    if (graph.recording.actions and trigger.action is None) or was_rejected(step, graph.before(step)):
        return None
    # What the site did counts whatever the request is called, and wherever it went.
    if _shows_in_a_later_answer(step, graph):
        return "what it sent then stood in an answer that had lacked it"
    if _made_a_record(step):
        return "the site answered with what it sent, under a new id"
    if not step.is_mutation or is_a_heartbeat(step):
        return None
    if step.request.method not in ("GET", "POST"):
        return f"its method is {step.request.method}"
    if is_named_as_noise(step):
        return None
    if step.response.status == 201:
        return "the site answered 201 Created"
    # What a page posts before the first input is used is how it sets itself up.
    is_set_up = step.effect == "doubt" and graph.inputs and not any(each.inputs for each in graph.before(step))
    return "nothing shows that it only reads" if trigger.is_first_party and not is_set_up else None


def _texts_sent(step: Step) -> list[str]:
    in_body = (each for each in step.fields if each.zone not in ("path", "query", "headers"))
    return [each.text for each in in_body if isinstance(each.value, str) and not is_short(each.text)][:_MOST_TEXTS]


def _shows_in_a_later_answer(step: Step, graph: Graph) -> bool:
    if not (texts := _texts_sent(step)):
        return False
    before = {identity(each.request.url): each for each in graph.before(step) if _is_an_answered_get(each)}
    after = {identity(each.request.url): each for each in graph.steps[step.number + 1 :] if _is_an_answered_get(each)}
    for address in before.keys() & after.keys():
        old, new = before[address].response.visible_text, after[address].response.visible_text
        if any(contains(new, text) and not contains(old, text) for text in texts):
            return True
    return False


def _is_an_answered_get(step: Step) -> bool:
    return step.request.method == "GET" and step.is_answered and not (step.embedded or step.response.is_binary)


def _made_a_record(step: Step) -> bool:
    """A look-up answers with an id and what was asked for too, but also with the rest of its record."""
    response = step.response
    if not response.has_data or holds_a_list(response.data) or (step.effect == "read" and not is_receipt(step)):
        return False
    values = [(str(path[-1]), as_text(value)) for path, value in response.leaves() if path]
    has_new_id = any(names_an_id(name) and text and text not in step.sent for name, text in values)
    return has_new_id and not {text for _, text in values}.isdisjoint(_texts_sent(step))
