"""Whether a task needs a login, and the tool's two forms: as an account, and as a stranger."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from capabilities.compiler.account_values import AccountValues
from capabilities.compiler.assembly import without_unused_bindings
from capabilities.compiler.evidence import Sample
from capabilities.compiler.flows import plain_address
from capabilities.compiler.operations import operation_of
from capabilities.compiler.selectors import tag_of
from capabilities.compiler.session_values import trace_session_values
from capabilities.compiler.steps import Step
from capabilities.harness.flow import Flow
from capabilities.harness.model import Condition, Harness, Operation, SignIn
from capabilities.harness.values import SESSION, Encode, SecretValue, bindings_in, secrets_in
from capabilities.web.fields import cookies_sent
from capabilities.web.page import label_of
from capabilities.web.urls import origin_of
from vault.recognition import identifies
from vault.site_session import SiteSession

Need = Literal["certain", "likely", "unlikely"]
_MOST_WITNESSES = 3
_LEAVING = re.compile(r"(log|sign)[ _-]?(out|off)", re.IGNORECASE)
_ENDS_IN_LEAVING = re.compile(rf"[/=]({_LEAVING.pattern})(\.\w+)?/?($|[?&#])", re.IGNORECASE)


@dataclass(frozen=True)
class Access:
    """What a recording shows of a login. It goes to the vault, and to no other store."""

    need: Need
    origin: str
    flow: Flow | None = None
    login_origins: tuple[str, ...] = ()
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    session: SiteSession = field(default_factory=SiteSession, repr=False)
    is_stripped: bool = False
    witnesses: tuple[Operation, ...] = ()
    """Requests that may show whether a session is alive, likeliest first."""


def sign_in_of(origin: str, goal: Step, shown_by: Step | None, steps: Sequence[Step], only_for: str | None) -> SignIn:
    pages = [
        step for step in steps[: goal.number + 1]
        if step.is_top_page and step.request.method == "GET" and not step.is_signed_out
        and origin_of(step.request.url) == origin
    ]  # fmt: skip
    shows = _sign_of_being_in(shown_by, steps) if shown_by else None
    # Until proving has seen what a stranger gets, every answer is compared with a stranger's.
    return SignIn(
        origin=origin,
        page=plain_address(pages[-1]) if pages else None,
        shows=shows,
        anonymous_view=not shows,
        only_for=only_for,
    )


def _sign_of_being_in(goal: Step, steps: Sequence[Step]) -> Condition | None:
    """A way to sign out, which pages seen before the sign-in did not offer."""
    if goal.response.format != "html":
        return None
    strangers = [Sample({}, step.response) for step in steps if step.is_signed_out and step.request.method == "GET"]
    own = Sample({}, goal.response)
    return next((m for m in _ways_out(goal) if own.meets(m) and not any(page.meets(m) for page in strangers)), None)


def _ways_out(goal: Step) -> Iterator[Condition]:
    for node in goal.response.page.document.css("a[href], form[action], button"):
        attribute = "action" if node.tag == "form" else "href"
        match = _ENDS_IN_LEAVING.search(node.attributes.get(attribute) or "")
        if match and len(label_of(node).split()) <= 4:
            yield Condition(css=f'{tag_of(node)}[{attribute}*="{match[1]}"]')
        elif _LEAVING.fullmatch(label_of(node)):
            yield Condition(css=tag_of(node), equals=label_of(node))


def witnesses_among(steps: Sequence[Step], account: AccountValues, scripts: Sequence[str]) -> tuple[Operation, ...]:
    """Small reads that stand alone. One that names the account is the likeliest to be different for a stranger."""
    names = [account.known[name].encode() for name in ("username", "email") if name in account.known]
    reads = [step for step in steps if step.effect == "read" and step.is_answered and not step.inputs]
    reads.sort(key=lambda step: (not any(name in step.response.body for name in names), len(step.response.body)))
    found: list[Operation] = []
    for step in (Step(each.number, each.hops, each.charset) for each in reads[: 4 * _MOST_WITNESSES]):
        trace_session_values(step, [], scripts, account)
        operation = operation_of(step, step.values).model_copy(update={"id": "witness"})
        if not step.bindings and operation not in found:
            found.append(operation)
    return tuple(found[:_MOST_WITNESSES])


def seems_signed_in(harness: Harness, chain: Sequence[Step]) -> bool:
    """For a recording that shows no sign-in."""
    assert harness.sign_in is not None
    goal = next((step for step in reversed(chain) if step.hops[0].response), chain[-1])
    names = {name.removeprefix(SESSION) for name in secrets_in(harness)}
    if harness.sign_in.shows or any(identifies(name, "x" * 20) for name in names):
        return True
    own = {name for step in chain for name in step.cookies_set}
    return any(identifies(name, value) and name not in own for name, value in cookies_sent(goal.request).items())


def with_bearer(harness: Harness, chain: Sequence[Step]) -> Harness:
    """For an export that had its Authorization headers taken out. A session without such a token sends none."""
    bearer, origin = {"authorization": SecretValue(secret=SESSION + "authorization")}, origin_of(chain[-1].request.url)
    operations = tuple(
        op if step.is_document or origin_of(step.request.url) != origin
        else op.model_copy(update={"headers": {**op.headers, **bearer}})
        for op, step in zip(harness.operations, chain, strict=True)
    )  # fmt: skip
    return harness.model_copy(update={"operations": operations})


def as_stranger(harness: Harness, kept_cookies: frozenset[str]) -> Harness:
    """Without the fields that only a session can fill. `kept_cookies` are those that no operation is given."""
    unfilled = {name for name, binding in harness.bindings.items() if binding.cookie in kept_cookies}

    def pruned(data: Any) -> Any:
        if isinstance(data, Encode):
            return data.model_copy(update={"value": pruned(data.value)})
        if not isinstance(data, dict):
            return data
        inner = {name: pruned(value) for name, value in data.items()}
        return {
            name: value for name, value in inner.items() if not (secrets_in(value) or bindings_in(value) & unfilled)
        }

    zones = ("query", "headers", "json_body", "form", "multipart")
    operations = tuple(op.model_copy(update={z: pruned(getattr(op, z)) for z in zones}) for op in harness.operations)
    return without_unused_bindings(harness.model_copy(update={"operations": operations, "sign_in": None}))
