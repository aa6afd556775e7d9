from made_up import ITEMS
from tasks import Json
from true_records import Truth, api

DERIVED = ["data/wiki_jobqueue.sqlite/*", "data/wiki.sqlite/querycache*", "*/site_stats/1:ss_active_users"]

CODES = {item.name: item.code for item in ITEMS}


def ask(site: Json, **parameters: object) -> Json:
    answer: Json = api(site, "/api.php", action="query", format="json", formatversion=2, **parameters)["query"]
    return answer


def search(site: Json, inputs: Json) -> list[Json]:
    hits = ask(site, list="search", srsearch=inputs["query"], srwhat="text", srlimit=500)["search"]
    return [{"title": hit["title"], "code": CODES[hit["title"]], "edited": hit["timestamp"][:10]} for hit in hits]


def history(site: Json, inputs: Json) -> list[Json]:
    (page,) = ask(site, prop="revisions", titles=inputs["title"], rvlimit=500)["pages"]
    return [
        {"date": each["timestamp"][:10], "user": each["user"], "summary": each["comment"]} for each in page["revisions"]
    ]


READS = {
    "mediawiki-history": Truth(history, "summary"),
    "mediawiki-search": Truth(search, "title", [{"query": "crowns"}]),
}
