"""Values that the site chose when it was written to: a new record's id, or the name that it gave it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from capabilities.codecs.tree import as_text, leaves
from capabilities.compiler.effects import classify
from capabilities.compiler.links import resolves
from capabilities.compiler.picks import as_recorded, could_be
from capabilities.compiler.spotting import Inputs, template
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, Concat, SlotValue, Value
from capabilities.recording.model import Exchange
from capabilities.web.fields import Field
from capabilities.web.messages import Request
from capabilities.web.urls import origin_of, resolve, without_query
from vault.recognition import names_credential

_NOT_FOR_A_GET = ("content-type", "content-length", "origin")


def may_write(step: Step) -> bool:
    """Before anything has been traced."""
    return not step.is_signed_out and classify(step, set()) in ("write", "doubt")


def vouch_for_write(steps: list[Step], inputs: Inputs) -> None:
    """The teacher's word outweighs a name that sounds like a read, as that of POST /filter does."""
    posts = [step for step in steps if step.request.method == "POST" and not step.is_signed_out]
    carriers = [
        step for step in posts if any(template(each.text, inputs) for each in step.fields if each.zone != "headers")
    ]
    if carriers and not any(may_write(step) for step in steps if step is not carriers[-1]):
        carriers[-1].is_vouched_for = True


def with_landings(steps: list[Step]) -> list[Step]:
    """After each write, the page that it led to, or else the address where a REST API would show its record."""
    whole = []
    for step in steps:
        whole.append(step)
        if not may_write(step):
            continue
        if len(step.hops) > 1:
            whole += [Step(0, step.hops[-1:], role=role) for role in ("named", "landing")]
        elif url := _record_address(step):
            headers = tuple((name, value) for name, value in step.request.headers if name not in _NOT_FOR_A_GET)
            read = Exchange(step.hops[0].at, "fetch", Request("GET", url, headers), replace(step.response, url=url))
            whole.append(Step(0, [read], role="assumed"))
    for number, step in enumerate(whole):
        step.number = number
    return whole


def _record_address(write: Step) -> str | None:
    request, response = write.request, write.response
    if not 200 <= response.status < 300 or response.format == "html":
        return None
    if location := response.header("location"):
        url = resolve(request.url, location)
        return url if url and origin_of(url) == origin_of(request.url) else None
    if request.method in ("PUT", "PATCH", "DELETE"):
        return without_query(request.url)
    new_id = response.json.get("id") if response.format == "json" and isinstance(response.json, dict) else None
    is_collection = write.tree["path"][-1].endswith("s") and new_id and as_text(new_id) not in write.sent
    return f"{without_query(request.url)}/{quote(as_text(new_id), safe='')}" if is_collection else None


@dataclass
class Receipts:
    _writes: list[Step] = field(default_factory=list)
    _asked_for: set[tuple[object, ...]] = field(default_factory=set)
    """Parts of addresses that were in use before the first write, and so are not its doing."""

    def remember(self, step: Step, *, is_write: bool) -> None:
        if not self._writes:
            self._asked_for.update(_part_of_address(step, each) for each in step.fields)
        if is_write:
            self._writes.append(step)

    def explain(self, step: Step) -> None:
        last = ("path", max((index for index, segment in enumerate(step.tree["path"]) if segment), default=0))
        spelled = {last} & step.values.keys() if step.role == "named" else set()
        # The twin of a landing page takes its slug from the site, which may spell it in its own way.
        step.values = {where: value for where, value in step.values.items() if where not in spelled}
        if step.role in ("named", "landing"):
            _drop_messages(step)
        for place in (
            each for each in step.fields if each.where not in step.values or holds_a_number(step.values[each.where])
        ):
            if place.zone == "headers" or not place.text or _part_of_address(step, place) in self._asked_for:
                continue
            for write in reversed(self._writes):
                offers = (
                    offer
                    for offer in _offers(write, place, step, place.where in spelled)
                    if resolves(offer[0], write, {}) == place.text
                )
                if offer := next(offers, None):
                    name = step.bind(place.name or "new_id", offer[0], write)
                    step.values[place.where] = as_recorded(name, place, offer[1])
                    break

    def explain_by_target(self, step: Step, inputs: Inputs) -> None:
        """An id that a write had in a picked address belongs to the picked record, wherever it comes up again."""
        picked = [
            (write, write.bindings[write.url.binding]) for write in self._writes if isinstance(write.url, BindingValue)
        ]
        for place in (each for each in step.unexplained if each.zone != "headers" and re.search(r"\d", each.text)):
            for write, address in picked:
                source = next(each for each in write.needs if each.id == address.source)
                parts = (each for each in write.fields if each.zone in ("path", "query") and each.text == place.text)
                binding = next((address.model_copy(update={"pattern": _pattern_for(part)}) for part in parts), None)
                if binding and resolves(binding, source, inputs) == place.text:
                    step.values[place.where] = as_recorded(step.bind("target_id", binding, source), place, place.text)
                    break


def _pattern_for(place: Field) -> str:
    """Finds the same part of another address. A path's other segments may differ, as an account's name does."""
    if place.zone == "path":
        return f"^(?:https?://[^/]+)?(?:/[^/?]*){{{place.where[1]}}}/([^/?#]+)"
    return f"[?&]{re.escape(place.name)}=([^&#]+)"


def _drop_messages(landing: Step) -> None:
    """A redirect may pass "Saved" on in its query, and the page would say it for anyone."""
    query = landing.tree["query"]
    for name in [name for name, text in query.items() if isinstance(text, str) and " " in text.strip()]:
        if not isinstance(landing.values.get(("query", name)), SlotValue):
            del query[name]
            landing.values.pop(("query", name), None)


def _part_of_address(step: Step, place: Field) -> tuple[object, ...]:
    index = place.where[1] if place.zone == "path" else None
    if isinstance(index, int):
        return tuple(step.tree["path"][: index + 1])
    return (*step.tree["path"], _operation_name(step), place.where, place.text)


def _operation_name(step: Step) -> str:
    body = step.tree.get("json")
    return as_text(body.get("operationName") or body.get("query")) if isinstance(body, dict) else ""


def _offers(write: Step, place: Field, step: Step, is_slug: bool) -> Iterator[tuple[Binding, object]]:
    index = place.where[1] if place.zone == "path" else None
    before = step.tree["path"][index - 1] if isinstance(index, int) and index else ""
    is_its_record = before == write.tree["path"][-1]
    if place.text in write.sent and not (is_its_record or is_slug):
        return
    said = sorted(leaves(write.response.json) if write.response.format == "json" else (), key=lambda leaf: len(leaf[0]))
    said = [(path, value) for path, value in said if not any(isinstance(part, int) and part for part in path)]
    for path, value in said:
        key = str(path[-1]) if path else "id"
        if (
            as_text(value) == place.text
            and not isinstance(value, bool)
            and (could_be(key, place, place.text) or is_its_record)
        ):
            yield Binding(source=write.id, json_path=to_json_path(path), secret=names_credential(key)), value
    if place.zone in ("path", "query") and (re.search(r"\d", place.text) or is_slug):
        pattern = _pattern_for(place)
        places = [{"part": "url"} if len(write.hops) > 1 else {"header": "location"}]
        places += [{"json": to_json_path(path)} for path, value in said if as_text(value).startswith(("/", "http"))]
        yield from (
            (Binding.model_validate({"from": write.id, "pattern": pattern, **each}), place.text) for each in places
        )


def holds_a_number(value: Value) -> bool:
    """Text that has an input in it, and beside that what may be one record's id."""
    return isinstance(value, Concat) and any(isinstance(part, str) and re.search(r"\d", part) for part in value.concat)
