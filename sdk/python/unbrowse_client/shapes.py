"""What the REST routes answer with. The OpenAPI document and the TypeScript types are made from these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

Object = dict[str, Any]


class Fault(TypedDict):
    code: str
    message: str
    details: NotRequired[Any]


class Error(TypedDict):
    error: Fault


class Money(TypedDict):
    value: float
    currency: str


class Option(TypedDict):
    id: str
    label: str
    value: str


class Requirement(TypedDict):
    id: str
    revision: int
    kind: Literal["data", "choice", "authentication", "verification", "approval"]
    reason: str
    affectedAction: str
    schema: Object
    sourceAuthority: list[str]
    sensitivity: Literal["none", "secret"]
    expiration: int
    state: Literal["open", "answered", "declined", "superseded", "expired"]
    options: NotRequired[list[Option]]
    writes: NotRequired[list[Object]]
    interactionUrl: NotRequired[str]


class Effect(TypedDict):
    operation: str
    state: Literal["unstarted", "dispatched", "confirmed", "rejected", "uncertain"]
    intentId: str
    request: NotRequired[str]
    acknowledged: NotRequired[bool]
    resourceRef: NotRequired[str]


class Event(TypedDict):
    eventId: str
    runId: str
    workspaceId: str
    seq: int
    type: str
    at: int
    actor: str
    build: str
    payload: Object


class Events(TypedDict):
    events: list[Event]


class Cost(TypedDict):
    """`calls` counts requests, `passthrough` is the price of `browserMs`, and `inference` counts the agent's tokens."""

    calls: int
    browserMs: int
    inference: int
    passthrough: NotRequired[Money]


class CandidateSkill(TypedDict):
    id: str
    lifecycle: str


class SignIn(TypedDict):
    url: str
    requestId: str
    origin: str
    message: str


class StepReport(TypedDict):
    id: str
    capabilityId: str
    status: str
    total: int
    succeeded: int
    skipped: int
    leftOut: NotRequired[int]
    runId: NotRequired[str]
    isLast: NotRequired[bool]


class RunSummary(TypedDict):
    """`via` is `rendered` if a browser did more than sign in. `candidateSkill` is a tool or revision that the run
    learned, and `partOf` names its batch, workflow run or schedule.
    """

    runId: str
    workspaceId: str
    principalId: str
    status: Literal[
        "accepted", "working", "input_required", "succeeded", "failed", "outcome_unknown", "cancelled", "expired"
    ]
    phase: str
    stateRevision: int
    requirements: list[Requirement]
    error: Fault | None
    knownEffects: list[Effect]
    cost: Cost
    verified: bool
    evidenceRefs: list[str]
    routingExplanation: list[str]
    createdAt: int
    durationMs: float | None
    keyName: NotRequired[str]
    capabilityId: NotRequired[str]
    harnessRevision: NotRequired[int]
    via: NotRequired[Literal["http", "rendered"]]
    candidateSkill: NotRequired[CandidateSkill]
    partOf: NotRequired[str]
    steps: NotRequired[list[StepReport]]
    jobId: NotRequired[str]
    interactionMode: NotRequired[str]
    signIn: NotRequired[SignIn]


class Run(RunSummary):
    result: Object | None
    events: list[Event]
    warning: NotRequired[str]
    progress: NotRequired[dict[str, int]]


class Runs(TypedDict):
    runs: list[RunSummary]
    nextCursor: str | None


class Latency(TypedDict):
    p50: float | None
    p95: float | None


class Hints(TypedDict):
    """From this revision's last 50 runs, without those that failed on their inputs. `healthy`: 90% succeeded.
    `failing`: the last three failed. `cooling_down`: the site said 429 within a minute. `needs_sign_in`: the last run
    was left waiting for a login. `excluded`: quarantined. `cold`: no run has succeeded.
    """

    health: Literal["healthy", "degraded", "failing", "cooling_down", "excluded", "needs_sign_in", "untested"]
    state: Literal["warm", "rendered", "cold"]
    latencyMs: Latency
    successRate: float | None
    next: str


class Capability(TypedDict):
    """An `observed` one has `unexplained` values, and a `quarantined` one gives the reason as `quarantine`.
    `publishedAs` is its public copy. `frozenFields` are the fields of a write that may hold its example's content.
    """

    id: str
    title: str
    description: str
    origin: str
    site: str
    tool: str
    public: bool
    inputs: list[str]
    inputSchema: Object
    readOnly: bool
    destructive: bool
    lifecycle: Literal["observed", "candidate", "validated", "published", "quarantined"]
    revision: int
    hints: Hints
    notes: NotRequired[list[str]]
    confidence: NotRequired[float]
    publishedAs: NotRequired[str]
    quarantine: NotRequired[str]
    unexplained: NotRequired[Object]
    frozenFields: NotRequired[list[str]]
    warning: NotRequired[str]
    signIn: NotRequired[dict[str, str]]
    traceId: NotRequired[str]
    steps: NotRequired[list[dict[str, str]]]
    outputs: NotRequired[list[str]]
    proposedOutputs: NotRequired[Object | list[Object]]


class Capabilities(TypedDict):
    capabilities: list[Capability]


class Learned(Capabilities):
    nextCursor: NotRequired[str]


class Recommendation(TypedDict):
    id: str
    confidence: float


class Discovered(Capabilities):
    recommended: Recommendation | None
    abstained: bool
    method: Literal["words", "meaning"]
    next: NotRequired[dict[str, str]]
    warning: NotRequired[str]


class Skill(TypedDict):
    id: str
    name: str
    title: str
    description: str
    site: str
    public: bool
    readOnly: bool
    inputSchema: Object
    skillUrl: str
    harnessUrl: str


class Skills(TypedDict):
    skills: list[Skill]


class Experiment(TypedDict):
    question: str
    outcome: Literal["passed", "failed", "untested"]
    detail: str


class Explanation(TypedDict):
    id: str
    title: str
    tool: str
    lifecycle: str
    revision: int
    quarantine: NotRequired[str]
    requests: list[Object]
    steps: NotRequired[list[Object]]
    repair: list[str]
    notes: list[str]
    experiments: list[Experiment]
    dropped: list[Object]
    revisions: list[Object]


class Progress(TypedDict):
    stage: str
    done: int
    total: int


class Job(TypedDict):
    """A lesson that is being learned. A restart forgets it."""

    jobId: str
    status: Literal["working", "succeeded", "failed"]
    progress: NotRequired[Progress]
    capability: NotRequired[Capability]
    error: NotRequired[Fault]


class Indexing(Capabilities):
    id: str
    host: str
    status: Literal["queued", "running", "done", "failed"]
    indexed: int
    requests: int
    notes: list[str]
    error: NotRequired[Fault]
    warning: NotRequired[str]


class Removed(TypedDict):
    removed: str


class Pack(TypedDict):
    files: dict[str, str]


class Imported(TypedDict):
    file: str
    id: str
    outcome: Literal["added", "updated", "unchanged"]


class ImportedPack(TypedDict):
    imported: list[Imported]


class SiteSummary(TypedDict):
    host: str
    toolCount: int


class Sites(TypedDict):
    total: int
    sites: list[SiteSummary]


class Tool(TypedDict):
    id: str
    name: str
    title: str
    description: str
    inputSchema: Object
    outputSchema: Object
    readOnly: bool
    public: bool
    lifecycle: str


class Site(TypedDict):
    host: str
    tools: list[Tool]


class Usage(TypedDict):
    month: str
    verifiedCalls: int
    renderedRuns: int
    passthrough: Money
    quota: int | None
    remaining: int | None


class File(TypedDict):
    id: str
    name: str
    size: int
    mediaType: NotRequired[str]
    sha256: NotRequired[str]


class DownloadedFile(File):
    url: str


class PageMetadata(TypedDict):
    status: int
    title: str
    url: str
    mediaType: str
    via: Literal["http", "rendered"]
    signedIn: bool


class ScrapedPage(TypedDict):
    runId: str
    metadata: PageMetadata
    markdown: NotRequired[str]
    html: NotRequired[str]
    text: NotRequired[str]
    links: NotRequired[list[str]]
    raw: NotRequired[str]
    files: NotRequired[list[DownloadedFile]]
    warning: NotRequired[str]


class SiteMap(TypedDict):
    runId: str
    urls: list[str]
    complete: bool
    warning: NotRequired[str]


class Me(TypedDict):
    workspaceId: str
    principalId: str
    policy: Literal["ask", "owner", "allow", "deny", "read"]
    site: str | None
    serverUrl: str


class Link(TypedDict):
    url: str


class Functions(TypedDict):
    instructions: str
    tools: list[Object]


class Connection(TypedDict):
    ref: str
    origin: str


class Login(Connection):
    """`hints` has as much of the username and email as tells a site's logins apart, and at most half of a name.
    `sessions` lists the origins with a kept session.
    """

    hints: dict[str, str]
    fields: list[str]
    status: Literal["ready", "refused"]
    sessions: list[str]
    createdAt: int
    otherOrigins: NotRequired[list[str]]
    label: NotRequired[str]
    rotatedAt: NotRequired[int]


class Logins(TypedDict):
    logins: list[Login]


class SavedLogin(TypedDict):
    login: Login | None
    updated: bool
    droppedOrigins: NotRequired[list[str]]


class RemovedLogins(TypedDict):
    removed: int


class AuditEntry(Connection):
    """`action` is `saved`, `updated`, `removed`, `filled`, `sent`, `signed_in`, `refused`, `session_kept` or
    `session_used`. `actor` is a key, a run, a browser session, `proving`, or `person` for the sign-in page.
    """

    id: str
    at: int
    action: str
    fields: list[str]
    actor: str


class Vault(TypedDict):
    entries: list[Login]
    signIns: list[dict[str, str]]
    audit: list[AuditEntry]
    nextCursor: str | None


class BatchCounts(TypedDict):
    total: int
    succeeded: int
    failed: int
    outcomeUnknown: int
    skipped: int
    pending: int
    previewed: NotRequired[int]


class Batch(TypedDict):
    batchId: str
    capabilityId: str
    status: Literal["input_required", "working", "finished", "cancelled"]
    stateRevision: int
    requirements: list[Requirement]
    counts: BatchCounts
    createdAt: int
    dryRun: NotRequired[bool]
    warning: NotRequired[str]


class Batches(TypedDict):
    batches: list[Batch]
    nextCursor: str | None


class BatchRow(TypedDict):
    index: int
    line: NotRequired[int]
    input: Object
    status: Literal["pending", "succeeded", "failed", "outcome_unknown", "skipped"]
    runId: str | None
    result: Object | None
    error: Fault | None


class BatchRows(TypedDict):
    rows: list[BatchRow]
    nextCursor: NotRequired[int]


class ScheduleOutcome(TypedDict):
    runId: str | None
    status: str
    at: NotRequired[int]
    error: NotRequired[Fault | None]
    records: NotRequired[int]
    isFirst: NotRequired[bool]
    warning: NotRequired[str]


class LastOutcome(ScheduleOutcome):
    counts: dict[str, int]


class Schedule(TypedDict):
    scheduleId: str
    capabilityId: str
    capability: str
    paused: bool
    nextAt: int | None
    failures: int
    createdAt: int
    title: NotRequired[str]
    input: NotRequired[Object]
    cron: NotRequired[str]
    everySeconds: NotRequired[int]
    timezone: NotRequired[str]
    select: NotRequired[list[str]]
    maxItems: NotRequired[int]
    key: NotRequired[list[str]]
    ignore: NotRequired[list[str]]
    accountRefs: NotRequired[list[str]]
    authorizationRef: NotRequired[str]
    notify: NotRequired[dict[str, str]]
    last: NotRequired[LastOutcome]
    deliveryError: NotRequired[str]


class NewSchedule(Schedule):
    secret: str


class Schedules(TypedDict):
    schedules: list[Schedule]
    nextCursor: str | None


class ChangedRecord(TypedDict):
    before: Any
    after: Any


class Comparison(ScheduleOutcome):
    scheduleId: str
    added: list[Any]
    removed: list[Any]
    changed: list[ChangedRecord]


class Change(TypedDict):
    at: int
    runId: str
    added: list[Any]
    removed: list[Any]
    changed: list[ChangedRecord]


class Changes(TypedDict):
    changes: list[Change]
    nextCursor: str | None


# The agent's routes speak snake_case.


class HeldWrite(TypedDict):
    id: str
    what: str
    preview: str


class AgentJob(TypedDict):
    session_id: str
    task: str
    status: Literal["queued", "running", "complete", "partial", "failed", "cancelled"]
    provider: str | None
    model: str | None
    approval: str
    started_at: int
    finished_at: int | None
    summary: str | None
    caution: str | None
    steps: int
    tokens: int
    learned: list[str]
    run_ids: list[str]
    files: list[Object]
    remaining_plan: list[str]
    held_writes: list[HeldWrite]


class JobEvent(TypedDict):
    type: str
    content: NotRequired[str]
    step_num: NotRequired[int]
    tool_name: NotRequired[str]
    summary: NotRequired[str]
    success: NotRequired[bool]
    steps_completed: NotRequired[int]
    steps_planned: NotRequired[int]
    remaining_plan: NotRequired[list[str]]
    attempt: NotRequired[int]
    max_attempts: NotRequired[int]
    backoff_ms: NotRequired[int]


GoalStatus = Literal["active", "paused", "done", "abandoned"]
GoalLinkKind = Literal["session", "job", "run", "batch", "schedule", "recap", "note"]


class GoalStep(TypedDict):
    description: str
    tool: str | None


class GoalPlan(TypedDict):
    steps: list[GoalStep]
    provider: str
    model: str
    created_at: int


class Goal(TypedDict):
    id: str
    workspace: str | None
    title: str
    statement: str
    status: GoalStatus
    success_criteria: list[str]
    tags: list[str]
    created_at: int
    updated_at: int
    parent_goal_id: str | None
    current_plan: GoalPlan | None
    masked: bool


class GoalLink(TypedDict):
    id: str
    goal_id: str
    kind: GoalLinkKind
    target_id: str
    masked: bool
    linked_at: int
    note: str | None
    status: NotRequired[str]
    title: NotRequired[str]
    detail: NotRequired[str]


class GoalWithLinks(TypedDict):
    goal: Goal
    links: list[GoalLink]


class GoalTree(TypedDict):
    goal: Goal
    children: list["GoalTree"]
    truncated: NotRequired[bool]
    direct_child_count: NotRequired[int]


class GoalPin(TypedDict):
    workspace: str | None
    goal_id: str | None
    pinned_at: NotRequired[int]
    goal: NotRequired[Goal]


class GoalStart(TypedDict):
    session_id: str
    link_id: str
    goal_id: str


class GoalRecap(TypedDict):
    headline: str
    bullets: list[str]
    recap_synthesizer: Literal["llm", "heuristic"]
    warning: NotRequired[str]


Sector = Literal["episodic", "semantic", "procedural", "emotional", "reflective"]


class Memory(TypedDict):
    id: str
    kind: Literal["memory", "fact", "drawer"]
    content: str
    from_site: bool
    sector: Sector
    tags: list[str]
    wing: str | None
    room: str | None
    pinned: bool
    salience: float
    created_at: int
    masked: bool


class ScoredMemory(Memory):
    score: float


class MemoryContext(TypedDict):
    l0_identity: str
    l1_essential_story: str
    l2_scoped: list[ScoredMemory]
    l3_drawers: list[ScoredMemory]
    total_drawers: int


class Fact(TypedDict):
    id: str
    subject: str
    predicate: str
    object: str
    valid_from: int
    valid_to: int | None
    from_site: bool
    masked: bool


class ChatMessage(TypedDict):
    role: Literal["user", "assistant", "system"]
    content: str


class AcpTask(TypedDict):
    id: str
    status: str
    summary: str
    files_modified: list[str]
    steps_completed: int


class CollabRoom(TypedDict):
    room_id: str
    url: str
    capability: str | None
    peer_count: int
    created_at: int


class CollabPeer(TypedDict):
    peer_id: str
    name: str | None
    joined_at: int


class Triggered(TypedDict):
    triggered: bool
    skill: str
    body_length: int
    ignored: list[str]
    run: Run


class Transcript(TypedDict):
    text: str
    engine: Literal["local_whisper", "cloud_whisper"]


class Embeddings(TypedDict):
    embeddings: list[list[float]]
    dimension: int
    provider: str
    model: str
    kind: str
