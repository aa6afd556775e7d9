"""Score discovery and routing on model-labelled tasks, through a real server, without the model and with it.

python -m benchmarks.discovery.evaluate [held_out|development|tuning]

Each task goes to `unbrowse.discover` and `unbrowse.run`, with a key that allows writes. The ranking was tuned on
`tuning` and `development`, and never on `held_out`.
"""

import json
import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from capabilities.registry.discovery.embedding import is_installed
from tests.support.servers import MODEL_FOLDER, unbrowse

_GROUPS = {
    "en": "English",
    **dict.fromkeys(("de", "es", "fr", "it", "nl", "pt", "sv"), "other Latin-script languages"),
    **dict.fromkeys(("ja", "ru", "zh"), "Japanese, Russian and Chinese"),
}


def _load(name, part):
    return json.loads((Path(__file__).parent / name / f"{part}.json").read_text(encoding="utf-8"))


def _harness(tool):
    """The gate lets nothing reach these sites, so a run that begins shows which tool it took, and goes no further."""
    is_write, sent = tool["effect"] == "write", {name: {"slot": name} for name in tool["inputs"]}
    request = {"method": "POST", "json": sent} if is_write else {"method": "GET", "query": sent}
    fields = {name: {"type": "string"} for name in tool.get("outputs", ())}
    schema = {"type": "array", "items": {"type": "object", "properties": fields}}
    return {
        "apiVersion": "unbrowse/v1alpha1",
        "kind": "Capability",
        "metadata": {key: tool[key] for key in ("site", "name", "title", "description")},
        "slots": {name: {"example": example} for name, example in tool["inputs"].items()},
        "operations": [{"id": "only", "effect": tool["effect"], "url": f"https://{tool['site']}/", **request}],
        "outcome": [] if is_write else [{"from": "only", "format": "json"}],
        "result": {"from": "only", "schema": schema} if fields else None,
    }


def stock(server, name):
    files = {str(number): json.dumps(_harness(tool)) for number, tool in enumerate(_load(name, "catalogue"))}
    server.rest("POST", "/pack", json={"files": files}).raise_for_status()


def _score_task(server, case, writes):
    wanted = case["tool"] and "learned." + case["tool"].replace("/", ".")
    found, run = server.discover(case["task"]), server.do(case["task"])
    ids, begun = [each["id"] for each in found["capabilities"]], run.get("capabilityId")
    offered = [option["value"] for each in run["requirements"] if not begun for option in each["options"]]
    only_reads = wanted not in writes if wanted else case.get("reads", False)
    counts = Counter({"with a tool" if wanted else "without": 1})
    counts["first"] += ids[:1] == [wanted]
    counts["in the first three"] += wanted in ids[:3]
    counts["abstained rightly"] += found["abstained"] and not wanted
    counts["first and recommended"] += ids[:1] == [wanted] and not found["abstained"]
    counts["right reads begun"] += bool(begun) and begun == wanted and not run["knownEffects"]
    counts["wrong reads begun"] += bool(begun) and begun != wanted and not run["knownEffects"]
    counts["writes begun"] += bool(run["knownEffects"])
    counts["reads offered only writes"] += only_reads and any(each and set(each) <= writes for each in (ids, offered))
    counts["reads recommended a write"] += only_reads and (found["recommended"] or {}).get("id") in writes
    taken = next((event["payload"]["inputs"] for event in run["events"] if "inputs" in event["payload"]), {})
    for slot, value in taken.items() if "inputs" in case else ():
        counts["inputs as labelled" if case["inputs"].get(slot) == value else "other inputs"] += 1
    return counts


def score_by_language(server, name, most=None):
    groups, server = defaultdict(Counter), server.with_policy("allow")
    writes = {
        f"learned.{each['site']}.{each['name']}" for each in _load(name, "catalogue") if each["effect"] == "write"
    }
    for case in _load(name, "tasks")[:most]:
        groups[_GROUPS[case.get("language", "en")]].update(_score_task(server, case, writes))
    return groups


def score(server, name, most=None):
    return sum(score_by_language(server, name, most).values(), Counter())


def main(name="held_out"):
    model_folder = Path(os.environ.get("UNBROWSE_MODEL_FOLDER", MODEL_FOLDER))
    for method, settings in (("words", {}), ("meaning", {"model_folder": model_folder})):
        with tempfile.TemporaryDirectory() as folder, unbrowse(Path(folder, "home"), **settings) as server:
            stock(server, name)
            if server.discover("anything")["method"] != method or (settings and not is_installed(model_folder)):
                sys.exit("A model is missing. scripts/test installs them.")
            for group, counts in score_by_language(server, name).items():
                print(f"{method}, {group}: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
