"""A session's alerts, confirms and prompts. An open one freezes its page."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from patchright.async_api import Dialog

from capabilities.basics import Json
from capabilities.browser.actions import BrowserStep
from capabilities.errors import Problem
from capabilities.recording.model import DIALOG_ROLE, RecordedAction
from capabilities.web.text import excerpt

ACCEPT, DISMISS, REPLY = "dialog-accept", "dialog-dismiss", "dialog-text"
_LONGEST_LABEL = 200
Spawn = Callable[[Coroutine[Any, Any, Any]], "asyncio.Task[Any]"]


class Dialogs:
    def __init__(self, spawn: Spawn, notify: Callable[[str], None]) -> None:
        self.current: Dialog | None = None
        self._spawn, self._notify = spawn, notify
        self._reply: str | None = None
        self._opened = asyncio.Event()

    def on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "alert":
            self._notify(f"The page showed an alert: {excerpt(dialog.message, 10_000)}")
        if dialog.type in ("alert", "beforeunload") or self.current:
            self._spawn(dialog.dismiss() if dialog.type in ("confirm", "prompt") else dialog.accept())
        else:
            self.current = dialog
            self._opened.set()

    async def unless_one_opens(self, work: Coroutine[Any, Any, Any]) -> Any:
        """The work's result, or None if a dialog opens first. The work is then left waiting."""
        task, opened = self._spawn(work), self._spawn(self._opened.wait())
        await asyncio.wait([task, opened], return_when=asyncio.FIRST_COMPLETED)
        opened.cancel()
        return task.result() if task.done() else None

    async def answer(self, act: BrowserStep, ref: str) -> None:
        assert self.current is not None
        if (act.action, ref) == ("fill", REPLY):
            self._reply = act.value
        elif act.action == "click" and ref in (ACCEPT, DISMISS):
            dialog, reply = self.current, self._reply
            self.current = self._reply = None
            self._opened.clear()
            if ref == ACCEPT:
                await dialog.accept(dialog.default_value if reply is None else reply)
            else:
                await dialog.dismiss()
        else:
            raise Problem("action_failed", f"A dialog is open. Click {ACCEPT} or {DISMISS} first.")


def action_on_dialog(act: BrowserStep, ref: str) -> RecordedAction:
    label = {ACCEPT: "OK", DISMISS: "Cancel"}.get(ref, "")
    return RecordedAction(time.time() * 1000, act.action, DIALOG_ROLE, label, act.value or "", act.name or "")


def dialog_elements(kind: str, message: str) -> list[Json]:
    reply = [{"ref": REPLY, "role": "textbox", "name": message[:_LONGEST_LABEL]}] if kind == "prompt" else []
    return [
        *reply,
        {"ref": ACCEPT, "role": "button", "name": "OK"},
        {"ref": DISMISS, "role": "button", "name": "Cancel"},
    ]
