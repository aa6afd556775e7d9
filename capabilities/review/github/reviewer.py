"""Take each delivery to one posted review.

- One node works on a delivery at a time, and notes each POST in its row before that leaves.
- A review begins with a marker that only the webhook's secret can make, and GitHub's reviews are searched for it before
  each POST. That also holds after a restore, when the row knows less than GitHub does.
- A POST that got no answer may still be on its way, so the next one waits until that cannot be.
"""

import asyncio
import contextlib
import hmac
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from capabilities.basics import Json, cancel_all, digest_of, now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.pages.isolation import IsolatedWork
from capabilities.review.findings import PackReview, ReviewFinding
from capabilities.review.github.client import GitHubClient, GitHubError, GitHubOptions, open_client
from capabilities.review.github.commits import PackReader
from capabilities.review.github.deliveries import DeliveryStore, ReviewDelivery
from capabilities.review.github.events import PullRequest
from capabilities.review.github.markdown import in_repository, review_request
from capabilities.review.listings import ChangedFiles
from capabilities.review.packs import review_as_json
from capabilities.runs.periodic import repeat, run_logged

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 7  # GitHub gives a webhook ten
_POLL_SECONDS = 5
_RETRY_SECONDS = (1, 10, 60, 120, 600, 1800, 3600)
_IN_DOUBT_MS = 120_000  # GitHub ends a request after ten seconds
_AT_ONCE = 4


class PullRequestReviewer:
    def __init__(self, node: ClusterNode, options: GitHubOptions) -> None:
        self.options = options
        self.store = DeliveryStore(node.database)
        self._node = node
        self._isolated = IsolatedWork()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._tasks: dict[str, asyncio.Task[object]] = {}
        self._limited_until: dict[int | None, float] = {}
        """By installation. A rate limit holds for every delivery that uses its token."""

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        polling = asyncio.create_task(repeat(self._start_those_due, _POLL_SECONDS))
        try:
            yield
        finally:
            await cancel_all([polling, *self._tasks.values()])

    async def receive(self, pull: PullRequest) -> ReviewDelivery:
        """Return the delivery as it stands when its review is posted, or when GitHub must have its answer."""
        # Not by GitHub's id for it, since each webhook that is sent the same event has its own.
        delivery_id = digest_of(pull.repository, pull.number, pull.base, pull.head, pull.updated_at)
        if pull.action == "reopened":  # it has a new commit only if one was pushed while it was closed
            delivery_id = await self.store.latest_id_for(pull) or delivery_id
        await self.store.receive(delivery_id, pull)
        await asyncio.wait([self._start(delivery_id)], timeout=_ANSWER_SECONDS)
        return await self.store.get(delivery_id)

    async def _start_those_due(self) -> None:
        for delivery_id in await self.store.due_ids():
            self._start(delivery_id)

    def _start(self, delivery_id: str) -> asyncio.Task[object]:
        if delivery_id not in self._tasks:
            task = self._tasks[delivery_id] = asyncio.create_task(run_logged(partial(self._advance, delivery_id)))
            task.add_done_callback(lambda _: self._tasks.pop(delivery_id))
        return self._tasks[delivery_id]

    async def _advance(self, delivery_id: str) -> None:
        """Try until the delivery ends, or must wait for longer than the next poll."""
        async with self._node.lock(f"review {delivery_id}"):
            while (delivery := await self.store.get(delivery_id)).status == "queued":
                if (wait := (delivery.due_at - now_ms()) / 1000) > _POLL_SECONDS:
                    return
                await asyncio.sleep(wait)
                try:
                    async with self._slots:
                        await self._attempt(delivery)
                except GitHubError as error:
                    await self._put_off(delivery, error)
                except Problem:  # the database is away, and the next poll comes back to the row
                    raise
                except Exception:
                    log.exception("a pull request could not be reviewed")
                    await self._put_off(delivery, GitHubError("The review met a fault. The log has the cause."))

    async def _put_off(self, delivery: ReviewDelivery, error: GitHubError) -> None:
        pull = delivery.pull
        if error.wait_seconds:
            self._limited_until[pull.installation_id] = time.time() + error.wait_seconds
        if error.may_pass and delivery.attempts < len(_RETRY_SECONDS):
            seconds = max(error.wait_seconds, _RETRY_SECONDS[delivery.attempts])
            values: Json = {"attempts": delivery.attempts + 1, "due_at": now_ms() + int(seconds * 1000)}
            summary = f"{error.message} It will be tried again in {seconds:.0f} s."
        else:
            values, summary = {"status": "failed"}, f"{error.message} Redeliver the webhook to try again."
        log.warning("A pull request has no review yet. %s", summary, extra={"pull": f"{pull.repository}#{pull.number}"})
        await self.store.change(delivery.id, summary=summary, **values)

    async def _attempt(self, delivery: ReviewDelivery) -> None:
        pull = delivery.pull
        if (wait := self._limited_until.get(pull.installation_id, 0) - time.time()) > 0:
            await self._wait(delivery, int(wait * 1000) + 1, "GitHub's rate limit is reached.")
            return
        async with open_client(self.options, pull.installation_id) as client:
            review = await self._review(client, pull)
            files = await _diff(client, pull)
            review = in_repository(review, self.options.pack_folder, files)
            if posted := await self._posted(client, delivery):
                if delivery.sent_at:
                    await self._complete(client, delivery, review, posted)
            elif delivery.sent_at and (wait := delivery.sent_at + _IN_DOUBT_MS - now_ms()) > 0:
                await self._wait(delivery, int(wait), "GitHub has not said whether it took the review.")
                return
            elif await self.store.claim_post(delivery):
                await self._post(client, delivery, review, files)
            else:
                return
        await self.store.change(delivery.id, status="reviewed", findings=len(review.findings), summary=review.summary)

    async def _wait(self, delivery: ReviewDelivery, ms: int, cause: str) -> None:
        await self.store.change(delivery.id, due_at=now_ms() + ms, summary=f"{cause} It will be tried again.")

    async def _review(self, client: GitHubClient, pull: PullRequest) -> PackReview:
        change = await PackReader(client, pull, self.options.pack_folder).change()
        too_large = "Not reviewed. The changed files take too long to read here, so use `unbrowse review`"
        attempts = [change]
        if rest := change.unchanged.sources:  # a large pack must not cost a small change its review
            unread = change.unchanged.unread | dict.fromkeys(rest, too_large)
            attempts.append(replace(change, unchanged=ChangedFiles(unread=unread)))
        for each in attempts:
            with contextlib.suppress(Problem):
                return PackReview.model_validate(await self._isolated.always(review_as_json, each, too_large=too_large))
        finding = ReviewFinding(kind="unread", file=".", message=too_large)
        return PackReview(findings=[finding], left_out=change.left_out)

    async def _posted(self, client: GitHubClient, delivery: ReviewDelivery) -> Json | None:
        reviews, marker = await client.all_pages(f"{delivery.pull.path}/reviews"), self._marker(delivery)
        return next((each for each in reviews if (each.get("body") or "").startswith(marker)), None)

    async def _post(
        self, client: GitHubClient, delivery: ReviewDelivery, review: PackReview, files: list[Json]
    ) -> None:
        request = review_request(review, files, self._marker(delivery)) | {"commit_id": delivery.pull.head}
        try:
            await client.post(f"{delivery.pull.path}/reviews", request)
        except GitHubError as error:
            # A later push may have changed which lines the diff has.
            if error.status != 422 or not request["comments"]:
                if not error.may_have_arrived:
                    await self.store.change(delivery.id, sent_at=None)
                raise
            if posted := await self._posted(client, delivery):
                await self._complete(client, delivery, review, posted)
            else:
                await self._post(client, delivery, review, [])

    async def _complete(self, client: GitHubClient, delivery: ReviewDelivery, review: PackReview, posted: Json) -> None:
        """List every finding in the body of a review whose POST failed. GitHub may keep one and drop its comments."""
        body = review_request(review, [], self._marker(delivery))["body"]
        if body != posted["body"]:
            await client.put(f"{delivery.pull.path}/reviews/{int(posted['id'])}", {"body": body})

    def _marker(self, delivery: ReviewDelivery) -> str:
        code = hmac.new(self.options.webhook_secret.encode(), f"review {delivery.id}".encode(), "sha256").hexdigest()
        return f"<!-- unbrowse review {code[:32]} -->"


async def _diff(client: GitHubClient, pull: PullRequest) -> list[Json]:
    try:
        return await client.all_pages(f"{pull.path}/files")
    except GitHubError as error:
        if error.status != 422:
            raise
        return []  # GitHub cannot make the diff, which only says where comments may go
