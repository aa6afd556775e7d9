"""One demonstration, and what every tool made from it shares: its name, and how it signs in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from pydantic_core import to_json

from capabilities.codecs.tree import as_text
from capabilities.compiler.access import (
    Access,
    Need,
    as_stranger,
    seems_signed_in,
    sign_in_of,
    with_bearer,
    witnesses_among,
)
from capabilities.compiler.account_values import AccountValues, is_owners_id
from capabilities.compiler.draft import Draft
from capabilities.compiler.dropping import dropped_from, in_notes
from capabilities.compiler.flows import compile_flow
from capabilities.compiler.lesson import Lesson
from capabilities.compiler.sign_in import basic_login, find_sign_in
from capabilities.compiler.spotting import Inputs
from capabilities.compiler.steps import Step, steps_of
from capabilities.errors import Problem
from capabilities.harness.model import Harness, Metadata
from capabilities.harness.values import SESSION, secrets_in
from capabilities.recording.model import Recording
from capabilities.recording.sessions import account_id_in, session_in
from capabilities.web.fields import cookies_sent
from capabilities.web.names import identifier, name_words
from capabilities.web.text import squeeze
from capabilities.web.urls import origin_of, site_of
from vault.login import name_digest
from vault.recognition import identifies, split_scheme
from vault.redaction import Redactor
from vault.site_session import cookie_secrets

_LONGEST_CHAIN = 20


def limit_chain(length: int) -> None:
    if length > _LONGEST_CHAIN:
        cause = f"The task rests on more than {_LONGEST_CHAIN} requests."
        raise Problem("nothing_learned", f"{cause} Show a shorter way to it.")


class Task:
    """Tracing marks its steps, so a read and a write each need one of their own."""

    def __init__(self, recording: Recording, lesson: Lesson) -> None:
        self.recording, self.lesson, self.scripts = recording, lesson, recording.scripts
        self.steps = steps_of(recording)
        self.shown = shown = find_sign_in(self.steps, recording, lesson)
        self.signed_in_at = shown.last_proof.hops[0].at if shown else 0
        ids = account_id_in(shown.last_proof.response) if shown else {}
        self.account = AccountValues(self.steps, {**lesson.account.fields, **(shown.found if shown else {}), **ids})

    def page_of(self, goal: Step) -> Step:
        return next((step for step in reversed(self.steps[: goal.number + 1]) if step.is_top_page), goal)

    def metadata(self, goal: Step, verb: str) -> Metadata:
        lesson, site = self.lesson, site_of(self.page_of(goal).request.url)
        purpose = squeeze(lesson.goal or self.recording.task)
        segments = (each.text.partition(".")[0] for each in goal.unexplained if each.zone == "path")
        named = next((each.text for each in goal.fields if each.name == "operationName"), "")
        subject = [
            word for word in name_words(named or " ".join(segments)) if word.isalpha() and word not in ("api", "get")
        ]
        title = squeeze(lesson.title) or purpose or f"{verb} {' '.join(subject[-3:])[:40] or 'page'}"
        name = identifier(title, identifier(urlsplit(goal.request.url).path, "page", longest=12), longest=26)
        return Metadata(name=name, title=title[:200], site=site, description=purpose[:1000] if purpose != title else "")

    def with_access(
        self,
        harness: Harness,
        chain: Sequence[Step],
        goal: Step,
        repeatable: Sequence[Step],
        notes: list[str],
        shown_by: Step | None = None,
        reasons: Mapping[Step, str] | None = None,
    ) -> Draft:
        steps, inputs = self.steps, {n: v for n, v in harness.examples.items() if n in harness.inputs}
        origin = origin_of(self.page_of(goal).response.url)
        name = self.account.known.get("username") or self.account.known.get("email")
        own_id = next((each for step in chain for each in step.unexplained if is_owners_id(each, step)), None)
        only_for = name_digest(name) if name and own_id else None
        if own_id and only_for:
            notes.append(f"{own_id.text[:40]!r} may be the account's own id, so the tool runs for this account alone.")
        sign_in = sign_in_of(origin, goal, shown_by if harness.writes else goal, steps, only_for)
        harness = harness.model_copy(update={"sign_in": sign_in.model_copy(update={"in_browser": harness.is_rendered})})
        access, flow_notes = self._access(origin, harness, chain)
        redact = self.redactor(access, inputs)
        if redact.finds(to_json(harness.repair)):
            harness = harness.model_copy(update={"repair": None})
        if access.need == "certain":
            same_site = [step for step in repeatable if origin_of(step.request.url) in map(origin_of, harness.urls)]
            access = replace(access, witnesses=witnesses_among(same_site, self.account, self.scripts))
        own_cookies = {name for step in chain for name in step.cookies_set}
        stranger = as_stranger(
            harness, frozenset(n for step in chain for n in cookies_sent(step.request)) - own_cookies
        )
        if access.is_stripped:
            harness = with_bearer(harness, chain)
        dropped = [] if harness.is_rendered else dropped_from(steps, chain, self.recording, reasons or {})
        notes = [*flow_notes, *notes, *in_notes(dropped)]
        own_cookies |= {name for operation in harness.operations for name in operation.cookies}
        if access.need == "unlikely" and not harness.is_rendered and cookies_sent(goal.request).keys() - own_cookies:
            notes.append("The recording had cookies from before it began, or from scripts. The tool runs without them.")
        if not inputs:
            notes.append("The tool takes no inputs. To vary a value, learn again with inputs: {name: example value}.")
        if redact.finds(to_json([harness, access.flow])):
            cause = "A password or a session's id stands in a request where it cannot be replaced by a reference."
            raise Problem("nothing_learned", f"{cause} Teach the task from a page whose address does not hold it.")
        access = replace(access, witnesses=tuple(w for w in access.witnesses if not redact.finds(to_json(w))))
        draft = Draft(harness, None, list(map(redact, notes)), [], access, stranger, redact.in_json(dropped))
        return draft.in_form(signed_in=access.need != "unlikely")

    def _access(self, origin: str, harness: Harness, chain: Sequence[Step]) -> tuple[Access, list[str]]:
        shown, recording, wanted = self.shown, self.recording, secrets_in(harness)
        flow, why_browser = compile_flow(shown, self.steps, recording, origin, self.scripts) if shown else (None, "")
        if flow and not why_browser and (lacking := wanted - flow.secrets):
            flow, why_browser = (
                flow.for_browser_only(),
                f"a script works out {min(lacking).removeprefix(SESSION)[:40]!r}",
            )
        with_basic = [step for step in chain if basic_login(step) is not None]
        secrets = shown.found if shown else basic_login(with_basic[0]) or {} if with_basic else {}
        given_to = [*with_basic, *(shown.places if shown else ())]
        login_origins = [shown.typed_at if shown else origin, origin, *(origin_of(s.request.url) for s in given_to)]
        if flow:
            login_origins += [
                each for token in flow.tokens for each in token.origins if each in map(origin_of, harness.urls)
            ]
        session = session_in(recording.exchanges, {*login_origins, *map(origin_of, harness.urls)})
        is_certain = shown or with_basic or self.lesson.account.kept_origin == origin
        need: Need = "certain" if is_certain else "likely" if seems_signed_in(harness, chain) else "unlikely"
        access = Access(
            need, origin, flow, tuple(dict.fromkeys(login_origins)), secrets, session, recording.is_stripped
        )
        return access, [f"Signing in needs the browser: {why_browser}."] if why_browser else []

    def redactor(self, access: Access, inputs: Inputs) -> Redactor:
        tokens = (each for named in access.session.tokens.values() for each in named.items() if identifies(*each))
        own = [*cookie_secrets(access.session.cookies), *(split_scheme(value)[1] for _, value in tokens)]
        secrets = [value for value in own if not any(value in script for script in self.scripts)]
        secrets += [known["password"] for known in (access.secrets, self.lesson.account.fields) if "password" in known]
        return Redactor.masking(set(secrets) - set(map(as_text, inputs.values())))
