"""The form beside the live view, in which a teacher names a task's inputs and the values that should come back."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import dropwhile

from capabilities.basics import Json
from capabilities.browser.actions_by_hand import ActionsByHand
from capabilities.browser.live.picking import suggested_name
from capabilities.errors import Problem
from capabilities.learning.lessons import Teaching
from capabilities.recording.model import DIALOG_ROLE, ENTERING, RecordedAction
from capabilities.web.text import excerpt, unique_name
from vault.redaction import Redactor

_ROW_FIELD = re.compile(r"(input|output)\.(\d{1,4})\.(name|value|type|on|source|days|shown)", re.ASCII)
_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,9})?", re.ASCII)
_MOST_SUGGESTED = 30


@dataclass(frozen=True)
class LessonForm:
    fields: Mapping[str, str]
    inputs: list[dict[str, str]]
    outputs: list[dict[str, str]]

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> "LessonForm":
        rows: dict[str, dict[int, dict[str, str]]] = {"input": {}, "output": {}}
        for name, value in fields.items():
            if place := _ROW_FIELD.fullmatch(name):
                rows[place[1]].setdefault(int(place[2]), {})[place[3]] = value
        return cls(fields, list(rows["input"].values()), list(rows["output"].values()))

    @property
    def teaching(self) -> Teaching:
        inputs = _by_name([row for row in self.inputs if "on" in row], "input")
        effect = self.fields.get("effect")
        picked = [] if effect == "write" else self.outputs  # the form hides them then
        _require_chosen_days(picked)
        record = {name: _typed(name, row) for name, row in _by_name(picked, "value").items()}
        if record and "shape" not in self.fields:
            raise Problem("invalid_request", "Say whether the page shows a list of such records, or just one.")
        outputs = [record] if self.fields.get("shape") == "list" else record
        return Teaching.parse(
            {
                "title": self.fields.get("title"),
                "effect": effect,
                "inputs": {name: row["value"] for name, row in inputs.items()},
                "outputs": outputs if record else None,
            }
        )


def _require_chosen_days(rows: Sequence[Mapping[str, str]]) -> None:
    for row in rows:
        if row.get("days") and row.get("type") == "date" and not row.get("value"):
            cause = f"The date {excerpt(row.get('shown', ''))} can be read as two different days."
            raise Problem("invalid_request", f"{cause} Choose under step 3 which one the site means.")


def _by_name(rows: Sequence[dict[str, str]], what: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for row in rows:
        name, value = row.get("name", "").strip(), row.get("value", "").strip()
        if not (name or value):
            continue
        if not (name and value):
            raise Problem("invalid_request", f"The {what} {excerpt(name or value)} needs both a name and an example.")
        if name in found:
            raise Problem("invalid_request", f"Two {what}s are called {excerpt(name)}. Rename one.")
        found[name] = row
    return found


def _typed(name: str, row: Mapping[str, str]) -> object:
    value, kind = row["value"].strip(), row.get("type")
    if kind == "number":
        if not _PLAIN_NUMBER.fullmatch(value):
            raise Problem("invalid_request", f"Write the number for {excerpt(name)} with digits alone, as in 1234.5.")
        return float(Decimal(value)) if "." in value else int(value)
    if kind == "date":
        try:
            datetime.fromisoformat(value)
        except ValueError:
            raise Problem("invalid_request", f"Write the date for {excerpt(name)} as in 2026-03-04.") from None
    return value


def suggested_inputs(by_hand: ActionsByHand, secrets: Collection[str]) -> list[Json]:
    """What the teacher has typed, chosen or clicked. What was typed or chosen is an input unless they say no."""
    redact, found = Redactor.masking(secrets), dict[str, Json]()
    for action in _since_signing_in(by_hand.actions):
        hint = by_hand.hints.get(action.at, "")
        if action.action in (*ENTERING, "upload"):
            source, value = f"{action.role} {action.label} {action.nth} {hint}", action.value
            name = suggested_name([action.label, hint], "file" if action.action == "upload" else "query")
        elif action.action == "click" and action.role != DIALOG_ROLE:
            # A button that each row has says nothing of which record is meant.
            value = hint if action.row else action.label if action.role in ("link", "option") else ""
            source, name = f"clicked {value}", "name"
        else:
            continue
        if redact(value) == value:
            name = unique_name(name, {each["name"] for key, each in found.items() if key != source and each["value"]})
            found[source] = {"source": source, "name": name, "value": value, "on": action.action != "click"}
    return [each for each in found.values() if each["value"].strip()][-_MOST_SUGGESTED:]


def _since_signing_in(actions: Sequence[RecordedAction]) -> Sequence[RecordedAction]:
    """A sign-in lasts until its form is sent, and may ask for more than the password, such as a CAPTCHA's answer."""
    last_secret = max((place for place, each in enumerate(actions) if each.vault), default=None)
    if last_secret is None:
        return actions
    return list(dropwhile(lambda each: each.action not in ("click", "press", "goto"), actions[last_secret:]))[1:]
