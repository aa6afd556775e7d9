"""Find the requests that did a task's writing, among those that a page sends on the side."""

import re
from collections.abc import Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.effects import verbs_of
from capabilities.compiler.spotting import Inputs, is_short
from capabilities.compiler.steps import Step, with_needs
from capabilities.errors import Problem
from capabilities.harness.values import slots_in
from capabilities.recording.har import EXPORT_ADVICE
from capabilities.replay.write_responses import SentWrite, WriteAssessment, assess_write
from capabilities.web.fields import is_password, password_fields
from capabilities.web.text import excerpt, words
from capabilities.web.urls import origin_of

_REHEARSING = frozenset(words("autosave draft drafts preview validate validation check lock unlock render suggest"))
_HOUSEKEEPING = _REHEARSING | frozenset(
    words(
        "heartbeat ping keepalive log logs logging event events seen viewed presence typing layout workspace "
        "workspaces preferences prefs state refresh logout logoff signout"
    )
)
_ALIVE = frozenset({"ping", "heartbeat", "keepalive", "presence"})
_MOST_SEEN = 100
_GOES_ON = re.compile(r"confirm|next|continue|step", re.IGNORECASE)


def is_mutation(step: Step) -> bool:
    return step.effect in ("write", "doubt") and not step.is_signed_out


def writes_the_task(steps: Sequence[Step], inputs: Inputs) -> bool:
    """For a teacher who has not said. A request in doubt is a write."""
    changing = list(filter(is_mutation, steps))
    earnest = (step for step in changing if not _is_about(step, _HOUSEKEEPING))
    if any(any(not is_short(inputs[n]) for n in step.inputs) or (step.is_document and not inputs) for step in earnest):
        return True
    reads_them_all = any(step.effect == "read" and step.inputs == set(inputs) for step in steps)
    return not reads_them_all and any(step.inputs == set(inputs) for step in changing)


def verdict_of(step: Step, steps: Sequence[Step]) -> WriteAssessment:
    first = step.hops[0].response or step.response
    seen = [each.response for each in steps[max(0, step.number - _MOST_SEEN) : step.number] if each.effect == "read"]
    return assess_write(first, step.response, SentWrite({each.name for each in step.fields}, (), seen))


def was_turned_down(step: Step, steps: Sequence[Step]) -> bool:
    return verdict_of(step, steps).kind in ("refused", "complaint")


def find_mutations(steps: Sequence[Step], inputs: Inputs) -> tuple[list[Step], dict[Step, str]]:
    """Those to keep, in order, and why each of the others is dropped."""
    sent = list(filter(is_mutation, steps))
    dropped = {step: "the site turned it down" for step in sent if was_turned_down(step, steps)}
    dropped |= {step: "it only says that the page is open" for step in sent if _is_a_sign_of_life(step)}
    taken = [step for step in sent if step not in dropped]
    carriers = [step for step in taken if step.inputs or not inputs]
    earnest = [step for step in carriers if not _is_about(step, _HOUSEKEEPING if not inputs else _REHEARSING)]
    # An input that only a draft carries reaches the site in no other way.
    carried = {name for step in earnest for name in step.inputs}
    kept = [step for step in carriers if step in earnest or not earnest or not step.inputs <= carried]
    dropped |= {step: "it is a preview, a check or an autosave" for step in carriers if step not in kept}
    dropped |= {step: "a later request repeats it" for step in kept if any(_repeats(step, other) for other in kept)}
    kept = [step for step in kept if step not in dropped]
    if not kept:
        raise _why_nothing(steps, sent, dropped, inputs)
    # "Add to the basket" carries the input, and "place the order" carries nothing.
    followers = [
        step for step in taken
        if step.number > kept[0].number and step not in carriers and not _is_about(step, _HOUSEKEEPING)
        and (step.effect == "write" or step.is_document or _GOES_ON.search(step.request.url))
        and origin_of(step.request.url) == origin_of(kept[0].request.url)
    ]  # fmt: skip
    kept = list(filter(is_mutation, with_needs([*kept, *followers])))
    _refuse_unlearnable(kept, steps, inputs)
    return kept, {step: dropped.get(step, "it is not part of the task") for step in sent if step not in kept}


def _is_a_sign_of_life(step: Step) -> bool:
    fixed = (each.text for each in step.unexplained if each.zone == "path")
    return not slots_in(step.values) and not _ALIVE.isdisjoint(words(" ".join(fixed)))


def _is_about(step: Step, subjects: frozenset[str]) -> bool:
    buttons = (words(each.name)[-1:] for each in step.fields if each.where in step.buttons)
    return any(subjects.intersection(verb) for verb in (*verbs_of(step), *buttons))


def _repeats(earlier: Step, later: Step) -> bool:
    """The same request again is a second try or a second save. With other values, it is a second write."""

    def essence(step: Step) -> object:
        return step.request.method, step.tree["path"], verbs_of(step), step.inputs

    return later.number > earlier.number and essence(earlier) == essence(later) and earlier not in later.needs


def _refuse_unlearnable(kept: Sequence[Step], steps: Sequence[Step], inputs: Inputs) -> None:
    names = password_fields(step.response for step in steps)
    for step in kept:
        if step.hops[0].lacks_request_body:
            raise _no_body(step)
        if any(is_password(each, names) for each in step.fields if each.zone != "headers"):
            cause = f"{step.label} sends a password, which would stand in clear in every run."
            raise Problem("write_not_supported", f"{cause} Do this task in the browser each time.")
        if step.fault:
            raise Problem("unexplained_choice", step.fault)
    if unused := [name for name in inputs if all(name not in step.inputs for step in kept)]:
        raise _unused(unused, inputs)


def _why_nothing(steps: Sequence[Step], sent: Sequence[Step], dropped: dict[Step, str], inputs: Inputs) -> Problem:
    if cut := next((step for step in sent if step.hops[0].lacks_request_body), None):
        return _no_body(cut)
    if refused := [step for step in dropped if (step.inputs or not inputs) and not _is_a_sign_of_life(step)]:
        said = verdict_of(refused[-1], steps).said
        return Problem("nothing_learned", f"The site turned {refused[-1].label} down: {said} Show a try that works.")
    if sent:
        return _unused(list(inputs), inputs)
    advice = 'Do the task up to its last click. If it changes nothing, learn it with effect "read".'
    return Problem("nothing_learned", f"No request in the recording changes the site. {advice}")


def _no_body(step: Step) -> Problem:
    return Problem("missing_body", f"The export lacks the request's body for {step.label}. {EXPORT_ADVICE}")


def _unused(names: Sequence[str], inputs: Inputs) -> Problem:
    named = " and ".join(f"{name}={excerpt(as_text(inputs[name]), 60)}" for name in names)
    return Problem(
        "typed_input_unused", f"No write in the recording depends on {named}. Give each value as it was used."
    )
