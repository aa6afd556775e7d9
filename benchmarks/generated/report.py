"""Prints outcomes: a line for each seed, all about one, and tables over many."""

import json
import statistics
from collections import Counter, defaultdict
from dataclasses import asdict
from urllib.parse import unquote

import yaml

from benchmarks.generated.judge import FAULTS, MISSES
from benchmarks.generated.trial import Outcome

SOLVED = ("solved_over_http", "solved_in_browser")


def line(outcome: Outcome) -> str:
    words = []
    for key, value in outcome.features.main().items():
        if key in ("task", "taught", "format", "layout", "language", "ids"):
            words.append(value)
        elif value not in ("no", "none"):
            words.append(key if value == "yes" else f"{key}={value}")
    verdict = ",".join(kind.upper() if kind in FAULTS else kind for kind in outcome.kinds)
    text = f"{outcome.features.seed:4} {verdict:17} {' '.join(words)}"
    if outcome.findings:
        first = (outcome.faults or outcome.findings)[0]
        text += f" | {first.call}: {' '.join(first.detail.split())[:200]}"
    return text


def detail(outcome: Outcome) -> str:
    lines = [f"== features\n{asdict(outcome.features)}", f"== harness\n{outcome.harness}"]
    lines.append("== explanation\n" + yaml.safe_dump(outcome.explanation, allow_unicode=True, width=200))
    runs, phase = {call.label: (call, run) for call, run in outcome.runs}, None
    for entry in outcome.log:
        if entry.phase != phase:
            lines.append(f"== requests: {(phase := entry.phase)}")
        request, mark = entry.request, "WRITE " if entry.is_write else ""
        body = " ".join(request.body.decode(errors="replace").split())[: 1200 if entry.is_write else 160]
        lines.append(f"  {entry.response.status} {mark}{request.method} {unquote(request.target)} {body}")
    for label, (call, run) in runs.items():
        said = json.dumps(run.get("error") or run.get("result"), ensure_ascii=False)[:700]
        lines.append(f"== run: {label} {call.inputs | call.options}\n  {run['status']} via {run.get('via')}: {said}")
    lines.append("== findings")
    lines += [f"  {each.kind} ({each.call}): {each.detail}" for each in outcome.findings]
    return "\n".join(lines)


def by_feature(outcomes: list[Outcome]) -> str:
    counts: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for outcome in outcomes:
        column = "faulty" if outcome.faults else "missed" if outcome.findings else "solved"
        for feature in outcome.features.main().items():
            counts[feature].update(["sites", column])
    columns = ("sites", "solved", "missed", "faulty")
    lines = [" " * 32 + "".join(f"{column:>8}" for column in columns)]
    for (key, value), count in sorted(counts.items()):
        lines.append(f"{key:17}{value:15}" + "".join(f"{count[column]:8}" for column in columns))
    return "\n".join(lines)


def totals(outcomes: list[Outcome]) -> str:
    counts = Counter(kind for outcome in outcomes for kind in outcome.kinds)
    lines = [f"{len(outcomes)} sites; one that is not solved can count in several lines"]
    lines += [f"{counts[kind]:6}  {kind}" for kind in (*SOLVED, *MISSES, *FAULTS)]
    for taught in ("browser", "har"):
        timed = [each for each in outcomes if each.features.taught == taught and each.seconds_to_learn]
        if timed:
            shown = statistics.median(each.seconds_to_demonstrate for each in timed)
            learned = statistics.median(each.seconds_to_learn for each in timed)
            lines.append(f"{taught}: median {shown:.2f} s to demonstrate and {learned:.2f} s to learn")
    return "\n".join(lines)
