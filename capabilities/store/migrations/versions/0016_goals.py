"""Goals, their links and their pins."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Text

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "goals",
        Column("id", Text, primary_key=True),
        Column("workspace_id", Text, ForeignKey("workspaces.id"), nullable=False),
        Column("workspace", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("folded_title", Text, nullable=False),
        Column("statement", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("success_criteria", JSON, nullable=False),
        Column("tags", JSON, nullable=False),
        Column("parent_goal_id", Text, nullable=False),
        Column("current_plan", JSON(none_as_null=True)),
        Column("created_at", BigInteger, nullable=False),
        Column("updated_at", BigInteger, nullable=False),
    )
    op.create_index("goals_by_title", "goals", ["workspace_id", "workspace", "folded_title"], unique=True)
    op.create_table(
        "goal_links",
        Column("id", Text, primary_key=True),
        Column("goal_id", Text, ForeignKey("goals.id", ondelete="CASCADE"), nullable=False),
        Column("kind", Text, nullable=False),
        Column("target_id", Text, nullable=False),
        Column("linked_at", BigInteger, nullable=False),
        Column("note", Text),
    )
    op.create_index("goal_links_by_goal", "goal_links", ["goal_id", "id"])
    op.create_index("goal_links_by_target", "goal_links", ["target_id"])
    op.create_table(
        "goal_pins",
        Column("workspace_id", Text, ForeignKey("workspaces.id"), primary_key=True),
        Column("label", Text, primary_key=True),
        Column("goal_id", Text, ForeignKey("goals.id", ondelete="CASCADE"), nullable=False),
        Column("pinned_at", BigInteger, nullable=False),
    )
