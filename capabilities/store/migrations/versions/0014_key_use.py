"""When a key was last used, and whether the owner listed a login's origins."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, false

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("api_keys", Column("last_used_at", BigInteger))
    op.add_column("logins", Column("has_owners_origins", Boolean, nullable=False, server_default=false()))
