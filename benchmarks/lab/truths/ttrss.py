from true_records import RecordSource, Truth, sql

DERIVED = ["ttrss.postgres/ttrss_sessions/*", "ttrss.postgres/ttrss_*counters_cache/*"]

ARTICLES = """select entry.title, author, updated::date
    from ttrss_entries entry join ttrss_user_entries on ref_id = entry.id join ttrss_feeds feed on feed.id = feed_id
    where feed.title = :feed"""


def articles(clauses: str = "") -> RecordSource:
    return sql("ttrss.postgres", f"{ARTICLES} {clauses}", title=str, author=str, date=str)


READS = {
    "ttrss-feed": Truth(articles(), long_inputs=[{"feed": "Głos Aldermoor"}]),
    "ttrss-search": Truth(
        articles("and tsvector_combined @@ to_tsquery('simple', :query)"),
        "title",
        [{"feed": "Głos Aldermoor", "query": "crowns"}],
    ),
}
