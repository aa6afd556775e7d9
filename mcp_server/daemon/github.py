"""GitHub's webhook, which has a signature in place of a key."""

import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from capabilities.core import Core
from capabilities.errors import Problem
from mcp_server.settings import Settings

if TYPE_CHECKING:
    from capabilities.review.github.reviewer import PullRequestReviewer


@contextlib.asynccontextmanager
async def open_reviewer(core: Core, settings: Settings) -> AsyncIterator["PullRequestReviewer | None"]:
    """A server without the webhook's secret has no reviewer, and imports nothing of it."""
    if not settings.github_webhook_secret:
        yield None
        return
    from capabilities.review.github.client import GitHubOptions
    from capabilities.review.github.reviewer import PullRequestReviewer

    options = GitHubOptions(
        api_url=settings.github_api_url,
        webhook_secret=settings.github_webhook_secret,
        pack_folder=settings.github_pack_folder,
        token=settings.github_token,
        app_id=settings.github_app_id,
        app_key=settings.github_app_key_file.read_bytes() if settings.github_app_key_file else None,
        private_cas=settings.private_cas(),
    )
    reviewer = PullRequestReviewer(core.node, options)
    core.maintenance.also_prune.append(reviewer.store.prune)
    async with reviewer.running():
        yield reviewer


async def review_pull_request(request: Request) -> Response:
    """Review a pull request's changes to a pack. GitHub signs the call, which needs no key."""
    reviewer: PullRequestReviewer | None = request.app.state.reviewer
    if reviewer is None:
        raise Problem("forbidden", "This server reviews no pull requests. Set UNBROWSE_GITHUB_WEBHOOK_SECRET.")
    from capabilities.review.github.events import is_signed, pull_request_in

    body, headers = await request.body(), request.headers
    if not is_signed(reviewer.options.webhook_secret, body, headers.get("x-hub-signature-256", "")):
        message = (
            "X-Hub-Signature-256 is missing or wrong. The webhook's secret must be UNBROWSE_GITHUB_WEBHOOK_SECRET."
        )
        return JSONResponse({"error": message}, 401)
    if headers.get("x-github-event") != "pull_request" or not (pull := pull_request_in(body)):
        return JSONResponse({"status": "ignored"})
    delivery = await reviewer.receive(pull)
    if delivery.status == "failed":
        return JSONResponse({"error": delivery.summary}, 502)
    if delivery.status == "queued":
        return JSONResponse({"status": "queued", "summary": delivery.summary or "The review will follow."}, 202)
    return JSONResponse({"status": "reviewed", "findings": delivery.findings, "summary": delivery.summary})


ROUTES = [Route("/webhook/github", review_pull_request, methods=["POST"])]
