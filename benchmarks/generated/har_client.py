"""Sends requests to a site with a browser's headers and cookies, and keeps them as a HAR."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin

from benchmarks.generated.messages import Request, Response
from benchmarks.generated.site import Site

USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
BY_KIND = {
    "document": {
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Upgrade-Insecure-Requests": "1",
        "Sec-Fetch-Dest": "document",
        "Sec-Fetch-Mode": "navigate",
    },
    "script": {"Accept": "*/*", "Sec-Fetch-Dest": "script", "Sec-Fetch-Mode": "no-cors"},
    "fetch": {"Accept": "*/*", "Sec-Fetch-Dest": "empty", "Sec-Fetch-Mode": "cors"},
}


def _pairs(headers) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers]


class HarClient:
    def __init__(self, site: Site, origin: str):
        self.site, self.origin = site, origin
        self.page_url = ""
        self.cookies: dict[str, str] = {}
        self.entries: list[dict] = []
        self.clock = datetime.now(UTC) - timedelta(minutes=1)

    def har(self) -> dict:
        return {"log": {"version": "1.2", "creator": {"name": "generated", "version": "1"}, "entries": self.entries}}

    def wait(self, seconds: float) -> None:
        self.clock += timedelta(seconds=seconds)

    def navigate(self, target: str, method: str = "GET", body: str = "", headers: dict | None = None) -> Response:
        response = self.send("document", method, target, body, headers)
        if location := dict(response.headers).get("Location"):
            return self.navigate(location)
        self.page_url = urljoin(self.origin, target)
        return response

    def send(self, kind: str, method: str, target: str, body: str = "", headers: dict | None = None) -> Response:
        url = urljoin(self.origin, target)
        sent = {"Host": self.origin.removeprefix("http://"), "User-Agent": USER_AGENT, **BY_KIND[kind]}
        sent |= {"Accept-Language": "en-US,en;q=0.9", "Sec-Fetch-Site": "same-origin" if self.page_url else "none"}
        if self.page_url:
            sent["Referer"] = self.page_url
        if method != "GET":
            sent |= {"Origin": self.origin, "Content-Length": str(len(body.encode()))}
        if self.cookies:
            sent["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        sent |= headers or {}
        lowered = {name.lower(): value for name, value in sent.items()}
        response = self.site.respond(Request(method, url.removeprefix(self.origin), lowered, body.encode()))
        for header, value in response.headers:
            if header == "Set-Cookie":
                name, _, content = value.partition(";")[0].partition("=")
                self.cookies[name] = content
        request = {"method": method, "url": url, "httpVersion": "HTTP/1.1", "headers": _pairs(sent.items())}
        if body:
            request["postData"] = {"mimeType": sent["Content-Type"], "text": body}
        self._record(kind, request, response)
        return response

    def _record(self, kind: str, request: dict, response: Response) -> None:
        content = {"size": len(response.text.encode()), "mimeType": response.media_type, "text": response.text}
        self.entries.append(
            {
                "startedDateTime": self.clock.isoformat(timespec="milliseconds"),
                "time": 20,
                "_resourceType": kind,
                "request": request,
                "response": {
                    "status": response.status,
                    "headers": _pairs(response.all_headers),
                    "content": content,
                    "redirectURL": dict(response.headers).get("Location", ""),
                },
            }
        )
        self.wait(0.03)
