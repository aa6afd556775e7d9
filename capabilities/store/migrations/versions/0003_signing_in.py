"""Kept sessions, sign-in flows, the vault's audit, and what a run is waiting for."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Index, LargeBinary, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("logins", Column("standing", JSON, nullable=False, server_default="{}"))
    op.add_column("runs", Column("requirements", JSON, nullable=False, server_default="[]"))
    op.create_table(
        "kept_sessions",
        Column("login_id", Text, ForeignKey("logins.id", ondelete="CASCADE"), primary_key=True),
        Column("origin", Text, primary_key=True),
        Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
        Column("key_id", Text, nullable=False),
        Column("wrapped_key", LargeBinary, nullable=False),
        Column("ciphertext", LargeBinary, nullable=False),
        Column("kept_at", BigInteger, nullable=False),
    )
    op.create_table(
        "sign_ins",
        Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
        Column("origin", Text, primary_key=True),
        Column("flow", JSON, nullable=False),
        Column("learned_at", BigInteger, nullable=False),
    )
    op.create_table(
        "vault_audit",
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
