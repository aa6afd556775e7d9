"""An uploaded recording lies on the node that took it. The node that learns from it fetches a copy."""

from urllib.parse import unquote

import httpx2

from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.store.spool import Spool, SpooledFile

PATH = "/node/recordings"


def unreachable() -> Problem:
    return Problem("node_unreachable", "The node that holds this does not answer. Try again in a moment.")


class UploadedRecordings:
    def __init__(self, spool: Spool, node: ClusterNode) -> None:
        self.spool, self._node = spool, node
        node.on("recording_used", self._discard)

    async def find(self, workspace_id: str, file_id: str) -> SpooledFile | None:
        if (found := self.spool.find(workspace_id, file_id)) or not (peer := await self._node.holder_of(file_id)):
            return found
        query = {"workspace": workspace_id, "id": file_id}
        headers = {"x-node-token": peer.token}
        try:
            async with (
                httpx2.AsyncClient(trust_env=False, timeout=30) as http,
                http.stream("GET", peer.url + PATH, params=query, headers=headers) as response,
            ):
                if response.status_code == 404:
                    return None
                name = unquote(response.raise_for_status().headers["x-name"])
                return await self.spool.add(workspace_id, name, response.aiter_bytes())
        except httpx2.HTTPError:
            raise unreachable() from None

    async def use_up(self, file_id: str) -> None:
        """Delete a recording that has been learned from, on whichever node has it."""
        await self._discard(file_id)
        await self._node.signal("recording_used", file_id)

    async def _discard(self, file_id: str) -> None:
        self.spool.discard(file_id)
