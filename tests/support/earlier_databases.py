"""Turn today's database into one of an earlier version."""

_LATER_TABLES = (
    "review_deliveries", "goal_pins", "goal_links", "goals", "memory_links", "memory_terms", "memories",
    "notifications", "schedule_changes", "schedules", "sent_rows", "batch_rows", "batches",
)  # fmt: skip
BACK_TO_0011 = [
    *(f"DROP TABLE {table}" for table in _LATER_TABLES),
    "ALTER TABLE api_keys DROP COLUMN last_used_at",
    "ALTER TABLE logins DROP COLUMN has_owners_origins",
    "UPDATE alembic_version SET version_num = '0011'",
]
