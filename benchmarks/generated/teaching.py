"""Demonstrates a lesson: through the browse tools, or as a HAR that is made without a browser."""

import time

from benchmarks.generated.api_visitor import ApiVisitor
from benchmarks.generated.har_client import HarClient
from benchmarks.generated.html_visitor import HtmlVisitor
from benchmarks.generated.site import Site
from benchmarks.generated.tasks import Lesson, Step
from tests.support.servers import Server

PATIENCE = 20
ROLES = {"click": ("link", "button"), "fill": ("textbox", "searchbox"), "select": ("combobox",)}


class DemonstrationFailed(Exception):
    """The task could not be shown, so nothing can be said about learning."""


def record_har(site: Site, origin: str, lesson: Lesson) -> dict:
    client = HarClient(site, origin)
    visitor = HtmlVisitor(client) if site.features.format == "html" else ApiVisitor(client)
    for step in lesson.steps:
        client.wait(2)
        visitor.do(step)
    return client.har()


class BrowserSession:
    def __init__(self, server: Server, origin: str):
        self.server = server
        self.snapshot = self._checked(server.tool("unbrowse.browse.open", url=origin + "/", fresh=True))
        self.id = self.snapshot["sessionId"]

    def call(self, verb: str, **arguments: object) -> dict:
        return self.server.tool(f"unbrowse.browse.{verb}", sessionId=self.id, **arguments)

    def demonstrate(self, lesson: Lesson) -> None:
        for step in lesson.steps:
            arguments = {"value": step.value, "name": step.input}
            if step.label:
                arguments["ref"] = self._wait_for(lambda step=step: self._ref(step), find=step.label)
            arguments = {key: value for key, value in arguments.items() if value}
            self.snapshot = self._checked(self.call("act", action=step.action, **arguments))
        self._wait_for(lambda: lesson.last_text in self.snapshot["text"])

    def _ref(self, step: Step) -> str | None:
        elements = [each for each in self.snapshot["elements"] if each["role"] in ROLES[step.action]]
        refs = [each["ref"] for each in elements if each["name"] == step.label]
        return refs[step.nth] if len(refs) > step.nth else None

    def _wait_for(self, condition, **options: str):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            if time.monotonic() > deadline:
                raise DemonstrationFailed(f"Waited in vain for {options or 'the end'}: {self.snapshot['text'][:200]}")
            time.sleep(0.2)
            self.snapshot = self._checked(self.call("snapshot", **options))
        return found

    @staticmethod
    def _checked(snapshot: dict) -> dict:
        if "error" in snapshot:
            raise DemonstrationFailed(str(snapshot["error"]))
        return snapshot
