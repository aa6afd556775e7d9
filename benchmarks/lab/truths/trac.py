from true_records import RecordSource, Truth, sql

DERIVED = ["env/log/*", "env/db/trac.db/auth_cookie/*"]


def tickets(condition: str) -> RecordSource:
    statement = f"select id, summary, description, priority, milestone from ticket where {condition}"
    return sql("env/db/trac.db", statement, ticket=int, summary=str, description=str, priority=str, milestone=str)


READS = {
    "trac-query": Truth(tickets("component = :component and priority = :priority and status != 'closed'"), "summary"),
    "trac-ticket": Truth(tickets("summary like '%' || :words || '%'")),
}
