from tasks import Json
from true_records import Truth, item_page, pages_with_query, stored

DERIVED = ["data/cache/*", "data/index/*", "data/locks/*"]

HITS_WITH_TEXT = 15  # the later hits show only their titles


def search(site: Json, inputs: Json) -> list[Json]:
    hits = sorted(pages_with_query("data/pages/goods")(site, inputs), key=lambda hit: hit["title"])
    return hits[:HITS_WITH_TEXT] + [dict.fromkeys(hit) | {"title": hit["title"]} for hit in hits[HITS_WITH_TEXT:]]


def staff_page(site: Json, inputs: Json) -> list[Json]:
    return [item_page(stored(site, f"data/pages/staff/{inputs['title'].lower().replace(' ', '-')}.txt"))]


READS = {"dokuwiki-search": Truth(search, "title", [{"query": "crowns"}]), "dokuwiki-staff-page": Truth(staff_page)}
