import pytest
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from tests.support.servers import hosting


class FixedSite:
    """Answers each path with what the test has put there: a page's markup, a response, or a function of the request."""

    def __init__(self):
        self.url, self.pages, self.received = "", {}, []
        self.otherwise = Response("Nothing here", 404)

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        self.received.append(f"{request.method} {request.url.path}")
        found = self.pages.get(request.url.path, self.otherwise)
        if not isinstance(found, str | Response):
            found = await found(request)
        await (HTMLResponse(found) if isinstance(found, str) else found)(scope, receive, send)

    def put(self, path, content, media_type=None):
        self.pages[path] = Response(content, media_type=media_type) if media_type else content
        return self.url + path


@pytest.fixture
def site():
    site = FixedSite()
    with hosting(site) as port:
        site.url = f"http://127.0.0.1:{port}"
        yield site
