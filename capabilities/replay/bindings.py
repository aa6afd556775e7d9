"""Resolve a binding to its one value. An item is picked by what matches, never by its position."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text, leaves
from capabilities.errors import Problem
from capabilities.harness.model import Binding, Condition, Reading
from capabilities.harness.values import slots_in
from capabilities.replay.reader import WHOLE, Reader
from capabilities.replay.records import opened, without_keys
from capabilities.replay.values import Scope
from capabilities.web.page import ancestors, text_of
from capabilities.web.text import excerpt, same, squeeze

_MOST_LISTED = 10
_MOST_CHOICES = 50
_LONGEST_LABEL = 200


class AmbiguousBinding(Problem):
    """Several entries fit. `details` has the binding's name and the options, for a run to ask which is meant."""


@dataclass(frozen=True)
class Coverage:
    """How much of a list was read."""

    row_count: int
    is_whole: bool
    is_cut: bool
    """Something shows that rows are missing, which is more than not having seen the end."""


def has_match(pick: Binding, reader: Reader, scope: Scope, *, is_exact: bool) -> bool:
    """With `is_exact`, whether an entry is the input letter for letter, so that no later one could fit better."""
    if pick.where is None:
        return False
    matching = reader.matching(pick.each or "", pick.where, scope)
    wanted = squeeze(_wanted_text(pick.where, scope))
    return any(not is_exact or squeeze(_label(pick.where, reader, item)) == wanted for item in matching)


def resolve_binding(
    name: str, binding: Binding, reader: Reader, scope: Scope, chosen: str | None = None, seen: Coverage | None = None
) -> Any:
    """Read a binding's value. `chosen` is the caller's earlier pick, and no other entry takes its place unasked."""
    binding, reader = opened(binding, reader, scope)
    return without_keys(_value_of(name, binding, reader, scope, chosen, seen), binding)


def picked_labels(binding: Binding, reader: Reader, scope: Scope, value: object) -> list[str]:
    """What the site's list shows of the records that an input has picked, and that gave the binding this value."""
    if not binding.form:
        binding, reader = opened(binding, reader, scope)
    binding = _with_link_spelled_out(binding)
    if not (binding.each and binding.where and slots_in(binding.where)):
        return []
    items = reader.matching(binding.each, binding.where, scope)
    if not binding.all:
        items = _best_matches(items, binding.where, reader, scope)
        if len(items) > 1:
            items = [item for item in items if as_text(value) in map(as_text, reader.read(binding, item))]
        if len(items) > 1:  # the value is common to them, so another binding tells them apart
            return []
    return [_option_label(item) for item in items if not (isinstance(item, LexborNode) and item.tag == "option")]


def _with_link_spelled_out(binding: Binding) -> Binding:
    if binding.link is None:
        return binding
    return Binding(each="a[href]", where=Condition(equals=binding.link), attribute="href", pattern=binding.pattern)


def _value_of(
    name: str, binding: Binding, reader: Reader, scope: Scope, chosen: str | None, seen: Coverage | None
) -> Any:
    binding = _with_link_spelled_out(binding)
    if binding.set:
        return _with_changes(binding, reader, scope)
    items = listed = reader.items(binding.each) if binding.each else [WHOLE]
    if binding.where:
        matching = [item for item in items if reader.holds(binding.where, scope, item)]
        items = matching if binding.all else _best_matches(matching, binding.where, reader, scope)
    if binding.all and items:
        return [value for item in items for value in reader.read(binding, item)]
    found = {as_text(value): (value, item) for item in items for value in reader.read(binding, item)}
    if chosen in found:
        return found[chosen][0]
    if (len(found) == 1 and chosen is None) or (found and not binding.each):
        return next(iter(found.values()))[0]
    wanted = _wanted_text(binding.where, scope)
    if found:
        raise _ambiguous(name, binding, found, wanted, chosen)
    if binding.optional:
        return None
    if binding.each:
        subject = f"nothing that matches {excerpt(wanted)}" if wanted else "nothing"
        offered = list(dict.fromkeys(_label(binding.where, reader, item) for item in listed[:_MOST_CHOICES]))
        can_offer = offered and wanted and slots_in(binding.where)
        advice = f"It offers: {_listing(offered)}." if can_offer else "Check the inputs."
        is_a_choice = all(isinstance(item, LexborNode) and item.tag in ("option", "input") for item in listed)
        if seen.is_whole if seen else is_a_choice:
            raise Problem("not_found", f"For these inputs the site lists {subject}. {advice}")
        if seen and seen.is_cut:
            cause = f"The {seen.row_count} rows that could be read have {subject}, but the list may have more."
            raise Problem("not_seen", f"{cause} Teach the task by way of the site's search. {advice}")
        cause = f"For these inputs the site lists {subject}, as far as its list was read; it may have more."
        raise Problem("not_found", f"{cause} {advice}")
    if binding.secret:
        raise Problem("unexpected_response", f"The site no longer hands out {name!r}. Teach the task again.")
    raise Problem("not_found", f"For these inputs the site gives no {name!r} to go on with. Check the inputs.")


def _ambiguous(
    name: str, binding: Binding, found: dict[str, tuple[Any, Any]], wanted: str, chosen: str | None
) -> Problem:
    subject = f"match {excerpt(wanted)}" if wanted else "fit"
    message = f"{len(found)} entries on the site {subject}."
    if binding.secret or len(found) > _MOST_CHOICES:
        return Problem("ambiguous", f"{message} Give a more exact input.")
    message = message if chosen is None else "The chosen entry has gone."
    options = [{"id": text, "label": _option_label(item), "value": text} for text, (_, item) in found.items()]
    return AmbiguousBinding("ambiguous", message, {"binding": name, "options": options})


def _with_changes(binding: Binding, reader: Reader, scope: Scope) -> Any:
    own = Reader(replace(reader.response))  # parsed anew, so that the response stays as it came
    found = own.matching(binding.each or "", binding.where, scope)
    if len(found) != 1 or not isinstance(found[0], dict):
        raise Problem("not_found", "For these inputs the site has no one record to change. Check them.")
    found[0].update(scope.fields(binding.set))
    return next(iter(own.read(Reading(json_path=binding.json_path or "$"))), None)


def _option_label(item: Any) -> str:
    """All that the list shows of an entry, since the part that matched is the same for each."""
    if isinstance(item, LexborNode):
        row = next((each for each in (item, *ancestors(item)) if each.tag in ("tr", "li", "article", "option")), item)
        return text_of(row)[:_LONGEST_LABEL]
    parts = (f"{path[-1]}: {as_text(value)}" if path else as_text(value) for path, value in leaves(item) if value)
    return ", ".join(islice(parts, _LONGEST_LABEL))[:_LONGEST_LABEL]


def _listing(labels: list[str]) -> str:
    text = ", ".join(excerpt(label, 60) for label in labels[:_MOST_LISTED])
    return f"{text} and more" if len(labels) > _MOST_LISTED else text


def _wanted_text(where: Condition | None, scope: Scope) -> str:
    return next(map(scope.text, where.comparisons.values()), "") if where else ""


def _label(where: Reading | None, reader: Reader, item: Any) -> str:
    return as_text(reader.read(where or Reading(), item))


def _best_matches(items: list[Any], where: Condition, reader: Reader, scope: Scope) -> list[Any]:
    """Prefer the items that are the input, letter for letter, to those that only resemble or include it."""
    wanted = squeeze(_wanted_text(where, scope))
    labelled = [(squeeze(_label(where, reader, item)), item) for item in items]
    exact = [item for label, item in labelled if label == wanted]
    return exact or [item for label, item in labelled if same(label, wanted)] or items
