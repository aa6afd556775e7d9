from datetime import UTC, datetime, timedelta

from tasks import Json
from true_records import Truth, api

DERIVED = ["data/*"]


def query(site: Json, inputs: Json) -> list[Json]:
    series = api(site, "/api/v1/query", query=inputs["expression"])["data"]["result"]
    labelled = [each["metric"] | {"value": float(each["value"][1])} for each in series]
    return [each | {"code_or_town": each.get("code") or each["town"]} for each in labelled]


def moment(site: Json, inputs: Json) -> list[Json]:
    time = datetime.fromisoformat(inputs["moment"]).replace(tzinfo=UTC)
    found = api(site, "/api/v1/query", query=f'workshop_stock_units{{item="{inputs["item"]}"}}', time=time.timestamp())
    return [each["metric"] | {"units": int(each["value"][1])} for each in found["data"]["result"]]


def graph(site: Json, inputs: Json) -> list[Json]:
    end = datetime.fromisoformat(inputs["until"]).replace(tzinfo=UTC)
    start = end - int(inputs["range"][:-1]) * {"h": timedelta(hours=1), "d": timedelta(days=1)}[inputs["range"][-1]]
    expression = f'workshop_stock_units{{maker="{inputs["maker"]}"}} < 30000'
    # The last moment is left out, since the page's own steps need not land on it.
    found = api(
        site, "/api/v1/query_range", query=expression, start=start.timestamp(), end=end.timestamp() - 1, step=60
    )
    return [each["metric"] for each in found["data"]["result"]]


READS = {
    "prometheus-graph": Truth(graph, "code"),
    "prometheus-moment": Truth(moment),
    "prometheus-query": Truth(query, "code_or_town", [{"expression": "workshop_price_crowns"}]),
}
