"""Compile a recording's sign-in into the site's flow. What cannot be explained leaves it to the browser."""

import re
from collections.abc import Iterator, Sequence

from capabilities.codecs.tree import leaves
from capabilities.compiler.assembly import named_operations
from capabilities.compiler.effects import classify
from capabilities.compiler.links import resolves
from capabilities.compiler.operations import operation_of
from capabilities.compiler.selectors import by_attribute, form_with
from capabilities.compiler.session_values import bind_token, trace_chain
from capabilities.compiler.sign_in import ShownSignIn
from capabilities.compiler.steps import Step, with_needs
from capabilities.harness.flow import Flow, FlowOperation, Token
from capabilities.harness.model import Binding, Check, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.values import BindingValue, Concat, SecretValue, Value
from capabilities.recording.model import Recording
from capabilities.recording.sessions import account_ids, carries_token
from capabilities.web.fields import Field, cookies_sent
from capabilities.web.urls import identity, origin_of, without_query
from vault.recognition import identifies, is_credential, looks_random, split_scheme
from vault.site_session import ACCOUNT_ID

_NOT_THE_BEARER = re.compile(r"refresh|^id.?token|id$|_at$|url|expir", re.IGNORECASE)


def plain_address(step: Step) -> str:
    """Without a query that belongs to one visit."""
    is_particular = any(looks_random(e.text) or is_credential(e.name, e.text) for e in step.fields if e.zone == "query")
    return without_query(step.request.url) if is_particular else step.request.url


def compile_flow(
    shown: ShownSignIn, steps: Sequence[Step], recording: Recording, origin: str, scripts: Sequence[str]
) -> tuple[Flow, str]:
    """The flow, and why it needs a browser if it does."""
    first = min(step.number for step in shown.places)
    own_pages = [
        s for s in steps[:first] if s.is_top_page and s.request.method == "GET" and origin_of(s.request.url) == origin
    ]
    began = own_pages[-1].hops[0].at if own_pages else 0
    before_typing = (action for action in recording.actions if began < action.at < steps[first].hops[0].at)
    clicks = []
    for action in before_typing:
        if action.action != "click":
            break
        clicks.append(action.label)
    page = plain_address(own_pages[-1]) if own_pages else f"{origin}/"
    flow = Flow(origin=origin, login_origin=shown.typed_at, page=page, clicks=tuple(filter(None, clicks)))
    if shown.typed_at != origin:
        return flow, f"it goes through {shown.typed_at}"
    if {"password", "basic"}.isdisjoint(shown.places[shown.with_password].values()):
        return flow, "a script changes the password before it is sent"
    return _Replay(shown, steps, scripts).added_to(flow, recording.is_stripped)


class _Replay:
    def __init__(self, shown: ShownSignIn, steps: Sequence[Step], scripts: Sequence[str]) -> None:
        self._shown, self._scripts = shown, scripts
        self._later = steps[shown.end.number + 1 :]
        # Copies, since tracing the task's inputs has marked the steps themselves.
        self._steps = [Step(step.number, step.hops, step.charset) for step in steps[: shown.end.number + 1]]
        self._proofs = [self._steps[number] for number in sorted(step.number for step in shown.places)]
        for step in self._steps:
            step.effect = classify(step, set())
        self._sources = [
            step for step in self._steps
            if step in self._proofs or ((step.response.status and (step.effect == "read" or not step.request.body))
            and step.effect not in ("write", "telemetry"))
        ]  # fmt: skip
        self._keeper = Step(len(self._steps), self._steps[-1].hops)
        """Stands for the requests after the sign-in, and collects what they need."""

    def added_to(self, flow: Flow, is_stripped: bool) -> tuple[Flow, str]:
        for original, places in self._shown.places.items():
            step = self._steps[original.number]
            for each in (each for each in step.fields if each.where in places):
                is_number = not isinstance(each.value, str)
                step.values[each.where] = SecretValue(secret=places[each.where], via=("number",) if is_number else ())
            self._take_from_form(step)
        tokens = [*self._tokens(), *self._account_id(flow.origin), *(self._stripped_bearer() if is_stripped else ())]
        traced = trace_chain([*self._proofs, *self._keeper.needs], self._sources, self._scripts)
        chain = with_needs([step for step, _ in traced])
        if computed := next((each for step in self._proofs for each in self._computed(step)), None):
            return flow, f"a script works out its field {computed.name[:40]!r}"
        operations = [FlowOperation(**dict(operation_of(step, step.values)), when=self._when(step)) for step in chain]
        bindings = {name: each for step in (*chain, self._keeper) for name, each in step.bindings.items()}
        whole = {
            "operations": tuple(operations),
            "bindings": bindings,
            "tokens": tuple(tokens),
            "outcome": self._outcome(),
        }
        return named_operations(flow.model_copy(update=whole)), ""

    def _take_from_form(self, step: Step) -> None:
        """A form is fetched afresh, so that its address and hidden fields are current."""
        page = next((s for s in reversed(self._sources) if s.number < step.number and s.is_document), None)
        if page is None:
            return
        step.needs.add(page)
        # After a mistyped password, the form that was sent is the one that came back with the refusal.
        shown = next(each for each in reversed(self._steps[: step.number]) if each.is_document)
        typed = next((each.name for each in step.fields if each.where in step.values), "")
        form = form_with(typed)
        for each in (each for each in step.unexplained if each.zone in ("form", "multipart")):
            css = f"{form} {by_attribute('input[type=hidden]', 'name', each.name)}"
            binding = Binding(source=page.id, css=css, attribute="value", secret=True)
            if resolves(binding, shown, {}) == each.text and resolves(binding, page, {}) is not None:
                step.values[each.where] = BindingValue(binding=step.bind(each.name, binding, page))
        if plain_address(step) != step.request.url or any(map(looks_random, step.tree["path"])):
            for binding in (Binding(source=page.id, css=form, attribute="action"), Binding(source=page.id, part="url")):
                if identity(resolves(binding, page, {}) or "http://none") == identity(step.request.url):
                    step.url = BindingValue(binding=step.bind("form", binding, page))
                    break

    def _computed(self, step: Step) -> Iterator[Field]:
        for each in step.unexplained:
            if each.where in step.left_out:
                is_needed = is_credential(each.name, each.text) or each.zone != "headers"
            else:
                is_needed = each.zone not in ("headers", "path") and looks_random(each.text) and each.text[0] != "/"
                is_needed &= not (each.text.startswith("http") or any(each.text in s for s in self._scripts))
            if is_needed:
                yield each

    def _tokens(self) -> Iterator[Token]:
        """Every token that later requests had from the sign-in, whether or not this task needs it."""
        sent: dict[tuple[str, str], tuple[Field, set[str]]] = {}
        for step in self._later:
            for each in filter(carries_token, step.fields):
                sent.setdefault((each.name.lower(), each.text), (each, set()))[1].add(origin_of(step.request.url))
        for (name, text), (place, origins) in sent.items():
            scheme, token = split_scheme(text)
            value: Value | None = SecretValue(secret="password")
            if token != self._shown.found.get("password"):
                value = bind_token(token, place, self._keeper, self._sources, by_position=True)
            if value:
                yield Token(
                    name=name, value=Concat(concat=(scheme, value)) if scheme else value, origins=tuple(sorted(origins))
                )

    def _kept(self, name: str, path: tuple[str | int, ...], source: Step) -> BindingValue:
        binding = Binding(source=source.id, json_path=to_json_path(path), secret=True)
        return BindingValue(binding=self._keeper.bind(name, binding, source))

    def _account_id(self, origin: str) -> Iterator[Token]:
        for path, _ in list(account_ids(self._proofs[-1].response))[:1]:
            yield Token(name=ACCOUNT_ID, value=self._kept(ACCOUNT_ID, path, self._proofs[-1]), origins=(origin,))

    def _stripped_bearer(self) -> Iterator[Token]:
        """An export without Authorization headers still shows the token being handed out."""
        source = self._proofs[-1]
        said = leaves(source.response.json) if source.response.format == "json" else ()
        offers = [
            (not identifies(str(path[-1]), value), path) for path, value in said
            if path and isinstance(value, str) and looks_random(value) and not _NOT_THE_BEARER.search(str(path[-1]))
        ]  # fmt: skip
        for _, path in sorted(offers, key=lambda offer: offer[0])[:1]:
            bearer = Concat(concat=("Bearer ", self._kept("token", path, source)))
            yield Token(name="authorization", value=bearer, origins=(origin_of(source.request.url),))

    def _when(self, step: Step) -> Condition | None:
        """How the answer to the password showed that a code was wanted."""
        asked = self._steps[self._shown.with_password.number]
        if step not in self._proofs or step.number <= asked.number:
            return None
        if asked.response.format == "html":
            name = next(each.name for each in step.fields if isinstance(step.values.get(each.where), SecretValue))
            field = by_attribute("input", "name", name)
            return Condition(css=field if asked.response.page.document.css_first(field) else "input")
        final = dict(leaves(step.response.json)) if step.response.format == "json" else {}
        said = list(leaves(asked.response.json)) if asked.response.format == "json" else []
        for path, value in sorted(said, key=lambda leaf: leaf[1] is not True):
            if value and (value is True or not final.get(path)) and final.get(path) != value:
                return Condition(json_path=to_json_path(path), equals=True if value is True else None)
        return Condition(part="url")

    def _outcome(self) -> tuple[Check, ...]:
        """What only a sign-in that worked gives: a new cookie, or a flag in its answer."""
        last, first = self._proofs[-1], self._proofs[0]
        sent_later = {name for step in self._later for name in cookies_sent(step.request)}
        fresh = {
            n: v for step in self._proofs for n, v in step.cookies_set.items() if n not in cookies_sent(first.request)
        }
        lasting = {n for n in fresh if re.search("remember|device|trust", n, re.IGNORECASE)}
        names = [n for n, v in fresh.items() if n in sent_later - lasting and (identifies(n, v) or looks_random(v))]
        checks = [
            Check(source=last.id, cookie=name) for name in sorted(names, key=lambda n: not identifies(n, fresh[n]))[:1]
        ]
        said = leaves(last.response.json) if last.response.format == "json" else ()
        flags = (
            path for path, value in said if value is True and path[-1:] in (("ok",), ("success",), ("authenticated",))
        )
        return (*checks, *(Check(source=last.id, json_path=to_json_path(path), equals=True) for path in flags))
