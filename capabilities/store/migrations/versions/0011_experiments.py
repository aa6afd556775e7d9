"""A revision lists the experiments that it went through."""

from alembic import op
from sqlalchemy import JSON, Column

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("revisions", Column("experiments", JSON, nullable=False, server_default="[]"))
