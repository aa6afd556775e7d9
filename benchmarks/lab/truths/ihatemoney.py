from true_records import RecordSource, Truth, sql

# It holds the day of the write, and a cached reference may be from another day.
DERIVED = ["budget.db/bill*:creation_date"]

BILLS = "select date, what, name, amount, external_link from bill join person on person.id = payer_id"


def bills(condition: str) -> RecordSource:
    return sql(
        "budget.db", f"{BILLS} where {condition}", date=str, description=str, payer=str, amount=float, invoice=str
    )


READS = {
    "ihatemoney-bill": Truth(bills("what = :bill")),
    "ihatemoney-filter": Truth(
        bills("name = :payer and what like '%' || :words || '%'"), "description", [{"words": "a", "payer": "Ada Quill"}]
    ),
}
