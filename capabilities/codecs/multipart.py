"""multipart/form-data."""

import secrets
from collections.abc import Iterable

from capabilities.codecs.tree import FileInput

_BETWEEN_QUOTES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "%5C"})


def as_multipart(fields: Iterable[tuple[str, str]]) -> tuple[str, bytes]:
    """The content type, and the body."""
    boundary, body = secrets.token_hex(16), b""
    for name, value in fields:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name.translate(_BETWEEN_QUOTES)}"'
        if isinstance(value, FileInput):
            head += f'; filename="{value.translate(_BETWEEN_QUOTES)}"\r\nContent-Type: {value.media_type}'
        body += (
            f"{head}\r\n\r\n".encode() + (value.content if isinstance(value, FileInput) else value.encode()) + b"\r\n"
        )
    return f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
