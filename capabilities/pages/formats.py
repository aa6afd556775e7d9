"""A page, or any other text, in the formats that a caller asks for."""

from collections.abc import Callable, Sequence
from html import escape

import html_to_markdown
from selectolax.lexbor import LexborNode

from capabilities.basics import Json
from capabilities.replay.session_secrets import SessionSecrets
from capabilities.web.messages import Response
from capabilities.web.page import HIDDEN, Page, label_of
from capabilities.web.plain_text import plain_text

_UNSEEN = ("head, script, style, template, noscript, svg, iframe, input[type=hidden]", HIDDEN)
_MARKDOWN = html_to_markdown.ConversionOptions(
    extract_metadata=False,
    compact_tables=True,
    bullets="-",
    preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
)


def read_text(response: Response, formats: Sequence[str], only_main: bool, secrets: SessionSecrets) -> Json:
    """Return `{title, content}`. What is no page, such as JSON, stays as the site wrote it."""
    if not response.is_page:
        text = secrets.shown(response.text)
        every = {"markdown": text, "text": text, "raw": text, "html": f"<pre>{escape(text)}</pre>", "links": []}
        return {"title": "", "content": {name: every[name] for name in formats}}
    page = response.page
    root = _part_to_read(page, only_main)
    writers: dict[str, Callable[[], object]] = {
        "markdown": lambda: _as_markdown(root),
        "html": lambda: root.inner_html or "",
        "text": lambda: plain_text(root),
        "links": lambda: list(_labels_by_address(page, root)),
        "raw": lambda: response.text,
    }
    read: Json = secrets.shown({"title": page.title, "content": {name: writers[name]() for name in formats}})
    return read


def links_of(response: Response, secrets: SessionSecrets) -> dict[str, str]:
    """Each address that the whole page links to, with what its links say. A closed menu's links count too."""
    root = response.page.document.body if response.is_page else None
    found = _labels_by_address(response.page, root) if root else {}
    return dict(secrets.shown(list(found.items())))


def _labels_by_address(page: Page, root: LexborNode) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for link in root.css("a[href]"):
        if url := page.address(link.attributes["href"]):
            labels.setdefault(url, []).append(label_of(link))
    return {url: " ".join(texts) for url, texts in labels.items()}


def _part_to_read(page: Page, only_main: bool) -> LexborNode:
    """A copy of it, with whole addresses, since it is read far from its page."""
    if only_main and page.text:
        root = Page(page.url, page.document).content
    else:
        document = page.without(_UNSEEN).document
        root = document.body or document.create_node("body")
    for link in root.css("a[href]"):
        reference = link.attributes["href"] or ""
        if url := page.address(reference):
            link.attrs["href"] = url + "".join(reference.partition("#")[1:])
        elif not reference.startswith(("mailto:", "tel:")):
            del link.attrs["href"]
    for image in root.css("img"):
        if url := page.address(image.attributes.get("src")):
            image.attrs["src"] = url
        else:
            image.replace_with(image.attributes.get("alt") or "")
    return root


def _as_markdown(root: LexborNode) -> str:
    converted = html_to_markdown.convert(root.html or "", _MARKDOWN)
    if any("depth" in str(warning.kind).lower() for warning in converted.warnings):
        return plain_text(root)  # the converter has dropped what is nested too deeply
    return (converted.content or "").strip()
