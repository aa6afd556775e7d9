"""Media types and charsets."""

from email.message import Message
from functools import lru_cache

import webencodings


def python_charset(label: str | None) -> str | None:
    """The codec that a browser would use for a charset's name: it reads iso-8859-1 as windows-1252."""
    encoding = webencodings.lookup(label or "")
    return (
        str(encoding.codec_info.name) if encoding and encoding.name not in ("replacement", "x-user-defined") else None
    )


@lru_cache(maxsize=256)
def parse_content_type(header: str) -> tuple[str, str | None]:
    """The media type, and the charset's name if it is a real one."""
    message = Message()
    message["content-type"] = " ".join(header.split())
    charset = message.get_content_charset()
    return header.partition(";")[0].strip().lower(), charset if python_charset(charset) else None
