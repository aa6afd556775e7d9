"""A stand-in for GitHub: one repository with one pull request, its REST API, and its webhook."""

import asyncio
import base64
import contextlib
import difflib
import hashlib
import hmac
import json
import re
import threading
import uuid
from urllib.parse import urlencode

import jwt
from starlette.requests import Request
from starlette.responses import JSONResponse

from tests.support.servers import HTTP, hosting

SECRET, TOKEN, REPOSITORY = "It's a Secret to Everybody", "github_pat_test", "team/tools"
_LARGEST_PATCH = 20_000


class Link(str):
    """A symbolic link's target, in the place of a file's content."""


def refusal(status, message, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return JSONResponse({"message": message}, status, headers)


class GitHub:
    url = app_public_key = None

    def __init__(self):
        self.objects, self.released = {}, threading.Event()
        self.open({}, {})

    def settings(self, **more):
        return {"github_api_url": f"{self.url}/api/v3", "github_webhook_secret": SECRET, "github_token": TOKEN, **more}

    def open(self, old, new, renamed=None):
        """Open a pull request from a fork. The base branch has moved on since."""
        self.calls, self.reviews, self.faults = [], [], []
        self.old, self.new, self.renamed = old, new, renamed or {}
        self.merge_base, self.head, self.base = map(self._store, (old, new, {"later.yaml": "later"}))
        self.link_origin, self.most_tree_entries = self.url, 100_000
        self.released.clear()
        self.push()

    def push(self):
        """Make the next events news, though the commit is the same."""
        self.updated_at = str(uuid.uuid4())

    def fail(self, call, response, *, after_doing_it=False):
        """Answer the next call that matches with this. For None, hold it until `released`."""
        self.faults.append((call, response, after_doing_it))

    def event(self, action="opened", **more):
        fork = {"full_name": "stranger/tools", "url": f"{self.url}/elsewhere"}
        pull = {"number": 7, "url": fork["url"], "base": {"sha": self.base}, "head": {"sha": self.head, "repo": fork}}
        pull["updated_at"] = self.updated_at
        return {"action": action, "pull_request": pull, "repository": fork | {"full_name": REPOSITORY}, **more}

    def deliver(self, server, event=None, *, name="pull_request", as_form=False):
        body = json.dumps(event or self.event())
        body = (urlencode({"payload": body}) if as_form else body).encode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if as_form else "application/json",
            "X-GitHub-Event": name,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
        }
        return HTTP.post(f"{server.url}/webhook/github", content=body, headers=headers)

    def posts(self):
        return sum(bool(re.match(r"POST .*/reviews", each)) for each in self.calls)

    def _store(self, content):
        sha = hashlib.sha1(repr(content).encode()).hexdigest()
        self.objects[sha] = content
        return sha

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        self.calls.append(call := f"{request.method} {request.url.path}")
        body = await request.body()
        response = None
        if fault := next((each for each in self.faults if re.search(each[0], call)), None):
            self.faults.remove(fault)
            _, response, after_doing_it = fault
            if after_doing_it:
                self._answer(request, body)
                response = response or refusal(504, "Too late")
            while fault[1] is None and not self.released.is_set():
                await asyncio.sleep(0.02)
        await (response or self._answer(request, body))(scope, receive, send)

    def _answer(self, request, body):
        path, token = request.url.path, request.headers.get("authorization", "").removeprefix("Bearer ")
        if path == "/api/v3/app/installations/42/access_tokens" and request.method == "POST":
            claims = jwt.decode(token, self.app_public_key, ["RS256"], issuer="1234")
            assert claims["exp"] - claims["iat"] <= 600
            return JSONResponse({"token": TOKEN}, 201)
        if token != TOKEN:
            return refusal(401, "Bad credentials")
        path = path.removeprefix(f"/api/v3/repos/{REPOSITORY}/")
        found = self.objects.get(path.rpartition("/")[2])
        if path == f"compare/{self.base}...{self.head}":
            return JSONResponse({"base_commit": {"sha": self.base}, "merge_base_commit": {"sha": self.merge_base}})
        if path.startswith("git/trees/") and isinstance(found, dict):
            entries = list(self._tree(found, "recursive" in request.query_params))
            shown = entries[: self.most_tree_entries]
            return JSONResponse({"tree": shown, "truncated": shown != entries})
        if path.startswith("git/blobs/") and isinstance(found, str):
            return JSONResponse({"content": base64.encodebytes(found.encode()).decode(), "encoding": "base64"})
        if path == "pulls/7/files":
            return self._page(request, list(self._files())[:3000])
        if path == "pulls/7/reviews":
            return self._page(request, self.reviews) if request.method == "GET" else self._review(json.loads(body))
        if path.startswith("pulls/7/reviews/") and request.method == "PUT":
            review = self.reviews[int(path.rpartition("/")[2]) - 1]
            review["body"] = json.loads(body)["body"]
            return JSONResponse(review)
        return refusal(404, "Not Found")

    def _tree(self, files, is_recursive):
        for folder in sorted({path.partition("/")[0] for path in files if "/" in path}):
            inner = {path.partition("/")[2]: each for path, each in files.items() if path.startswith(f"{folder}/")}
            yield {"path": folder, "type": "tree", "mode": "040000", "sha": self._store(inner)}
        for path, content in files.items():
            if is_recursive or "/" not in path:
                mode = "120000" if isinstance(content, Link) else "100644"
                yield {"path": path, "type": "blob", "mode": mode, "sha": self._store(content), "size": len(content)}

    def _files(self):
        for path in sorted((self.old.keys() - self.renamed.values()) | self.new.keys()):
            old, new = self.old.get(self.renamed.get(path, path), ""), self.new.get(path, "")
            patch = "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])
            file = {"filename": path, "status": "modified" if old and new else "added" if new else "removed"}
            if path in self.renamed:
                file |= {"status": "renamed", "previous_filename": self.renamed[path]}
            if patch or path in self.renamed:
                yield file | ({"patch": patch} if 0 < len(patch) < _LARGEST_PATCH else {})

    def _page(self, request, items):
        size, page = min(int(request.query_params.get("per_page", 30)), 100), int(request.query_params.get("page", 1))
        url = f"{self.link_origin}/api/v3/repositories/1/pulls/7/{request.url.path.rpartition('/')[2]}?per_page={size}"
        links = f'<{url}&page=1>; rel="first"' + f', <{url}&page={page + 1}>; rel="next"' * (page * size < len(items))
        return JSONResponse(items[(page - 1) * size : page * size], headers={"Link": links})

    def _review(self, review):
        patches = {each["filename"]: each.get("patch", "") for each in self._files()}
        for comment in review.get("comments", ()):
            if comment["line"] not in _lines_in(patches.get(comment["path"], ""), comment["side"]):
                return refusal(422, "Line could not be resolved")
        if len(review["body"]) > 65_536 or review["commit_id"] != self.head:
            return refusal(422, "Unprocessable Entity")
        self.reviews.append(review | {"id": len(self.reviews) + 1})
        return JSONResponse(self.reviews[-1])


def _lines_in(patch, side):
    sign, number = "-" if side == "LEFT" else "+", 0
    for line in patch.splitlines():
        if line.startswith("@@"):
            number = int(re.search(rf"\{sign}(\d+)", line)[1])
        elif line[0] in (" ", sign):
            yield number
            number += 1


@contextlib.contextmanager
def open_github():
    github = GitHub()
    with hosting(github) as port:
        github.url = f"http://127.0.0.1:{port}"
        yield github
        github.released.set()
