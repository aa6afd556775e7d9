from xml.etree import ElementTree

from tasks import Json
from true_records import Truth, stored

DERIVED = ["home/index-*", "home/csrftokens.txt"]

THIS_DEVICE = "Workshop server"


def folder(site: Json, inputs: Json) -> list[Json]:
    config = ElementTree.parse(stored(site, "home/config.xml"))
    names = {device.attrib["id"]: device.attrib["name"] for device in config.findall("device")}
    (found,) = (each for each in config.findall("folder") if each.get("label") == inputs["folder"])
    others = {names[device.attrib["id"]] for device in found.findall("device")} - {THIS_DEVICE}
    return [found.attrib | {"shared_with": sorted(others)}]


def old_versions(site: Json, inputs: Json) -> list[Json]:
    files = stored(site, folder(site, inputs)[0]["path"].removeprefix("~/")).glob(".stversions/*")
    names = [f"{file.name.partition('~')[0]}{file.suffix}" for file in files]
    return [{"name": name} for name in names if inputs["name"].lower() in name.lower()]


READS = {"syncthing-folder": Truth(folder), "syncthing-versions": Truth(old_versions, "name")}
