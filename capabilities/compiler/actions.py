"""Write what the teacher did as an operation that a browser can repeat with other inputs."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args
from urllib.parse import quote, unquote_plus, urlsplit

from capabilities.codecs.tree import as_text
from capabilities.compiler.effects import is_plain_read
from capabilities.compiler.spotting import Inputs, is_short, template, wording
from capabilities.compiler.steps import Step
from capabilities.harness.model import Action, Operation
from capabilities.harness.values import Concat, SlotValue, Value, slots_in
from capabilities.recording import model as recorded
from capabilities.web.text import contains, same, words
from capabilities.web.urls import is_web_url, origin_of

_REPEATABLE = get_args(Action.model_fields["action"].annotation)
_WITHOUT_AN_ELEMENT = ("goto", "back", "press", "scroll")
_MOST_ACTIONS = 50


def visit_of(recording: recorded.Recording, inputs: Inputs, signed_in_at: float) -> Operation | None:
    """None if the recording has no actions, or they do not use every input."""
    done = [each for each in recording.actions if each.at > signed_in_at and not each.vault]
    done = [each for each in done if each.role or each.action in _WITHOUT_AN_ELEMENT]
    if recording.page is None or any(each.action not in _REPEATABLE for each in done):
        return None
    start = recording.page.url if not done else done[0].value if done[0].action == "goto" else done[0].url
    if not is_web_url(start) or any(e.action == "goto" and origin_of(e.value) != origin_of(start) for e in done):
        return None
    actions = [Action(action="goto", value=address_of(start, inputs))]
    for action in (_action(each, inputs) for each in done[bool(done) and done[0].action == "goto" :]):
        is_a_new_start = action.action == "goto" and all(e.action in ("goto", "click") for e in actions)
        is_retyped = action.action == "fill" and action.model_copy(update={"value": actions[-1].value}) == actions[-1]
        if is_a_new_start and slots_in(actions) <= slots_in(action):
            actions = []
        actions = [*actions[: len(actions) - is_retyped], action]
    if slots_in(actions) != set(inputs) or len(actions) > _MOST_ACTIONS:
        return None
    return Operation(id="visit", effect="read", method="GET", url=f"{origin_of(start)}/", actions=tuple(actions))


def address_of(url: str, inputs: Inputs) -> Value:
    """From the path on, with each input encoded for its place."""
    parts: list[Value] = []
    rest = urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
    spanning = [re.escape(text) for text in map(as_text, inputs.values()) if "/" in text]
    for piece in re.findall("|".join([*spanning, r"[/?&=#]", r"[^/?&=#]+"]), rest):
        spotted = template(unquote_plus(piece), inputs, ("slug",) if "?" not in parts else ())
        if isinstance(spotted, Concat) and all(is_short(inputs[name]) for name in slots_in(spotted)):
            spotted = None
        for part in spotted.concat if isinstance(spotted, Concat) else [spotted or piece]:
            if isinstance(part, SlotValue):
                parts.append(SlotValue(slot=part.slot, via=(*part.via, "segments" if "/" in piece else "urlencode")))
            else:
                parts.append(quote(as_text(part), safe=":,") if spotted else piece)
    joined: list[Value] = []
    for part in parts:
        is_more_text = isinstance(part, str) and joined and isinstance(joined[-1], str)
        joined = [*joined[:-1], f"{joined[-1]}{part}"] if is_more_text else [*joined, part]
    return joined[0] if len(joined) == 1 else Concat(concat=tuple(joined))


def _action(done: recorded.RecordedAction, inputs: Inputs) -> Action:
    if done.action == "goto":
        return Action(action="goto", value=address_of(done.value, inputs))
    parts: dict[str, object] = {"action": done.action, "role": done.role, "name": done.label, "nth": done.nth}
    parts["value"] = (template(done.value, inputs) if done.action in ("fill", "select") else None) or done.value
    for name, example in inputs.items() if done.action in ("click", "check", "hover") else ():
        text, slot = as_text(example), SlotValue(slot=name)
        others = [word for word in words(done.label) if word not in words(text)]
        is_worded = len(others) <= 2 and all(map(str.isalpha, others))
        if same(done.label, text):
            parts |= {"name": slot, "nth": 0}
        elif contains(done.label, text) and is_worded:
            parts |= {"name": wording(done.label, {name: example}) or slot, "nth": 0}
        elif contains(done.label, text) and not is_short(example):
            parts |= {"name": slot, "partly": True, "nth": 0}
        elif contains(done.row, text) and not is_short(example):
            parts |= {"within": slot, "nth": 0}
    return Action.model_validate(parts)


def permits_for(steps: Sequence[Step], recording: recorded.Recording) -> tuple[str, ...]:
    """The requests among these that do not plainly only read, and the page's sockets."""
    sockets = (f"SOCKET {_pattern(Step(0, [each]))}" for each in recording.exchanges if each.kind == "socket")
    return tuple(dict.fromkeys([*_unplain(steps), *sockets]))[:20]


def _unplain(steps: Sequence[Step]) -> Iterator[str]:
    return (f"{step.request.method} {_pattern(step)}" for step in steps if not is_plain_read(step.request))


def _pattern(step: Step) -> str:
    segments = (
        "*" if ("path", index) in step.values or re.search(r"\d\d|^\d$", part) else quote(part, safe=":@,")
        for index, part in enumerate(step.tree["path"])
    )
    return "/".join([origin_of(step.request.url), *segments])
