"""The deliveries of GitHub's webhook."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Integer, Text

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "review_deliveries",
        Column("id", Text, primary_key=True),
        Column("pull", JSON, nullable=False),
        Column("status", Text, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("due_at", BigInteger, nullable=False),
        Column("sent_at", BigInteger),
        Column("findings", Integer, nullable=False),
        Column("summary", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
    )
    op.create_index("review_deliveries_due", "review_deliveries", ["status", "due_at"])
