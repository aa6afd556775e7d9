"""Workspaces, keys, the allow list, capabilities, traces and runs."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Float, ForeignKey, Index, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "workspaces",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("created_at", BigInteger, nullable=False),
    )
    op.create_table(
        "api_keys",
        Column("id", Text, primary_key=True),
        Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
        Column("name", Text, nullable=False),
        Column("digest", Text, nullable=False, unique=True),
        Column("hint", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("revoked_at", BigInteger),
    )
    op.create_table("allowed_hosts", Column("rule", Text, primary_key=True))
    op.create_table(
        "revisions",
        Column("id", Text, primary_key=True),
        Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
        Column("capability_id", Text, nullable=False),
        Column("number", Integer, nullable=False),
        Column("harness", JSON, nullable=False),
        Column("source", Text),
        Column("notes", JSON, nullable=False),
        Column("trace_id", Text),
        Column("created_at", BigInteger, nullable=False),
        Index("revisions_by_capability", "workspace_id", "capability_id", "number", unique=True),
    )
    op.create_table(
        "capabilities",
        Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
        Column("id", Text, primary_key=True),
        Column("tool_name", Text, nullable=False),
        Column("signature", Text, nullable=False),
        Column("lifecycle", Text, nullable=False),
        Column("revision_id", Text, ForeignKey("revisions.id"), nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Index("capabilities_by_tool", "workspace_id", "tool_name", unique=True),
        Index("capabilities_by_signature", "workspace_id", "signature"),
    )
    op.create_table(
        "traces",
        Column("id", Text, primary_key=True),
        Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
        Column("gzipped", LargeBinary, nullable=False),
        Column("created_at", BigInteger, nullable=False),
    )
    op.create_table(
        "runs",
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
        Index("runs_by_idempotency_key", "workspace_id", "idempotency_key", unique=True),
        Index("runs_by_workspace", "workspace_id", "id"),
        Index("runs_by_capability", "workspace_id", "capability_id", "id"),
        Index("runs_by_status", "status"),
    )
    op.create_table(
        "events",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("seq", Integer, primary_key=True),
        Column("type", Text, nullable=False),
        Column("at", BigInteger, nullable=False),
        Column("actor", Text, nullable=False),
        Column("build", Text, nullable=False),
        Column("payload", JSON, nullable=False),
    )
