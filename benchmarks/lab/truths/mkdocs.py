import re

from tasks import Json
from true_records import Truth, item_page, pages_with_query, stored


def search(site: Json, inputs: Json) -> list[Json]:
    """Its index has each page, and then that page's one section under the same heading. The results show both."""
    return pages_with_query("docs/items")(site, inputs) * 2


def shelf(site: Json, inputs: Json) -> list[Json]:
    links = re.findall(r"\[(.+)]\((.+)\.md\)", stored(site, f"docs/{inputs['kind'].lower()}.md").read_text())
    return [{"title": title, "url": f"{site['url']}/{path}/"} for title, path in links]


def page(site: Json, inputs: Json) -> list[Json]:
    return [item_page(stored(site, f"docs/items/{inputs['slug']}.md"))]


READS = {"mkdocs-page": Truth(page), "mkdocs-search": Truth(search, "title"), "mkdocs-shelf": Truth(shelf, "title")}
