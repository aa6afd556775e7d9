"""Uploaded recordings, until they are learned from. They hold passwords, so each has a key that only memory has."""

import asyncio
import secrets
import shutil
import time
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from capabilities.basics import node_local_id
from capabilities.errors import Problem, StoreUnavailable

_KEPT_SECONDS = 3600
_MOST_PER_WORKSPACE = 20


@dataclass(frozen=True)
class SpooledFile:
    name: str
    path: Path
    workspace_id: str
    key: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)
    at: float = field(default_factory=time.monotonic)

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @property
    def cipher(self) -> Cipher[modes.CTR]:
        return Cipher(algorithms.AES(self.key), modes.CTR(bytes(16)))  # the key is used once

    def read(self) -> bytes:
        try:
            return self.cipher.decryptor().update(self.path.read_bytes())
        except FileNotFoundError:
            raise Problem("invalid_request", "The upload was used or dropped meanwhile. Send it again.") from None


class Spool:
    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)  # their keys went with the last process
        folder.mkdir()
        self.folder = folder
        self._kept: dict[str, SpooledFile] = {}

    async def add(self, workspace_id: str, name: str, chunks: AsyncIterable[bytes]) -> SpooledFile:
        spooled = SpooledFile(name, self.folder / node_local_id("file"), workspace_id)
        encryptor = spooled.cipher.encryptor()
        try:
            with spooled.path.open("wb") as file:
                async for chunk in chunks:
                    await asyncio.to_thread(file.write, encryptor.update(chunk))
        except BaseException as error:
            spooled.path.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise StoreUnavailable.because(error) from None
            raise
        self._kept[spooled.id] = spooled
        of_the_workspace = [each for each in self._kept.values() if each.workspace_id == workspace_id]
        for oldest in of_the_workspace[:-_MOST_PER_WORKSPACE]:
            self.discard(oldest.id)
        return spooled

    def find(self, workspace_id: str, file_id: str) -> SpooledFile | None:
        found = self._kept.get(file_id)
        return found if found and found.workspace_id == workspace_id else None

    def discard(self, file_id: str) -> None:
        if spooled := self._kept.pop(file_id, None):
            spooled.path.unlink(missing_ok=True)

    def prune(self) -> None:
        for each in [each for each in self._kept.values() if each.at < time.monotonic() - _KEPT_SECONDS]:
            self.discard(each.id)
