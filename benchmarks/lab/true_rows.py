"""For each read that gives a list: its true rows, taken from the application's store or from its own API."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from lab import DIRECT
from tasks import PATIENCE, Json, query, state_folder

RowSource = Callable[[Json, Json], list[str]]
"""From the site and a call's inputs to a text for each row, which that row shows and no other does."""


@dataclass
class Listing:
    rows: RowSource
    long_inputs: list[Json] = field(default_factory=list)  # further inputs, with more rows than the demo or a page
    page_size: int | None = None  # for a task that asks for one page; `rows` then go from that page to the end


def sql(db: str, statement: str) -> RowSource:
    return lambda site, inputs: [str(row[0]) for row in query(site["name"], db, statement, inputs)]


def api(site: Json, path: str, **parameters: object) -> Any:
    with DIRECT.open(f"{site['url']}{path}?{urlencode(parameters)}", timeout=PATIENCE) as response:
        return json.load(response)


def stored(site: Json, path: str) -> Path:
    return state_folder(site["name"]) / path


def pages_with_query(folder: str) -> RowSource:
    """The headings of the pages in a folder whose text holds the query."""

    def rows(site: Json, inputs: Json) -> list[str]:
        texts = [file.read_text() for file in stored(site, folder).iterdir()]
        return [text.splitlines()[0].strip("=# ") for text in texts if inputs["query"] in text]

    return rows


def mkdocs_search(site: Json, inputs: Json) -> list[str]:
    """Its index has each page, and then that page's one section under the same heading."""
    return pages_with_query("docs/items")(site, inputs) * 2


def datasette_search(site: Json, inputs: Json) -> list[str]:
    found = api(site, "/shop/items.json", _search=inputs["query"], _size="max", _shape="array")
    return [row["code"] for row in found]


def django_search(site: Json, inputs: Json) -> list[str]:
    users = query("django", "django.db", "select email, username, first_name, last_name from auth_user")
    words = inputs["query"].lower().split()
    return [user[0] for user in users if all(word in " ".join(user).lower() for word in words)]


def jupyter_folder(site: Json, inputs: Json) -> list[str]:
    return [file.name for file in stored(site, f"files/{inputs['folder']}").iterdir()]


def mediawiki_search(site: Json, inputs: Json) -> list[str]:
    search = {"list": "search", "srsearch": inputs["query"], "srwhat": "text", "srlimit": 500}
    return [hit["title"] for hit in api(site, "/api.php", action="query", format="json", **search)["query"]["search"]]


def mkdocs_shelf(site: Json, inputs: Json) -> list[str]:
    lines = stored(site, f"docs/{inputs['kind'].lower()}.md").read_text().splitlines()
    return [line.removeprefix("- [").partition("]")[0] for line in lines if line.startswith("- [")]


def nodered_flow(site: Json, inputs: Json) -> list[str]:
    nodes = json.loads(stored(site, "flows.json").read_text())
    tab = next(node["id"] for node in nodes if node.get("label") == inputs["flow"])
    return [node["name"] for node in nodes if node.get("z") == tab]


def prometheus_query(site: Json, inputs: Json) -> list[str]:
    series = api(site, "/api/v1/query", query=inputs["expression"])["data"]["result"]
    return [each["metric"].get("code") or each["metric"]["town"] for each in series]


def prometheus_graph(site: Json, inputs: Json) -> list[str]:
    end = datetime.fromisoformat(inputs["until"]).replace(tzinfo=UTC)
    start = end - int(inputs["range"][:-1]) * {"h": timedelta(hours=1), "d": timedelta(days=1)}[inputs["range"][-1]]
    expression = f'workshop_stock_units{{maker="{inputs["maker"]}"}} < 30000'
    # The last moment is left out, since the page's own steps need not land on it.
    found = api(
        site, "/api/v1/query_range", query=expression, start=start.timestamp(), end=end.timestamp() - 1, step=60
    )
    return [each["metric"]["code"] for each in found["data"]["result"]]


def verdaccio_search(site: Json, inputs: Json) -> list[str]:
    packages = [json.loads(file.read_text()) for file in stored(site, "storage").rglob("package.json")]
    latest = [package["versions"][package["dist-tags"]["latest"]] for package in packages]
    return [each["name"] for each in latest if inputs["query"].lower() in each["description"].lower()]


CALIBRE_BOOKS = """select title from books join books_authors_link link on link.book = books.id
    join authors on authors.id = link.author
    where title like '%' || :word || '%' and authors.name like '%' || :author || '%'"""
DATASETTE_FILTER = "select code from items where town = :town and price > cast(:price as integer)"
DATASETTE_SECOND_PAGE = "select code from items where maker = :maker order by id limit -1 offset 10"
DJANGO_PAGE = "select email from auth_user order by username limit -1 offset (:page - 1) * 20"
GITEA_ISSUES = "select name from issue where not is_closed and name || content like '%' || :query || '%'"
LABEL_STUDIO_TASKS = """select json_extract(data, '$.item') from task join project on project.id = project_id
    where title = :project"""
MEDIAWIKI_SUMMARIES = """select cast(comment_text as text) from page join revision on rev_page = page_id
    join revision_comment_temp on revcomment_rev = rev_id join comment on comment_id = revcomment_comment_id
    where page_namespace = 0 and cast(page_title as text) = replace(:title, ' ', '_')"""
MLFLOW_RUNS = """select runs.name from runs join experiments using (experiment_id) join params using (run_uuid)
    where experiments.name = :experiment and key = 'maker' and value = :maker"""
PREFECT_LOGS = "select message from log join flow_run on flow_run.id = flow_run_id where flow_run.name = :run"
PREFECT_RUNS = "select name from flow_run where name like '%' || :query || '%'"
TRAC_TICKETS = "select summary from ticket where component = :component and priority = :priority and status != 'closed'"
VENDURE_PAGE = """select slug from product join product_translation on baseId = product.id
    order by product.createdAt desc limit -1 offset (:page - 1) * 10"""
VENDURE_PRODUCTS = "select slug from product_translation where name like '%' || :query || '%'"
# Only products: a section's title also stands in the row of each of its pages.
WAGTAIL_PRODUCTS = """select title from wagtailcore_page join wagtail_productpage on page_ptr_id = id
    where ' ' || title like '% ' || :query || '%'"""

LISTINGS = {
    "adminer-filter": Listing(sql("shop.db", "select code from products where maker = :maker")),
    "calibreweb-search": Listing(sql("library/metadata.db", CALIBRE_BOOKS), [{"author": "r", "word": "The"}]),
    "datasette-filter": Listing(sql("shop.db", DATASETTE_FILTER), [{"town": "Elm & Ford", "price": "150"}]),
    "datasette-next-page": Listing(sql("shop.db", DATASETTE_SECOND_PAGE), page_size=10),
    "datasette-search": Listing(datasette_search, [{"query": "Dunwick"}]),
    "django-page": Listing(sql("django.db", DJANGO_PAGE), page_size=20),
    "django-search": Listing(django_search, [{"query": "example"}]),
    "django-search-many": Listing(django_search),
    "dokuwiki-search": Listing(pages_with_query("data/pages/goods"), [{"query": "crowns"}]),
    "gitea-search": Listing(sql("live/data/gitea.db", GITEA_ISSUES), [{"query": "from"}]),
    "jupyter-folder": Listing(jupyter_folder),
    "labelstudio-tasks": Listing(sql("label_studio.sqlite3", LABEL_STUDIO_TASKS)),
    "mediawiki-history": Listing(sql("data/wiki.sqlite", MEDIAWIKI_SUMMARIES)),
    "mediawiki-search": Listing(mediawiki_search, [{"query": "crowns"}]),
    "mkdocs-search": Listing(mkdocs_search),
    "mkdocs-shelf": Listing(mkdocs_shelf),
    "mlflow-filter-runs": Listing(sql("mlflow.db", MLFLOW_RUNS)),
    "nodered-flow": Listing(nodered_flow),
    "prefect-logs": Listing(sql("prefect.db", PREFECT_LOGS)),
    "prefect-search": Listing(sql("prefect.db", PREFECT_RUNS), [{"query": "for"}]),
    "prometheus-graph": Listing(prometheus_graph),
    "prometheus-query": Listing(prometheus_query, [{"expression": "workshop_price_crowns"}]),
    "trac-query": Listing(sql("env/db/trac.db", TRAC_TICKETS)),
    "vendure-page": Listing(sql("vendure.db", VENDURE_PAGE), page_size=10),
    "vendure-search": Listing(sql("vendure.db", VENDURE_PRODUCTS), [{"query": "er"}]),
    "verdaccio-search": Listing(verdaccio_search),
    "wagtail-search": Listing(sql("wagtail.db", WAGTAIL_PRODUCTS), [{"query": "Co"}]),
}
