from tasks import Json, records
from true_records import Truth, collapsed

DERIVED = ["sitzungen.json*"]

GROUPS = {"Wurzelgemüse": "wg", "Hülsenfrüchte": "hf", "Fruchtgemüse": "fg", "Kräuter & Gewürze": "kr"}


def search(site: Json, inputs: Json) -> list[Json]:
    in_group = [each for each in records(site["name"], "sorten.json") if each["gruppe"] == GROUPS[inputs["group"]]]
    found = [each for each in in_group if inputs["query"].lower() in f"{each['name']} {each['herkunft']}".lower()]
    return [{"name": each["name"], "origin": each["herkunft"]} for each in found]


def variety(site: Json, inputs: Json) -> list[Json]:
    (found,) = (each for each in records(site["name"], "sorten.json") if each["name"] == inputs["name"])
    return [{"storage": found["lagerplatz"], "portions": found["portionen"], "advice": collapsed(found["hinweise"])}]


READS = {
    "sveltekit-search": Truth(search, "name", [{"query": "e", "group": "Wurzelgemüse"}]),
    "sveltekit-variety": Truth(variety),
}
