from tasks import Json, records
from true_records import Truth

CATEGORIES = {"Coffee & tea": "BEV", "Bakery": "BAK", "Dry goods": "DRY", "Packaging": "PKG", "Cleaning": "CLN"}


def search(site: Json, inputs: Json) -> list[Json]:
    return [
        each
        for each in records(site["name"], "suppliers.json")
        if inputs["query"].lower() in each["name"].lower() and each["category"] == CATEGORIES[inputs["category"]]
    ]


def supplier(site: Json, inputs: Json) -> list[Json]:
    (found,) = (each for each in records(site["name"], "suppliers.json") if each["name"] == inputs["name"])
    deliveries = [each["id"] for each in records(site["name"], "deliveries.json") if each["supplierId"] == found["id"]]
    return [found | {"credit_limit": found["creditLimitCents"] / 100, "deliveries": deliveries}]


READS = {
    "nextjs-search": Truth(search, "name", [{"query": "e", "category": "Coffee & tea"}]),
    "nextjs-supplier": Truth(supplier),
}
