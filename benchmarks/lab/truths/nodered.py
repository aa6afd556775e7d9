from tasks import Json, records
from true_records import Truth

DERIVED = [".config.users.json*"]  # the editor saves its view by a timer, whatever the task is


def flow(site: Json, inputs: Json) -> list[Json]:
    nodes = records(site["name"], "flows.json")
    tab = next(node["id"] for node in nodes if node.get("label") == inputs["flow"])
    return [node for node in nodes if node.get("z") == tab]


READS = {"nodered-flow": Truth(flow, "name")}
