"""The compiler's pipeline: decode, trace the inputs, find the goal, trace its tokens, assemble, learn the checks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from capabilities.compiler.assembly import assemble
from capabilities.compiler.evidence import Evidence
from capabilities.compiler.gathering import gather_evidence
from capabilities.compiler.goal import READS_ONLY, rank_goals
from capabilities.compiler.lesson import Lesson, examples_of
from capabilities.compiler.naming import identifier, name_words
from capabilities.compiler.outcome import with_outcome
from capabilities.compiler.session_values import cookie_setters, trace_session_values
from capabilities.compiler.steps import Step, steps_of, with_needs
from capabilities.compiler.tracing import is_repeatable, trace_inputs
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Metadata
from capabilities.recording.fields import cookies_sent
from capabilities.recording.model import Recording
from capabilities.web.text import squeeze
from capabilities.web.urls import site_of

_LONGEST_CHAIN = 20
_MOST_NOTES = 12


@dataclass(frozen=True)
class Draft:
    """A harness as the recording alone supports it, with what proving needs in order to sharpen it."""

    harness: Harness
    evidence: Evidence
    notes: list[str]
    """On the requests. Those on the checks change with proving, so they are kept apart."""
    check_notes: list[str]


def compile_recording(recording: Recording, lesson: Lesson) -> list[Draft]:
    """Drafts in order of likelihood: at least one, or a Problem with the cause."""
    if lesson.effect == "write":
        raise Problem("write_not_supported", f"The task was taught as a write. {READS_ONLY}")
    inputs, taught_as_read = examples_of(recording, lesson), lesson.effect == "read"
    steps = steps_of(recording)
    trace_inputs(steps, inputs, taught_as_read)
    # The teacher vouched for the task, not for a form that was sent beside it and may have been a login.
    repeatable = [
        step for step in steps
        if is_repeatable(step, taught_as_read and (bool(step.inputs) or len(step.request.body) <= len("{}")))
        and 200 <= step.response.status < 300
    ]  # fmt: skip
    scripts = [each.response.text for each in recording.exchanges if each.kind == "script" and each.response]
    drafts = []
    for goal in rank_goals(steps, recording, inputs, taught_as_read):
        chain, notes = _chain_to(goal, repeatable, scripts)
        harness = assemble(chain, inputs, _metadata(goal, steps, recording, lesson))
        evidence = gather_evidence(harness, chain, steps, recording)
        harness, check_notes = with_outcome(harness, evidence)
        notes = [*_account(chain, steps, recording), *notes]
        if not inputs:
            notes.append("The tool takes no inputs. To vary a value, learn again with inputs: {name: example value}.")
        drafts.append(Draft(harness, evidence, notes, check_notes))
    return drafts


def _chain_to(goal: Step, repeatable: Sequence[Step], scripts: Sequence[str]) -> tuple[list[Step], list[str]]:
    traced: set[Step] = set()
    notes: list[str] = []
    while pending := [step for step in with_needs([goal]) if step not in traced]:
        if len(traced) + len(pending) > _LONGEST_CHAIN:
            raise Problem(
                "nothing_learned", f"The answer rests on more than {_LONGEST_CHAIN} requests. Show a shorter way to it."
            )
        for step in pending:
            earlier = [each for each in repeatable if each.number < step.number]
            notes += trace_session_values(step, earlier, scripts)
            step.needs |= cookie_setters(step, earlier)
            traced.add(step)
    chain = with_needs([goal])
    if cookies_sent(goal.request).keys() - {name for step in chain for name in step.cookies_set}:
        notes.append("The recording had cookies from before it began, or from scripts. The tool runs without them.")
    return chain, notes


def _metadata(goal: Step, steps: Sequence[Step], recording: Recording, lesson: Lesson) -> Metadata:
    pages = (step for step in reversed(steps[: goal.number + 1]) if step.is_top_page)
    site = site_of(next(pages, goal).request.url)
    purpose = squeeze(lesson.goal or recording.task)
    segments = (each.text.partition(".")[0] for each in goal.unexplained if each.zone == "path")
    subject = [word for word in name_words(" ".join(segments)) if word.isalpha() and word not in ("api", "get")]
    title = squeeze(lesson.title) or purpose or f"Read {' '.join(subject[-3:])[:40] or 'page'}"
    name = identifier(title, identifier(urlsplit(goal.request.url).path, "page", longest=12), longest=26)
    return Metadata(name=name, title=title[:200], site=site, description=purpose[:1000] if purpose != title else "")


def _account(chain: Sequence[Step], steps: Sequence[Step], recording: Recording) -> list[str]:
    """What was kept and dropped, and why."""
    reasons = {
        "write": "it changes the site",
        "doubt": "it may change the site, and the answer does not need it",
        "sign_in": "it signs in, and this version works with public pages only",
        "telemetry": "it is analytics",
    }
    notes = [
        f"Kept {step.label}: {'it is the answer' if step is chain[-1] else 'a later request needs it'}."
        for step in chain
    ]
    dropped = Counter((s.label, reasons.get(s.effect, "the answer does not need it")) for s in steps if s not in chain)
    for (label, reason), count in list(dropped.items())[:_MOST_NOTES]:
        notes.append(f"Dropped {label}{f' ({count} times)' if count > 1 else ''}: {reason}.")
    if len(dropped) > _MOST_NOTES:
        notes.append(f"Dropped {len(dropped) - _MOST_NOTES} more requests that the answer does not need.")
    if assets := len(recording.exchanges) - sum(len(step.hops) for step in steps):
        notes.append(f"Dropped {assets} scripts, styles, images and beacons.")
    return notes
