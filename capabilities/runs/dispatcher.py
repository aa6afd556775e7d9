"""Send a run's requests: with its inputs, as its account, and within its caller's limits."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from capabilities.accounts.runner import AccountCall, AccountRunner
from capabilities.accounts.sign_in.required import SignInRequired
from capabilities.basics import Json
from capabilities.browser.renderer import Renderer
from capabilities.errors import NeverSent, Problem
from capabilities.harness.model import Harness
from capabilities.harness.optional_inputs import for_inputs
from capabilities.harness.slots import check_inputs
from capabilities.offload.reads import try_read
from capabilities.recording.model import Recording
from capabilities.replay.browser_fallback import BrowserFallback, was_blocked
from capabilities.replay.execution import BindingDecisions, Execution
from capabilities.replay.record_lists import SKIP_ITEMS, ListExtent
from capabilities.replay.record_results import lists_records
from capabilities.replay.trials import NOT_ASKED, Trial
from capabilities.runs.clearances import Clearances
from capabilities.runs.limits import check_destination, extent_of, pages_within_budget, slots_for
from capabilities.runs.run import Run
from capabilities.runs.sheets import MEDIA_TYPES, write_sheet
from capabilities.runs.usage import UsageOptions
from capabilities.store.files import FileStore
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.rendering import Rendering
from vault.login import Login

RecordingSink = Callable[[Recording], None]
RETRY_PAUSES = (0.2, 0.6)
"""Seconds between the tries of a request that is safe to send again."""
_TRANSIENT_STATUSES = (429, 502, 503, 504)
_LONGEST_RETRY_AFTER_SECONDS = 20


@dataclass(frozen=True)
class RunContext:
    """A run with all that its requests need."""

    run: Run
    harness: Harness
    inputs: Mapping[str, object]
    is_blocked: bool = False
    """The site has turned a request away, so a browser may send it."""
    keep: RecordingSink | None = None
    """Receives what each visit in a browser recorded."""
    extent: ListExtent | None = None


class Dispatcher:
    def __init__(
        self, accounts: AccountRunner, files: FileStore, send: Renderer, public_url: str, usage: UsageOptions
    ) -> None:
        self.sign_in_answers, self.clearances = accounts.answers, Clearances()
        self._accounts, self._files, self._send, self._public_url = accounts, files, send, public_url
        self._price = {"value": usage.render_price, "currency": usage.currency}

    async def context_for(self, run: Run, harness: Harness) -> RunContext:
        given = run.inputs
        skip = given.pop(SKIP_ITEMS, None) if lists_records(harness) and SKIP_ITEMS not in harness.slots else None
        inputs: dict[str, object] = dict(check_inputs(slots_for(run.request, harness), given))
        for name, value in inputs.items():
            if harness.slots[name].type == "file":
                inputs[name] = await self._files.use(run.workspace_id, str(value), run.allowed_site, "invalid_input")
        harness = for_inputs(harness, inputs) if harness.writes else harness
        extent = extent_of(run.request, harness, inputs, skip)
        return RunContext(run, harness, inputs | pages_within_budget(run.request, harness, inputs), extent=extent)

    async def run_read(self, context: RunContext) -> Trial:
        """Run a tool that reads. If the site turns its request away, try once more from a browser."""
        trial = await self.read(context, context.harness)
        if not was_blocked(trial, context.harness):
            return trial
        context.run.record_decision("The site turned the request away, so a browser sent it.")
        second = await self.read(replace(context, is_blocked=True), context.harness)
        return trial if second.code in NOT_ASKED else second

    async def result_of(self, context: RunContext, trial: Trial) -> Json:
        """The trial's result. A download, or the records in a `format`, is stored, and stands in it as a link."""
        if context.harness.answer.file and trial.answer:
            (file,) = trial.result["files"]
            return trial.result | await self._keep(context, file["name"], file["mediaType"], trial.answer.body)
        if not (kind := context.run.request.format):
            return trial.result
        result, outputs = dict(trial.result), context.harness.answer.outputs
        records, fields = result.pop("items", None), outputs.fields if outputs else {}
        records = [result.pop("record")] if records is None else records
        dates = {name for name, each in fields.items() if each.type in ("date", "datetime")}
        content = await asyncio.to_thread(write_sheet, records, kind, list(fields), dates)
        kept = await self._keep(context, f"{context.harness.metadata.name}.{kind}", MEDIA_TYPES[kind], content)
        return kept | {"count": len(records)} | result

    async def _keep(self, context: RunContext, name: str, media_type: str, content: bytes) -> Json:
        kept = await self._files.add(context.run.workspace_id, name, media_type, content, context.harness.metadata.site)
        return {"files": [kept | {"url": f"{self._public_url}/api/v1/files/{kept['id']}"}]}

    async def account(self, context: RunContext) -> Login | None:
        """Choose the login that the run signs in with, if its tool needs one."""
        run = context.run
        while context.harness.sign_in:
            with self._retry_if_answered(run):
                return await self._accounts.choose(run.workspace_id, context.harness, run.account_refs)
        return None

    async def read(self, context: RunContext, reads: Harness | None, login: Login | None = None) -> Trial:
        """Send the reads of `reads`, which is the context's harness or the part of it that opens a write."""
        run = context.run
        send: Transport = partial(self.request, run, context.keep)
        if context.is_blocked:
            send = self.clearances.added_to(BrowserFallback(send), run.workspace_id)
        decided = BindingDecisions(run.answers("binding"), run.journal.bindings if run.journal.has_begun else {})
        if not (reads and reads.sign_in):
            execution = Execution(reads or context.harness, context.inputs, send, run.observe, decided=decided)
            execution.extent = context.extent
            return await try_read(execution) if reads else Trial(None, execution=execution)
        while True:
            with self._retry_if_answered(run):
                account = login or await self._accounts.choose(run.workspace_id, reads, run.account_refs)
                limit = partial(check_destination, run.request)
                call = AccountCall(
                    reads, context.inputs, account, send, run.id, run.observe, limit, decided, context.extent
                )
                return await self._accounts.run(call, also=context.harness)
            if login:  # the answer may have changed it
                login = await self.account(context)

    @asynccontextmanager
    async def keeping_cookies(
        self, context: RunContext, login: Login | None, execution: Execution
    ) -> AsyncIterator[None]:
        before = execution.session_secrets.jar.all()
        try:
            yield
        finally:
            if login and context.harness.sign_in:
                secrets = execution.session_secrets
                await self._accounts.keep_renewed(
                    login, context.harness.sign_in.origin, before, secrets.jar.all(), secrets.left_by_browser
                )

    @contextmanager
    def _retry_if_answered(self, run: Run) -> Iterator[None]:
        """Swallow the need for a login or a code if one was given meanwhile, so that the caller's loop tries again."""
        seen = self.sign_in_answers.count(run.workspace_id)
        try:
            yield
        except SignInRequired as required:
            if seen == self.sign_in_answers.count(run.workspace_id):
                required.answers_seen = seen
                raise

    async def _in_browser(
        self, run: Run, keep: RecordingSink | None, request: Request, rendering: Rendering
    ) -> Response:
        started = time.perf_counter()
        limited = replace(rendering, check_destination=partial(check_destination, run.request))
        run.calls += 1
        try:
            return await self._send(replace(request, rendering=limited), keep)
        finally:
            spent = round((time.perf_counter() - started) * 1000)
            run.record("CaptureRecorded", {"via": "rendered", "browserMs": spent, "price": self._price})

    async def request(self, run: Run, keep: RecordingSink | None, request: Request) -> Response:
        """Send one request. A read is tried again if the site is busy or out of reach, and a write never is."""
        try:
            check_destination(run.request, request.url)
        except Problem as refusal:
            raise NeverSent(*refusal.args) from None
        if request.rendering:
            return await self._in_browser(run, keep, request, request.rendering)
        pauses = () if request.is_write else RETRY_PAUSES
        longest_pause = min(_LONGEST_RETRY_AFTER_SECONDS, run.request.timeout_ms / 1000)
        for usual_pause in pauses:
            pause = usual_pause * random.uniform(1, 1.5)
            try:
                run.calls += 1
                response = await self._send(request)
                if response.status not in _TRANSIENT_STATUSES:
                    return response
                pause = max(pause, response.retry_after or 0)
                if pause >= longest_pause:
                    return response
                cause = f"answered {response.status}"
            except NeverSent as problem:
                if problem.code != "site_unreachable":
                    raise
                cause = "could not be reached"
            run.record_decision(f"The site {cause}, so the read was tried again in {pause:.1f} s.")
            await asyncio.sleep(pause)
        run.calls += 1
        return await self._send(request)
