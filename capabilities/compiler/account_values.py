"""Values that belong to the account: its tokens, its name and its id. Frozen, they would follow every account."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from capabilities.codecs.tree import leaves
from capabilities.compiler.links import resolves
from capabilities.compiler.picks import as_recorded
from capabilities.compiler.sign_in import basic_login
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import SESSION, BindingValue, Concat, SecretValue, Value
from capabilities.recording.sessions import account_ids, carries_token
from capabilities.web.fields import Field, cookies_sent
from capabilities.web.names import related
from vault.recognition import identifies, is_credential, looks_random, split_scheme
from vault.site_session import ACCOUNT_ID

_OWNERS = "user account owner customer member profile people person employee patient student client me u uid"
_ID = re.compile(r"[1-9]\d*|(?=.*\d)[\w-]{6,}")
_ALSO_PATHS = re.compile(r"admin(istrator)?|root|user|test|demo|api|app|guest|staff|default", re.IGNORECASE)


@dataclass(frozen=True)
class AccountValues:
    steps: Sequence[Step]
    known: Mapping[str, str] = field(repr=False)
    """The login's fields and the account's id, as far as they are known."""

    def from_sign_in(self, place: Field, step: Step, earlier: Sequence[Step]) -> Value | None:
        """What is the account's for sure, whichever page repeats it."""
        token = split_scheme(place.text)[1]
        if place.name == "authorization" and basic_login(step) is not None:
            return SecretValue(secret="basic")
        if carries_token(place) and (place.name == "authorization" or identifies(place.name, token)):
            is_given = token == self.known.get("password") or any(
                _gives(s, token) for s in self.steps if s.is_signed_out
            )
            if is_given and token not in map(unquote, cookies_sent(step.request).values()):
                return SecretValue(secret=SESSION + place.name.lower())
        return None if place.zone == "headers" else self._name_or_id(place, step, earlier)

    def from_nowhere(self, place: Field, step: Step) -> Value | None:
        """A token that no repeatable response explains has to come with the session."""
        scheme, token = split_scheme(place.text)
        for name, value in cookies_sent(step.request).items():
            if token in (value, unquote(value)):
                key = step.bind(place.name or "token", Binding(cookie=name, secret=True), None)
                bound = BindingValue(binding=key, via=() if token == value else ("urldecode",))
                return Concat(concat=(scheme, bound)) if scheme else bound
        if not carries_token(place):
            return None
        values = [e.text for s in self.steps if not s.is_signed_out for e in s.fields if e.where == place.where]
        # A value that is new in each request is a signature or a trace id.
        is_steady = values.count(place.text) > 1 or (len(values) == 1 and is_credential(place.name, token))
        is_given = any(_gives(each, token) for each in self.steps if each.is_signed_out)
        is_kept = is_steady or is_given or place.name == "authorization"
        return SecretValue(secret=SESSION + place.name.lower()) if is_kept else None

    def _name_or_id(self, place: Field, step: Step, earlier: Sequence[Step]) -> Value | None:
        is_owner = related(called(place, step), _OWNERS)
        for name in ("username", "email"):
            if place.text == self.known.get(name) and (is_owner or not _ALSO_PATHS.fullmatch(place.text)):
                return SecretValue(secret=name)
        if not (is_owner or looks_random(place.text)):
            return None
        if place.text == self.known.get(ACCOUNT_ID):
            return SecretValue(secret=SESSION + ACCOUNT_ID, via=() if isinstance(place.value, str) else ("number",))
        names = {self.known.get("username"), self.known.get("email")} - {None}
        for source in (each for each in earlier if not each.inputs and place.text not in each.sent):
            for path in (path for path, text in account_ids(source.response) if text == place.text):
                said = dict(leaves(source.response.json))
                is_named = any(at[:-1] == path[:-1] and value in names for at, value in said.items())
                if is_named or related(" ".join(source.tree["path"][-1:]), "me whoami profile current session"):
                    key = step.bind(ACCOUNT_ID, Binding(source=source.id, json_path=to_json_path(path)), source)
                    return as_recorded(key, place, said[path])
        return _from_address(place, step, earlier) if is_owners_id(place, step) else None


def called(place: Field, step: Step) -> str:
    """A path segment is named by the one before it."""
    index = place.where[1] if place.zone == "path" else 0
    return str(step.tree["path"][index - 1]) if isinstance(index, int) and index else place.name


def is_owners_id(place: Field, step: Step) -> bool:
    return place.zone != "headers" and related(called(place, step), _OWNERS) and bool(_ID.fullmatch(place.text))


def _from_address(place: Field, step: Step, earlier: Sequence[Step]) -> Value | None:
    """A page that is the same for everyone may lead to each account's own: by a redirect, or by all its links."""
    before = re.escape(called(place, step))
    pattern = f"/{before}/([\\w-]*\\d[\\w-]*)" if place.zone == "path" else f"[?&]{before}=([\\w-]+)"
    for source in (each for each in earlier if not each.inputs and place.text not in each.sent):
        redirected = Binding(source=source.id, part="url", pattern=pattern)
        linked = Binding(source=source.id, each="a[href]", attribute="href", pattern=pattern)
        for binding in (redirected, linked):
            if resolves(binding, source, {}) == place.text:
                return as_recorded(step.bind(ACCOUNT_ID, binding, source), place, place.text)
    return None


def _gives(step: Step, token: str) -> bool:
    responses = (hop.response for hop in step.hops if hop.response)
    return any(token.encode() in each.body or any(token == value for _, value in each.headers) for each in responses)
