"""Resolve a binding to its one value. An item is picked by what matches, never by its position."""

from typing import Any

from capabilities.errors import Problem
from capabilities.harness.model import Binding, Condition, Reading
from capabilities.harness.values import slots_in
from capabilities.replay.reading import WHOLE, Reader
from capabilities.replay.values import Scope
from capabilities.web.text import as_text, excerpt, same, squeeze

_MOST_OPTIONS = 10


def resolve_binding(name: str, binding: Binding, reader: Reader, scope: Scope) -> Any:
    if binding.link is not None:
        where = Condition(equals=binding.link)
        binding = Binding(each="a[href]", where=where, attribute="href", pattern=binding.pattern)
    items = everything = reader.items(binding.each) if binding.each else [WHOLE]
    if binding.where:
        matching = [item for item in items if reader.holds(binding.where, scope, item)]
        items = _closest(matching, binding.where, reader, scope)
    found = {as_text(value): (value, item) for item in items for value in reader.read(binding, item)}
    if len(found) == 1 or (found and not binding.each):
        return next(iter(found.values()))[0]
    wanted = _wanted(binding.where, scope)
    if found:
        labels = [_label(binding.where, reader, item) for _, item in found.values()]
        options = "" if binding.secret else f": {_listing(labels)}"
        subject = f"match {excerpt(wanted)}" if wanted else "fit"
        raise Problem("ambiguous", f"{len(found)} entries on the site {subject}{options}. Give a more exact input.")
    if binding.each:
        subject = f"nothing that matches {excerpt(wanted)}" if wanted else "nothing"
        offered = [_label(binding.where, reader, item) for item in everything[: _MOST_OPTIONS + 1]]
        advice = (
            f"It offers: {_listing(offered)}."
            if offered and wanted and slots_in(binding.where)
            else "Check the inputs."
        )
        raise Problem("not_found", f"For these inputs the site lists {subject}. {advice}")
    if binding.secret:
        raise Problem("unexpected_response", f"The site no longer hands out {name!r}. Teach the task again.")
    raise Problem("not_found", f"For these inputs the site gives no {name!r} to go on with. Check the inputs.")


def _listing(labels: list[str]) -> str:
    return ", ".join(excerpt(label, 60) for label in labels[:_MOST_OPTIONS]) + " and more" * (
        len(labels) > _MOST_OPTIONS
    )


def _wanted(where: Condition | None, scope: Scope) -> str:
    return next(map(scope.text, where.comparisons.values()), "") if where else ""


def _label(where: Reading | None, reader: Reader, item: Any) -> str:
    return as_text(reader.read(where or Reading(), item))


def _closest(items: list[Any], where: Condition, reader: Reader, scope: Scope) -> list[Any]:
    """An item that is the input, letter for letter, beats those that only resemble or include it."""
    wanted = squeeze(_wanted(where, scope))
    labelled = [(squeeze(_label(where, reader, item)), item) for item in items]
    exact = [item for label, item in labelled if label == wanted]
    return exact or [item for label, item in labelled if same(label, wanted)] or items
