"""The core, wired together. Each edge gets one Core and calls nothing beneath it on its own."""

import contextlib
import logging
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL

from capabilities.accounts.browser_account import BrowserAccount, BrowserAccounts
from capabilities.accounts.runner import AccountRunner
from capabilities.accounts.sign_in.coordinator import SignInCoordinator
from capabilities.accounts.vault import Vault
from capabilities.basics import Caller, Json
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.browser.renderer import Renderer
from capabilities.browser.sessions import BrowserSessions
from capabilities.cluster.node import ClusterNode, Peer
from capabilities.cluster.recordings import UploadedRecordings
from capabilities.egress.allow_list import AllowList
from capabilities.egress.dialer import Dialer
from capabilities.egress.gate import Gate
from capabilities.egress.rate_limit import RateLimiter, SharedRateLimiter
from capabilities.egress.transport import HttpTransport
from capabilities.errors import Problem
from capabilities.learning.indexing.indexer import Indexer
from capabilities.learning.jobs import LearningJobs
from capabilities.learning.learner import Learner
from capabilities.learning.lessons import Teaching
from capabilities.learning.login_setup import LoginSetup
from capabilities.learning.repair import Repairer
from capabilities.registry.capability import Capability
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory, by_ids
from capabilities.registry.discovery.search import Discovery, ToolSearch
from capabilities.registry.editor import CapabilityEditor
from capabilities.registry.packs import Packs
from capabilities.registry.public_registry import PublicRegistry
from capabilities.registry.successes import SuccessRecorder
from capabilities.runs.delegation import Delegator
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.engine import DurableEngine
from capabilities.runs.executor import RunExecutor
from capabilities.runs.health import hints, recent_runs
from capabilities.runs.ledger import Ledger
from capabilities.runs.maintenance import Maintenance
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.public_checks import PublicToolChecker
from capabilities.runs.reconciler import Reconciler
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.router import TaskRouter
from capabilities.runs.runner import Runner
from capabilities.runs.usage import Meter, UsageOptions
from capabilities.runs.waiting_runs import WaitingRuns
from capabilities.runs.writes import WriteExecutor
from capabilities.store.database import Database
from capabilities.store.files import FileStore
from capabilities.store.spool import Spool
from capabilities.web.messages import Transport
from capabilities.web.urls import as_site
from vault.key_file import KeySource

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CoreOptions:
    database_url: URL
    vault_key: KeySource
    uploads_folder: Path
    requirement_factory: RequirementFactory
    dialer: Dialer
    browser: BrowserOptions
    site_rate: float
    max_sessions: int
    session_idle_seconds: float
    keep_runs_days: float
    usage: UsageOptions
    starter_pack: Mapping[str, str]
    reverify_hours: float
    model_folder: Path
    max_runs: int
    as_peer: Peer
    node_timeout_seconds: float


@dataclass(frozen=True)
class Core:
    database: Database
    node: ClusterNode
    vault: Vault
    allow_list: AllowList
    catalog: Catalog
    learner: Learner
    ledger: Ledger
    runner: Runner
    sessions: BrowserSessions[BrowserAccount]
    waiting_runs: WaitingRuns
    reconciler: Reconciler
    permissions: WritePermissions
    files: FileStore
    editor: CapabilityEditor
    learning_jobs: LearningJobs
    directory: ToolDirectory
    tool_search: ToolSearch
    public_registry: PublicRegistry
    packs: Packs
    indexer: Indexer
    meter: Meter
    send: Transport
    """Through the gate."""
    requirement_factory: RequirementFactory
    delegator: Delegator
    maintenance: Maintenance
    engine: DurableEngine

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Unfinished runs are taken up from here on, so whatever they need is put in place first."""
        async with (
            self.engine.running(),
            self.runner.running(),
            self.maintenance.running(),
            self.learning_jobs.running(),
        ):
            yield

    async def describe(self, workspace_id: str, capability: Capability, *, with_notes: bool = True) -> Json:
        recent = hints(capability, await recent_runs(self.database, workspace_id, capability))
        return capability.describe() | {"hints": recent} | ({"notes": list(capability.notes)} if with_notes else {})

    async def describe_all(self, workspace_id: str, ids: Iterable[str]) -> list[Json]:
        found = await self.database.read(lambda connection: by_ids(connection, workspace_id, list(ids)))
        return [await self.describe(workspace_id, each, with_notes=False) for each in found]

    async def discover(self, caller: Caller, wanted: Discovery) -> Json:
        matches = await self.tool_search.matches(
            caller.workspace_id, wanted.query, wanted.site and as_site(wanted.site)
        )
        if not caller.job_id:
            await self.tool_search.remember(caller, matches)
        shown = {match.tool.id: match for match in matches[: wanted.limit]}
        described = await self.describe_all(caller.workspace_id, shown)
        found: list[Json] = [each | {"confidence": shown[each["id"]].confidence} for each in described]
        found.sort(key=lambda each: each["lifecycle"] == "quarantined")
        best = next((each for each in found if shown[each["id"]].fits and each["lifecycle"] != "quarantined"), None)
        return {
            "capabilities": found,
            "recommended": best and {"id": best["id"], "confidence": best["confidence"]},
            "abstained": best is None,
            "method": self.tool_search.method,
        } | ({} if best else {"next": {"tool": "unbrowse.browse.open"}})

    async def finish(self, caller: Caller, session_id: str, teaching: Teaching, *, keep_on_failure: bool) -> Json:
        """Learn from a browser session. It can be left open when nothing is learned, so that the teacher can go on."""
        async with self.sessions.use(caller, session_id) as session:
            recording = await session.recording()
            await session.keep_sign_in()
        outcome = await self.learner.learn_demonstration(
            caller, recording, teaching, session.account.for_lesson, session.account.login
        )
        answer: Json = {
            "result": outcome.result,
            "capability": None,
            "traceId": outcome.trace_id,
            "knownEffects": outcome.effects,
        }
        if isinstance(outcome.learned, Problem):
            answer["learnError"] = outcome.learned.to_json()
            if keep_on_failure:
                session.is_abandonable = True
                return answer | {
                    "next": "The session is still open: act further and finish again, or close it with discard."
                }
        else:
            answer["capability"] = await self.describe(caller.workspace_id, outcome.learned)
        await self.sessions.close(session)
        return answer


def _node_for(database: Database, options: CoreOptions) -> ClusterNode:
    if not database.is_shared:
        return ClusterNode(database)
    from capabilities.cluster.postgres_node import PostgresNode  # and with it psycopg, which a lone server is spared

    return PostgresNode(database, options.as_peer, options.node_timeout_seconds)


@contextlib.asynccontextmanager
async def open_core(options: CoreOptions) -> AsyncIterator[Core]:
    async with contextlib.AsyncExitStack() as stack:
        database = Database(options.database_url)
        stack.callback(database.close)
        node = _node_for(database, options)
        await stack.enter_async_context(node.running())
        gate = Gate(options.dialer)
        await stack.enter_async_context(gate.running())
        allow_list = AllowList(node, gate)
        await allow_list.load()
        pacer = SharedRateLimiter(options.site_rate, database) if database.is_shared else RateLimiter(options.site_rate)
        send = HttpTransport(gate, options.browser.private_cas, pacer)
        stack.callback(send.close)
        vault = Vault(node, options.vault_key)
        try:
            async with vault.keyring.key():  # the first start makes it
                pass
        except Problem as problem:
            if await node.peers():  # its share of the calls would fail
                raise
            log.warning("%s Tools that need no login still work.", problem.message)
        chromium = Chromium(options.browser, gate)
        sessions = BrowserSessions(
            chromium,
            gate,
            BrowserAccounts(vault),
            options.max_sessions,
            options.session_idle_seconds,
            options.requirement_factory.held_page_url,
        )
        authenticator = SignInCoordinator(vault, send, sessions, node)
        catalog, ledger, signed_in = Catalog(node), Ledger(node), AccountRunner(vault, authenticator, node)
        spool, render = Spool(options.uploads_folder), Renderer(sessions, gate, send)
        files, permissions, requirement_factory = (
            FileStore(database, spool),
            WritePermissions(database, catalog),
            options.requirement_factory,
        )
        admission = LoginSetup(vault, authenticator, signed_in, render)
        learner = Learner(database, catalog, UploadedRecordings(spool, node), admission, render)
        dispatcher = Dispatcher(signed_in, files, render, requirement_factory.public_url, options.usage)
        reconciler, repairing = (
            Reconciler(ledger=ledger, catalog=catalog, dispatcher=dispatcher, requirement_factory=requirement_factory),
            Repairer(catalog, learner, vault, node),
        )
        writes = WriteExecutor(
            ledger=ledger,
            dispatcher=dispatcher,
            permissions=permissions,
            reconciler=reconciler,
            requirement_factory=requirement_factory,
        )
        tool_search, experience = ToolSearch(database, catalog, options.model_folder), SuccessRecorder(catalog)
        public_registry, meter = PublicRegistry(database, catalog, experience, render), Meter(node, options.usage)
        await public_registry.stock(options.starter_pack)
        directory = ToolDirectory(database, catalog)
        router = TaskRouter(
            catalog=catalog,
            directory=directory,
            tool_search=tool_search,
            learner=learner,
            dispatcher=dispatcher,
            requirement_factory=requirement_factory,
        )
        delegator = Delegator(
            ledger=ledger, catalog=catalog, permissions=permissions, requirement_factory=requirement_factory
        )
        engine = DurableEngine(database.url)
        executor = RunExecutor(
            ledger=ledger,
            catalog=catalog,
            dispatcher=dispatcher,
            permissions=permissions,
            writes=writes,
            reconciler=reconciler,
            repairer=repairing,
            requirement_factory=requirement_factory,
            router=router,
            successes=experience,
            delegator=delegator,
        )
        runner, learning_jobs = (
            Runner(executor=executor, vault=vault, meter=meter, max_runs=options.max_runs, engine=engine),
            LearningJobs(spool.folder),
        )
        waiting = WaitingRuns(executor, runner, vault, authenticator)
        indexer = Indexer(node, learner.pipeline, send, options.site_rate)
        public_checks = PublicToolChecker(
            database=database, catalog=catalog, runner=runner, every_ms=int(options.reverify_hours * 3600000)
        )
        maintenance = Maintenance(
            ledger=ledger,
            engine=engine,
            reconciler=reconciler,
            files=files,
            keep_days=options.keep_runs_days,
            public_checks=public_checks,
            index_next_site=indexer.do_the_next,
        )
        for part in (sessions, authenticator):
            await stack.enter_async_context(part.running())
        yield Core(
            database=database,
            node=node,
            vault=vault,
            allow_list=allow_list,
            catalog=catalog,
            learner=learner,
            ledger=ledger,
            runner=runner,
            sessions=sessions,
            waiting_runs=waiting,
            reconciler=reconciler,
            permissions=permissions,
            files=files,
            editor=CapabilityEditor(catalog, learner.parse_harness),
            learning_jobs=learning_jobs,
            directory=directory,
            tool_search=tool_search,
            public_registry=public_registry,
            packs=Packs(catalog, learner.parse_harness),
            indexer=indexer,
            meter=meter,
            send=send,
            requirement_factory=requirement_factory,
            delegator=delegator,
            maintenance=maintenance,
            engine=engine,
        )
