"""The wire formats that the server knows."""


def is_textual(media_type: str) -> bool:
    return media_type.startswith("text/") or any(kind in media_type for kind in ("json", "xml", "javascript"))
