"""The core, wired together area by area. Each edge gets one Core and calls nothing beneath it on its own."""

import contextlib
import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL

from capabilities.accounts.browser_account import BrowserAccount, BrowserAccounts
from capabilities.accounts.runner import AccountRunner
from capabilities.accounts.sign_in.coordinator import SignInCoordinator
from capabilities.accounts.vault import Vault
from capabilities.automation.batches.intake import BatchIntake
from capabilities.automation.batches.service import Batches
from capabilities.automation.deleted_tools import DeletedToolSweeper
from capabilities.automation.projections import PROJECTIONS
from capabilities.automation.schedules.service import Schedules
from capabilities.automation.services import Services
from capabilities.automation.workflows.questions import StepFollower
from capabilities.automation.workflows.runner import WorkflowRunner
from capabilities.browser.chromium import BrowserOptions, Chromium
from capabilities.browser.live.views import LiveViews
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
from capabilities.goals.links import GoalLinks
from capabilities.goals.planning import GoalPlanner
from capabilities.goals.store import GoalStore
from capabilities.learning.indexing.indexer import Indexer
from capabilities.learning.jobs import LearningJobs
from capabilities.learning.learner import Learner
from capabilities.learning.live_lessons import LiveLessons
from capabilities.learning.login_setup import LoginSetup
from capabilities.learning.repair import Repairer
from capabilities.learning.session_learner import SessionLearner
from capabilities.memory.service import Memories
from capabilities.pages.fetcher import PageFetcher
from capabilities.pages.isolation import IsolatedWork
from capabilities.pages.mapper import SiteMapper
from capabilities.pages.one_off_runs import OneOffRunner
from capabilities.pages.scraper import Scraper
from capabilities.registry.catalog import Catalog
from capabilities.registry.directory import ToolDirectory
from capabilities.registry.discovery.search import ToolSearch
from capabilities.registry.editor import CapabilityEditor
from capabilities.registry.packs import Packs
from capabilities.registry.public_registry import PublicRegistry
from capabilities.registry.successes import SuccessRecorder
from capabilities.registry.views import CapabilityViews
from capabilities.runs.delegation import Delegator
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.engine import DurableEngine
from capabilities.runs.executor import RunExecutor
from capabilities.runs.ledger import Ledger
from capabilities.runs.listing import RunLister
from capabilities.runs.maintenance import Maintenance
from capabilities.runs.narrowing import OutputNarrower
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
from vault.key_file import KeySource

log = logging.getLogger(__name__)
_HOUR_MS = 3_600_000


@dataclass(frozen=True, kw_only=True)
class CoreOptions:
    database_url: URL
    vault_key: KeySource
    uploads_folder: Path
    requirement_factory: RequirementFactory
    dialer: Dialer
    browser: BrowserOptions
    site_rate: float
    contact: str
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


@dataclass(frozen=True, kw_only=True)
class _StorageParts:
    database: Database
    node: ClusterNode
    files: FileStore


@dataclass(frozen=True, kw_only=True)
class _SiteAccessParts:
    allow_list: AllowList
    send: Transport
    """Sends over HTTP, through the gate."""
    renderer: Renderer
    """Sends like `send`, but in a browser if the request asks for one."""
    sessions: BrowserSessions[BrowserAccount]
    live_views: LiveViews[BrowserAccount]
    vault: Vault
    sign_ins: SignInCoordinator
    accounts: AccountRunner


@dataclass(frozen=True, kw_only=True)
class _RegistryParts:
    catalog: Catalog
    directory: ToolDirectory
    tool_search: ToolSearch
    views: CapabilityViews
    successes: SuccessRecorder
    public_registry: PublicRegistry
    memories: Memories


@dataclass(frozen=True, kw_only=True)
class _LearningParts:
    learner: Learner
    session_learner: SessionLearner
    learning_jobs: LearningJobs
    live_lessons: LiveLessons
    repairer: Repairer
    indexer: Indexer
    editor: CapabilityEditor
    packs: Packs


@dataclass(frozen=True, kw_only=True)
class _RunParts:
    engine: DurableEngine
    executor: RunExecutor
    ledger: Ledger
    run_lister: RunLister
    dispatcher: Dispatcher
    runner: Runner
    waiting_runs: WaitingRuns
    reconciler: Reconciler
    permissions: WritePermissions
    meter: Meter
    requirement_factory: RequirementFactory
    delegator: Delegator
    maintenance: Maintenance
    narrower: OutputNarrower


@dataclass(frozen=True, kw_only=True)
class _PageParts:
    scraper: Scraper
    site_mapper: SiteMapper


@dataclass(frozen=True, kw_only=True)
class _AutomationParts:
    batches: Batches
    schedules: Schedules
    goals: GoalStore
    goal_links: GoalLinks
    goal_planner: GoalPlanner


@dataclass(frozen=True, kw_only=True)
class Core(_StorageParts, _SiteAccessParts, _RegistryParts, _LearningParts, _RunParts, _PageParts, _AutomationParts):
    """The parts of all areas, under one name."""

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Take up unfinished work. Whatever that needs, such as the agent, must be in place first."""
        async with (
            contextlib.aclosing(self.memories),
            self.engine.running(),
            self.runner.running(),
            self.batches.running(),
            self.schedules.running(),
            self.maintenance.running(),
            self.learning_jobs.running(),
            self.session_learner.running(),
            self.live_views.running(),
            self.live_lessons.running(),
        ):
            yield


@contextlib.asynccontextmanager
async def open_core(options: CoreOptions) -> AsyncIterator[Core]:
    async with contextlib.AsyncExitStack() as stack:
        storage = await _open_storage(options, stack)
        access = await _open_site_access(options, stack, storage)
        registry = await _open_registry(options, storage, access)
        learning = _build_learning(options, storage, access, registry)
        runs = _build_runs(options, storage, access, registry, learning)
        isolated = IsolatedWork()
        pages = _build_pages(options, storage, access, runs, isolated)
        automation = _build_automation(options, storage, access, registry, runs, isolated)
        areas = (storage, access, registry, learning, runs, pages, automation)
        yield Core(**{name: part for area in areas for name, part in vars(area).items()})


async def _open_storage(options: CoreOptions, stack: contextlib.AsyncExitStack) -> _StorageParts:
    database = Database(options.database_url)
    stack.callback(database.close)
    node = _node_for(database, options)
    await stack.enter_async_context(node.running())
    return _StorageParts(database=database, node=node, files=FileStore(database, Spool(options.uploads_folder)))


def _node_for(database: Database, options: CoreOptions) -> ClusterNode:
    if not database.is_shared:
        return ClusterNode(database)
    from capabilities.cluster.postgres_node import PostgresNode  # and with it psycopg, which a lone server is spared

    return PostgresNode(database, options.as_peer, options.node_timeout_seconds)


async def _open_site_access(
    options: CoreOptions, stack: contextlib.AsyncExitStack, storage: _StorageParts
) -> _SiteAccessParts:
    database, node = storage.database, storage.node
    gate = Gate(options.dialer)
    await stack.enter_async_context(gate.running())
    allow_list = AllowList(node, gate)
    await allow_list.load()
    limiter = SharedRateLimiter(options.site_rate, database) if database.is_shared else RateLimiter(options.site_rate)
    send = HttpTransport(gate, options.browser.private_cas, limiter, options.contact)
    stack.callback(send.close)

    vault = await _open_vault(node, options.vault_key)
    sessions = BrowserSessions(
        Chromium(options.browser, gate),
        gate,
        BrowserAccounts(vault),
        options.max_sessions,
        options.session_idle_seconds,
        options.requirement_factory.held_page_url,
        send,
    )
    await stack.enter_async_context(sessions.running())
    sign_ins = SignInCoordinator(vault, send, sessions, node)
    await stack.enter_async_context(sign_ins.running())
    return _SiteAccessParts(
        allow_list=allow_list,
        send=send,
        renderer=Renderer(sessions, gate, send),
        sessions=sessions,
        live_views=LiveViews(sessions),
        vault=vault,
        sign_ins=sign_ins,
        accounts=AccountRunner(vault, sign_ins, node),
    )


async def _open_vault(node: ClusterNode, key: KeySource) -> Vault:
    vault = Vault(node, key)
    try:
        async with vault.keyring.key():  # the first start makes it
            pass
    except Problem as problem:
        if await node.peers():  # this node's share of the calls would fail
            raise
        log.warning("%s Tools that need no login still work.", problem.message)
    return vault


async def _open_registry(options: CoreOptions, storage: _StorageParts, access: _SiteAccessParts) -> _RegistryParts:
    database = storage.database
    catalog = Catalog(storage.node)
    tool_search = ToolSearch(database, catalog, options.model_folder)
    successes = SuccessRecorder(catalog)
    public_registry = PublicRegistry(database, catalog, successes, access.renderer)
    await public_registry.stock(options.starter_pack)
    return _RegistryParts(
        catalog=catalog,
        directory=ToolDirectory(database, catalog),
        tool_search=tool_search,
        views=CapabilityViews(database, tool_search),
        successes=successes,
        public_registry=public_registry,
        memories=Memories(database, access.vault, tool_search),
    )


def _build_learning(
    options: CoreOptions, storage: _StorageParts, access: _SiteAccessParts, registry: _RegistryParts
) -> _LearningParts:
    node, spool, catalog = storage.node, storage.files.spool, registry.catalog
    login_setup = LoginSetup(access.vault, access.sign_ins, access.accounts, access.renderer)
    learner = Learner(storage.database, catalog, UploadedRecordings(spool, node), login_setup, access.renderer)
    return _LearningParts(
        learner=learner,
        session_learner=SessionLearner(access.sessions, learner, registry.views),
        live_lessons=LiveLessons(learner, access.accounts, access.renderer),
        learning_jobs=LearningJobs(spool.folder),
        repairer=Repairer(catalog, learner, access.vault, node),
        indexer=Indexer(node, learner.pipeline, access.send, options.site_rate),
        editor=CapabilityEditor(catalog, learner.parse_harness),
        packs=Packs(catalog, learner.parse_harness),
    )


def _build_executor(
    options: CoreOptions,
    storage: _StorageParts,
    access: _SiteAccessParts,
    registry: _RegistryParts,
    learning: _LearningParts,
) -> RunExecutor:
    catalog, factory = registry.catalog, options.requirement_factory
    ledger = Ledger(storage.node)
    permissions = WritePermissions(storage.database, catalog)
    dispatcher = Dispatcher(access.accounts, storage.files, access.renderer, factory.public_url, options.usage)
    reconciler = Reconciler(ledger=ledger, catalog=catalog, dispatcher=dispatcher, requirement_factory=factory)
    writes = WriteExecutor(
        ledger=ledger,
        dispatcher=dispatcher,
        permissions=permissions,
        reconciler=reconciler,
        requirement_factory=factory,
    )
    router = TaskRouter(
        catalog=catalog,
        directory=registry.directory,
        tool_search=registry.tool_search,
        learner=learning.learner,
        vault=access.vault,
        dispatcher=dispatcher,
        permissions=permissions,
        requirement_factory=factory,
    )
    return RunExecutor(
        ledger=ledger,
        catalog=catalog,
        dispatcher=dispatcher,
        permissions=permissions,
        writes=writes,
        reconciler=reconciler,
        repairer=learning.repairer,
        requirement_factory=factory,
        router=router,
        successes=registry.successes,
        delegator=Delegator(ledger=ledger, catalog=catalog, permissions=permissions, requirement_factory=factory),
    )


def _build_runs(
    options: CoreOptions,
    storage: _StorageParts,
    access: _SiteAccessParts,
    registry: _RegistryParts,
    learning: _LearningParts,
) -> _RunParts:
    executor = _build_executor(options, storage, access, registry, learning)
    engine = DurableEngine(storage.database.url)
    meter = Meter(storage.node, options.usage)
    runner = Runner(executor=executor, engine=engine, vault=access.vault, meter=meter, max_runs=options.max_runs)
    public_checks = PublicToolChecker(
        database=storage.database,
        catalog=registry.catalog,
        runner=runner,
        every_ms=int(options.reverify_hours * _HOUR_MS),
    )
    maintenance = Maintenance(
        ledger=executor.ledger,
        engine=engine,
        reconciler=executor.reconciler,
        files=storage.files,
        audit=access.vault.audit,
        keep_days=options.keep_runs_days,
        public_checks=public_checks,
        index_next_site=learning.indexer.do_the_next,
        also_prune=[registry.memories.prune_episodes],
    )
    return _RunParts(
        engine=engine,
        executor=executor,
        ledger=executor.ledger,
        run_lister=RunLister(executor.ledger, registry.catalog),
        dispatcher=executor.dispatcher,
        runner=runner,
        waiting_runs=WaitingRuns(executor, runner, access.vault, access.sign_ins),
        reconciler=executor.reconciler,
        permissions=executor.permissions,
        meter=meter,
        requirement_factory=options.requirement_factory,
        delegator=executor.delegator,
        maintenance=maintenance,
        narrower=OutputNarrower(
            storage.database, registry.catalog, learning.editor, learning.learner, executor.dispatcher
        ),
    )


def _build_pages(
    options: CoreOptions, storage: _StorageParts, access: _SiteAccessParts, runs: _RunParts, isolated: IsolatedWork
) -> _PageParts:
    runner = OneOffRunner(runs.ledger, runs.meter, access.vault, options.max_runs)
    fetcher = PageFetcher(runs.dispatcher, access.accounts, access.vault, isolated)
    return _PageParts(
        scraper=Scraper(runner, fetcher, isolated, storage.files, options.requirement_factory.public_url),
        site_mapper=SiteMapper(runner, fetcher, isolated),
    )


def _build_automation(
    options: CoreOptions,
    storage: _StorageParts,
    access: _SiteAccessParts,
    registry: _RegistryParts,
    runs: _RunParts,
    isolated: IsolatedWork,
) -> _AutomationParts:
    services = Services(
        ledger=runs.ledger,
        catalog=runs.executor.catalog,
        runner=runs.runner,
        waiting_runs=runs.waiting_runs,
        reconciler=runs.reconciler,
        permissions=runs.permissions,
        requirement_factory=options.requirement_factory,
        vault=access.vault,
    )
    runs.executor.workflows = WorkflowRunner(services)
    runs.ledger.projections += PROJECTIONS
    runs.ledger.listeners.append(StepFollower(services).on_stop)
    batches = Batches(services, runs.engine, BatchIntake(services, storage.files, isolated, options.max_runs))
    runs.maintenance.also_prune.append(batches.store.prune)
    registry.catalog.deletion_listeners.append(DeletedToolSweeper(runs.ledger, batches).sweep)
    goals = GoalStore(storage.database, access.vault)
    return _AutomationParts(
        batches=batches,
        schedules=Schedules(services, runs.engine, access.send),
        goals=goals,
        goal_links=GoalLinks(storage.database, registry.catalog, access.vault),
        goal_planner=GoalPlanner(goals, registry.catalog, registry.directory, registry.tool_search),
    )
