"""Keeps a run from waiting for a login or a code that has just been given, on any node.

An answer wakes the runs that are stored as waiting, and would miss one that is about to be. So both sides take one
lock. The answer is counted under it, and a run is stored as waiting under it only if the count has not moved.
"""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator

from capabilities.cluster.node import ANY, ClusterNode


class SignInAnswers:
    def __init__(self, node: ClusterNode) -> None:
        self._node = node
        self._counts: Counter[str] = Counter()
        node.on("sign_in_answered", self._add)

    def count(self, workspace_id: str) -> int:
        """The answers that this node has heard of. Under the lock, that is all of them."""
        return self._counts[workspace_id] + self._counts[ANY]

    @contextlib.asynccontextmanager
    async def lock(self, workspace_id: str) -> AsyncIterator[None]:
        async with self._node.lock(f"sign-in answers of {workspace_id}"):
            yield

    async def announce(self, workspace_id: str) -> None:
        """Count an answer. Any run that has missed it is stored as waiting when this returns."""
        async with self.lock(workspace_id):
            await self._node.announce("sign_in_answered", workspace_id)
            await self._add(workspace_id)

    async def _add(self, workspace_id: str) -> None:
        self._counts[workspace_id] += 1
