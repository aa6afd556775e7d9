"""Choices that outlast their request, such as a store or a currency. They change every answer after them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, unquote_plus

from capabilities.compiler.effects import makes_a_choice
from capabilities.compiler.picks import Picks
from capabilities.compiler.spotting import Inputs, template
from capabilities.compiler.steps import Step
from capabilities.effects.preferences import is_plain_cookie, is_preference_cookie, names_a_preference
from capabilities.harness.values import SlotValue, slots_in
from capabilities.web.fields import Field, cookies_sent
from capabilities.web.urls import endpoint_of


@dataclass
class Choices:
    inputs: Inputs
    picks: Picks
    _by_cookie: dict[tuple[str, str], Step] = field(default_factory=dict)
    _by_request: dict[tuple[str, str], Step] = field(default_factory=dict)
    _set_by_site: set[tuple[str, str]] = field(default_factory=set)
    _sent_otherwise: set[str] = field(default_factory=set)

    def explain(self, step: Step) -> None:
        self._sent_otherwise |= slots_in(step.values)
        for name, value in cookies_sent(step.request).items():
            if setter := self._by_cookie.get((name, value)):
                if not setter.inputs <= step.inputs:
                    step.depend_on(setter)
            elif (name, value) not in self._set_by_site and is_plain_cookie(name, value):
                self._from_a_script(step, Field(("cookies", name), unquote(value)))
        host = endpoint_of(step.request.url)[0]
        for (its_host, _), setter in self._by_request.items():
            if its_host == host and not makes_a_choice(step):
                step.depend_on(setter)

    def remember(self, step: Step, *, is_repeatable: bool) -> None:
        self._set_by_site.update(step.cookies_set.items())
        if not (is_repeatable and 200 <= step.response.status < 300) or step.embedded:
            return
        if makes_a_choice(step):
            self._by_request[endpoint_of(step.request.url)[0], step.label] = step
        chosen = {each.text for each in step.fields if each.where in step.values}
        self._by_cookie |= {
            (name, value): step for name, value in step.cookies_set.items() if unquote_plus(value) in chosen
        }

    def _from_a_script(self, step: Step, cookie: Field) -> None:
        spotted = template(cookie.text, self.inputs)
        is_choice = names_a_preference(cookie.name)
        if is_choice:
            self.picks.explain_value(step, cookie, must_be_picked=False)
        # A script may also note the last search in a cookie, which decides nothing.
        is_needed = is_choice or (isinstance(spotted, SlotValue) and spotted.slot not in self._sent_otherwise)
        if spotted and is_needed and cookie.where not in step.values:
            step.values[cookie.where] = spotted


def keep_standing_choices(chain: Sequence[Step], steps: Sequence[Step]) -> list[str]:
    """Cookies that a script set, or that were there before the recording. Returns notes."""
    set_by_site = {cookie for step in steps for cookie in step.cookies_set.items()}
    kept = {}
    for step in chain:
        for name, value in cookies_sent(step.request).items():
            is_explained = (name, value) in set_by_site or ("cookies", name) in step.values
            if is_preference_cookie(name, value) and not is_explained:
                step.values["cookies", name] = kept[name] = unquote(value)
    return [f"Kept the cookie {name[:40]}={value}, which may be a choice." for name, value in kept.items()]
