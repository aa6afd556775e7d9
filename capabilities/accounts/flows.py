"""Each site's learned sign-in. A flow holds no secret, so it is not sealed."""

from sqlalchemy import Connection, delete, insert, select

from capabilities.basics import now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.harness.flow import Flow
from capabilities.store.tables import sign_ins


class FlowStore:
    def __init__(self, node: ClusterNode) -> None:
        self._node = node
        self._known: dict[str, dict[str, Flow]] = {}
        node.on("flows", self._forget)

    async def _forget(self, _: str) -> None:
        self._known = {}

    async def all(self, workspace_id: str) -> dict[str, Flow]:
        """By the site's origin."""
        if workspace_id not in (known := self._known):
            query = select(sign_ins.c.flow).filter_by(workspace_id=workspace_id)
            documents = await self._node.database.read(lambda connection: list(connection.scalars(query)))
            known.setdefault(workspace_id, {flow.origin: flow for flow in map(Flow.model_validate, documents)})
        return known[workspace_id]

    async def get(self, workspace_id: str, origin: str) -> Flow | None:
        return (await self.all(workspace_id)).get(origin)

    async def save(self, workspace_id: str, flow: Flow) -> None:
        which = {"workspace_id": workspace_id, "origin": flow.origin}

        def change(connection: Connection) -> None:
            connection.execute(delete(sign_ins).filter_by(**which))
            connection.execute(insert(sign_ins).values(flow=flow.to_document(), learned_at=now_ms(), **which))

        (await self.all(workspace_id))[flow.origin] = flow
        await self._node.write(change, "flows")
        (await self.all(workspace_id))[flow.origin] = flow  # they may have been read again meanwhile
