"""Put a secret into a field, and keep it from being taken out again."""

import re
from collections.abc import Collection, Sequence

from patchright.async_api import ElementHandle, Locator

from capabilities.errors import Problem

SAVE_ADVICE = "A person saves one with `unbrowse login {origin}`, or with POST /api/v1/accounts/connections."
# Checked and set in one go, inside the field's own frame. Keystrokes would go wherever the focus is by then,
# and the page around a frame can move it.
_FILL = """(element, [origins, value, isSecret]) => {
  const input = element.control ?? element;
  const fits = input.tagName === "INPUT" && (input.type === "password" || !isSecret);
  if (!fits || !origins.includes(self.origin)) return false;
  input.focus();
  input.value = value;
  input.dispatchEvent(new InputEvent("input", {bubbles: true, composed: true, inputType: "insertReplacementText"}));
  input.dispatchEvent(new KeyboardEvent("keyup", {bubbles: true, composed: true}));
  input.dispatchEvent(new Event("change", {bubbles: true}));
  return true;
}"""
_STATE = """(element) => {
  const input = element.control ?? element;
  return [input.type === "password", String(input.value ?? ""), self.origin];
}"""
_PASTE_KEYS = re.compile(r"(control|meta).*\+(key)?v$|shift.*\+(insert|numpad0)$|paste$", re.IGNORECASE)
_LEAVING_KEYS = ("Enter", "Tab", "Shift+Tab", "Escape")


async def fill_from_vault(fields: Sequence[ElementHandle], origins: Collection[str], name: str, value: str) -> None:
    """Set the fields, if their frame is of one of the origins. Several fields for a code take one digit each."""
    is_secret = name in ("password", "token")
    parts = value if name == "totp" and len(fields) > 1 else [value] * len(fields)
    for element, part in zip(fields, parts, strict=False):
        if not await element.evaluate(_FILL, [list(origins), part, is_secret]):
            kind = "a password field" if is_secret else "a text field"
            raise Problem("action_failed", f"The {name} goes only into {kind}, and that is not one.")


async def refuse_typing(element: Locator, key: str | None, secrets: Collection[str]) -> None:
    """Refuse to edit a secret, which would then no longer be recognised and masked. `key` is None for a fill."""
    is_password, value, origin = await element.evaluate(_STATE)
    edits_secret = key and any(secret in value for secret in secrets)
    if key not in _LEAVING_KEYS and (is_password or edits_secret):
        how = f'Use vault: "password" or the action autofill, which take the saved login. {SAVE_ADVICE}'
        raise Problem("login_required", f"A password is never typed by an agent. {how.format(origin=origin)}")


def refuse_pasting(key: str) -> None:
    """Refuse a key that pastes, since a page's own Copy button can put a secret on the clipboard."""
    if _PASTE_KEYS.search(key):
        raise Problem("action_failed", "Pasting is not offered. Use fill with the text as its value.")
