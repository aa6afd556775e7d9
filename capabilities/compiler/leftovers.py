"""Ids that a read has from something that its page created on the side, such as a saved view. No run will have that."""

from collections.abc import Sequence

from capabilities.codecs.tree import as_text
from capabilities.compiler.account_values import called
from capabilities.compiler.steps import Step
from capabilities.errors import Problem
from capabilities.web.fields import Field
from capabilities.web.names import related


def made_by(maker: Step, step: Step) -> list[Field]:
    """The step's fields that name what the other created."""
    answer = maker.response.json if maker.response.format == "json" else None
    if not (new_id := as_text(answer.get("id")) if isinstance(answer, dict) else ""):
        return []
    subject = next(filter(None, reversed(maker.tree["path"])), "")
    alike = (each for each in step.unexplained if each.text == new_id and each.zone != "headers")
    return [each for each in alike if related(called(each, step), subject) or len(new_id) > 5]


def leave_out_made_ids(chain: Sequence[Step], steps: Sequence[Step]) -> list[str]:
    """Returns notes. Proving shows whether the site answers without them."""
    notes = []
    for maker in (s for s in steps if s.effect in ("write", "doubt") and s not in chain and not s.is_signed_out):
        for step, place in [(s, each) for s in chain if s.number > maker.number for each in made_by(maker, s)]:
            if place.zone == "path":
                cause = f"{step.label} reads what {maker.label} created, and a read creates nothing."
                raise Problem("not_a_read", f'{cause} If the task is meant to, learn again with effect "write".')
            step.left_out.add(place.where)
            notes.append(f"Left out {place.name[:40]!r} from {step.label}: it names what {maker.label} created.")
    return notes
