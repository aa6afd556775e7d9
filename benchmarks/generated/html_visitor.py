"""Does a lesson on a server-rendered site as a browser would: it follows links and submits forms."""

import json
from urllib.parse import quote, urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.generated.har_client import HarClient
from benchmarks.generated.messages import Response
from benchmarks.generated.sessions import PASSWORD, USERNAME
from benchmarks.generated.tasks import Step

BOUNDARY = "----WebKitFormBoundaryq7TzKd2mXw9RbL4e"


class HtmlVisitor:
    def __init__(self, client: HarClient):
        self.client, self.name = client, client.site.features.name
        self._load(client.navigate("/"))

    def _load(self, response: Response) -> None:
        self.page = LexborHTMLParser(response.text)
        self.typed: dict[str, str] = {}  # by the control's id
        for script in self.page.css("script[src]"):
            self.client.send("script", "GET", script.attributes["src"])
        if part := self.page.css_first("#part"):
            self.client.send("fetch", "GET", f"/{self.name('comments')}/{quote(part.attributes['data-key'])}")
        if job := self.page.css_first("#job"):
            base, status = f"/{self.name('reports')}/{job.attributes['data-key']}", self.name("status")
            while json.loads(self.client.send("fetch", "GET", f"{base}/{status}").text)[status] == self.name("running"):
                self.client.wait(0.2)
            self._load(self.client.navigate(f"{base}/{self.name('rows')}"))

    def _labelled(self, selector: str, label: str) -> list[LexborNode]:
        return [node for node in self.page.css(selector) if node.text() == label]

    def do(self, step: Step) -> None:
        if step.action == "autofill":
            self.typed |= {"f-username": USERNAME, "f-password": PASSWORD}
        elif step.action == "click":
            self._click(self._labelled("a, button", step.label)[step.nth])
        else:
            value = step.value
            if step.action == "select":
                value = self._labelled("option", value)[0].attributes["value"]
            self.typed[self._labelled("label", step.label)[0].attributes["for"]] = value

    def _click(self, node: LexborNode) -> None:
        if node.tag == "a":
            self._load(self.client.navigate(node.attributes["href"]))
            return
        form = node.parent
        action, fields = form.attributes["action"], self._fields(form)
        if "method" not in form.attributes:
            self._load(self.client.navigate(f"{action}?{urlencode(fields)}"))
            return
        content_type, body = "application/x-www-form-urlencoded", urlencode(fields)
        if "enctype" in form.attributes:
            parts = [f'Content-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n' for name, value in fields]
            content_type = f"multipart/form-data; boundary={BOUNDARY}"
            body = "".join(f"--{BOUNDARY}\r\n{part}" for part in parts) + f"--{BOUNDARY}--\r\n"
        self._load(self.client.navigate(action, "POST", body, {"Content-Type": content_type}))

    def _fields(self, form: LexborNode) -> list[tuple[str, str]]:
        fields = []
        for control in form.css("input, select, textarea"):
            attributes = control.attributes
            if attributes.get("type") == "checkbox" and "checked" not in attributes:
                continue
            value = attributes.get("value")
            if control.tag == "select":
                value = control.css_first("option[selected]").attributes["value"]
            elif control.tag == "textarea":
                value = control.text()
            value = self.typed.get(attributes.get("id"), value or "")
            fields.append((attributes["name"], value.replace("\n", "\r\n")))
        return fields
