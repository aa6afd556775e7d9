"""What a workspace remembers."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, Text, text

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "memories",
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
    )
    op.create_index("memories_once", "memories", ["workspace_id", "digest"], unique=True)
    op.create_index("memories_by_age", "memories", ["workspace_id", "kind", "created_at"])
    op.create_index("memories_by_use", "memories", ["workspace_id", "kind", "pinned", "from_site", "used_at"])
    op.create_index("memories_by_model", "memories", ["workspace_id", "model", "vector_seq"])
    for name, column in (("memories_by_job", "job_id"), ("memories_by_topic", "topic")):
        is_set = text(f"{column} IS NOT NULL")
        op.create_index(name, "memories", [column], sqlite_where=is_set, postgresql_where=is_set)
    op.create_table(
        "memory_terms",
        Column("term", BigInteger, primary_key=True, autoincrement=False),
        Column("memory_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index("memory_terms_by_memory", "memory_terms", ["memory_id"])
    op.create_table(
        "memory_links",
        Column("from_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
        Column("to_id", Text, ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    )
    op.create_index("memory_links_by_end", "memory_links", ["to_id"])
