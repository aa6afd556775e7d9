"""A person at the console, and an OAuth client, both over bare HTTP."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
from selectolax.lexbor import LexborHTMLParser

from tests.support.servers import HTTP

CALLBACK = "http://127.0.0.1:9/callback"


class Visitor(httpx2.Client):
    def __init__(self, **options):
        super().__init__(trust_env=False, timeout=60, headers={"accept": "text/html"}, **options)

    def enter(self, server):
        """As the owner if this is the operator's token, and otherwise with the key's rights."""
        link = server.rest("POST", "/console/links").json()["url"]
        assert self.get(link, follow_redirects=True).status_code == 200
        return self

    def fields(self, url):
        """What the page's forms would send untouched."""
        page = LexborHTMLParser(self.get(url, follow_redirects=True).text)
        chosen = {each.parent.attrs["name"]: each.attrs["value"] for each in page.css("main option[selected]")}
        return {each.attrs["name"]: each.attrs.get("value") or "" for each in page.css("input[type=hidden]")} | chosen

    def press(self, url, action, **typed):
        return self.post(url, data=self.fields(url) | {"action": action} | typed, follow_redirects=True)

    def consent(self, url, action="allow", **typed):
        """What the application is sent back with."""
        asked = self.get(url)
        assert asked.status_code == 302, asked.text
        page = asked.headers["location"]
        answered = self.post(page, data=self.fields(page) | {"action": action} | typed)
        assert answered.status_code == 303, answered.text
        return dict(parse_qsl(urlsplit(answered.headers["location"]).query))


class Application:
    def __init__(self, server, path="/mcp", client_id=None, **metadata):
        self.server, self.resource, self.verifier = server, server.url + path, secrets.token_urlsafe(40)
        self.secret = {}
        if client_id is None:
            about = {"client_name": "Notes", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
            registered = HTTP.post(f"{server.url}/register", json=about | metadata)
            assert registered.status_code == 201, registered.text
            client_id = registered.json()["client_id"]
            self.secret = {name: value for name, value in registered.json().items() if name == "client_secret"}
        self.id = client_id

    def url(self, **changed):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")
        query = {
            "response_type": "code", "client_id": self.id, "redirect_uri": CALLBACK, "state": "s 1&",
            "code_challenge": challenge, "code_challenge_method": "S256", "resource": self.resource, **changed,
        }  # fmt: skip
        return f"{self.server.url}/authorize?{urlencode({k: v for k, v in query.items() if v is not None})}"

    def post(self, path, **form):
        return HTTP.post(self.server.url + path, data={"client_id": self.id, **self.secret, **form})

    def redeem(self, code, **changed):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": CALLBACK, "resource": self.resource}
        return self.post("/token", grant_type="authorization_code", **form | changed).json()

    def refresh(self, tokens, **more):
        return self.post("/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **more).json()

    def code(self, **changed):
        with Visitor() as person:
            return person.consent(self.url(**changed), key=self.server.key)["code"]

    def connect(self):
        return self.redeem(self.code())
