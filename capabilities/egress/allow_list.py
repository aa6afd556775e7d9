"""The allow list as it stands: the hosts from the settings, and those that the operator has added since."""

import asyncio
from dataclasses import replace

from sqlalchemy import Connection, delete, insert, select

from capabilities.cluster.node import ClusterNode
from capabilities.egress.gate import Gate
from capabilities.egress.policy import HostRule
from capabilities.errors import Problem
from capabilities.store.tables import allowed_hosts


class AllowList:
    def __init__(self, node: ClusterNode, gate: Gate) -> None:
        self._node, self._database, self._gate = node, node.database, gate
        node.on("hosts", lambda _: self.load())
        self._configured = gate.policy
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        added = await self._database.read(lambda connection: list(connection.scalars(select(allowed_hosts))))
        allowed = self._configured.allowed | {HostRule.parse(entry) for entry in added}
        self._gate.enforce(replace(self._configured, allowed=allowed))

    def hosts(self) -> list[str]:
        return sorted(map(str, self._gate.policy.allowed))

    async def change(self, entry: str, *, allowed: bool) -> None:
        rule = HostRule.parse(entry)
        if not allowed and rule in self._configured.allowed:
            raise Problem("invalid_request", f"{rule} is in UNBROWSE_ALLOW_HOSTS. Take it out there, and restart.")
        if not allowed and rule not in self._gate.policy.allowed:
            raise Problem(
                "not_found", f"{rule} is not on the allow list, which has: {', '.join(self.hosts()) or 'nothing'}."
            )

        def change(connection: Connection) -> None:
            connection.execute(delete(allowed_hosts).filter_by(rule=str(rule)))
            if allowed:
                connection.execute(insert(allowed_hosts).values(rule=str(rule)))

        async with self._lock:
            await self._node.write(change, "hosts")
            await self.load()
