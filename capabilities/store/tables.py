"""The tables as the newest migration leaves them. Times are Unix milliseconds."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    select,
    text,
    union,
)

metadata = MetaData()


def _where_set(column: str) -> dict[str, Any]:
    """Options for an index that leaves out null. Most runs have no such value, and then cost it nothing."""
    return dict.fromkeys(("sqlite_where", "postgresql_where"), text(f"{column} IS NOT NULL"))


workspaces = Table(
    "workspaces",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created_at", BigInteger, nullable=False),
    Column("quota", BigInteger),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("hint", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("revoked_at", BigInteger),
    Column("policy", Text, nullable=False, server_default="ask"),
    Column("site", Text),
    Column("client_id", Text),  # of an OAuth client, which holds tokens in place of the key
    Column("parent_id", Text),  # the key whose holder let that client in
    Column("last_used_at", BigInteger),
)

tickets = Table(
    "tickets",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key_id", Text, ForeignKey("api_keys.id")),
    Column("content", JSON, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Column("used_at", BigInteger),
    Index("tickets_by_age", "kind", "expires_at"),
)

allowed_hosts = Table("allowed_hosts", metadata, Column("rule", Text, primary_key=True))

capabilities = Table(
    "capabilities",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("tool_name", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("lifecycle", Text, nullable=False),
    Column("revision_id", Text, ForeignKey("revisions.id"), nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("quarantine", Text),
    Column("site", Text, nullable=False, server_default=""),
    Column("published_as", Text),
    Column("seen_schema", JSON(none_as_null=True)),
    Index("capabilities_by_site", "workspace_id", "site"),
    Index("capabilities_by_tool", "workspace_id", "tool_name", unique=True),
    Index("capabilities_by_signature", "workspace_id", "signature"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("capability_id", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("harness", JSON, nullable=False),
    Column("source", Text),
    Column("notes", JSON, nullable=False),
    Column("trace_id", Text),
    Column("created_at", BigInteger, nullable=False),
    Column("dropped", JSON, nullable=False, server_default="[]"),
    Column("tool_name", Text, nullable=False, server_default=""),
    Column("was_signed_in", Boolean, nullable=False, server_default=false()),
    Column("experiments", JSON, nullable=False, server_default="[]"),
    Index("revisions_by_capability", "workspace_id", "capability_id", "number", unique=True),
)

traces = Table(
    "traces",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("gzipped", LargeBinary, nullable=False),
    Column("created_at", BigInteger, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("principal_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("state_revision", Integer, nullable=False),
    Column("capability_id", Text),
    Column("harness_revision", Integer),
    Column("idempotency_key", Text),
    Column("request", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Column("calls", Integer, nullable=False),
    Column("duration_ms", Float),
    Column("created_at", BigInteger, nullable=False),
    Column("requirements", JSON, nullable=False, server_default="[]"),
    Column("journal", JSON, nullable=False, server_default="{}"),
    Column("claim", Text),  # the lock that runs of the same write share
    Column("is_cancelled", Boolean, nullable=False, server_default=false()),
    Column("updated_at", BigInteger, nullable=False, server_default="0"),
    Column("due_at", BigInteger),
    Column("node_id", Text),  # the one that is advancing it
    Column("events", JSON, nullable=False, server_default="[]"),  # each as [type, at, actor, build, payload]
    Index("runs_by_claim", "claim", unique=True, **_where_set("claim")),
    Index("runs_by_change", "updated_at"),
    Index("runs_by_idempotency_key", "workspace_id", "idempotency_key", unique=True, **_where_set("idempotency_key")),
    Index("runs_by_workspace", "workspace_id", "id"),
    Index("runs_by_capability", "workspace_id", "capability_id", "id"),
    Index("runs_by_status", "status", "id"),
)

logins = Table(
    "logins",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("origin", Text, nullable=False),
    Column("other_origins", JSON, nullable=False),
    Column("label", Text, nullable=False),
    Column("key_id", Text, nullable=False),
    Column("wrapped_key", LargeBinary, nullable=False),
    Column("ciphertext", LargeBinary, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("rotated_at", BigInteger),
    Column("standing", JSON, nullable=False, server_default="{}"),
    Column("has_owners_origins", Boolean, nullable=False, server_default=false()),  # the owner listed them
    Index("logins_by_origin", "workspace_id", "origin"),
)

kept_sessions = Table(
    "kept_sessions",
    metadata,
    Column("login_id", Text, ForeignKey("logins.id", ondelete="CASCADE"), primary_key=True),
    Column("origin", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("key_id", Text, nullable=False),
    Column("wrapped_key", LargeBinary, nullable=False),
    Column("ciphertext", LargeBinary, nullable=False),
    Column("kept_at", BigInteger, nullable=False),
    Column("no_cure_until", JSON, nullable=False, server_default="{}"),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("origin", Text, primary_key=True),
    Column("flow", JSON, nullable=False),
    Column("learned_at", BigInteger, nullable=False),
)

vault_audit = Table(
    "vault_audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("login_id", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("fields", JSON, nullable=False),
    Column("actor", Text, nullable=False),
    Index("vault_audit_by_workspace", "workspace_id", "id"),
)

grants = Table(
    "grants",
    metadata,
    Column("id", Text, primary_key=True),
    Column("key_id", Text, ForeignKey("api_keys.id"), nullable=False),
    Column("revision_id", Text, ForeignKey("revisions.id", ondelete="CASCADE"), nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger),
)

files = Table(
    "files",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("used_at", BigInteger, nullable=False),
    Column("content", LargeBinary, nullable=False),
    Column("site", Text),
)

publications = Table(
    "publications",
    metadata,
    Column("capability_id", Text, primary_key=True),
    Column("publisher", Text, ForeignKey("workspaces.id")),  # null for the starter pack
    Column("inputs", JSON, nullable=False),
    Column("checked_at", BigInteger),  # null until it has first worked
    Column("failures", Integer, nullable=False),
)

adoptions = Table(
    "adoptions",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("capability_id", Text, ForeignKey("publications.capability_id", ondelete="CASCADE"), primary_key=True),
    Column("created_at", BigInteger, nullable=False),
)

discoveries = Table(
    "discoveries",
    metadata,
    Column("principal_id", Text, primary_key=True),
    Column("capability_ids", JSON, nullable=False),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("revision_id", Text, ForeignKey("revisions.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

indexings = Table(
    "indexings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("report", JSON, nullable=False),
    Column("created_at", BigInteger, nullable=False),
)

usage = Table(
    "usage",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("month", Text, primary_key=True),
    Column("verified_calls", BigInteger, nullable=False),
    Column("rendered_runs", BigInteger, nullable=False),
    Column("passthrough_micros", BigInteger, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("principal_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("request", JSON, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("summary", Text),
    Column("started_at", BigInteger, nullable=False),
    Column("finished_at", BigInteger),
    Column("node_id", Text),
    Column("epoch", Integer, nullable=False),  # rises when the job changes hands, which shuts the last one out
    Index("jobs_by_age", "workspace_id", "started_at"),
    Index("jobs_by_status", "status"),
)

job_log = Table(
    "job_log",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("content", JSON, nullable=False),
)

batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("principal_id", Text, nullable=False),
    Column("capability_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("state_revision", Integer, nullable=False),
    Column("options", JSON, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("idempotency_key", Text),
    Column("node_id", Text),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Index("batches_by_workspace", "workspace_id", "id"),
    Index("batches_by_status", "status"),
    Index("batches_by_idempotency_key", "workspace_id", "idempotency_key", unique=True),
)

batch_rows = Table(
    "batch_rows",
    metadata,
    Column("batch_id", Text, ForeignKey("batches.id", ondelete="CASCADE"), primary_key=True),
    Column("place", Integer, primary_key=True, autoincrement=False),
    Column("line", Integer),  # in its file
    Column("cells", JSON(none_as_null=True)),  # as the file had them
    Column("input", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("run_id", Text),
    Column("result", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Index("batch_rows_by_status", "batch_id", "status", "place"),
)

sent_rows = Table(
    "sent_rows",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("subject", Text, primary_key=True),  # a tool's id, or a workflow's job with one of its steps
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("accounts", JSON, nullable=False),
    Column("input", JSON, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("job", Text),  # if its run was a workflow's: that run's job
    Column("result", JSON(none_as_null=True)),
    Index("sent_rows_by_run", "run_id"),
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("principal_id", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("key_id", Text),  # these three seal the address to notify, and the secret that signs
    Column("wrapped_key", LargeBinary),
    Column("ciphertext", LargeBinary),
    Column("next_at", BigInteger),  # null while it is paused
    Column("due_at", BigInteger),  # a run is owed for this time
    Column("run_id", Text),  # a run that has not been compared
    Column("is_waiting", Boolean, nullable=False),  # for a person, to answer that run
    Column("baseline", JSON(none_as_null=True)),
    Column("last", JSON(none_as_null=True)),
    Column("failures", Integer, nullable=False),
    Column("delivery_error", Text),
    Column("created_at", BigInteger, nullable=False),
    Index("schedules_by_workspace", "workspace_id", "id"),
    Index("schedules_by_time", "next_at"),
)

schedule_changes = Table(
    "schedule_changes",
    metadata,
    Column("schedule_id", Text, ForeignKey("schedules.id", ondelete="CASCADE"), primary_key=True),
    Column("run_id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("content", JSON, nullable=False),
)

review_deliveries = Table(
    "review_deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("pull", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", BigInteger, nullable=False),
    Column("sent_at", BigInteger),
    Column("findings", Integer, nullable=False),
    Column("summary", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Index("review_deliveries_due", "status", "due_at"),
)

notifications = Table(
    "notifications",
    metadata,
    Column("id", Text, primary_key=True),
    Column("schedule_id", Text, ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False),
    Column("payload", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", BigInteger, nullable=False),
    Index("notifications_by_time", "due_at"),
)

memories = Table(
    "memories",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("sector", Text, nullable=False),
    Column("tags", JSON, nullable=False),
    Column("wing", Text),
    Column("room", Text),
    Column("from_site", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("salience", Float, nullable=False),
    Column("repeats", Integer, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("used_at", BigInteger, nullable=False),
    Column("job_id", Text),
    Column("triple", JSON, nullable=False),
    Column("topic", Text),
    Column("valid_to", BigInteger),
    Column("model", Text, nullable=False, server_default=""),
    Column("vector", LargeBinary),
    Column("vector_seq", BigInteger),
    Index("memories_once", "workspace_id", "digest", unique=True),
    Index("memories_by_age", "workspace_id", "kind", "created_at"),
    Index("memories_by_use", "workspace_id", "kind", "pinned", "from_site", "used_at"),
    Index("memories_by_model", "workspace_id", "model", "vector_seq"),
    Index("memories_by_job", "job_id", **_where_set("job_id")),
    Index("memories_by_topic", "topic", **_where_set("topic")),
)

memory_terms = Table(
    "memory_terms",
    metadata,
    Column("term", BigInteger, primary_key=True, autoincrement=False),
    Column("memory_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    Index("memory_terms_by_memory", "memory_id"),
    sqlite_with_rowid=False,
)

memory_links = Table(
    "memory_links",
    metadata,
    Column("from_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    Column("to_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    Index("memory_links_by_end", "to_id"),
)

goals = Table(
    "goals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
    Column("workspace", Text, nullable=False),  # the caller's own label, or empty
    Column("title", Text, nullable=False),
    Column("folded_title", Text, nullable=False),
    Column("statement", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("success_criteria", JSON, nullable=False),
    Column("tags", JSON, nullable=False),
    Column("parent_goal_id", Text, nullable=False),  # or empty; no foreign key, so that rows copy in any order
    Column("current_plan", JSON(none_as_null=True)),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Index("goals_by_title", "workspace_id", "workspace", "folded_title", unique=True),
)

goal_links = Table(
    "goal_links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("goal_id", Text, ForeignKey("goals.id", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("target_id", Text, nullable=False),
    Column("linked_at", BigInteger, nullable=False),
    Column("note", Text),
    Index("goal_links_by_goal", "goal_id", "id"),
    Index("goal_links_by_target", "target_id"),
)

goal_pins = Table(
    "goal_pins",
    metadata,
    Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("goal_id", Text, ForeignKey("goals.id", ondelete="CASCADE"), nullable=False),
    Column("pinned_at", BigInteger, nullable=False),
)

MASTER_KEYS_IN_USE = union(
    select(logins.c.key_id),
    select(kept_sessions.c.key_id),
    select(schedules.c.key_id).where(schedules.c.key_id.is_not(None)),
)

# The rest say what running nodes are doing. They stay empty on SQLite, and are in no backup.

nodes = Table(
    "nodes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("token", Text, nullable=False),
    Column("seen_at", BigInteger, nullable=False),
)

turns = Table(
    "turns",
    metadata,
    Column("name", Text, primary_key=True),
    Column("node_id", Text, ForeignKey("nodes.id", ondelete="CASCADE"), nullable=False),
    Column("note", Text, nullable=False, server_default=""),
)

changes = Table(
    "changes",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("topic", Text, nullable=False),
    Column("subject", Text, nullable=False),
)

paces = Table("paces", metadata, Column("site", Text, primary_key=True), Column("next_free", Float, nullable=False))

TRANSIENT_TABLES = (nodes, turns, changes, paces)
