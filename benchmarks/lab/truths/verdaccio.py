import json

from tasks import Json
from true_records import Truth, stored


def package(site: Json, name: str) -> Json:
    found: Json = json.loads(stored(site, f"storage/{name}/package.json").read_text())
    return found


def search(site: Json, inputs: Json) -> list[Json]:
    packages = [json.loads(file.read_text()) for file in stored(site, "storage").rglob("package.json")]
    latest = [each["versions"][each["dist-tags"]["latest"]] for each in packages]
    return [each for each in latest if inputs["query"].lower() in each["description"].lower()]


def readme(site: Json, inputs: Json) -> list[Json]:
    heading, text = package(site, inputs["package"])["readme"].split("\n\n")
    return [{"heading": heading.removeprefix("# "), "text": text.strip()}]


def version(site: Json, inputs: Json) -> list[Json]:
    found = package(site, inputs["package"])["versions"][inputs["version"]]
    return [found | {"dependencies": list(found["dependencies"])}]


READS = {
    "verdaccio-readme": Truth(readme),
    "verdaccio-search": Truth(search, "name"),
    "verdaccio-version": Truth(version),
}
