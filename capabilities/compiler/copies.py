"""A script may send a whole list of the site's records back: to change one of them, or to do something with some."""

from collections.abc import Iterator, Sequence
from typing import Any

from capabilities.codecs.json import to_json
from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.edits import id_key_of, objects_in
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.text import same

_MOST_SOURCES = 20
_Records = dict[str, dict[str, Any]]


def explain_by_list(step: Step, reads: Sequence[Step], inputs: Inputs) -> None:
    sources = [each for each in reads[-_MOST_SOURCES:] if each.response.format == "json"]
    for where, sent in list(_lists_in(step.tree.get("json"))):
        offers = ((source, *found) for source in reversed(sources) for found in _lists_in(source.response.json))
        for source, path, own in (offer for offer in offers if sent.keys() <= offer[2].keys()):
            if binding := _Copy(step, ("json", *where), sent, source, path, own, inputs).binding():
                holder: Any = step.tree
                *way, last = "json", *where
                for key in way:
                    holder = holder[key]
                holder[last] = ""  # one value now, whatever was inside it
                step.values = {at: v for at, v in step.values.items() if at[: len(where) + 1] != ("json", *where)}
                step.values["json", *where] = BindingValue(binding=step.bind("records", binding, source))
                break


def _lists_in(data: object) -> Iterator[tuple[JsonPath, _Records]]:
    """Lists of records, by their ids."""
    inner = (((*path, key), value) for path, each in objects_in(data) for key, value in each.items())
    for path, value in (((), data), *inner):
        rows = value if isinstance(value, list) and all(isinstance(key, str) for key in path) else []
        records = {as_text(row[key]): row for row in rows if isinstance(row, dict) and (key := id_key_of(row))}
        if len(records) == len(rows) > 1:
            yield path, records


class _Copy:
    def __init__(
        self, step: Step, where: JsonPath, sent: _Records, source: Step, path: JsonPath, own: _Records, inputs: Inputs
    ) -> None:
        self._step, self._where, self._sent, self._inputs = step, where, sent, inputs
        self._source, self._own, self._list = source, own, to_json_path(path)

    def binding(self) -> Binding | None:
        changed = {key: names for key in self._sent if (names := self._changes(key))}
        if len(changed) == 1 and self._sent.keys() == self._own.keys():
            return self._edit(*changed.popitem())
        return None if changed else self._selection()

    def _changes(self, key: str) -> list[str]:
        """A script may fill in empty defaults, and text that holds JSON has been opened up."""
        own = self._own[key]
        return [
            name for name, value in self._sent[key].items()
            if (name in own or value) and _as_sent(value) != own.get(name)
        ]  # fmt: skip

    def _picking(self, key: str) -> tuple[Binding, str] | None:
        """The binding for a record's id, by the input that it shows, and that id's name."""
        record, id_key = self._own[key], id_key_of(self._own[key]) or ""
        cells = ((c, n) for n in self._inputs for c in record if same(as_text(record[c]), as_text(self._inputs[n])))
        for cell, name in cells:
            where = Condition(json_path=to_json_path((cell,)), equals=SlotValue(slot=name))
            return self._over_the_list(where, json_path=to_json_path((id_key,))), id_key
        return None

    def _over_the_list(self, where: Condition, **parts: Any) -> Binding:
        return Binding(source=self._source.id, each=f"{self._list}[*]", where=where, **parts)

    def _having(self, names: Sequence[str], picking: Binding, id_key: str) -> Condition:
        picked = BindingValue(binding=self._step.bind(id_key, picking, self._source))
        return Condition(json_path=f"$[{','.join(map(to_json, names))}]", equals=picked)

    def _edit(self, key: str, names: list[str]) -> Binding | None:
        at, values = (*self._where, list(self._sent).index(key)), self._step.values
        changes = {name: values.get((*at, name), _as_sent(self._sent[key][name])) for name in names}
        if not (picking := self._picking(key)) or slots_in(picking[0]) & slots_in(changes):
            return None
        return self._over_the_list(self._having([picking[1]], *picking), json_path=self._list, set=changes)

    def _selection(self) -> Binding | None:
        """The whole list, or one record with all that name it."""
        if self._sent.keys() == self._own.keys():
            return Binding(source=self._source.id, json_path=self._list)
        for key, picking in ((key, picking) for key in self._sent if (picking := self._picking(key))):
            names = sorted({name for each in self._sent.values() for name in each if as_text(each[name]) == key})
            if self._sent.keys() == {
                k for k, each in self._own.items() if key in (as_text(each.get(n)) for n in names)
            }:
                return self._over_the_list(self._having(names, *picking), json_path="$", all=True)
        return None


def _as_sent(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_sent(inner) for key, inner in value.items()}
    return list(map(_as_sent, value)) if isinstance(value, list) else getattr(value, "text", value)
