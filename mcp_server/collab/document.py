"""A room's Yjs document.

A tool's has the text `harness`, and the map `draft`. There, `saved` is the revision that the text is based on, and `id`
tells documents with a common history, which can be merged, from others. Whoever saves the text sets `saved`, so it
reaches each peer after the edits that went into it. Whoever discards the changes puts their name in the map
`discarded`, as `by`.
"""

import secrets
from typing import Any

from pycrdt import Doc, Map, Text

from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.collab.messages import check_state_vector, check_update
from mcp_server.limits import LARGEST_ROOM

_EMPTY_UPDATE = b"\0\0"


def first_update(saved: Json) -> bytes:
    """The update that fills a new room with a tool's harness."""
    draft = Map({"id": secrets.token_hex(8), "saved": saved})
    return Doc({"harness": Text(saved["text"]), "draft": draft}).get_update()


class SharedDocument:
    def __init__(self) -> None:
        self._restore([])

    def _restore(self, updates: list[bytes]) -> None:
        self._doc: Doc[Any] = Doc()
        self._harness, self._draft = self._doc.get("harness", type=Text), self._doc.get("draft", type=Map)
        for update in updates:
            self._doc.apply_update(update)
        self._updates, self._size = updates, sum(map(len, updates))
        changes: list[bytes] = []
        self._doc.observe(lambda event: changes.append(event.update))
        self._changes = changes

    def apply(self, update: bytes) -> list[bytes]:
        """Return what it changed, as updates for the peers. One that is refused leaves no trace."""
        if update == _EMPTY_UPDATE:
            return []
        check_update(update)
        try:
            self._doc.apply_update(update)
            changes = self._changes.copy()
            self._changes.clear()
            self._keep(update)
        except BaseException as error:  # a panic in pycrdt is no Exception
            self._restore(self._updates)
            if isinstance(error, Problem):
                raise
            raise ValueError("it does not fit the document") from None
        return changes

    def _keep(self, update: bytes) -> None:
        if self._size + len(update) <= LARGEST_ROOM:
            self._updates.append(update)
            self._size += len(update)
        elif len(whole := self._doc.get_update()) <= LARGEST_ROOM:  # without the text that has been deleted
            self._restore([whole])
        else:
            raise Problem("too_large", f"A room holds {LARGEST_ROOM >> 20} MiB at most.")

    def state_vector(self) -> bytes:
        return self._doc.get_state()

    def update_since(self, state_vector: bytes) -> bytes:
        check_state_vector(state_vector)
        try:
            return self._doc.get_update(state_vector)
        except BaseException:
            raise ValueError("it does not fit the document") from None

    @property
    def draft_id(self) -> str:
        found = self._draft.get("id")
        return found if isinstance(found, str) else ""

    @property
    def saved(self) -> Json:
        found = self._draft.get("saved")
        return found if isinstance(found, dict) else {}

    @property
    def is_edited(self) -> bool:
        return str(self._harness) != self.saved.get("text")
