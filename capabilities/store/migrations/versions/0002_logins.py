"""Sealed logins."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Index, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "logins",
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
        Index("logins_by_origin", "workspace_id", "origin"),
    )
