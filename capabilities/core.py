"""The core, wired together. Each edge gets one Core and calls nothing beneath it on its own."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import URL

from capabilities.accounts import Accounts
from capabilities.basics import Json
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.browser.sessions import Sessions
from capabilities.egress.allow_list import AllowList
from capabilities.egress.dialer import Dialer
from capabilities.egress.gate import Gate
from capabilities.egress.transport import HttpTransport
from capabilities.errors import Problem
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.registry.learning import Learner
from capabilities.registry.lessons import Teaching
from capabilities.runs.ledger import Ledger
from capabilities.runs.runner import Runner
from capabilities.store.database import Database


@dataclass(frozen=True)
class CoreOptions:
    database_url: URL
    vault_key: str | None = field(repr=False)
    vault_key_file: Path
    dialer: Dialer
    browser: BrowserOptions
    site_rate: float
    max_sessions: int
    session_idle_seconds: float


@dataclass(frozen=True)
class Core:
    database: Database
    accounts: Accounts
    allow_list: AllowList
    catalog: Catalog
    learner: Learner
    ledger: Ledger
    runner: Runner
    sessions: Sessions

    async def describe(self, workspace_id: str, capability: Capability, *, with_notes: bool = True) -> Json:
        hints = await self.ledger.hints(workspace_id, capability.id, capability.revision)
        return capability.describe() | {"hints": hints} | ({"notes": capability.notes} if with_notes else {})

    async def finish(self, workspace_id: str, session_id: str, teaching: Teaching, *, keep_on_failure: bool) -> Json:
        """Learn from a browser session. It can be left open when nothing is learned, so that the teacher can go on."""
        async with self.sessions.use(workspace_id, session_id) as session:
            recording, page = await session.recording()
        studied = await self.learner.study(recording, page, teaching)
        trace_id = await self.learner.keep_trace(workspace_id, studied.gzipped_trace)
        answer: Json = {
            "result": studied.result,
            "capability": None,
            "traceId": trace_id,
            "knownEffects": studied.effects,
        }
        try:
            if isinstance(studied.compiled, Problem):
                raise studied.compiled
            answer["capability"] = await self.describe(
                workspace_id, await self.learner.keep(workspace_id, studied.compiled, trace_id)
            )
        except Problem as problem:
            answer["learnError"] = problem.to_json()
            if keep_on_failure:
                session.is_abandonable = True
                return answer | {
                    "next": "The session is still open: act further and finish again, or close it with discard."
                }
        await self.sessions.close(session)
        return answer


@contextlib.asynccontextmanager
async def open_core(options: CoreOptions) -> AsyncIterator[Core]:
    async with contextlib.AsyncExitStack() as stack:
        database = Database(options.database_url)
        stack.callback(database.close)
        gate = Gate(options.dialer)
        await stack.enter_async_context(gate.running())
        allow_list = AllowList(database, gate)
        await allow_list.load()
        send = HttpTransport(gate, options.browser.private_cas, options.site_rate)
        stack.callback(send.close)
        catalog, ledger = Catalog(database), Ledger(database)
        runner = Runner(ledger, catalog, send)
        sessions = Sessions(
            Chromium(options.browser, gate.port), gate, options.max_sessions, options.session_idle_seconds
        )
        await stack.enter_async_context(runner.running())
        await stack.enter_async_context(sessions.running())
        accounts = Accounts(database, options.vault_key, options.vault_key_file)
        yield Core(database, accounts, allow_list, catalog, Learner(database, catalog, send), ledger, runner, sessions)
