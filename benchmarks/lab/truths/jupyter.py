from tasks import Json
from true_records import Truth, item_page, stored


def folder(site: Json, inputs: Json) -> list[Json]:
    files = stored(site, f"files/{inputs['folder']}").iterdir()
    return [{"name": each.name, "bytes": each.stat().st_size} for each in files]


def file(site: Json, inputs: Json) -> list[Json]:
    return [item_page(stored(site, f"files/{inputs['folder']}/{inputs['file']}"))]


READS = {"jupyter-file": Truth(file), "jupyter-folder": Truth(folder, "name")}
