from tasks import Json, records
from true_records import Truth, collapsed


def search(site: Json, inputs: Json) -> list[Json]:
    return [
        {"name": each["nom"], "town": each["commune"], "sleeps": each["couchages"]}
        for each in records(site["name"], "gites.json")
        if inputs["place"].lower() in each["commune"].lower() and each["couchages"] >= int(inputs["guests"])
    ]


def cottage(site: Json, inputs: Json) -> list[Json]:
    return [
        {
            "licence": each["agrement"],
            "weekly_rent": each["tarif"],
            "registered": each["creeLe"][:10],
            "description": collapsed(each["description"]),
        }
        for each in records(site["name"], "gites.json")
        if each["nom"] == inputs["name"]
    ]


READS = {
    "reactrouter-cottage": Truth(cottage),
    "reactrouter-search": Truth(search, "name", [{"place": "Saint", "guests": "3"}]),
}
