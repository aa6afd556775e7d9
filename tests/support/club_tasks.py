"""Sign in to the club and teach its search, in the browser or as a HAR."""

import json
from urllib.parse import urljoin

import httpx2

from tests.support.club import PASSWORD
from tests.support.hars import entry, har
from tests.support.teacher import Teacher


def save_login(server, club, username="ada", password=PASSWORD, **more):
    login = {"origin": club.url, "username": username, "password": password, **more}
    saved = server.rest("POST", "/accounts/connections", json=login)
    assert saved.status_code == 201, saved.text
    return saved.json()["ref"]


def search(teacher):
    teacher.act("fill", "Title", value="Silent", name="title")
    teacher.act("click", "Find")
    finished = teacher.call("finish", title="Find loans")
    assert finished["capability"], finished
    return finished["capability"]


def teach_signed_in(server, club, **options):
    with Teacher(server, club.url, **options) as teacher:
        if "Member" not in [each["name"] for each in teacher.snapshot["elements"]]:
            teacher.act("click", "Use the union card" if club.provider else "Log in")
        teacher.act("autofill")
        teacher.snapshot = teacher.call("snapshot", role="button")
        teacher.act("click", "Log in")
        if club.second_factor:
            teacher.act(
                "fill", "Code", **({"vault": "totp"} if club.second_factor == "totp" else {"value": club.mailbox[-1]})
            )
            teacher.act("click", "Verify")
        return search(teacher)


def titles(run):
    assert run["status"] == "succeeded", run
    return [each["title"] for each in run["result"].get("items", run["result"].get("loans"))]


class Recorder:
    """A client that keeps a HAR, for tests that need no browser."""

    def __init__(self, club):
        self.club, self.entries = club, []
        self.http = httpx2.Client(trust_env=False)

    def send(self, path, method="GET", **content):
        response = self.http.request(method, urljoin(self.club.url, path), **content)
        request, is_json = response.request, "json" in response.headers.get("content-type", "")
        body = content.get("json") or request.read().decode() or None
        answer = response.json() if is_json else response.text
        made = entry(str(request.url), answer, method, body, response.status_code, dict(request.headers))
        made["response"]["headers"] = [{"name": n, "value": v} for n, v in response.headers.multi_items()]
        self.entries.append(made | {"_resourceType": "fetch" if "/api/" in path else "document"})
        return self.send(response.headers["location"]) if response.is_redirect else response

    def har(self, skip=0, stripped=False):
        entries = json.loads(json.dumps(self.entries[skip:]))
        for message in (each[part] for each in entries for part in ("request", "response") if stripped):
            message["headers"] = [
                h for h in message["headers"] if h["name"] not in ("cookie", "set-cookie", "authorization")
            ]
        return har(*entries)


def record(club, path=None):
    """The sign-in, and then one search."""
    recorder = Recorder(club)
    if club.style == "bearer":
        recorder.send("/")
        token = recorder.send("/api/login", "POST", json={"email": "ada", "password": PASSWORD}).json()["enter"]["pass"]
        recorder.send(path or "/api/loans?q=Silent", headers={"authorization": f"Bearer {token}"})
    elif club.style == "basic":
        recorder.send(path or "/loans?q=Silent", auth=("ada", PASSWORD))
    else:
        recorder.send("/login")
        page = recorder.send(
            "/login",
            "POST",
            data={"csrf": recorder.http.cookies["csrf"], "next": "/", "member": "ada", "word": PASSWORD},
        )
        if club.second_factor:
            ticket = page.text.partition('name="ticket" value="')[2].partition('"')[0]
            recorder.send("/code", "POST", data={"ticket": ticket, "otp": club.mailbox[-1], "trust": "on"})
        recorder.send(path or "/loans?q=Silent")
    return recorder


def learn(server, document, **lesson):
    answer = server.rest("POST", "/learn", json={"har": document, "inputs": {"title": "Silent"}, **lesson})
    assert answer.status_code == 201, answer.text
    return answer.json()
