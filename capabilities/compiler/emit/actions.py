"""Write what the teacher did as an operation that a browser can repeat with other inputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args
from urllib.parse import quote, unquote_plus, urlsplit

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph, top_pages
from capabilities.compiler.graph.step import Step, new_step
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.matching.spellings import is_short, template, wording
from capabilities.effects.classification import is_plain_read
from capabilities.harness.model import Action, Operation
from capabilities.harness.values import Concat, SlotValue, Value, slots_in
from capabilities.recording.model import DIALOG_ROLE, ENTERING, RecordedAction, Recording
from capabilities.web.page import label_of
from capabilities.web.text import contains, same, words
from capabilities.web.urls import is_web_url, origin_of

_REPEATABLE = get_args(Action.model_fields["action"].annotation)
_WITHOUT_AN_ELEMENT = ("goto", "back", "press", "scroll")
_MOST_ACTIONS = 50  # the harness language's limit
_MOST_PERMITS = 20  # each is matched against every request of the page
_MOST_WORDS_AROUND = 2  # "Edit the Kettle" is the same for each entry; a longer label has the entry's own details


@dataclass(frozen=True)
class TimedAction:
    at: float
    """When the teacher did it."""
    action: Action


def visit_of(graph: Graph) -> Operation | None:
    """The actions after the sign-in. None if the recording has none, or they cannot be repeated for other inputs."""
    if not (actions := repeatable_actions(graph)):
        return None
    url = f"{origin_of(_start_of(_done_for_the_task(graph), graph))}/"
    return Operation(id="visit", effect="read", method="GET", url=url, actions=tuple(each.action for each in actions))


def repeatable_actions(graph: Graph) -> list[TimedAction]:
    """The actions of `visit_of`, or none."""
    done, inputs = _done_for_the_task(graph), graph.inputs
    if graph.recording.page is None or any(each.action not in _REPEATABLE for each in done):
        return []
    start = _start_of(done, graph)
    if not is_web_url(start) or any(e.action == "goto" and origin_of(e.value) != origin_of(start) for e in done):
        return []
    timed = [TimedAction(0, Action(action="goto", value=address_of(start, inputs)))]
    for each in done:
        if each.role == DIALOG_ROLE:
            timed[-1:] = _after_a_dialog(timed[-1], each, inputs) if len(timed) > 1 else timed
            continue
        for action in _actions(each, graph):
            earlier = [one.action for one in timed]
            is_a_new_start = action.action == "goto" and all(one.action in ("goto", "click") for one in earlier)
            if is_a_new_start and slots_in(earlier) <= slots_in(action):
                timed.clear()
            elif action.action == "fill" and action.model_copy(update={"value": earlier[-1].value}) == earlier[-1]:
                timed.pop()  # the same field was filled again
            timed.append(TimedAction(each.at, action))
    if slots_in([each.action for each in timed]) != inputs.keys() or len(timed) > _MOST_ACTIONS:
        return []
    return [] if graph.is_write and any(_types_the_sites_text(each, graph) for each in timed) else timed


def _done_for_the_task(graph: Graph) -> list[RecordedAction]:
    done = (each for each in graph.recording.actions if each.at > graph.signed_in_at and not each.vault)
    return [each for each in done if each.role or each.action in _WITHOUT_AN_ELEMENT]


def _start_of(done: Sequence[RecordedAction], graph: Graph) -> str:
    if done:
        return done[0].value if done[0].action == "goto" else done[0].url
    return graph.recording.page.url if graph.recording.page else ""


def _after_a_dialog(opener: TimedAction, done: RecordedAction, inputs: Inputs) -> list[TimedAction]:
    """A playback accepts every dialog, so an action whose dialog was turned down is left out."""
    if done.action == "fill":
        reply = wording(done.value, inputs) or done.value
        return [replace(opener, action=opener.action.model_copy(update={"reply": reply}))]
    return [opener] if done.label == "OK" else []


def _types_the_sites_text(timed: TimedAction, graph: Graph) -> bool:
    """Whether a fill has words around its input that the site gave. They may be the example's own content."""
    if timed.action.action != "fill" or not isinstance(timed.action.value, Concat):
        return False
    around = set(words(" ".join(part for part in timed.action.value.concat if isinstance(part, str))))
    earlier = (step.response for step in graph.steps if step.sent_at < timed.at and step.response.is_structured)
    return bool(around) and any(around <= set(words(f"{each.text} {as_text(each.data)}")) for each in earlier)


def address_of(url: str, inputs: Inputs) -> Value:
    """A URL from its path on, with each input encoded for its place."""
    parts: list[Value] = []
    rest = urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
    spanning = [re.escape(text) for text in map(as_text, inputs.values()) if "/" in text]
    for piece in re.findall("|".join([*spanning, r"[/?&=#]", r"[^/?&=#]+"]), rest):
        found = template(unquote_plus(piece), inputs, () if "?" in parts else ("slug",))
        if found is None or (isinstance(found, Concat) and all(is_short(inputs[name]) for name in slots_in(found))):
            parts.append(piece)
            continue
        for part in found.concat if isinstance(found, Concat) else [found]:
            if isinstance(part, SlotValue):
                parts.append(SlotValue(slot=part.slot, via=(*part.via, "segments" if "/" in piece else "urlencode")))
            else:
                parts.append(quote(as_text(part), safe=":,"))
    joined: list[Value] = []
    for part in parts:
        if joined and isinstance(joined[-1], str) and isinstance(part, str):
            joined[-1] += part
        else:
            joined.append(part)
    return joined[0] if len(joined) == 1 else Concat(concat=tuple(joined))


def permits_for(steps: Sequence[Step], recording: Recording) -> tuple[str, ...]:
    """Patterns for the requests among these that do not plainly only read, and for the page's sockets."""
    requests = [f"{step.request.method} {_pattern(step)}" for step in steps if not is_plain_read(step.request)]
    sockets = [f"SOCKET {_pattern(new_step(0, [each]))}" for each in recording.exchanges if each.kind == "socket"]
    return tuple(dict.fromkeys(requests + sockets))[:_MOST_PERMITS]


def _actions(done: RecordedAction, graph: Graph) -> list[Action]:
    """A fill that typed a field's text again with more only adds that, whatever the field holds next time."""
    if not done.kept or any(done.kept in as_text(example) for example in graph.inputs.values()):
        return [_action(done, graph)]
    before, _, after = done.value.partition(done.kept)
    added = {"prepend": before, "append": after}
    return [_action(replace(done, action=action, value=text), graph) for action, text in added.items() if text.strip()]


def _action(done: RecordedAction, graph: Graph) -> Action:
    inputs = graph.inputs
    if done.action == "goto":
        return Action(action="goto", value=address_of(done.value, inputs))
    parts = {"action": done.action, "role": done.role, "name": done.label, "nth": done.nth, "value": done.value}
    if done.action in ENTERING:
        parts["value"] = template(done.value, inputs) or done.value
    elif done.action in ("click", "check", "hover"):
        for name in inputs:
            if found := _element_by_input(done, name, graph):
                parts |= {**found, "nth": 0}
    return Action.model_validate(parts)


def _element_by_input(done: RecordedAction, name: str, graph: Graph) -> dict[str, object]:
    """The keys that find an action's element by an input, if its label or its row holds that."""
    inputs = graph.inputs
    text, slot = as_text(inputs[name]), SlotValue(slot=name)
    others = [word for word in words(done.label) if word not in words(text)]
    if same(done.label, text):
        return {"name": slot}
    is_brief = len(others) <= _MOST_WORDS_AROUND and all(map(str.isalpha, others))
    if contains(done.label, text) and (is_brief or _is_worded_like_its_peers(done, text, graph)):
        return {"name": wording(done.label, {name: inputs[name]}) or slot}
    if is_short(inputs[name]):
        return {}
    if contains(done.label, text):
        return {"name": slot, "partly": True}
    return {"within": slot} if contains(done.row, text) else {}


def _is_worded_like_its_peers(done: RecordedAction, text: str, graph: Graph) -> bool:
    """Whether a page has a link or a button with the same words around another text."""
    before, found, after = done.label.partition(text)
    pages = top_pages(step for step in graph.steps if step.sent_at < done.at)[-RECENT_PAGES:]
    nodes = (node for page in pages for node in page.response.css("a, button"))
    labels = (each for node in nodes for each in (label_of(node), node.attributes.get("aria-label") or ""))
    return bool(found) and any(e != done.label and e.startswith(before) and e.endswith(after) for e in labels)


def _pattern(step: Step) -> str:
    segments = (
        "*" if step.varies(("path", index)) or re.search(r"\d\d|^\d$", part) else quote(part, safe=":@,")
        for index, part in enumerate(step.path)
    )
    return "/".join([step.origin, *segments])
