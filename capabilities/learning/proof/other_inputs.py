"""Choose the other inputs that a task is done again with: the teacher's examples, or else values from the site."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.evidence import nonsense_like
from capabilities.compiler.emit.repetition import typed_like
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.peers import cells_in, peers_of
from capabilities.compiler.repetition import RepetitionPlan
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.phases import opening_of
from capabilities.harness.values import Scalar
from capabilities.learning.proof.trials import TrialRunner
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.web.messages import Response
from capabilities.web.text import excerpt, same, words

_MOST_TRIES = 5  # of one set of values; each is a run of the tool's reads
_ENOUGH_THAT_WORK = 3
_NO_FAULT_OF_THE_TOOL = ("not_found", "ambiguous", "invalid_input")

Values = Mapping[str, Sequence[Scalar]]


@dataclass(frozen=True)
class OtherInputs:
    values: Inputs
    changes_all: bool
    """Only then does a value that stays the same say anything."""
    is_offered: bool = False
    trial: Trial | None = None
    """What the tool's reads gave for them."""

    @property
    def work(self) -> bool:
        return self.trial is not None and not (self.trial.problem or self.trial.is_empty)

    @property
    def why_unusable(self) -> Problem | None:
        """The site is out of reach, or its lists do not offer these values, or not once."""
        trial = self.trial
        is_unlisted = trial and trial.code == "not_found" and trial.answer is None
        return (
            trial.problem
            if trial and (is_unlisted or trial.code in (*NOT_ASKED, "ambiguous", "invalid_input"))
            else None
        )

    def __str__(self) -> str:
        return ", ".join(f"{name}={excerpt(as_text(value), 60)}" for name, value in self.values.items())


async def choose_other_inputs(plan: RepetitionPlan, tool: Harness | None, trials: TrialRunner) -> list[OtherInputs]:
    """All that the teacher offers, or else the one that differs most from the example. `tool` tries them out."""
    values = {name: each.others for name, each in plan.inputs.items()}
    if plan.offered:
        own = {name: next(iter(others), plan.inputs[name].example) for name, others in values.items()}
        # What an example leaves out stays as it was, unless any value will do.
        rest = {name: own[name] if each.is_made_up else each.example for name, each in plan.inputs.items()}
        return [_described({**rest, **each}, plan, is_offered=True) for each in plan.offered]
    reads = opening_of(tool) if tool and tool.writes else tool
    if tool is None or reads is None or all(each.is_made_up for each in plan.inputs.values()):
        return [_described(each, plan) for each in _combinations(values, plan)][:1]
    said_to_nonsense = "" if tool.writes else await _ask_nonsense(tool, plan, trials)
    tried = await _try_out(values, plan, tool, reads, trials, said_to_nonsense)
    is_reachable = not any(each.trial and each.trial.code in NOT_ASKED for each in tried)
    if is_reachable and not any(each.work and each.changes_all for each in tried):
        wider = await _from_a_wider_search(values, plan, reads, trials)
        tried += await _try_out(wider, plan, tool, reads, trials, said_to_nonsense) if wider != values else []
    ranks = await asyncio.to_thread(lambda: [_rank(each, plan) for each in tried])
    return [tried[ranks.index(max(ranks))]] if tried else []


async def _ask_nonsense(tool: Harness, plan: RepetitionPlan, trials: TrialRunner) -> str:
    """A site may say "no such page" with a 200. A guess that got that would pass for a true answer."""
    free = (name for name in plan.inputs if name in tool.slots and not tool.slots[name].enum)
    examples = {name: plan.inputs[name].example for name in free}
    texts = {name: nonsense_like(each) for name, each in examples.items() if not isinstance(each, bool)}
    trial = await trials.run(tool, {**tool.examples, **texts}) if texts else None
    return " ".join(_words_beside(texts, _said(trial))) if trial and not trial.problem else ""


def _said(trial: Trial) -> str:
    return trial.answer.visible_text if trial.answer else ""


def _words_beside(inputs: Inputs, text: str) -> list[str]:
    repeated = set(words(as_text(list(inputs.values()))))
    return [word for word in words(text) if word not in repeated]


def _described(
    values: Inputs, plan: RepetitionPlan, is_offered: bool = False, trial: Trial | None = None
) -> OtherInputs:
    changes_all = not any(same(as_text(values[name]), as_text(each.example)) for name, each in plan.inputs.items())
    return OtherInputs(values, changes_all, is_offered, trial)


def _combinations(values: Values, plan: RepetitionPlan) -> Iterator[Inputs]:
    """Every input changed at once, and then, since those may exclude each other, one at a time."""
    examples = {name: each.example for name, each in plan.inputs.items()}
    known = {name: others for name, others in values.items() if others}
    for index in range(min(_MOST_TRIES, max(map(len, known.values()), default=0))):
        yield examples | {name: others[index % len(others)] for name, others in known.items()}
    if len(known) > 1 and not any(each.is_made_up for each in plan.inputs.values()):
        yield from (examples | {name: others[0]} for name, others in list(known.items())[:_MOST_TRIES])


async def _try_out(
    values: Values,
    plan: RepetitionPlan,
    tool: Harness,
    reads: Harness,
    trials: TrialRunner,
    said_to_nonsense: str,
) -> list[OtherInputs]:
    tried: list[OtherInputs] = []
    for inputs in _combinations(values, plan):
        trial = _with_the_writes_picks(await trials.run(reads, {**reads.examples, **inputs}), tool)
        said = _said(trial) if said_to_nonsense and not (trial.problem or trial.is_empty) else ""
        if said and _words_beside(inputs, said) == _words_beside(inputs, said_to_nonsense):
            trial = Trial(None, problem=Problem("not_found", "The site answers it as it answers nonsense."))
        tried.append(_described(inputs, plan, trial=trial))
        if trial.code in NOT_ASKED or sum(each.work for each in tried) == _ENOUGH_THAT_WORK:
            break
    return tried


def _with_the_writes_picks(trial: Trial, tool: Harness) -> Trial:
    """A write picks its record and its options only when its request is built. Nothing is sent for that."""
    if tool.writes and trial.execution and not trial.problem:
        execution = trial.execution.continued(tool)
        try:
            with execution.masking():
                execution.request_for(tool.writes[0])
        except Problem as problem:
            return replace(trial, problem=problem) if problem.code in _NO_FAULT_OF_THE_TOOL else trial
    return trial


async def _from_a_wider_search(values: Values, plan: RepetitionPlan, reads: Harness, trials: TrialRunner) -> Values:
    """A search for the example shows only the example. One for a part of it, or for nothing, shows its peers."""
    wider = dict(values)
    for name, each in plan.inputs.items():
        if not (each.positions and isinstance(each.example, str)):
            continue
        first_word = each.example.partition(" ")[0]
        for text in dict.fromkeys(
            [first_word if first_word != each.example else "", "", first_word[:1], first_word[:3]]
        ):
            trial = await trials.run(reads, {**reads.examples, name: text})
            cells = await asyncio.to_thread(cells_in, _responses_of(trial))
            peers = [typed_like(each.example, peer) for peer in peers_of(each.example, each.positions, cells)]
            if new := [peer for peer in peers if peer not in (text, *values[name][:_MOST_TRIES])]:
                wider[name] = new
                break
    return wider


def _rank(other: OtherInputs, plan: RepetitionPlan) -> tuple[bool, bool, bool, int]:
    """Where none works, one that the tool fails on for a reason of its own is the one to ask the page about."""
    assert other.trial is not None
    is_suspect = bool(other.trial.problem) and other.trial.code not in _NO_FAULT_OF_THE_TOOL
    places = cells_in(_responses_of(other.trial)) if other.work else {}
    new_places = sum(place[0] != "address" and place not in plan.filled_places for place in places)
    return other.work, other.changes_all, is_suspect, new_places


def _responses_of(trial: Trial) -> list[Response]:
    responses = trial.execution.responses.values() if trial.execution else []
    return [each for each in responses if each.is_success and each.is_structured]
