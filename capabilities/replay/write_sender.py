"""Send a harness's writes, each at most once.

An intent is on disk before its request leaves. From then on the journal alone says what may have happened, and
nothing here sends an effect that is not `unstarted`.
"""

from collections.abc import Sequence
from typing import Protocol

from capabilities.basics import Json, new_id
from capabilities.codecs.tree import as_text
from capabilities.errors import NeverSent, Problem
from capabilities.harness.model import Harness, Operation
from capabilities.harness.phases import Phases, checks_on
from capabilities.harness.values import bindings_in, slots_in
from capabilities.replay.bindings import AmbiguousBinding
from capabilities.replay.checks import passes
from capabilities.replay.execution import Execution
from capabilities.replay.journal import Journal, WriteEffect
from capabilities.replay.results import result_of
from capabilities.replay.write_confirmer import ConfirmedWrite, IsAlone, WriteConfirmer
from capabilities.replay.write_responses import LONGEST_QUOTE, SentWrite, WriteAssessment, assess_write, new_text
from capabilities.web.messages import Request, Response
from capabilities.web.page import TEXT_FIELDS, label_of
from capabilities.web.text import excerpt, same
from capabilities.web.urls import site_of, without_query

_MOST_QUOTED_FIELDS = 5


class OtherFieldsChanged(Problem):
    """The write has landed, and more of its record differs than it was meant to change."""

    def __init__(self, changes: Sequence[Json]) -> None:
        quoted = (f"{each['field']} was {excerpt(as_text(each['was']))}" for each in changes[:_MOST_QUOTED_FIELDS])
        message = (
            f"The write has landed, so do not send it again. But other fields have changed too: {', '.join(quoted)}. "
            "result.changedFields has each old value in full. Restore them, unless someone else made that change. "
            "If the site changes a field by itself, add it to the harness's unchanged.apartFrom."
        )
        super().__init__("other_fields_changed", message, {"changedFields": list(changes)})


class WriteJournal(Protocol):
    """Stores a run's journal. Each call returns once the journal is on disk."""

    async def record_intent(self, effect: WriteEffect) -> None: ...

    async def commit(self) -> None: ...


class WriteSender:
    def __init__(self, harness: Harness, opened: Execution, journal: Journal, store: WriteJournal) -> None:
        """`opened` has sent the opening reads."""
        self.execution = opened.continued(harness, journal.bindings if journal.has_begun else {})
        self._harness, self._journal, self._store = harness, journal, store
        self._phases = Phases.of(harness)
        self._confirmer = WriteConfirmer(harness, self.execution, journal)

    async def prepare(self) -> None:
        """Do all that comes before the first write. It changes nothing, and can be done again."""
        execution, first = self.execution, self._phases.middle[0]
        with execution.masking():
            self._pin(*self._phases.opening)  # what the inputs do not pick is named before anything else is read
            if await self._confirmer.count_before():
                # Some sites honour only the token that they handed out last.
                tokens = [self._harness.bindings[name] for name in bindings_in(first)]
                issuers = {each.source for each in tokens if each.secret}
                if first.prefill:
                    issuers.add(first.prefill.source)
                for read in self._phases.opening:
                    if read.id in issuers:
                        await execution.read(read)
            execution.request_for(first)
            self._journal.inputs = {name: str(as_text(value)) for name, value in execution.scope.inputs.items()}
            self._journal.bindings = {}
            self._pin(*self._phases.opening)
            self._confirmer.note_fields()

    async def send(self, is_alone: IsAlone) -> ConfirmedWrite:
        """Send the writes and confirm them. After a Problem, the journal says whether a write is in doubt."""
        effects = {effect.operation: effect for effect in self._journal.effects}
        with self.execution.masking():
            for operation in self._phases.middle:
                if operation.effect == "read":
                    await self.execution.read(operation)
                elif not effects[operation.id].is_acknowledged:
                    confirmed = await self._dispatch(operation, effects[operation.id], is_alone)
                    if confirmed:
                        return confirmed
            if confirmed := self._receipt() or await self._confirmer.evidence(None):
                return confirmed
            raise Problem("outcome_unknown", f"{site_of(self._harness.urls[0])} {self._last_answer()}")

    def _last_answer(self) -> str:
        """A brief answer is quoted, since it may be a refusal in words that only its reader knows."""
        answer = self.execution.responses.get(self._harness.writes[-1].id)
        if answer and answer.has_data and len(answer.body) <= LONGEST_QUOTE:
            return f"answered {answer.status}, with {excerpt(answer.text, LONGEST_QUOTE)}."
        return "took it without objection."

    async def _dispatch(self, write: Operation, effect: WriteEffect, is_alone: IsAlone) -> ConfirmedWrite | None:
        """Send one write. Returns a confirmation only where a read has overruled the site's refusal."""
        assert effect.state == "unstarted"
        execution, seen = self.execution, list(self.execution.responses.values())
        request = await execution.prepare(write)
        outgoing = execution.session_secrets.outgoing(request)
        effect.state = "dispatched"
        effect.request = execution.session_secrets.shown(self._name_of(write, request))
        try:
            await self._store.record_intent(effect)
        except BaseException:
            effect.state, effect.intent_id = "unstarted", new_id("intent")
            raise
        try:
            answer, landing = await execution.write(write, request, outgoing)
        except NeverSent:
            effect.state, effect.intent_id = "unstarted", new_id("intent")
            await self._store.commit()
            raise
        assessment = self._assess(write, answer, landing, seen)
        if assessment.kind == "unclear":
            raise Problem("outcome_unknown", assessment.said)
        if assessment.kind == "accepted":
            effect.is_acknowledged = True
            effect.resource_ref = next(map(as_text, self._pin(write)), "")
            await self._store.commit()
            return None
        # A site may store a write and then fail. One that asks to be left alone for a while is not read.
        if effect is self._journal.effects[-1] and not (answer.status == 429 and answer.retry_after):
            if confirmed := await self._confirmer.evidence(is_alone):
                return confirmed
            if self._confirmer.has_seen_it:
                raise Problem("outcome_unknown", f"The site objected: {assessment.said}")
        # Final, even after a new sign-in: a wrong guess at "rejected" would otherwise cost a duplicate.
        effect.state = "rejected"
        raise assessment.rejection(answer)

    def _name_of(self, write: Operation, request: Request) -> str:
        """In a browser, `request` only opens the page. The write is what that page may send, and a read's may not."""
        reads = {permit for each in self._harness.operations if each.effect == "read" for permit in each.permits}
        own = (permit for permit in write.permits if permit not in reads)
        return next(own, f"{request.method} {without_query(request.url)}")

    def _assess(
        self, write: Operation, answer: Response, landing: Response | None, seen: list[Response]
    ) -> WriteAssessment:
        names, inputs = write.form_fields or (), self.execution.scope.inputs.values()
        can_be_read_back = bool(self._journal.before) and write is self._phases.middle[-1]
        assessment = assess_write(answer, landing, SentWrite(names, inputs, seen, can_be_read_back))
        if assessment.kind != "accepted" or landing is None or not landing.is_success:
            return assessment
        reader = self.execution.reader_of(write.id)
        for check in checks_on(self._harness, write):
            if not passes(check, reader, self.execution.scope, self._harness.answer):
                text = new_text(landing, seen)
                message = check.message or (excerpt(text, LONGEST_QUOTE) if text else "the same page again.")
                # A site may also thank for one entry, and offer its form for the next.
                is_about_the_form = write.prefill and (check.css == write.prefill.css or check.part == "url")
                is_blank = is_about_the_form and not self._holds_an_input(write, landing)
                is_rejected = check.code == "rejected" and not is_blank
                if is_rejected:
                    return WriteAssessment("complaint", message)
                return WriteAssessment("unclear", f"It showed {message}")
        return assessment

    def _holds_an_input(self, write: Operation, page: Response) -> bool:
        typed = [
            as_text(self.execution.scope.inputs[name]) for name in slots_in(write) & self.execution.scope.inputs.keys()
        ]
        fields = page.page.document.css(f"{write.prefill.css} :is({TEXT_FIELDS})") if write.prefill else []
        return any(text and same(label_of(field), text) for field in fields for text in typed)

    def _receipt(self) -> ConfirmedWrite | None:
        """Confirm the write by its own response, if the harness declares that to be proof. Its checks have held."""
        last = self._phases.middle[-1]
        response = self.execution.responses.get(last.id)
        if not (response and response.status < 300 and any(c.receipt for c in checks_on(self._harness, last))):
            return None
        declared = self._harness.answer
        wanted = declared if declared.source == last.id else declared.unnarrowed()
        return ConfirmedWrite(self.execution.session_secrets.shown(result_of(wanted, response)), "")

    def _pin(self, *sources: Operation) -> list[object]:
        """Keep the bindings from these operations in the journal, and return their values.

        One that cannot be resolved fails only what uses it. A secret is never written down.
        """
        found = []
        for name, binding in self._harness.bindings.items():
            if binding.secret or all(binding.source != source.id for source in sources):
                continue
            try:
                value = self.execution.scope.bind(name)
            except Problem as problem:
                is_needed = name in bindings_in(self._phases.middle) or isinstance(problem, AmbiguousBinding)
                if is_needed and not self._journal.has_begun:
                    raise
                continue
            if self.execution.session_secrets.shown(value) == value:
                self._journal.bindings[name] = value
                found.append(value)
        return found


def mark_confirmed(journal: Journal, confirmed: ConfirmedWrite) -> Json:
    """Settle the journal, and return the run's result. It raises if the write has changed more than it should."""
    journal.confirm()
    last = journal.effects[-1]
    last.resource_ref = confirmed.resource_ref or last.resource_ref
    if confirmed.other_changes:
        raise OtherFieldsChanged(confirmed.other_changes)
    return confirmed.result
