"""Notice the passwords that a person types, so that they can be masked and saved."""

from patchright.async_api import ElementHandle

from capabilities.browser.session_account import TypedPassword
from capabilities.web.urls import is_web_url

# A field stays a password's when the page has been told to show it. The set is in a world that the page cannot see.
_MARK = """(element) => {
  const known = (globalThis.passwordFields ??= new WeakSet());
  for (const field of element.getRootNode().querySelectorAll("input[type=password], input[autocomplete*=password]"))
    known.add(field);
  return known;
}"""
_READ = f"""(field) => {{
  const known = ({_MARK})(field);
  if (!known.has(field)) return null;
  const all = [...(field.form ?? field.getRootNode()).querySelectorAll("input")];
  const shown = all.filter((each) => each.checkVisibility()), before = shown.slice(0, shown.indexOf(field));
  const names = before.filter((each) => /text|email|tel/.test(each.type) && !known.has(each));
  const isRepeated = !!field.form && shown.filter((each) => known.has(each)).length > 1;
  const isSignUp = field.autocomplete === "new-password" || isRepeated;
  return [self.origin, field.value.toWellFormed(), names.at(-1)?.value.toWellFormed() ?? "", isSignUp];
}}"""


async def mark_password_fields(beside: ElementHandle) -> None:
    await beside.evaluate(f"(element) => void ({_MARK})(element)")


async def password_in(field: ElementHandle, typed_at: float) -> TypedPassword | None:
    origin, password, name, is_sign_up = await field.evaluate(_READ) or ("", "", "", False)
    if not password:
        return None
    return TypedPassword(origin if is_web_url(origin) else "", password, name, is_sign_up, typed_at)
