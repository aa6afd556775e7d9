"""The actions that a teacher can take, and how each is done to an element."""

import re
from typing import Annotated, Literal, Self

from patchright.async_api import Error, FilePayload, Locator, Page
from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from capabilities.basics import Arguments
from capabilities.codecs.tree import FileInput, as_text
from capabilities.errors import Problem
from capabilities.harness.values import NAME_PATTERN
from capabilities.web.text import excerpt, same
from vault.redaction import Redactor

_NEED_A_REF = ("click", "fill", "append", "prepend", "select", "check", "hover", "upload")
_NEED_A_VALUE = ("fill", "append", "prepend", "select", "goto", "upload")
_SCROLL_PIXELS = 900  # a little less than the viewport
_MOST_OPTIONS_LISTED, _MOST_RECORDED_OPTIONS = 40, 300
_OPENING_MS = 2000
_OPTIONS = "select => select.options && [...select.options].map(o => [o.label, o.value])"
_COVER = re.compile(r"^[^<\n]*+<(\w[\w-]*+)[^>\n]*+>([^<\n]*+).* intercepts pointer events", re.MULTILINE)
_LONGEST_CAUSE = 200
_MOST_STEPS = 30

ActionName = Literal[
    "click", "fill", "append", "prepend", "select", "check", "press", "wait", "autofill",
    "goto", "back", "hover", "scroll", "upload",
]  # fmt: skip
SnapshotKind = Literal["full", "changes", "none"]


class BrowserStep(Arguments):
    action: ActionName
    ref: str | None = Field(
        default=None, pattern=r"^@?[a-z0-9-]{1,30}$", description="An element's ref from a snapshot, such as e12."
    )
    role: str | None = Field(default=None, min_length=1, max_length=40)
    label: str | None = Field(default=None, max_length=1000)
    value: Annotated[
        str | None, BeforeValidator(lambda given: as_text(given) if isinstance(given, int | float) else given)
    ] = Field(
        default=None,
        description="fill: text. append, prepend: text to add to what the field holds. "
        "select: an option's label. goto: a URL. check: true or false. scroll: up or down. "
        "upload: the id of a file from unbrowse_file.",
    )
    name: str | None = Field(
        default=None,
        pattern=NAME_PATTERN,
        description="Names the value, or the clicked text, as an input.",
    )
    vault: Literal["username", "email", "password", "totp", "token"] | None = Field(
        default=None, description="fill: this part of the saved login, unseen by you."
    )
    key: str | None = Field(default=None, description="press: a key, such as Enter.")
    ms: int = Field(default=500, ge=0, le=30_000, description="wait: for how long.")

    @property
    def is_by_label(self) -> bool:
        return self.role is not None or self.label is not None

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.ref and self.is_by_label:
            raise ValueError("give `ref`, or `role` and `label`, but not both")
        if self.action in _NEED_A_REF and not (self.ref or self.is_by_label):
            raise ValueError(f"{self.action} needs `ref`, from a snapshot, or `role` and `label`")
        if self.vault and (self.action not in ("fill", "autofill") or self.value or self.name):
            raise ValueError("`vault` goes with the action fill, and takes the place of `value` and `name`")
        if self.action in _NEED_A_VALUE and self.value is None and not self.vault:
            raise ValueError(f"{self.action} needs `value`")
        if self.action == "press" and not (self.key or self.value):
            raise ValueError("press needs `key`, such as Enter")
        return self


# The tool's own arguments describe these fields, and every client pays for each word of its list.
_STEP_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "integer" if name == "ms" else "string"} for name in BrowserStep.model_fields},
    "required": ["action"],
}


class BrowserAction(BrowserStep):
    """One step, or several as `steps`."""

    session_id: str
    action: ActionName | None = None  # type: ignore[assignment]
    steps: list[Annotated[BrowserStep, WithJsonSchema(_STEP_SCHEMA)]] = Field(
        default_factory=list,
        max_length=_MOST_STEPS,
        description="Actions, done in order until one fails. In place of `ref`, `role` and `label` (an element's whole "
        "name) find it, also on a page that is yet to come.",
    )
    snapshot: SnapshotKind | None = Field(
        default=None, description="changes, the default with steps, leaves out what you have seen; its refs still work."
    )

    @property
    def snapshot_kind(self) -> SnapshotKind:
        return self.snapshot or ("changes" if self.steps else "full")

    @model_validator(mode="after")
    def _is_one_step_or_several(self) -> Self:
        beside = [
            name for name, field in BrowserStep.model_fields.items() if getattr(self, name) not in (None, field.default)
        ]
        if self.steps and beside:
            raise ValueError(f"with `steps`, `{beside[0]}` belongs inside a step")
        if not (self.steps or self.action):
            raise ValueError("give `steps`, or one `action`")
        return self


async def act_on(element: Locator, act: BrowserStep, redact: Redactor) -> None:
    match act.action:
        case "click":
            await element.click(no_wait_after=True)
        case "fill":
            await element.fill(act.value or "")
        case "append" | "prepend":
            await element.press("ControlOrMeta+End" if act.action == "append" else "ControlOrMeta+Home")
            await element.page.keyboard.insert_text(act.value or "")
        case "select":
            await _select(element, act.value or "", redact)
        case "check":
            await element.set_checked(act.value not in ("false", "0", "off", "no"))
        case "press":
            await element.press(act.key or act.value or "", no_wait_after=True)
        case "hover":
            await element.hover()
        case "scroll":
            await element.scroll_into_view_if_needed()


def action_problem(act: BrowserStep, error: Error, redact: Redactor) -> Problem:
    reasons = re.findall(r"intercepts pointer events|element is not \w+", error.message)
    if reasons:
        covers = _COVER.findall(redact(error.message))
        cover = " (<{}>{})".format(*covers[-1]) if covers else ""
        cause = reasons[-1].replace("intercepts pointer events", f"another element covers it{cover}")
    else:
        cause = redact(error.message).splitlines()[0]
    advice = "Take a new snapshot to see the page as it is."
    return Problem("action_failed", f"Could not {act.action}: {cause[:_LONGEST_CAUSE].rstrip('.')}. {advice}")


async def scroll_page(page: Page, direction: str | None) -> None:
    await page.mouse.wheel(0, -_SCROLL_PIXELS if direction == "up" else _SCROLL_PIXELS)


def file_payload(file: FileInput) -> FilePayload:
    return {"name": str(file), "mimeType": file.media_type, "buffer": file.content}


async def choose_file(element: Locator, file: FileInput) -> None:
    """Upload a file. The element is the field itself, or whatever opens the chooser."""
    payload = file_payload(file)
    if await element.evaluate("element => element.type === 'file'"):
        await element.set_input_files(payload)
        return
    async with element.page.expect_file_chooser() as opening:
        await element.click()
    await (await opening.value).set_files(payload)


async def options_of(element: Locator) -> dict[str, str]:
    """A short list's values by their labels, unless two labels are the same."""
    options = await element.evaluate(_OPTIONS) or []
    return dict(options) if len(dict(options)) == len(options) <= _MOST_RECORDED_OPTIONS else {}


async def _select_in_custom_list(element: Locator, wanted: str) -> None:
    """A script's own list opens on a click, and may stand anywhere in the page."""
    if await element.get_attribute("aria-expanded") != "true":
        await element.click()
    option = element.page.get_by_role("option", name=wanted, exact=True).first
    try:
        await option.wait_for(timeout=_OPENING_MS)
    except Error:
        advice = "It is open now, so click an entry in the next snapshot."
        raise Problem("action_failed", f"That list shows no option called {excerpt(wanted)}. {advice}") from None
    await option.click()


async def _select(element: Locator, wanted: str, redact: Redactor) -> None:
    options: list[list[str]] | None = await element.evaluate(_OPTIONS)
    if options is None:
        await _select_in_custom_list(element, wanted)
        return
    matches = (
        [index for index, (label, _) in enumerate(options) if label == wanted]
        or [index for index, (_, value) in enumerate(options) if value == wanted]
        or [index for index, (label, _) in enumerate(options) if same(label, wanted)]
    )
    if not matches:
        choices = ", ".join(excerpt(redact(label), 40) for label, _ in options[:_MOST_OPTIONS_LISTED])
        raise Problem("action_failed", f"No option is called {excerpt(wanted)}. The options are: {choices}.")
    await element.select_option(index=matches[0])
