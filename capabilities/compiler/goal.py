"""Find the response that answered the task, or say why there is none."""

from collections import Counter
from collections.abc import Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, with_needs
from capabilities.compiler.tracing import is_repeatable
from capabilities.errors import Problem
from capabilities.harness.values import slots_in
from capabilities.recording.har import EXPORT_ADVICE
from capabilities.recording.model import Recording
from capabilities.replay.error_responses import detect_error
from capabilities.replay.reader import visible_text
from capabilities.web.names import name_words
from capabilities.web.text import excerpt, words
from capabilities.web.urls import endpoint_of, is_web_url, origin_of, without_query

_SHELL_WORDS = 8
_MOST_GOALS = 3


def rank_goals(steps: Sequence[Step], recording: Recording, inputs: Inputs, lesson: Lesson) -> list[Step]:
    """The likeliest goal first. The others are tried if it turns out to ignore the inputs."""
    if any(step.hops[-1].lacks_response_body for step in steps) and not any(step.response.body for step in steps):
        raise Problem("missing_body", f"The export has no response bodies. {EXPORT_ADVICE}")
    usable = [step for step in steps if is_repeatable(step, lesson.effect == "read") and not step.is_signed_out]
    complete = [step for step in usable if step.inputs == set(inputs)]
    if download := _last_download(complete, steps, recording):
        return [download]
    if not inputs:
        complete = _first_party(complete, steps)
    if not inputs and not any(step.is_document for step in steps):
        complete = _meant_by(f"{lesson.title} {lesson.goal}", complete)
    pool = _last_screen([step for step in complete if _says_something(step)], recording)
    pool = pool or _together(usable, recording, inputs) or [s for s in complete if s.is_answered and s.operation_name]
    last_page = next((step for step in reversed(complete) if step.is_document), None)
    if last_page and last_page.hops[-1].lacks_response_body and not any(s.number > last_page.number for s in pool):
        raise _no_body(last_page)
    if not pool:
        raise _why_nothing(steps, complete, inputs)
    # A list's page often loads every entry's details; those side requests do not spoil the list.
    if spoiled := next((step for step in pool if step.fault and step.is_document), None) or (
        pool[0] if all(step.fault for step in pool) else None
    ):
        raise Problem("unexplained_choice", spoiled.fault)
    ranked = _by_likelihood([step for step in pool if not step.fault], recording, inputs)
    if ranked[0].response.media_type == "application/json" and ranked[0].response.format != "json":
        cause = f"The answer to {ranked[0].label} is not valid JSON, so the export may have cut it short."
        raise Problem("missing_body", f"{cause} Export it again, or show the task with the browse tools.")
    if symptom := detect_error(ranked[0].response, inputs.values()):
        raise Problem(symptom.code, f"The recording does not end in an answer: {symptom.message}")
    return ranked[:_MOST_GOALS]


def _last_download(complete: Sequence[Step], steps: Sequence[Step], recording: Recording) -> Step | None:
    """A file is the answer if nothing was done after it."""
    download = next((step for step in reversed(complete) if step.is_download), None)
    later = [*(step.hops[0].at for step in steps if step.is_top_page), *(action.at for action in recording.actions)]
    if download is None or download.hops[0].at < max(later, default=0):
        return None
    if download.fault:
        raise Problem("unexplained_choice", download.fault)
    if download.response.body and (symptom := detect_error(download.response)):
        raise Problem(symptom.code, f"The recording does not end in a file: {symptom.message}")
    return download


def _first_party(pool: list[Step], steps: Sequence[Step]) -> list[Step]:
    """With no input to go by, a widget from another site is not the task."""
    referers = (step.request.header("referer") or step.request.header("origin") for step in reversed(steps))
    page = next(filter(is_web_url, [*(s.response.url for s in reversed(steps) if s.is_top_page), *referers]), None)
    domain = endpoint_of(page)[0].split(".")[-2:] if page else None
    return [step for step in pool if endpoint_of(step.request.url)[0].split(".")[-2:] == domain] or pool


def _meant_by(purpose: str, calls: list[Step]) -> list[Step]:
    """Among bare calls: those that the title names best, or else those to the host that is called most."""
    wanted, hosts = set(name_words(purpose)), Counter(origin_of(step.request.url) for step in calls)

    def fit(step: Step) -> tuple[float, int]:
        named = set(name_words(step.operation_name or " ".join(step.tree["path"])))
        return len(named & wanted) / len(named | wanted | {""}), hosts[origin_of(step.request.url)]

    best = max(map(fit, calls), default=None)
    return [step for step in calls if fit(step) == best]


def _together(usable: Sequence[Step], recording: Recording, inputs: Inputs) -> list[Step]:
    """Responses that each answer some of the inputs, side by side."""
    partial = [step for step in usable if step.inputs and not step.is_document and _says_something(step)]
    latest = {endpoint(step): step for step in partial}.values()
    return list(latest) if inputs and {name for step in latest for name in step.inputs} == set(inputs) else []


def endpoint(step: Step) -> object:
    """Equal for a request and its repeats with other inputs."""
    path = [None if ("path", index) in step.values else part for index, part in enumerate(step.tree["path"])]
    return origin_of(step.request.url), tuple(path), step.operation_name, step.embedded


def _says_something(step: Step) -> bool:
    return step.is_answered and step.response.format != "binary" and bool(words(visible_text(step.response)[:2000]))


def _last_screen(pool: list[Step], recording: Recording) -> list[Step]:
    """What came before the last page load or action was only a stop on the way."""
    if recording.shown is not None:
        shown = set(words(recording.shown))
        pool = [step for step in pool if shown.intersection(words(visible_text(step.response)))] or pool
    if not pool:
        return pool
    starts = [step.hops[0].at for step in pool if step.is_top_page]
    starts += [action.at for action in recording.actions if action.at <= pool[-1].hops[0].at]
    # A HAR has no clicks. One entry of a page that was opened, and no other, is the trace of one.
    if not recording.actions and not any(step.fault for step in pool):
        starts += [step.hops[0].at for step in pool if step.url and slots_in(step.bindings)]
    return [step for step in pool if step.hops[0].at >= max(starts, default=0)]


def _by_likelihood(pool: list[Step], recording: Recording, inputs: Inputs) -> list[Step]:
    shown = None if recording.shown is None else set(words(recording.shown))
    typed = {word for example in inputs.values() for word in words(as_text(example))}
    sources = {source for step in pool for source in with_needs(step.needs)}
    # Of several calls to one endpoint, as when typing ahead or polling, the last one stands for all.
    latest = {(without_query(s.request.url), s.operation_name, len(s.fields), s.embedded): s for s in pool}

    def likelihood(step: Step) -> tuple[float, ...]:
        said = words(visible_text(step.response))
        if shown is not None:
            explained = len(shown.intersection(said))
            # An index that holds everything explains the page too, but little of it is shown.
            # A page that says as much as its own data says it better.
            return explained * (explained / len(set(said))) ** 0.25 * (0.8 if step.embedded else 1), step.number
        is_full_page = (
            step.is_document
            and not step.embedded
            and len(said) > _SHELL_WORDS
            and (not typed or not typed.isdisjoint(said) or len(said) > 60)
        )
        return is_full_page, not step.is_document, step not in sources, len(said), step.number

    return sorted(latest.values(), key=likelihood, reverse=True)


def _no_body(step: Step) -> Problem:
    return Problem("missing_body", f"The recording has no response body for {step.label}. {EXPORT_ADVICE}")


def _why_nothing(steps: Sequence[Step], complete: Sequence[Step], inputs: Inputs) -> Problem:
    if not steps or all(step.effect == "telemetry" for step in steps):
        return Problem(
            "nothing_learned", f"The recording holds no page and no API call, only assets or analytics. {EXPORT_ADVICE}"
        )
    if unused := [name for name in inputs if not any(name in step.inputs for step in steps)]:
        if cut := next((step for step in steps if step.hops[0].lacks_request_body), None):
            return Problem("missing_body", f"The export lacks the request's body for {cut.label}. {EXPORT_ADVICE}")
        named = " and ".join(f"{name}={excerpt(as_text(inputs[name]), 60)}" for name in unused)
        advice = "Give each value exactly as it was used. If the page's scripts do the work, use the browse tools."
        return Problem("typed_input_unused", f"No request in the recording holds {named}. {advice}")
    if complete:
        last = complete[-1]
        if last.hops[-1].lacks_response_body:
            return _no_body(last)
        symptom = detect_error(last.response) if last.response.status else None
        got = symptom.message if symptom else "no page, JSON or text came back."
        return Problem("nothing_learned", f"The recording has no answer to {last.label}: {got}")
    for step in (step for step in reversed(steps) if step.inputs == set(inputs)):
        if step.effect == "sign_in" or step.is_signed_out:
            advice = "A login is saved with `unbrowse login`, and is no input. Show a task that comes after it."
            return Problem("nothing_learned", f"The recording ends with the sign-in. {advice}")
        if step.effect in ("write", "doubt"):
            advice = 'If the task is meant to do that, learn again with effect "write".'
            return Problem("not_a_read", f"{step.label} changes the site. {advice}")
    return Problem("nothing_learned", "No one response depends on all of the inputs. Teach them as separate tasks.")
