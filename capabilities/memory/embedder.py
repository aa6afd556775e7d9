"""Give memories their vectors, with the model that discovery uses. Until one has its vector, its words find it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Connection, bindparam, func, select, update

from capabilities.basics import cancel_all, now_ms
from capabilities.errors import Problem
from capabilities.registry.discovery.embedding import EmbeddingModel
from capabilities.registry.discovery.search import ToolSearch
from capabilities.store.database import Database
from capabilities.store.tables import memories

if TYPE_CHECKING:
    from capabilities.registry.discovery.embedding import Vectors

log = logging.getLogger(__name__)
_AT_ONCE = 32
_MODEL_RETRY_SECONDS = 30


def name_of(model: EmbeddingModel) -> str:
    """With the dimension, since a provider may put another model behind a name."""
    return f"{model.name} {model.dimension}"


class MemoryEmbedder:
    def __init__(self, database: Database, tool_search: ToolSearch) -> None:
        self._database = database
        self._tool_search = tool_search
        self._backlogs: dict[str, asyncio.Task[None]] = {}
        self._words_only_until = 0.0

    @property
    def has_model(self) -> bool:
        is_there = self._tool_search.chosen is not None or self._tool_search.has_own_model
        return is_there and time.monotonic() >= self._words_only_until

    async def aclose(self) -> None:
        await cancel_all(self._backlogs.values())

    async def model(self) -> EmbeddingModel | None:
        return self._tool_search.chosen or await self._tool_search.own_model() if self.has_model else None

    async def vector_of(self, text: str) -> "tuple[str, Vectors] | None":
        """The model's name and the text's vector, unless there is no model that works."""
        if not (model := await self.model()):
            return None
        try:
            return await asyncio.to_thread(lambda: (name_of(model), model([text])[0]))
        except Problem as problem:
            self._go_by_words(problem)
            return None

    async def catch_up(self, workspace_id: str) -> None:
        """Embed a few memories that lack a vector now, and any others in the background."""
        has_more = workspace_id not in self._backlogs and await self._embed_some(workspace_id)
        if has_more and workspace_id not in self._backlogs:  # another call may have begun that meanwhile
            self._backlogs[workspace_id] = asyncio.create_task(self._embed_all(workspace_id))

    async def _embed_all(self, workspace_id: str) -> None:
        try:
            while await self._embed_some(workspace_id):
                pass
        finally:
            del self._backlogs[workspace_id]

    async def _embed_some(self, workspace_id: str) -> bool:
        """Return whether there may be more."""
        if not (model := await self.model()):
            return False
        from capabilities.memory.vector_index import packed  # it imports the semantic extra

        try:
            name, lacking = await self._database.read(lambda db: _lacking(db, workspace_id, name_of(model)))
            if lacking:
                vectors = await asyncio.to_thread(model, list(lacking.values()))
                by_id = list(zip(lacking, map(packed, vectors), strict=True))
                await self._database.write(lambda db: save_vectors(db, workspace_id, name, by_id), workspace_id)
        except Problem as problem:
            self._go_by_words(problem)
            return False
        return len(lacking) >= _AT_ONCE

    def _go_by_words(self, problem: Problem) -> None:
        log.warning("Memory goes by words for %d s. %s", _MODEL_RETRY_SECONDS, problem.message)
        self._words_only_until = time.monotonic() + _MODEL_RETRY_SECONDS


def _lacking(connection: Connection, workspace_id: str, model: str) -> tuple[str, dict[str, str]]:
    texts = select(memories.c.id, memories.c.content).filter_by(workspace_id=workspace_id)
    texts = texts.order_by(memories.c.model).limit(_AT_ONCE)
    # Two ranges, since "not equal" would go through the whole index.
    rows = connection.execute(texts.where(memories.c.model < model)).all()
    rows = rows or connection.execute(texts.where(memories.c.model > model)).all()
    return model, {row.id: row.content for row in rows}


def save_vectors(connection: Connection, workspace_id: str, model: str, vectors: Sequence[tuple[str, bytes]]) -> None:
    """Number them in the order of their commits, by which each node finds those that are new to it."""
    last = select(func.max(memories.c.vector_seq)).filter_by(workspace_id=workspace_id, model=model)
    # The clock keeps the number of a deleted memory from being given again.
    first = max((connection.scalar(last) or 0) + 1, now_ms() * 1000)
    change = update(memories).filter_by(id=bindparam("embedded")).where(memories.c.model != model).values(model=model)
    numbered = enumerate(vectors, first)
    connection.execute(change, [{"embedded": id_, "vector": each, "vector_seq": seq} for seq, (id_, each) in numbered])
