"""What a page shows, as plain HTML: no hidden parts, shadow trees unfolded, and fields with their values."""

import contextlib
import re

from patchright.async_api import Error, Page

from capabilities.recording.model import ENTERING, TYPING, html_response
from capabilities.web.messages import Response

# After typing, the answer may be in a box over the page. That box is then all that counts.
_READ = r"""([before, beforeAction]) => {
  const escape = (text) => String(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const kept = /^(id|class|role|href|name|type|for|rel|title|alt|colspan|method|open|aria-(label|current|modal))$/;
  const isShown = (element) => element.checkVisibility({visibilityProperty: true})
    || ["OPTION", "OPTGROUP"].includes(element.tagName) || getComputedStyle(element).display === "contents";
  const texts = [], plain = (text) => text.trim().replace(/\s+/g, " ");
  const mark = (text) => beforeAction === null || beforeAction.includes(plain(text)) ? "" : " data-new";
  const write = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return texts.push(node), escape(node.data);
    const tag = node.localName;
    if (!tag || /^(script|style|template|noscript)$/.test(tag) || !isShown(node)) return "";
    if (tag === "svg") {
      const labels = [...node.querySelectorAll("text, foreignObject")].filter(isShown).map((each) => each.textContent);
      const items = labels.filter((text) => text.trim()).map((text) => `<li${mark(text)}>${escape(text)}</li>`);
      return items.length ? `<ul class="drawing">${items.join("")}</ul>` : "";
    }
    if (tag === "iframe") return node.contentDocument?.body ? `<div>${inside(node.contentDocument.body)}</div>` : "";
    if (tag === "slot") return node.assignedNodes({flatten: true}).map(write).join("");
    const names = node.getAttributeNames().filter((name) => kept.test(name));
    let head = names.map((name) => ` ${name}="${escape(node.getAttribute(name))}"`).join("");
    if (tag === "input" && node.type !== "password") head += ` value="${escape(node.value)}"`;
    head += [...node.childNodes].some((each) => each.nodeType === Node.TEXT_NODE && mark(each.data)) ? " data-new" : "";
    head += node.checked === true ? " checked" : node.selected === true ? " selected" : "";
    if (/^(input|img|br|hr|col|wbr|source)$/.test(tag)) return `<${tag}${head}>`;
    return `<${tag}${head}>${tag === "textarea" ? escape(node.value) : inside(node)}</${tag}>`;
  };
  const inside = (node) => [...(node.shadowRoot ?? node).childNodes].map(write).join("");
  let body = document.body ? inside(document.body) : "";
  if (before !== null) {
    const main = document.querySelector("main, [role=main]");
    const fresh = texts.filter((node) => !before.includes(plain(node.data)));
    const frames = "nav, dialog, [role=dialog], [aria-modal=true], body > header, body > * > header";
    const apart = fresh.filter((node) => (main && !main.contains(node)) || node.parentElement?.closest(frames));
    const size = (nodes) => nodes.reduce((sum, node) => sum + node.length, 0);
    let box = [...document.querySelectorAll("dialog[open], [role=dialog], [aria-modal=true]")].filter(isShown).pop();
    box = box?.contains(document.activeElement) ? box : null;
    if (!box && size(apart) * 2 > size(fresh)) {
      box = apart[0].parentElement;
      while (box && ![...apart, document.activeElement].every((node) => box.contains(node))) box = box.parentElement;
    }
    if (box && box !== document.body && !box.contains(main))
      body = `<main>${inside(box).replace(/<(\/?)(nav|header)\b/g, "<$1div")}</main>`;
  }
  const head = `<title>${escape(document.title)}</title><base href="${escape(document.baseURI)}">`;
  return `<!doctype html>${head}<body>${body}`;
}"""
_TEXT = r"() => (document.body?.innerText ?? '').replace(/\s+/g, ' ')"


class VisibleHtml:
    """Reads pages, and marks the elements whose text came with the last action as data-new."""

    def __init__(self) -> None:
        self._before_typing = self._before_action = "", ""

    async def note_before(self, action: str, page: Page) -> None:
        if action in (*ENTERING, "click", "check"):
            with contextlib.suppress(Error):
                self.note(action, page.url, await page.evaluate(_TEXT))

    def note(self, action: str, url: str, text: str) -> None:
        self._before_action = _path_of(url), text
        if action in TYPING:
            self._before_typing = self._before_action

    async def read(self, page: Page, status: int = 200) -> Response:
        here = _path_of(page.url)
        earlier = [text if path == here else None for path, text in (self._before_typing, self._before_action)]
        return html_response(page.url, await page.evaluate(_READ, earlier), status)


def _path_of(url: str) -> str:
    return re.split("[?#]", url)[0]
