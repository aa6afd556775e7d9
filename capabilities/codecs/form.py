"""URL-encoded forms and query strings."""

from urllib.parse import unquote_plus


def unescape(text: str, codec: str | None) -> str:
    """Undo URL encoding. Escapes that are not UTF-8 are in the page's own charset."""
    try:
        return unquote_plus(text, errors="strict")
    except UnicodeDecodeError:
        return unquote_plus(text, codec or "utf-8")
