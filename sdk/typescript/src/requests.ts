// What the client's calls take.

import type { BatchRow, Run } from "./shapes.js";

export interface UnbrowseOptions {
  apiKey: string;
  /** The server's origin, or its /api/v1 URL. Default: http://127.0.0.1:7878. */
  baseUrl?: string;
  fetch?: typeof fetch;
}

export type SheetFormat = "csv" | "xlsx" | "jsonl";

export interface RunRequest {
  /** A capability's id, or its tool's name. */
  capability?: string;
  input?: Record<string, unknown>;
  /** Instead of a capability: what to do, in words. */
  task?: string;
  targetUrl?: string;
  /** The parts of the result to keep, such as "items[].{name,price}". */
  select?: string[];
  /** For a list: read pages until there are this many records. */
  maxItems?: number;
  /** Give the records as one of the result's `files`. */
  format?: SheetFormat;
  /** A call that repeats it gets the first run. Give one with every write. */
  idempotencyKey?: string;
  /** How long to wait for the answer. The run goes on. */
  deadlineMs?: number;
  /** When the run gives up. */
  timeoutMs?: number;
  allowedDestinations?: string[];
  budget?: { maxOperations: number };
  interactionMode?: "interactive" | "unattended" | "external_handler";
  accountRefs?: string[];
  authorizationRef?: string;
}

export type RunFilter = {
  capability?: string;
  status?: Run["status"];
  /** Unix milliseconds, or an ISO date. */
  since?: number | string;
  until?: number | string;
  keyId?: string;
  limit?: number;
  cursor?: string;
};

/** Give one of `rows`, `fileId` and `fromRun`. */
export interface BatchRequest {
  capability: string;
  rows?: Record<string, unknown>[];
  /** An uploaded CSV, XLSX or JSON lines file. */
  fileId?: string;
  /** The records of a run. `map` is { input: field }; by default, each input takes the field of its own name. */
  fromRun?: { runId: string; map?: Record<string, string> };
  /** Inputs that all rows share. */
  input?: Record<string, unknown>;
  /** Inputs that identify a row. For a write, by default all. */
  key?: string[];
  /** Also send rows that have succeeded before. */
  resend?: boolean;
  dryRun?: boolean;
  concurrency?: number;
  select?: string[];
  maxItems?: number;
  accountRefs?: string[];
  idempotencyKey?: string;
  authorizationRef?: string;
  /** How long to wait for the answer. The batch goes on. */
  deadlineMs?: number;
  /** { heading: input }, or null to leave a column out. */
  columns?: Record<string, string | null>;
  dateOrder?: "dmy" | "mdy" | "ymd";
  decimalSign?: "." | ",";
  sheet?: string;
  encoding?: string;
}

export type BatchRowFilter = {
  status?: BatchRow["status"];
  /** Without it, all come at once. */
  limit?: number;
  cursor?: number;
};

export interface Notify {
  url: string;
  when?: "changed" | "always" | "failed";
}

/** Give one of `cron` and `everySeconds`. */
export interface ScheduleRequest {
  capability: string;
  input?: Record<string, unknown>;
  title?: string;
  /** Five fields, as in "0 8 * * 1-5". */
  cron?: string;
  everySeconds?: number;
  /** Such as "Europe/Berlin". Default: UTC. */
  timezone?: string;
  select?: string[];
  maxItems?: number;
  /** Fields that identify a record. */
  key?: string[];
  /** Fields not to compare. */
  ignore?: string[];
  notify?: Notify;
  accountRefs?: string[];
  authorizationRef?: string;
}

export interface ScheduleUpdate extends Partial<Omit<ScheduleRequest, "notify">> {
  /** false ends the notifications. */
  notify?: Notify | false;
  paused?: boolean;
}

export interface PageOptions {
  /** Whether to use a browser. */
  render?: "auto" | "always" | "never";
  /** Use no saved login. */
  fresh?: boolean;
  accountRefs?: string[];
  /** When to give up. */
  deadlineMs?: number;
}

export interface ScrapeOptions extends PageOptions {
  formats?: ("markdown" | "html" | "text" | "links" | "raw")[];
  onlyMainContent?: boolean;
}

export interface MapOptions extends PageOptions {
  /** Words that the address or its link must have. */
  search?: string;
  limit?: number;
}

export interface RequirementResponse {
  requirementId: string;
  expectedRevision?: number;
  action?: "accept" | "decline" | "clear";
  /** By the requirement's affectedAction. */
  values?: Record<string, unknown>;
}

export interface Lesson {
  /** A parsed HAR, or several. */
  har?: object | object[];
  traces?: object | object[];
  /** HAR files or traces as they are on disk, also zipped. */
  files?: (Blob | Uint8Array<ArrayBuffer> | string)[];
  /** Each input's name, and the value that it had in the recording. */
  inputs?: Record<string, string | number | boolean>;
  /** Other real inputs to test the tool with. By default they are taken from the site. */
  examples?: Record<string, string | number | boolean>[];
  title?: string;
  goal?: string;
  effect?: "read" | "write";
  /** One record as the page showed it, or a list with one. The tool returns just those fields, with those types. */
  outputs?: Record<string, unknown> | Record<string, unknown>[];
  replace?: string;
  /** A capability that gets the lesson's new inputs, as optional ones. */
  extend?: string;
  prove?: boolean;
}

export interface Account {
  origin: string;
  username?: string;
  email?: string;
  otherOrigins?: string[];
  label?: string;
}

export interface Credentials extends Account {
  password?: string;
  /** An authenticator's setup key. */
  totp?: string;
  token?: string;
}

export interface CallOptions {
  query?: Record<string, string | number | string[] | undefined>;
  json?: unknown;
  body?: Blob | Uint8Array<ArrayBuffer> | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** `workspace` is a free label within the key's workspace. In an update, null clears a field. */
export interface GoalFields {
  statement?: string | null;
  workspace?: string | null;
  success_criteria?: string[] | null;
  tags?: string[] | null;
  parent_goal_id?: string | null;
}

export interface MemoryOptions {
  tags?: string[];
  sector?: "episodic" | "semantic" | "procedural" | "emotional" | "reflective";
  wing?: string;
  room?: string;
  fromSite?: boolean;
}

export interface ModelChoice {
  provider?: string;
  model?: string;
}

/** The agent's routes speak snake_case. */
export interface JobOptions extends ModelChoice {
  approval?: "suggest" | "auto-edit" | "full-auto";
  max_step_extensions?: number;
  allowed_destinations?: string[];
  account_refs?: string[];
}
