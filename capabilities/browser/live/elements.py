"""Find the element that a person points at or types in, in whichever frame it is."""

from patchright.async_api import ElementHandle, Frame, Page

_AT_POINT = """([x, y]) => {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}"""
_FOCUSED = """() => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}"""
_CONTENT_CORNER = """(frame) => {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  const left = frame.clientLeft + parseFloat(style.paddingLeft), top = frame.clientTop + parseFloat(style.paddingTop);
  return [box.x + left, box.y + top];
}"""


async def element_at(page: Page, x: float, y: float) -> tuple[ElementHandle | None, float, float]:
    """The element, and the point as its own frame counts it."""
    frame = page.main_frame
    while element := (await frame.evaluate_handle(_AT_POINT, [x, y])).as_element():
        if not (inner := await element.content_frame()):
            break
        left, top = await element.evaluate(_CONTENT_CORNER)
        frame, x, y = inner, x - left, y - top
    return element, x, y


async def focused_element(page: Page) -> ElementHandle | None:
    frame: Frame | None = page.main_frame
    element = None
    while frame and (element := (await frame.evaluate_handle(_FOCUSED)).as_element()):
        frame = await element.content_frame()
    return element
