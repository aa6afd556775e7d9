"""Say why each request of a recording is not in the tool."""

from collections import Counter
from collections.abc import Mapping, Sequence

from capabilities.basics import Json
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step

_MOST_NOTES = 12  # they go into an agent's context; `explain` has the rest
_MOST_KEPT = 500  # they are stored with each revision
_BY_EFFECT = {
    "write": "it changes the site",
    "doubt": "it may change the site, and the task does not need it",
    "sign_in": "it signs in, which the site's tools share",
    "telemetry": "it is analytics",
}


def dropped_from(graph: Graph, chain: Sequence[Step], known_reasons: Mapping[int, str]) -> list[Json]:
    used, kept = {id(step.hops[0]) for step in chain}, {step.endpoint for step in chain}
    unused = (step for step in graph.steps if id(step.hops[0]) not in used and not (step.role or step.embedded))
    counts = Counter((step.label, known_reasons.get(step.number) or _reason(step, kept, chain)) for step in unused)
    found: list[Json] = [{"request": label, "reason": why, "times": n} for (label, why), n in counts.items()]
    found = found[-_MOST_KEPT:]
    if assets := sum(each.kind not in ("document", "fetch") for each in graph.recording.exchanges):
        found.append(
            {"request": "scripts, styles, images and beacons", "reason": "they hold no answer", "times": assets}
        )
    return found


def _reason(step: Step, kept: set[object], chain: Sequence[Step]) -> str:
    if step.effect in _BY_EFFECT:
        return _BY_EFFECT[step.effect]
    if step.is_before_sign_in:
        return "it came before the sign-in"
    if not step.response.is_success:
        return f"the site answered {step.response.status}" if step.response.status else "it got no answer"
    if step.fault:
        return "it opens an entry of a list that no input picks"
    if step.endpoint in kept:
        return "a request that was kept goes to the same place"
    if step.inputs:
        return "it depends on an input, but another response says more of what the task ended on"
    return "no input changes it, and no kept request needs it" if chain[-1].inputs else "the task does not need it"


def in_notes(dropped: Sequence[Json]) -> list[str]:
    notes = []
    for each in dropped[:_MOST_NOTES]:
        times = f" ({each['times']} times)" if each["times"] > 1 else ""
        notes.append(f"Dropped {each['request']}{times}: {each['reason']}.")
    if len(dropped) > _MOST_NOTES:
        notes.append(f"Dropped {len(dropped) - _MOST_NOTES} more. `unbrowse explain`, or unbrowse_manage, lists them.")
    return notes
