"""Values that belong to one visit: tokens, cookies and clock readings. None of them may be frozen into a harness."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from capabilities.codecs.tree import leaves
from capabilities.compiler.account_values import AccountValues
from capabilities.compiler.links import resolves
from capabilities.compiler.selectors import by_attribute, tag_of
from capabilities.compiler.steps import Step, with_needs
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, Concat, Generate, Value
from capabilities.web.dates import CLOCK_SLACK_MS, UNIX_TIME
from capabilities.web.fields import Field, cookies_sent
from vault.recognition import is_credential, looks_random, split_scheme

_KEY_BEFORE = re.compile(r"""[\w-]{2,40}["']?\s{0,3}[:=]\s{0,3}["']$""")
_MOST_SOURCES = 50
_LEAST_RENEWALS = 3


def trace_chain(
    ends: Iterable[Step], sources: Sequence[Step], scripts: Sequence[str], account: AccountValues | None = None
) -> Iterator[tuple[Step, list[str]]]:
    """Trace these steps, and then those that they turn out to need. Yields each with its notes."""
    ends, traced = list(ends), set[Step]()
    while pending := [step for step in with_needs(ends) if step not in traced]:
        for step in pending:
            earlier = [each for each in sources if each.number < step.number]
            notes = trace_session_values(step, earlier, scripts, account)
            step.needs |= _cookie_setters(step, earlier)
            traced.add(step)
            yield step, notes


def trace_session_values(
    step: Step, earlier: Sequence[Step], scripts: Sequence[str], account: AccountValues | None = None
) -> list[str]:
    """Bind the step's tokens to where they came from, and leave out credentials that nothing explains."""
    cookies = cookies_sent(step.request)
    notes = []
    _renew_cache_buster(step)
    for place in step.unexplained:
        scheme, token = split_scheme(place.text)
        is_secret = is_credential(place.name, token) or place.name == "authorization"
        is_secret |= looks_random(token) and token in map(unquote, cookies.values())
        value = _clock_reading(place, step) or (account and account.from_sign_in(place, step, earlier))
        if not value and token and (is_secret or looks_random(token) or len(token) > 200):
            bound = bind_token(token, place, step, earlier)
            value = Concat(concat=(scheme, bound)) if scheme and bound else bound
        is_particular = is_secret or (place.zone == "headers" and looks_random(token))
        is_unexplained = not value and is_particular and not _is_fixed(place, token, scripts)
        if is_unexplained and account:
            value = account.from_nowhere(place, step)
        if value:
            step.values[place.where] = value
        elif is_unexplained:
            step.left_out.add(place.where)
            if is_secret:
                notes.append(f"Left out {place.name[:40]!r} from {step.label}: it looks like a credential.")
    return notes


def _renew_cache_buster(step: Step) -> None:
    """A bare `?1700000000000` is a name with no value, and names are fixed. `_` does the same job."""
    query = step.tree["query"]
    for name in [name for name, value in query.items() if value is None]:
        if _clock_reading(Field(("query", name), name), step):
            query.setdefault("_", name)
            del query[name]


def _is_fixed(place: Field, token: str, scripts: Sequence[str]) -> bool:
    """A key that the site publishes in its own scripts is the same for every visitor."""
    return place.zone == "path" or (place.name != "authorization" and any(token in script for script in scripts))


def _cookie_setters(step: Step, earlier: Sequence[Step]) -> set[Step]:
    """The steps that first set the cookies that this one sent. A cookie is no reason to repeat a possible write."""
    sources, found = [*(each for each in earlier if each in step.needs), *earlier], set[Step]()
    for name, value in cookies_sent(step.request).items():
        setters = [each for each in sources if name in each.cookies_set]
        # One that is renewed all the time would otherwise tie each request to the one before it.
        renewals = len({each.cookies_set[name] for each in setters}) + (name in step.cookies_set)
        if renewals >= _LEAST_RENEWALS and (name in step.cookies_set or len(setters) * 2 > len(sources)):
            found.update([each for each in setters if name not in cookies_sent(each.request)][:1])
        elif step.request.method != "GET" or step.cookies_set.get(name) != value or step.inputs:
            found.update([each for each in setters if each.cookies_set[name] == value][:1])
    return {setter for setter in found if setter.effect == "read" and not setter.fault}


def _clock_reading(place: Field, step: Step) -> Value | None:
    if not (UNIX_TIME.fullmatch(place.text)):
        return None
    in_seconds = len(place.text) == 10
    if abs(int(place.text) * (1000 if in_seconds else 1) - step.hops[0].at) > CLOCK_SLACK_MS:
        return None
    as_text = isinstance(place.value, str) and place.zone == "json"
    return Generate(generate="unix_seconds" if in_seconds else "unix_ms", via=("text",) if as_text else ())


def bind_token(
    token: str, place: Field, step: Step, earlier: Sequence[Step], by_position: bool = False
) -> Value | None:
    """`by_position` is for a sign-in's answer, whose lists do not change with any input."""
    hint = place.name or "token"
    for source in reversed(earlier):
        for name, value in source.cookies_set.items():
            if token in (value, unquote(value)) and not source.fault:
                binding = step.bind(hint, Binding(cookie=name, secret=True), source)
                return BindingValue(binding=binding, via=() if token == value else ("urldecode",))
    # A page that does not depend on the inputs is the steadiest source.
    for source in sorted(earlier[-_MOST_SOURCES:], key=lambda each: (bool(each.inputs), -each.number)):
        for candidate in _places_holding(token, source, by_position) if not source.fault else ():
            if resolves(candidate, source, {}) == token:
                return BindingValue(binding=step.bind(hint, candidate, source))
    return None


def _places_holding(token: str, source: Step, by_position: bool) -> Iterator[Binding]:
    response = source.response
    if token in (split_scheme(text)[1] for text in source.sent):
        return
    for name, value in response.headers:
        if value == token:
            yield Binding(source=source.id, header=name.lower(), secret=True)
    if response.format == "json":
        for path, leaf in leaves(response.json):
            if leaf == token and (by_position or all(isinstance(key, str) for key in path)):
                yield Binding(source=source.id, json_path=to_json_path(path), secret=True)
    elif response.format == "html":
        for node in response.page.document.css("input[type=hidden][name], meta[name]"):
            attribute = "content" if node.tag == "meta" else "value"
            if node.attributes.get(attribute) == token:
                css = by_attribute(tag_of(node), "name", node.attributes["name"] or "")
                yield Binding(source=source.id, css=css, attribute=attribute, secret=True)
        start = response.text.find(token)
        key = _KEY_BEFORE.search(response.text[max(0, start - 60) : start]) if start > 0 else None
        if key and response.text.count(key[0]) == 1:
            literal = re.sub(r"\s+", r"\\s*", key[0])
            yield Binding(source=source.id, pattern=f"{literal}([^{key[0][-1]}]+)", secret=True)
