from tasks import Json, records
from true_records import Truth, collapsed


def search(site: Json, inputs: Json) -> list[Json]:
    hall = next(each["id"] for each in records(site["name"], "halls.json") if each["name"] == inputs["hall"])
    in_hall = [each for each in records(site["name"], "exhibits.json") if each["hallId"] == hall]
    return [each for each in in_hall if inputs["query"].lower() in each["title"].lower()]


def exhibit(site: Json, inputs: Json) -> list[Json]:
    (found,) = (each for each in records(site["name"], "exhibits.json") if each["title"] == inputs["name"])
    return [found | {"description": collapsed(found["description"])}]


READS = {
    "nuxt-exhibit": Truth(exhibit),
    "nuxt-search": Truth(search, "title", [{"query": "н", "hall": "Купеческий быт"}]),
}
