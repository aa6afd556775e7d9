// What the client's calls take.

import type { Run } from "./shapes.js";

export interface UnbrowseOptions {
  apiKey: string;
  /** The server's origin, or its /api/v1 URL. Default: http://127.0.0.1:7878. */
  baseUrl?: string;
  fetch?: typeof fetch;
}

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
  format?: "csv" | "xlsx" | "jsonl";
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
  keyId?: string;
  limit?: number;
  cursor?: string;
};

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
