"""Source: the id of something that a read's page created on the side, such as a saved view. No run will have it."""

from collections.abc import Iterator

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind
from capabilities.compiler.sources.context import SourceContext
from capabilities.errors import Problem
from capabilities.web.fields import Field
from capabilities.web.names import related

_LONGEST_CHANCE_ID = 5  # a longer id is the same thing under any name


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    """The id is left out. Proving shows whether the site answers without it."""
    if context.graph.is_write:
        return
    kept = {each.number for each in context.chain}
    for maker in (each for each in context.earlier.steps if each.is_mutation and each.number not in kept):
        for place in fields_created_by(maker, step):
            if place.zone == "path":
                cause = f"{step.label} reads what {maker.label} created, and a read creates nothing."
                raise Problem("not_a_read", f'{cause} If the task is meant to, learn again with effect "write".')
            note = f"Left out {place.name[:40]!r} from {step.label}: it names what {maker.label} created."
            yield Candidate(EvidenceKind.NONE, (place.where,), is_left_out=True, note=note)


def fields_created_by(maker: Step, step: Step) -> list[Field]:
    """The step's fields that name what the other step created."""
    answer = maker.response.data
    if not (new_id := as_text(answer.get("id")) if isinstance(answer, dict) else ""):
        return []
    alike = (each for each in step.unexplained if each.text == new_id and each.zone != "headers")
    return [e for e in alike if related(step.name_of(e), maker.last_segment) or len(new_id) > _LONGEST_CHANCE_ID]
