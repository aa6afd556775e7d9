"""What a page shows at one moment, across its frames."""

import asyncio
import contextlib
import re
from dataclasses import dataclass, field

from patchright.async_api import Error, Frame, Page

from capabilities.basics import Json
from capabilities.browser.elements import read_elements
from capabilities.web.text import squeeze

MASK = "••••••"
_FRAME_SECONDS = 2
_READ_FRAME = """() => {
  const roots = [document];
  for (const root of roots)
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
  const blocks = [document.body, ...roots.slice(1).flatMap((root) => [...root.children])];
  return {
    text: blocks.filter((block) => block?.checkVisibility()).map((block) => block.innerText ?? "").join("\\n"),
    passwords: roots.flatMap((root) => [...root.querySelectorAll("input[type=password]")]).map((field) => field.value),
  };
}"""


@dataclass(frozen=True)
class View:
    url: str
    title: str = ""
    text: str = ""
    elements: list[Json] = field(default_factory=list)


async def _read_frame(frame: Frame) -> Json | None:
    with contextlib.suppress(Error, TimeoutError):
        read: Json = await asyncio.wait_for(frame.evaluate(_READ_FRAME), _FRAME_SECONDS)
        return read
    return None


async def look_at(page: Page) -> View:
    tree, title = await asyncio.gather(page.aria_snapshot(mode="ai"), page.title())
    frames = await asyncio.gather(*map(_read_frame, page.frames))
    # The tree shows a password field's value in clear. If a frame could not be asked, any value may be one.
    passwords = {squeeze(password) for frame in frames if frame for password in frame["passwords"]}
    elements = read_elements(tree)
    for element in elements:
        if element["role"] == "textbox" and "value" in element and (None in frames or element["value"] in passwords):
            element["value"] = MASK
        for password in filter(None, passwords):  # a name takes in the values of the fields inside its label
            element["name"] = re.sub(rf"(?<!\S){re.escape(password)}(?!\S)", MASK, element["name"])
    lines = (line.strip() for frame in frames if frame for line in frame["text"].splitlines())
    return View(page.url, title, "\n".join(filter(None, lines)), elements)
