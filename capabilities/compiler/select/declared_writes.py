"""Find the write of a task that the teacher says writes, where no request's method or words show it."""

from collections.abc import Sequence

from capabilities.compiler.graph.causes import action_behind
from capabilities.compiler.graph.change_signs import is_receipt
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.graph.triggers import Trigger
from capabilities.effects.classification import is_named_as_noise
from capabilities.errors import Problem
from capabilities.recording.model import TYPING


def overlooked_writes(graph: Graph) -> list[Step]:
    """The steps of a traced graph that must be its writes, since the plain ones leave an input out."""
    own = [step for step in graph.steps if not (step.is_before_sign_in or step.role or step.is_superseded)]
    own = [step for step in own if not step.redraws_form and (step.inputs or not graph.inputs)]
    plain = [step for step in own if _is_plain_write(step, own, graph)]
    carried = {name for step in plain for name in step.inputs}
    if plain and carried >= graph.inputs.keys():
        return []
    rest = [step for step in own if step not in plain and (step.inputs - carried or not graph.inputs)]
    rest = [step for step in rest if step.response.status < 400 and Trigger(step, graph).is_first_party]
    if likely := [step for step in rest if _answers_like_a_write(step)]:
        best = max(_evidence(step, graph) for step in likely)
        found = [step for step in likely if _evidence(step, graph) == best]
        # Where nothing tells two requests of one action apart, the tool sends both, as the page did.
        found = [step for step in found if action_behind(step, graph) == action_behind(found[-1], graph)]
        return [step for step in found if not (plain and step.is_mutation and not step.change_sign)]
    if plain:
        return []
    posts = [step for step in rest if step.request.method != "GET" and not _is_looked_up(step, own)]
    return [max(posts, key=lambda step: (step.is_mutation, step.number))] if posts else _clicked_last(rest, graph)


def _is_plain_write(step: Step, steps: Sequence[Step], graph: Graph) -> bool:
    if step.change_sign:
        return step.effect == "write"
    if not step.is_mutation or is_named_as_noise(step):
        return False
    is_page_load = bool(graph.recording.actions) and Trigger(step, graph).action is None
    return step.effect == "write" or not (is_page_load or _is_looked_up(step, steps))


def _is_looked_up(step: Step, steps: Sequence[Step]) -> bool:
    """Whether its answer is a list, of which a later request picks an entry."""
    senders = (later for later in steps if later.request.method != "GET" or later.change_sign)
    taken = (each for later in senders for each in later.bindings.values() if each.source == step.id)
    return any(each.where or "[" in (each.json_path or "") for each in taken)


def _answers_like_a_write(step: Step) -> bool:
    if step.request.method == "GET":
        return step.change_sign is not None
    return step.request.method != "POST" or step.response.status == 201 or is_receipt(step) or bool(step.change_sign)


def _evidence(step: Step, graph: Graph) -> tuple[bool, ...]:
    """What speaks for a step, the weightiest first."""
    trigger = Trigger(step, graph)
    is_read_too = any(
        each.request.method == "GET" and each.effect == "read" and not each.role and each.path == step.path
        for each in graph.steps
    )
    return (
        graph.depends_on_all_inputs(step),
        trigger.is_click,
        step.response.status == 201 or step.request.method not in ("GET", "POST") or step.was_redirected,
        is_read_too,
        not is_named_as_noise(step),
    )


def _clicked_last(steps: Sequence[Step], graph: Graph) -> list[Step]:
    """A GET with no sign of a change is the write only if the person did nothing else that could have been."""
    actions = graph.recording.actions
    if actions and actions[-1].action in TYPING:
        return []
    needed = {number for step in steps for each in graph.chain(step.needs) for number in [each.number]}
    triggers = [Trigger(step, graph) for step in steps if step.number not in needed and step.is_answered]
    triggers = [each for each in triggers if not each.opens_a_record and graph.depends_on_all_inputs(each.step)]
    found = [each for each in triggers if (each.is_click if actions else each.link or not each.step.is_document)]
    # A page with a form to post is one step before the write.
    found = [each for each in found if not (each.step.is_document and _offers_a_new_form(each))]
    if len(found := [each for each in found if not each.is_entered] or found) > 1:
        names = " and ".join(each.step.label for each in found[-2:])
        advice = "Show it again by the shortest way, and end with the click that makes the change."
        raise Problem("nothing_learned", f"Nothing shows which of {names} changes the site. {advice}")
    return [each.step for each in found]


def _offers_a_new_form(trigger: Trigger) -> bool:
    def targets(step: Step | None) -> set[str | None]:
        return {form.attributes.get("action") for form in step.response.css("form[method=post i]")} if step else set()

    return bool(targets(trigger.step) - targets(trigger.page))
