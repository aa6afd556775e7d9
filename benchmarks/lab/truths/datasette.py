from tasks import Json
from true_records import RecordSource, Truth, api, sql


def items(clauses: str) -> RecordSource:
    statement = f"select id, name, code, price, town, maker from items {clauses}"
    return sql("shop.db", statement, id=int, name=str, code=str, price=int, town=str, maker=str)


def search(site: Json, inputs: Json) -> list[Json]:
    found: list[Json] = api(site, "/shop/items.json", _search=inputs["query"], _size="max", _shape="array")
    return found


READS = {
    "datasette-filter": Truth(
        items("where town = :town and price > cast(:price as integer)"),
        "code",
        [{"town": "Elm & Ford", "price": "150"}],
    ),
    "datasette-next-page": Truth(items("where maker = :maker order by id limit -1 offset 10"), "code", page_size=10),
    "datasette-row": Truth(items("where id = :id")),
    "datasette-search": Truth(search, "code", [{"query": "Dunwick"}]),
}
