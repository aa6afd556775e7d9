"""Note what a person does in a tab, as the actions that the browse tools would have recorded."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from patchright.async_api import Page

from capabilities import lexicon
from capabilities.basics import Json
from capabilities.browser.elements import ROLES
from capabilities.browser.locators import CAPTION, ROW_TEXT
from capabilities.browser.visible_html import VisibleHtml
from capabilities.recording.model import RecordedAction

_WORLD = "unbrowse"


def _script() -> str:
    """A call of the function in the script beside this file, with what it shares with this side."""
    function = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    roles, code_field = json.dumps(sorted(ROLES)), json.dumps(lexicon.alternatives("login_forms.code_field"))
    return f"({function})({{roles: {roles}, rowText: {ROW_TEXT}, captionOf: {CAPTION}, codeField: {code_field}}})"


@dataclass
class ActionsByHand:
    actions: list[RecordedAction]
    visible: VisibleHtml
    on_action: Callable[[Page], None] = lambda tab: None
    is_on: bool = True
    """The script cannot tell a person's input from an agent's."""
    hints: dict[float, str] = field(default_factory=dict)
    """By an action's time: the words beside its field, or the first cell of the row that it clicked in."""

    async def watch(self, tab: Page) -> None:
        devtools = await tab.context.new_cdp_session(tab)
        devtools.on("Runtime.bindingCalled", lambda event: self._note(tab, json.loads(event["payload"])))
        await devtools.send("Page.enable")
        await devtools.send("Runtime.enable")
        # Otherwise Chromium builds the whole tree anew for each role that is asked for, and a click takes seconds.
        await devtools.send("Accessibility.enable")
        await devtools.send("Runtime.addBinding", {"name": "report", "executionContextName": _WORLD})
        early = {"source": _script(), "worldName": _WORLD, "runImmediately": True}
        await devtools.send("Page.addScriptToEvaluateOnNewDocument", early)

    def _note(self, tab: Page, done: Json) -> None:
        if not self.is_on:
            return
        self.on_action(tab)
        if done["action"] == "typed":  # a field's keystrokes are one action, from the first on
            last = max(place for place, each in enumerate(self.actions) if each.action == "fill")
            self.actions[last] = replace(self.actions[last], value=done["value"])
            return
        if (before := done.pop("before")) is not None and done["action"] != "press" and not done.get("vault"):
            self.visible.note(done["action"], done["url"], before)
        self.hints[done["at"]] = done.pop("hint")
        self.actions.append(RecordedAction(**done))
