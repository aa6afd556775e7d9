"""Files that were uploaded, or that a run downloaded. An input names one by its id, never by a path."""

import hashlib
import mimetypes
import re
from pathlib import PurePosixPath

from sqlalchemy import Connection, delete, insert, select, update

from capabilities.basics import Json, new_id, now_ms
from capabilities.codecs.tree import FileInput
from capabilities.errors import Problem
from capabilities.store.database import Database
from capabilities.store.spool import Spool
from capabilities.store.tables import files
from capabilities.web.text import excerpt

_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}", re.ASCII)
_CLIENT_DEFAULTS = ("application/x-www-form-urlencoded", "application/octet-stream")
_LONGEST_NAME = 255


def plain_name(given: str) -> str:
    name = PurePosixPath(given.replace("\\", "/")).name
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise Problem("invalid_request", "Give the file's name, as in /api/v1/files?name=report.pdf.")
    return name


class FileStore:
    def __init__(self, database: Database, spool: Spool) -> None:
        self.spool = spool
        self._database = database

    async def add(self, workspace_id: str, name: str, media_type: str, content: bytes, site: str | None) -> Json:
        """Store a file. `site` is where it was downloaded from, or the site of the key that uploaded it."""
        if media_type in _CLIENT_DEFAULTS or not _MEDIA_TYPE.fullmatch(media_type):
            media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        row = {"id": new_id("file"), "name": name, "media_type": media_type, "content": content, "used_at": now_ms()}
        await self._database.write(
            lambda db: db.execute(insert(files).values(workspace_id=workspace_id, site=site, **row))
        )
        digest = hashlib.sha256(content).hexdigest()
        return {"id": row["id"], "name": name, "mediaType": media_type, "size": len(content), "sha256": digest}

    async def use(self, workspace_id: str, file_id: str, only_site: str | None, code: str = "not_found") -> FileInput:
        """Load a file and mark it as used. It is kept for as long after its last use as a run is."""
        if self.spool.find(workspace_id, file_id):
            raise Problem(code, "That file is kept only to be learned from. Upload it again with purpose=input.")
        columns = {"workspace_id": workspace_id, "id": file_id} | ({"site": only_site} if only_site else {})
        query = select(files.c.name, files.c.media_type, files.c.content).filter_by(**columns)
        if not (row := await self._database.read(lambda connection: connection.execute(query).first())):
            advice = "Upload it with POST /api/v1/files?name=…, and give the id that comes back."
            raise Problem(code, f"No file has the id {excerpt(file_id, 60)}. {advice}")
        self._database.queue(lambda db: db.execute(update(files).filter_by(**columns).values(used_at=now_ms())))
        return FileInput(*row)

    async def prune(self, before: int) -> None:
        def change(connection: Connection) -> None:
            connection.execute(delete(files).where(files.c.used_at < before))

        await self._database.write(change)
