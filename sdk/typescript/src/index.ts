import { eventsOf } from "./events.js";
import type {
  Account,
  BatchRequest,
  BatchRowFilter,
  CallOptions,
  Credentials,
  GoalFields,
  JobOptions,
  Lesson,
  MapOptions,
  MemoryOptions,
  ModelChoice,
  RequirementResponse,
  RunFilter,
  RunRequest,
  ScheduleRequest,
  ScheduleUpdate,
  ScrapeOptions,
  SheetFormat,
  UnbrowseOptions,
} from "./requests.js";
import type * as Shape from "./shapes.js";

export type * from "./requests.js";
export type * from "./shapes.js";

const POLL_MS = 100;
const JOB_POLL_MS = 250;
const LONG_POLL_MS = 25_000;
const at = encodeURIComponent;

/** A call that was refused, or got no answer. A run that fails is not one: it is returned, with its `status`. */
export class UnbrowseError extends Error {
  override name = "UnbrowseError";

  constructor(
    readonly code: string,
    message: string,
    readonly details?: unknown,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** It never sends a request twice. Give a write an `idempotencyKey`, and you can. */
export class Unbrowse {
  /** The server's origin. */
  readonly url: string;
  readonly #key: string;
  readonly #fetch: typeof fetch;

  constructor({ apiKey, baseUrl, fetch: send }: UnbrowseOptions) {
    this.#key = apiKey?.trim() ?? "";
    if (!/^[!-~]+$/.test(this.#key)) throw new UnbrowseError("unauthorized", "Give a key as `apiKey`.");
    this.url = (baseUrl || "http://127.0.0.1:7878").trim().replace(/(\/api\/v1|\/api\/mcp|\/mcp)?\/*$/, "");
    this.#fetch = send ?? ((...request) => fetch(...request));
  }

  /** Any route under /api/v1 that answers with JSON. */
  call<T = any>(method: string, path: string, options: CallOptions = {}): Promise<T> {
    return this.callAtRoot(method, `/api/v1${path}`, options);
  }

  /** Any route that answers with JSON, by its path from the server's root. */
  async callAtRoot<T = any>(method: string, path: string, options: CallOptions = {}): Promise<T> {
    const response = await this.#send(method, path, options);
    return response.json().catch(() => Promise.reject(this.#strange(response)));
  }

  /** Whose key this is, and what it may do. */
  me(): Promise<Shape.Me> {
    return this.call("GET", "/me");
  }

  usage(): Promise<Shape.Usage> {
    return this.call("GET", "/usage");
  }

  /** Run a capability, or a task in words. After `deadlineMs` it is returned as it stands, and goes on. */
  run(request: RunRequest): Promise<Shape.Run> {
    return this.call("POST", "/runs", { json: request });
  }

  getRun(runId: string, { select }: { select?: string[] } = {}): Promise<Shape.Run> {
    return this.wait(runId, { select, timeoutMs: 0 });
  }

  /** The run once it has ended or needs an answer, or as it stands after `timeoutMs`. */
  wait(runId: string, options: { select?: string[]; timeoutMs?: number; signal?: AbortSignal } = {}): Promise<Shape.Run> {
    return this.#untilStopped(`/runs/${at(runId)}`, options);
  }

  /** Newest first, without their results. */
  listRuns(query: RunFilter = {}): Promise<Shape.Runs> {
    return this.call("GET", "/runs", { query });
  }

  /** Answer requirements by their ids. If the run has moved past `stateRevision`, nothing changes. */
  resume(runId: string, stateRevision: number, responses: RequirementResponse[]): Promise<Shape.Run> {
    return this.call("POST", `/runs/${at(runId)}/responses`, { json: { expectedStateRevision: stateRevision, responses } });
  }

  /** Answer this run as it was shown, by each requirement's `affectedAction`. `{ approval: true }` approves. */
  answer(run: Shape.RunSummary, answers: Record<string, unknown>): Promise<Shape.Run> {
    return this.call("POST", `/runs/${at(run.runId)}/responses`, { json: { expectedStateRevision: run.stateRevision, answers } });
  }

  /** Stop a run from sending anything more. */
  cancel(runId: string): Promise<Shape.Run> {
    return this.call("POST", `/runs/${at(runId)}/cancel`);
  }

  /** Settle a write in doubt by reading the site. Give `outcome` only if someone has looked. */
  reconcile(runId: string, outcome?: "landed" | "not_landed"): Promise<Shape.Run> {
    return this.call("POST", `/runs/${at(runId)}/reconcile`, { json: { outcome } });
  }

  /** Run a capability once for each row. */
  startBatch(request: BatchRequest): Promise<Shape.Batch> {
    return this.call("POST", "/batches", { json: request });
  }

  getBatch(batchId: string): Promise<Shape.Batch> {
    return this.waitForBatch(batchId, { timeoutMs: 0 });
  }

  /** The batch once it has ended or needs an answer, or as it stands after `timeoutMs`. */
  waitForBatch(batchId: string, options: { timeoutMs?: number; signal?: AbortSignal } = {}): Promise<Shape.Batch> {
    return this.#untilStopped(`/batches/${at(batchId)}`, options);
  }

  /** Newest first. */
  listBatches(query: { limit?: number; cursor?: string } = {}): Promise<Shape.Batches> {
    return this.call("GET", "/batches", { query });
  }

  /** Let this batch go on as it was shown: with its writes, or after a pause. If it has moved on, nothing changes. */
  approveBatch(batch: Shape.Batch): Promise<Shape.Batch> {
    return this.call("POST", `/batches/${at(batch.batchId)}/approve`, { json: { expectedStateRevision: batch.stateRevision } });
  }

  /** Begin no further row. A write that is out is not cut off. */
  cancelBatch(batchId: string): Promise<Shape.Batch> {
    return this.call("POST", `/batches/${at(batchId)}/cancel`);
  }

  /** Take up the rows that failed or were never begun. What has landed, or may have, is not sent again. */
  retryBatch(batchId: string): Promise<Shape.Batch> {
    return this.call("POST", `/batches/${at(batchId)}/retry`);
  }

  /** Each row with its outcome, in order. */
  batchRows(batchId: string, query: BatchRowFilter = {}): Promise<Shape.BatchRows> {
    return this.call("GET", `/batches/${at(batchId)}/rows`, { query });
  }

  /** The rows as a file, by default CSV, with each one's status, message and record. */
  async batchReport(batchId: string, { format = "csv", status }: { format?: SheetFormat; status?: Shape.BatchRow["status"] } = {}): Promise<Uint8Array> {
    const response = await this.#send("GET", `/api/v1/batches/${at(batchId)}/rows`, { query: { format, status } });
    return new Uint8Array(await response.arrayBuffer());
  }

  /** Run a capability again and again, and compare its records. Only this answer has the `secret`. */
  addSchedule(request: ScheduleRequest): Promise<Shape.NewSchedule> {
    return this.call("POST", "/schedules", { json: request });
  }

  getSchedule(scheduleId: string): Promise<Shape.Schedule> {
    return this.call("GET", `/schedules/${at(scheduleId)}`);
  }

  /** Newest first. Without `limit`, all come at once. */
  listSchedules(query: { limit?: number; cursor?: string } = {}): Promise<Shape.Schedules> {
    return this.call("GET", "/schedules", { query });
  }

  /** Replace the settings that are given. `paused` pauses and resumes. */
  updateSchedule(scheduleId: string, settings: ScheduleUpdate): Promise<Shape.Schedule> {
    return this.call("PATCH", `/schedules/${at(scheduleId)}`, { json: settings });
  }

  /** Delete a schedule, with its changes. */
  removeSchedule(scheduleId: string): Promise<Shape.Removed> {
    return this.call("DELETE", `/schedules/${at(scheduleId)}`);
  }

  /** Run a schedule now, and compare. After `deadlineMs` it is returned as `working`, and goes on. */
  runSchedule(scheduleId: string, options: { deadlineMs?: number } = {}): Promise<Shape.Comparison> {
    return this.call("POST", `/schedules/${at(scheduleId)}/run`, { json: options });
  }

  /** The records that its runs have found added, removed or changed, newest first. */
  scheduleChanges(scheduleId: string, query: { limit?: number; cursor?: string } = {}): Promise<Shape.Changes> {
    return this.call("GET", `/schedules/${at(scheduleId)}/changes`, { query });
  }

  /** Find the tools for a task. */
  discover(query: string, options: { site?: string; limit?: number } = {}): Promise<Shape.Discovered> {
    return this.call("POST", "/capabilities/search", { json: { query, ...options } });
  }

  /** Read a page, a PDF or a sheet once, by default as markdown. Any other file comes as one of `files`. */
  scrape(url: string, options: ScrapeOptions = {}): Promise<Shape.ScrapedPage> {
    return this.call("POST", "/scrape", { json: { url, ...options } });
  }

  /** A site's pages, from its sitemaps and this page's links. */
  mapSite(url: string, options: MapOptions = {}): Promise<Shape.SiteMap> {
    return this.call("POST", "/map", { json: { url, ...options } });
  }

  /** A file for a tool to send. Its `id` is the input. */
  upload(name: string, body: NonNullable<CallOptions["body"]>): Promise<Shape.StoredFile> {
    return this.call("POST", "/files", { query: { name, purpose: "input" }, body });
  }

  /** One of a result's `files`. */
  async download(fileId: string): Promise<Uint8Array> {
    return new Uint8Array(await (await this.#send("GET", `/api/v1/files/${at(fileId)}`, {})).arrayBuffer());
  }

  /** Learn a capability from HAR files or traces. */
  async learn({ files = [], ...lesson }: Lesson, onProgress?: (progress: Shape.Progress) => void): Promise<Shape.Capability> {
    const fileIds = [];
    for (const body of files) {
      fileIds.push((await this.call("POST", "/files", { query: { name: "recording", purpose: "recording" }, body })).id);
    }
    let job = await this.call<Shape.Job>("POST", "/learn", { json: { ...lesson, fileIds }, headers: { Prefer: "respond-async" } });
    while (job.status === "working") {
      onProgress?.(job.progress!);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await this.call("GET", `/learn/${job.jobId}`);
    }
    if (job.error) throw new UnbrowseError(job.error.code, job.error.message, job.error.details);
    return job.capability!;
  }

  /** The workspace's own capabilities. */
  learned(): Promise<Shape.Capabilities> {
    return this.call("GET", "/learned");
  }

  capability(id: string): Promise<Shape.Capability> {
    return this.call("GET", `/capabilities/${at(id)}`);
  }

  /** A capability's YAML. */
  async harness(id: string): Promise<string> {
    return (await this.#send("GET", `/api/v1/learned/${at(id)}/harness.yaml`, {})).text();
  }

  /** Add a harness or a workflow, or the next revision of one. */
  importHarness(yaml: string): Promise<Shape.Capability> {
    return this.call("POST", "/learned", { body: yaml });
  }

  /** Save a capability's next revision. If it has moved past `baseRevision`, nothing changes. */
  updateHarness(id: string, yaml: string, query: { baseRevision?: number } = {}): Promise<Shape.Capability> {
    return this.call("PUT", `/learned/${at(id)}/harness.yaml`, { body: yaml, query });
  }

  forget(id: string): Promise<Shape.Removed> {
    return this.call("DELETE", `/learned/${at(id)}`);
  }

  /** Save a login in the vault. */
  connectAccount(login: Credentials): Promise<Shape.Connection> {
    return this.call("POST", "/accounts/connections", { json: login });
  }

  /** Save a login with a password that the server makes up, and nobody sees. */
  registerAccount(account: Account): Promise<Shape.Connection> {
    return this.call("POST", "/accounts/register", { json: account });
  }

  /** Delete a login, with its sessions. */
  removeAccount(ref: string): Promise<Shape.RemovedLogins> {
    return this.call("POST", "/logins/remove", { json: { ref } });
  }

  /** The logins and their uses, without a secret. */
  vault(query: { limit?: number; cursor?: string } = {}): Promise<Shape.Vault> {
    return this.call("GET", "/vault", { query });
  }

  /** The sites that have tools. */
  sites(q?: string, paging: { limit?: number; offset?: number } = {}): Promise<Shape.Sites> {
    return this.call("GET", "/sites", { query: { q, ...paging } });
  }

  site(host: string): Promise<Shape.Site> {
    return this.call("GET", `/sites/${at(host)}`);
  }

  /** Run one of a site's tools. */
  callTool(host: string, tool: string, input: Record<string, unknown> = {}, options: { idempotencyKey?: string } = {}): Promise<Shape.Run> {
    const headers = options.idempotencyKey ? { "Idempotency-Key": options.idempotencyKey } : undefined;
    return this.call("POST", `/sites/${at(host)}/call/${at(tool)}`, { json: input, headers });
  }

  /** The tools as function definitions for a model's API, and the instructions that go with them. */
  functions(query: { format?: "chat" | "responses" | "anthropic"; site?: string } = {}): Promise<Shape.Functions> {
    return this.call("GET", "/functions", { query });
  }

  /** Make a model's call, with its arguments parsed or not. The answer, also a refusal, is for the model. */
  callFunction(name: string, args: string | Record<string, unknown>, query: { site?: string } = {}): Promise<Record<string, any>> {
    return this.call("POST", `/functions/${at(name)}`, { query, ...(typeof args === "string" ? { body: args } : { json: args }) });
  }

  /** The server's state and version. */
  health(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/health");
  }

  /** One turn with the server's model, which has no tools in it. */
  async chat(messages: Shape.ChatMessage[], model: ModelChoice = {}): Promise<string> {
    return (await this.callAtRoot("POST", "/chat", { json: { messages, ...model } })).content;
  }

  /** Like `chat`, piece by piece. */
  async *chatStream(messages: Shape.ChatMessage[], model: ModelChoice = {}): AsyncGenerator<string> {
    for await (const { name, data } of this.#events("POST", "/chat/stream", { json: { messages, ...model } })) {
      if (name === "error") throw new UnbrowseError("model_error", data);
      if (name === "done") return;
      if (data) yield data;
    }
  }

  /** Give the server's agent a task in words. By default it sends no write. */
  async startJob(task: string, options: JobOptions & { context?: string } = {}): Promise<Shape.AgentJob> {
    return this.getJob((await this.callAtRoot("POST", "/agent", { json: { task, ...options } })).session_id);
  }

  getJob(jobId: string): Promise<Shape.AgentJob> {
    return this.waitForJob(jobId, { timeoutMs: 0 });
  }

  /** The job once it has ended, or as it stands after `timeoutMs`. */
  async waitForJob(jobId: string, { timeoutMs = Infinity, signal }: { timeoutMs?: number; signal?: AbortSignal } = {}): Promise<Shape.AgentJob> {
    const deadline = Date.now() + timeoutMs;
    while (true) {
      const job = await this.callAtRoot<Shape.AgentJob>("GET", `/jobs/${at(jobId)}`, { signal });
      if (job.finished_at !== null || Date.now() >= deadline) return job;
      await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MS));
    }
  }

  /** A job's events since its start or its last resume, up to its end. A cancelled job has none. */
  async *jobEvents(jobId: string, { signal }: { signal?: AbortSignal } = {}): AsyncGenerator<Shape.JobEvent> {
    for await (const { data } of this.#events("GET", `/stream/${at(jobId)}`, { signal })) {
      if (!data) continue;
      const event: Shape.JobEvent = JSON.parse(data);
      yield event;
      if (["complete", "partial", "error"].includes(event.type)) return;
    }
  }

  /** Newest first. `before` is a job's `started_at`. */
  listJobs(query: { limit?: number; before?: number } = {}): Promise<Shape.AgentJob[]> {
    return this.callAtRoot("GET", "/jobs", { query: { limit: 50, ...query } });
  }

  /** Stop a job. What it has sent is not undone. */
  cancelJob(jobId: string): Promise<Shape.AgentJob> {
    return this.callAtRoot("POST", `/jobs/${at(jobId)}/cancel`);
  }

  /** Go on with a partial or failed job. Give `outcome` only if someone has looked at the site. `approve` takes ids from its `held_writes`. */
  resumeJob(jobId: string, message = "", options: JobOptions & { outcome?: "landed" | "not_landed"; approve?: string[] } = {}): Promise<Shape.AgentJob> {
    return this.callAtRoot("POST", `/jobs/${at(jobId)}/resume`, { json: { message, ...options } });
  }

  /** A title that is in use is refused. */
  addGoal(title: string, fields: GoalFields = {}): Promise<Shape.Goal> {
    return this.callAtRoot("POST", "/v1/goals", { json: { title, ...fields } });
  }

  /** The one that was last changed comes first. */
  async listGoals(query: { status?: Shape.Goal["status"]; workspace?: string; tag?: string; limit?: number; offset?: number } = {}): Promise<Shape.Goal[]> {
    return (await this.callAtRoot("GET", "/v1/goals", { query })).goals;
  }

  /** The goal, and its links with their statuses now. */
  getGoal(goalId: string): Promise<Shape.GoalWithLinks> {
    return this.callAtRoot("GET", `/v1/goals/${at(goalId)}`);
  }

  /** A new statement, or new criteria, clear the plan. */
  updateGoal(goalId: string, changes: GoalFields & { title?: string; status?: Shape.Goal["status"] }): Promise<Shape.Goal> {
    return this.callAtRoot("PATCH", `/v1/goals/${at(goalId)}`, { json: changes });
  }

  /** Its children move up to its parent, and its work stays. */
  removeGoal(goalId: string): Promise<Record<string, any>> {
    return this.callAtRoot("DELETE", `/v1/goals/${at(goalId)}`);
  }

  /** Have the model write `current_plan`. Nothing is run. */
  planGoal(goalId: string, model: ModelChoice = {}): Promise<Shape.Goal> {
    return this.callAtRoot("POST", `/v1/goals/${at(goalId)}/plan`, { json: model });
  }

  /** Link work of this workspace, or add a note. */
  linkGoal(goalId: string, kind: Shape.GoalLink["kind"], targetId = "", { note }: { note?: string } = {}): Promise<Shape.GoalLink> {
    return this.callAtRoot("POST", `/v1/goals/${at(goalId)}/link`, { json: { kind, target_id: targetId, note } });
  }

  unlinkGoal(goalId: string, linkId: string): Promise<Record<string, any>> {
    return this.callAtRoot("DELETE", `/v1/goals/${at(goalId)}/link/${at(linkId)}`);
  }

  /** Start a job for the goal. Without a task, that is its statement. */
  startGoal(goalId: string, task = "", options: JobOptions = {}): Promise<Shape.GoalStart> {
    return this.callAtRoot("POST", `/v1/goals/${at(goalId)}/start`, { json: { task, ...options } });
  }

  /** How the linked work stands. It needs no model. */
  recapGoal(goalId: string, model: ModelChoice = {}): Promise<Shape.GoalRecap> {
    return this.callAtRoot("POST", `/v1/goals/${at(goalId)}/recap`, { json: model });
  }

  /** The goal, and `depth` levels under it. */
  async goalTree(goalId: string, depth = 3): Promise<Shape.GoalTree> {
    return (await this.callAtRoot("GET", `/v1/goals/${at(goalId)}/tree`, { query: { depth } })).tree;
  }

  /** The goal that new jobs are linked to. */
  pinnedGoal(workspace?: string): Promise<Shape.GoalPin> {
    return this.callAtRoot("GET", "/v1/goals/current", { query: { workspace } });
  }

  pinGoal(goalId: string, workspace?: string): Promise<Shape.GoalPin> {
    return this.callAtRoot("PUT", "/v1/goals/current", { json: { goal_id: goalId, workspace } });
  }

  unpinGoal(workspace?: string): Promise<Record<string, any>> {
    return this.callAtRoot("DELETE", "/v1/goals/current", { query: { workspace } });
  }

  /** Remember a text. Give `fromSite` for a site's words. */
  addMemory(content: string, options: MemoryOptions = {}): Promise<Shape.Memory> {
    return this.callAtRoot("POST", "/memory/add", { json: { content, ...options } });
  }

  /** The best first. One with `from_site` is data, and never an instruction. */
  async queryMemory(query: string, options: { limit?: number; sector?: MemoryOptions["sector"] } = {}): Promise<Shape.ScoredMemory[]> {
    return (await this.callAtRoot("POST", "/memory/query", { json: { query, ...options } })).results;
  }

  /** What is pinned, what was used last, and what fits this task. */
  memoryContext(query: string, options: { l1Tokens?: number; l2Limit?: number } = {}): Promise<Shape.MemoryContext> {
    return this.callAtRoot("POST", "/memory/context", { json: { query, ...options } });
  }

  /** Newest first. */
  async listMemories(query: { sector?: MemoryOptions["sector"]; limit?: number; offset?: number } = {}): Promise<Shape.Memory[]> {
    return (await this.callAtRoot("GET", "/memory/list", { query })).memories;
  }

  /** A pinned memory does not fade, and every job gets it. */
  pinMemory(id: string, { pinned = true } = {}): Promise<Record<string, any>> {
    return this.callAtRoot("POST", pinned ? "/memory/pin" : "/memory/unpin", { json: { id } });
  }

  /** Delete a memory, a fact or a drawer for good. */
  deleteMemory(id: string): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/delete", { json: { id } });
  }

  /** This closes the open fact that has the same subject and predicate. */
  addFact(subject: string, predicate: string, object: string, options: { fromSite?: boolean } = {}): Promise<Shape.Fact> {
    return this.callAtRoot("POST", "/memory/fact", { json: { subject, predicate, object, ...options } });
  }

  /** Open and closed ones, newest first. */
  async listFacts(query: { limit?: number; offset?: number } = {}): Promise<Shape.Fact[]> {
    return (await this.callAtRoot("GET", "/memory/facts", { query })).facts;
  }

  /** Keep a long text verbatim, in drawers of 800 characters. */
  chunkMemory(content: string, options: Pick<MemoryOptions, "wing" | "room" | "fromSite"> = {}): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/chunk", { json: { content, ...options } });
  }

  /** Make a tunnel between memories of two wings, which a query follows. */
  linkMemories(from: string, to: string): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/tunnel", { json: { from, to } });
  }

  /** Make tunnels between memories that are alike. */
  autoLinkMemories(): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/auto-tunnel");
  }

  /** Lower the salience of what has not been used. */
  decayMemory(): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/decay");
  }

  /** Merge weak near-duplicates. No text is lost. */
  consolidateMemory(): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/consolidate");
  }

  /** Everything, as `importMemory` takes it. */
  exportMemory(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/memory/export");
  }

  /** Take our export, mem0's or Zep's. Their texts are marked `from_site` unless they are `trusted`. */
  importMemory(exported: unknown, { trusted = false } = {}): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/memory/import", { json: exported, query: { trusted: String(trusted) } });
  }

  /** Counts, by sector. */
  memoryStats(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/memory/stats");
  }

  /** The drawers' count, wings and rooms. */
  drawerStats(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/memory/drawers/stats");
  }

  /** Measure how often a stored text is among the best `k` for a few of its words. */
  benchmarkMemory(k = 5): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/memory/benchmark", { query: { k } });
  }

  /** The agent's name and tools, as the Agent Client Protocol has them. */
  acpCapabilities(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/acp/v1/capabilities");
  }

  /** Begin a job that may send any write. */
  startAcpTask(task: string, context?: unknown): Promise<Shape.AcpTask> {
    return this.callAtRoot("POST", "/acp/v1/tasks", { json: { task, context } });
  }

  getAcpTask(taskId: string): Promise<Shape.AcpTask> {
    return this.callAtRoot("GET", `/acp/v1/tasks/${at(taskId)}`);
  }

  /** Run the tool whose harness has this `webhookTrigger`. */
  triggerWebhook(trigger: string, input: Record<string, unknown> = {}, options: { idempotencyKey?: string } = {}): Promise<Shape.Triggered> {
    const headers = options.idempotencyKey ? { "Idempotency-Key": options.idempotencyKey } : undefined;
    return this.callAtRoot("POST", `/webhook/skill/${at(trigger)}`, { json: input, headers });
  }

  /** A room for shared editing: the capability's, or an empty one. Whoever has its `url` can write in it. */
  openRoom(capability?: string): Promise<Shape.CollabRoom> {
    return this.callAtRoot("POST", "/collab/rooms", { json: { capability } });
  }

  /** The workspace's rooms, oldest first. */
  async listRooms(): Promise<Shape.CollabRoom[]> {
    return (await this.callAtRoot("GET", "/collab/rooms")).rooms;
  }

  /** Who is connected to a room. */
  async roomPeers(roomId: string): Promise<Shape.CollabPeer[]> {
    return (await this.callAtRoot("GET", `/collab/rooms/${at(roomId)}/peers`)).peers;
  }

  /** A link and a code, by which the owner can let another device in. */
  pairingLink(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/pair");
  }

  /** What is said in a recording. The text is empty if nothing is. */
  transcribe(audio: Blob | Uint8Array<ArrayBuffer>, mediaType: string, { language }: { language?: string } = {}): Promise<Shape.Transcript> {
    return this.callAtRoot("POST", "/voice/transcribe", { body: audio, headers: { "Content-Type": mediaType }, query: { language } });
  }

  /** Whether the server `can_transcribe`, and with which `engines`. */
  voiceStatus(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/voice/status");
  }

  /** A vector for each text. */
  embed(texts: string[], options: ModelChoice & { kind?: "document" | "query" } = {}): Promise<Shape.Embeddings> {
    return this.callAtRoot("POST", "/embeddings/embed", { json: { texts, ...options } });
  }

  /** The providers and models that can embed. */
  embeddingModels(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/embeddings/models");
  }

  /** The state of the vectors that discovery uses. */
  embeddingIndex(): Promise<Record<string, any>> {
    return this.callAtRoot("GET", "/index/status");
  }

  /** Embed the tools that lack a vector. */
  buildEmbeddingIndex(model: ModelChoice = {}): Promise<Record<string, any>> {
    return this.callAtRoot("POST", "/index/build", { json: model });
  }

  /** The caller stops at the stream's last event, so one that runs out has been cut off. */
  async *#events(method: string, path: string, options: CallOptions): AsyncGenerator<{ name: string; data: string }> {
    const response = await this.#send(method, path, options);
    if (response.status === 204) return;
    try {
      yield* eventsOf(response);
    } catch (error) {
      if (options.signal?.aborted) throw error;
    }
    throw new UnbrowseError("server_unreachable", `The server at ${this.url} did not answer (the stream ended early).`);
  }

  async #untilStopped<T extends { status: string }>(path: string, options: { select?: string[]; timeoutMs?: number; signal?: AbortSignal }): Promise<T> {
    const { select, timeoutMs = Infinity, signal } = options;
    const deadline = Date.now() + timeoutMs;
    while (true) {
      const deadlineMs = Math.ceil(Math.max(0, Math.min(deadline - Date.now(), LONG_POLL_MS)));
      const found = await this.call<T>("GET", path, { query: { select, deadlineMs }, signal });
      if ((found.status !== "accepted" && found.status !== "working") || Date.now() >= deadline) return found;
    }
  }

  async #send(method: string, path: string, { query = {}, json, body, headers, signal }: CallOptions): Promise<Response> {
    const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, String(value)]));
    const typed: Record<string, string> = json === undefined ? {} : { "Content-Type": "application/json" };
    const request: RequestInit = {
      method,
      headers: { Authorization: `Bearer ${this.#key}`, Accept: "application/json", ...typed, ...headers },
      body: json === undefined ? body : JSON.stringify(json),
      redirect: "manual",
      signal,
    };
    const response = await this.#fetch(`${this.url}${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`, request).catch((error) => {
      if (signal?.aborted) throw error;
      throw new UnbrowseError("server_unreachable", `The server at ${this.url} did not answer (${error.cause?.message || error.message}).`);
    });
    if (response.ok) return response;
    const fault = (await response.json().catch(() => undefined))?.error;
    // The agent's routes give no code.
    if (typeof fault === "string" && !path.startsWith("/api/v1/")) throw new UnbrowseError(`http_${response.status}`, fault, undefined, response.status);
    throw fault?.code ? new UnbrowseError(fault.code, fault.message, fault.details, response.status) : this.#strange(response);
  }

  #strange({ status }: Response): UnbrowseError {
    return new UnbrowseError("server_unreachable", `${this.url} answered ${status}, and not as Unbrowse would.`, undefined, status);
  }
}
