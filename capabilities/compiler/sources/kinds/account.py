"""Source: the account's name, id or token. Frozen, they would follow every account that runs the tool."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from capabilities import lexicon
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.sources.candidate import Candidate, EvidenceKind, by_binding, by_value, to_recorded_type
from capabilities.compiler.sources.context import SourceContext
from capabilities.effects.sign_in import basic_login
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SESSION, SecretValue
from capabilities.recording.sessions import account_ids, carries_token
from capabilities.web.fields import Field, cookies_sent
from capabilities.web.names import related
from vault.recognition import identifies, looks_random, split_scheme
from vault.site_session import ACCOUNT_ID

_OWNERS = lexicon.phrase("fields.owners")
_OWN_ACCOUNT = lexicon.phrase("fields.own_account")
_COMMON_USERNAME = re.compile(lexicon.alternatives("fields.common_usernames"), re.IGNORECASE)
_ID = re.compile(r"[1-9]\d*|(?=.*\d)[\w-]{6,}")


def propose(step: Step, context: SourceContext) -> Iterator[Candidate]:
    if (known := context.graph.account) is None:
        return
    for place in step.unexplained:
        for secret in _in_the_vault(place, step, known, context.graph):
            yield by_value(EvidenceKind.ACCOUNT, place, secret)
        if _may_be_its_id(place, step):
            for source in (each for each in context.repeatable if not each.inputs and place.text not in each.sent):
                yield from _id_in_data(place, source, known)
        if is_owners_id(place, step):
            for source in (each for each in context.repeatable if not each.inputs and place.text not in each.sent):
                yield from _id_in_addresses(place, step, source)


def is_owners_id(place: Field, step: Step) -> bool:
    return place.zone != "headers" and related(step.name_of(place), _OWNERS) and bool(_ID.fullmatch(place.text))


def was_given_at_sign_in(token: str, graph: Graph) -> bool:
    responses = (hop.response for step in graph.steps if step.is_before_sign_in for hop in step.hops if hop.response)
    return any(token.encode() in each.body or any(token == value for _, value in each.headers) for each in responses)


def _may_be_its_id(place: Field, step: Step) -> bool:
    return place.zone != "headers" and (related(step.name_of(place), _OWNERS) or looks_random(place.text))


def _in_the_vault(place: Field, step: Step, known: Mapping[str, str], graph: Graph) -> Iterator[SecretValue]:
    """What is the account's for sure, whichever page repeats it."""
    token = split_scheme(place.text)[1]
    if place.name == "authorization" and basic_login(step.request) is not None:
        yield SecretValue(secret="basic")
    if carries_token(place) and (place.name == "authorization" or identifies(place.name, token)):
        is_given = token == known.get("password") or was_given_at_sign_in(token, graph)
        if is_given and token not in map(unquote, cookies_sent(step.request).values()):
            yield SecretValue(secret=SESSION + place.name.lower())
    for name in (name for name in ("username", "email") if place.text == known.get(name) and place.zone != "headers"):
        if related(step.name_of(place), _OWNERS) or not _COMMON_USERNAME.fullmatch(place.text):
            yield SecretValue(secret=name)
    if place.text == known.get(ACCOUNT_ID) and _may_be_its_id(place, step):
        yield SecretValue(secret=SESSION + ACCOUNT_ID, via=() if isinstance(place.value, str) else ("number",))


def _id_in_data(place: Field, source: Step, known: Mapping[str, str]) -> Iterator[Candidate]:
    """An id that stands beside the account's name, or in the answer to an address such as /me."""
    names = [known[name] for name in ("username", "email") if name in known]
    for path in (path for path, text in account_ids(source.response) if text == place.text):
        said = dict(source.response.leaves())
        is_named = any(at[:-1] == path[:-1] and value in names for at, value in said.items())
        if is_named or related(" ".join(source.path[-1:]), _OWN_ACCOUNT):
            binding, via = Binding(source=source.id, json_path=to_json_path(path)), to_recorded_type(place, said[path])
            yield by_binding(EvidenceKind.ACCOUNT, place, ACCOUNT_ID, binding, source, via=via)


def _id_in_addresses(place: Field, step: Step, source: Step) -> Iterator[Candidate]:
    """A page that is the same for everyone may lead to each account's own: by a redirect, or by all its links."""
    name, via = re.escape(step.name_of(place)), to_recorded_type(place, place.text)
    pattern = f"/{name}/([\\w-]*\\d[\\w-]*)" if place.zone == "path" else f"[?&]{name}=([\\w-]+)"
    redirected = Binding(source=source.id, part="url", pattern=pattern)
    linked = Binding(source=source.id, each="a[href]", attribute="href", pattern=pattern)
    for binding in (redirected, linked):
        yield by_binding(EvidenceKind.ACCOUNT, place, ACCOUNT_ID, binding, source, expected=place.text, via=via)
