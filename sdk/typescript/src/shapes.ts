// Made by scripts/sdk_types.py. Times are Unix milliseconds.

export interface Fault {
  code: string;
  message: string;
  details?: any;
}

export interface ErrorAnswer {
  error: Fault;
}

export interface Money {
  value: number;
  currency: string;
}

export interface Choice {
  id: string;
  label: string;
  value: string;
}

export interface Requirement {
  id: string;
  revision: number;
  kind: "data" | "choice" | "authentication" | "verification" | "approval";
  reason: string;
  affectedAction: string;
  schema: Record<string, any>;
  sourceAuthority: string[];
  sensitivity: "none" | "secret";
  expiration: number;
  state: "open" | "answered" | "declined" | "superseded" | "expired";
  options?: Choice[];
  writes?: Record<string, any>[];
  interactionUrl?: string;
}

export interface Effect {
  operation: string;
  state: "unstarted" | "dispatched" | "confirmed" | "rejected" | "uncertain";
  intentId: string;
  request?: string;
  acknowledged?: boolean;
  resourceRef?: string;
}

export interface RunEvent {
  eventId: string;
  runId: string;
  workspaceId: string;
  seq: number;
  type: string;
  at: number;
  actor: string;
  build: string;
  payload: Record<string, any>;
}

export interface Events {
  events: RunEvent[];
}

export interface Cost {
  calls: number;
  browserMs: number;
  inference: number;
  passthrough?: Money;
}

export interface CandidateSkill {
  id: string;
  lifecycle: string;
}

export interface SignIn {
  url: string;
  requestId: string;
  origin: string;
  message: string;
}

export interface StepReport {
  id: string;
  capabilityId: string;
  status: string;
  total: number;
  succeeded: number;
  skipped: number;
  leftOut?: number;
  runId?: string;
  isLast?: boolean;
}

export interface RunSummary {
  runId: string;
  workspaceId: string;
  principalId: string;
  status: "accepted" | "working" | "input_required" | "succeeded" | "failed" | "outcome_unknown" | "cancelled" | "expired";
  phase: string;
  stateRevision: number;
  requirements: Requirement[];
  error: Fault | null;
  knownEffects: Effect[];
  cost: Cost;
  verified: boolean;
  evidenceRefs: string[];
  routingExplanation: string[];
  createdAt: number;
  durationMs: number | null;
  keyName?: string;
  capabilityId?: string;
  harnessRevision?: number;
  via?: "http" | "rendered";
  candidateSkill?: CandidateSkill;
  partOf?: string;
  steps?: StepReport[];
  jobId?: string;
  interactionMode?: string;
  signIn?: SignIn;
}

export interface Run extends RunSummary {
  result: Record<string, any> | null;
  events: RunEvent[];
  warning?: string;
  progress?: Record<string, number>;
}

export interface Runs {
  runs: RunSummary[];
  nextCursor: string | null;
}

export interface Latency {
  p50: number | null;
  p95: number | null;
}

export interface Hints {
  health: "healthy" | "degraded" | "failing" | "cooling_down" | "excluded" | "needs_sign_in" | "untested";
  state: "warm" | "rendered" | "cold";
  latencyMs: Latency;
  successRate: number | null;
  next: string;
}

export interface Capability {
  id: string;
  title: string;
  description: string;
  origin: string;
  site: string;
  tool: string;
  public: boolean;
  inputs: string[];
  inputSchema: Record<string, any>;
  readOnly: boolean;
  destructive: boolean;
  lifecycle: "observed" | "candidate" | "validated" | "published" | "quarantined";
  revision: number;
  hints: Hints;
  notes?: string[];
  confidence?: number;
  publishedAs?: string;
  quarantine?: string;
  unexplained?: Record<string, any>;
  frozenFields?: string[];
  warning?: string;
  signIn?: Record<string, string>;
  traceId?: string;
  steps?: Record<string, string>[];
  outputs?: string[];
  proposedOutputs?: Record<string, any> | Record<string, any>[];
}

export interface Capabilities {
  capabilities: Capability[];
}

export interface Learned extends Capabilities {
  nextCursor?: string;
}

export interface Recommendation {
  id: string;
  confidence: number;
}

export interface Discovered extends Capabilities {
  recommended: Recommendation | null;
  abstained: boolean;
  method: "words" | "meaning";
  next?: Record<string, string>;
  warning?: string;
}

export interface Skill {
  id: string;
  name: string;
  title: string;
  description: string;
  site: string;
  public: boolean;
  readOnly: boolean;
  inputSchema: Record<string, any>;
  skillUrl: string;
  harnessUrl: string;
}

export interface Skills {
  skills: Skill[];
}

export interface Experiment {
  question: string;
  outcome: "passed" | "failed" | "untested";
  detail: string;
}

export interface Explanation {
  id: string;
  title: string;
  tool: string;
  lifecycle: string;
  revision: number;
  quarantine?: string;
  requests: Record<string, any>[];
  steps?: Record<string, any>[];
  repair: string[];
  notes: string[];
  experiments: Experiment[];
  dropped: Record<string, any>[];
  revisions: Record<string, any>[];
}

export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export interface Job {
  jobId: string;
  status: "working" | "succeeded" | "failed";
  progress?: Progress;
  capability?: Capability;
  error?: Fault;
}

export interface Indexing extends Capabilities {
  id: string;
  host: string;
  status: "queued" | "running" | "done" | "failed";
  indexed: number;
  requests: number;
  notes: string[];
  error?: Fault;
  warning?: string;
}

export interface Removed {
  removed: string;
}

export interface Pack {
  files: Record<string, string>;
}

export interface Imported {
  file: string;
  id: string;
  outcome: "added" | "updated" | "unchanged";
}

export interface ImportedPack {
  imported: Imported[];
}

export interface SiteSummary {
  host: string;
  toolCount: number;
}

export interface Sites {
  total: number;
  sites: SiteSummary[];
}

export interface Tool {
  id: string;
  name: string;
  title: string;
  description: string;
  inputSchema: Record<string, any>;
  outputSchema: Record<string, any>;
  readOnly: boolean;
  public: boolean;
  lifecycle: string;
}

export interface Site {
  host: string;
  tools: Tool[];
}

export interface Usage {
  month: string;
  verifiedCalls: number;
  renderedRuns: number;
  passthrough: Money;
  quota: number | null;
  remaining: number | null;
}

export interface StoredFile {
  id: string;
  name: string;
  size: number;
  mediaType?: string;
  sha256?: string;
}

export interface DownloadedFile extends StoredFile {
  url: string;
}

export interface PageMetadata {
  status: number;
  title: string;
  url: string;
  mediaType: string;
  via: "http" | "rendered";
  signedIn: boolean;
}

export interface ScrapedPage {
  runId: string;
  metadata: PageMetadata;
  markdown?: string;
  html?: string;
  text?: string;
  links?: string[];
  raw?: string;
  files?: DownloadedFile[];
  warning?: string;
}

export interface SiteMap {
  runId: string;
  urls: string[];
  complete: boolean;
  warning?: string;
}

export interface Me {
  workspaceId: string;
  principalId: string;
  policy: "ask" | "owner" | "allow" | "deny" | "read";
  site: string | null;
  serverUrl: string;
}

export interface Link {
  url: string;
}

export interface Functions {
  instructions: string;
  tools: Record<string, any>[];
}

export interface Connection {
  ref: string;
  origin: string;
}

export interface Login extends Connection {
  hints: Record<string, string>;
  fields: string[];
  status: "ready" | "refused";
  sessions: string[];
  createdAt: number;
  otherOrigins?: string[];
  label?: string;
  rotatedAt?: number;
}

export interface Logins {
  logins: Login[];
}

export interface SavedLogin {
  login: Login | null;
  updated: boolean;
  droppedOrigins?: string[];
}

export interface RemovedLogins {
  removed: number;
}

export interface AuditEntry extends Connection {
  id: string;
  at: number;
  action: string;
  fields: string[];
  actor: string;
}

export interface Vault {
  entries: Login[];
  signIns: Record<string, string>[];
  audit: AuditEntry[];
  nextCursor: string | null;
}

export interface BatchCounts {
  total: number;
  succeeded: number;
  failed: number;
  outcomeUnknown: number;
  skipped: number;
  pending: number;
  previewed?: number;
}

export interface Batch {
  batchId: string;
  capabilityId: string;
  status: "input_required" | "working" | "finished" | "cancelled";
  stateRevision: number;
  requirements: Requirement[];
  counts: BatchCounts;
  createdAt: number;
  dryRun?: boolean;
  warning?: string;
}

export interface Batches {
  batches: Batch[];
  nextCursor: string | null;
}

export interface BatchRow {
  index: number;
  line?: number;
  input: Record<string, any>;
  status: "pending" | "succeeded" | "failed" | "outcome_unknown" | "skipped";
  runId: string | null;
  result: Record<string, any> | null;
  error: Fault | null;
}

export interface BatchRows {
  rows: BatchRow[];
  nextCursor?: number;
}

export interface ScheduleOutcome {
  runId: string | null;
  status: string;
  at?: number;
  error?: Fault | null;
  records?: number;
  isFirst?: boolean;
  warning?: string;
}

export interface LastOutcome extends ScheduleOutcome {
  counts: Record<string, number>;
}

export interface Schedule {
  scheduleId: string;
  capabilityId: string;
  capability: string;
  paused: boolean;
  nextAt: number | null;
  failures: number;
  createdAt: number;
  title?: string;
  input?: Record<string, any>;
  cron?: string;
  everySeconds?: number;
  timezone?: string;
  select?: string[];
  maxItems?: number;
  key?: string[];
  ignore?: string[];
  accountRefs?: string[];
  authorizationRef?: string;
  notify?: Record<string, string>;
  last?: LastOutcome;
  deliveryError?: string;
}

export interface NewSchedule extends Schedule {
  secret: string;
}

export interface Schedules {
  schedules: Schedule[];
  nextCursor: string | null;
}

export interface ChangedRecord {
  before: any;
  after: any;
}

export interface Comparison extends ScheduleOutcome {
  scheduleId: string;
  added: any[];
  removed: any[];
  changed: ChangedRecord[];
}

export interface Change {
  at: number;
  runId: string;
  added: any[];
  removed: any[];
  changed: ChangedRecord[];
}

export interface Changes {
  changes: Change[];
  nextCursor: string | null;
}

export interface HeldWrite {
  id: string;
  what: string;
  preview: string;
}

export interface AgentJob {
  session_id: string;
  task: string;
  status: "queued" | "running" | "complete" | "partial" | "failed" | "cancelled";
  provider: string | null;
  model: string | null;
  approval: string;
  started_at: number;
  finished_at: number | null;
  summary: string | null;
  caution: string | null;
  steps: number;
  tokens: number;
  learned: string[];
  run_ids: string[];
  files: Record<string, any>[];
  remaining_plan: string[];
  held_writes: HeldWrite[];
}

export interface JobEvent {
  type: string;
  content?: string;
  step_num?: number;
  tool_name?: string;
  summary?: string;
  success?: boolean;
  steps_completed?: number;
  steps_planned?: number;
  remaining_plan?: string[];
  attempt?: number;
  max_attempts?: number;
  backoff_ms?: number;
}

export interface GoalStep {
  description: string;
  tool: string | null;
}

export interface GoalPlan {
  steps: GoalStep[];
  provider: string;
  model: string;
  created_at: number;
}

export interface Goal {
  id: string;
  workspace: string | null;
  title: string;
  statement: string;
  status: "active" | "paused" | "done" | "abandoned";
  success_criteria: string[];
  tags: string[];
  created_at: number;
  updated_at: number;
  parent_goal_id: string | null;
  current_plan: GoalPlan | null;
  masked: boolean;
}

export interface GoalLink {
  id: string;
  goal_id: string;
  kind: "session" | "job" | "run" | "batch" | "schedule" | "recap" | "note";
  target_id: string;
  masked: boolean;
  linked_at: number;
  note: string | null;
  status?: string;
  title?: string;
  detail?: string;
}

export interface GoalWithLinks {
  goal: Goal;
  links: GoalLink[];
}

export interface GoalTree {
  goal: Goal;
  children: GoalTree[];
  truncated?: boolean;
  direct_child_count?: number;
}

export interface GoalPin {
  workspace: string | null;
  goal_id: string | null;
  pinned_at?: number;
  goal?: Goal;
}

export interface GoalStart {
  session_id: string;
  link_id: string;
  goal_id: string;
}

export interface GoalRecap {
  headline: string;
  bullets: string[];
  recap_synthesizer: "llm" | "heuristic";
  warning?: string;
}

export interface Memory {
  id: string;
  kind: "memory" | "fact" | "drawer";
  content: string;
  from_site: boolean;
  sector: "episodic" | "semantic" | "procedural" | "emotional" | "reflective";
  tags: string[];
  wing: string | null;
  room: string | null;
  pinned: boolean;
  salience: number;
  created_at: number;
  masked: boolean;
}

export interface ScoredMemory extends Memory {
  score: number;
}

export interface MemoryContext {
  l0_identity: string;
  l1_essential_story: string;
  l2_scoped: ScoredMemory[];
  l3_drawers: ScoredMemory[];
  total_drawers: number;
}

export interface Fact {
  id: string;
  subject: string;
  predicate: string;
  object: string;
  valid_from: number;
  valid_to: number | null;
  from_site: boolean;
  masked: boolean;
}

export interface ChatMessage {
  role: "user" | "assistant" | "system";
  content: string;
}

export interface AcpTask {
  id: string;
  status: string;
  summary: string;
  files_modified: string[];
  steps_completed: number;
}

export interface CollabRoom {
  room_id: string;
  url: string;
  capability: string | null;
  peer_count: number;
  created_at: number;
}

export interface CollabPeer {
  peer_id: string;
  name: string | null;
  joined_at: number;
}

export interface Triggered {
  triggered: boolean;
  skill: string;
  body_length: number;
  ignored: string[];
  run: Run;
}

export interface Transcript {
  text: string;
  engine: "local_whisper" | "cloud_whisper";
}

export interface Embeddings {
  embeddings: number[][];
  dimension: number;
  provider: string;
  model: string;
  kind: string;
}
