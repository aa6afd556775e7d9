"""A recording as a caller sends it, and the limits on one."""

import re
from dataclasses import dataclass, field

from capabilities.errors import Problem

SAMPLE_RATE = 16_000
MOST_MINUTES = 10
EXTENSIONS = {
    "audio/webm": "webm",
    "audio/wav": "wav",
    "audio/mp4": "m4a",
    "audio/mpeg": "mp3",
    "audio/ogg": "ogg",
    "audio/flac": "flac",
    "audio/aac": "aac",
}
"""The media types that are taken."""
_OTHER_NAMES = {
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
    "audio/x-m4a": "audio/mp4",
    "audio/m4a": "audio/mp4",
    "audio/mp3": "audio/mpeg",
    "audio/x-flac": "audio/flac",
}


def language_code(tag: str) -> str:
    """Whisper knows languages without their regions."""
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9]{1,8})*", tag.strip().lower())):
        raise Problem("invalid_request", "language must be a code such as en or de. Leave it out to have it detected.")
    return found[1]


@dataclass(frozen=True)
class Audio:
    content: bytes = field(repr=False)
    media_type: str

    @classmethod
    def checked(cls, content: bytes, content_type: str) -> "Audio":
        media_type = content_type.partition(";")[0].strip().lower()
        media_type = _OTHER_NAMES.get(media_type, media_type)
        if not content:
            raise Problem("invalid_request", "The audio is empty. Send a recording, with its media type.")
        if media_type not in EXTENSIONS:
            raise Problem("unsupported_media_type", f"The audio's type must be one of {', '.join(EXTENSIONS)}.")
        return cls(content, media_type)
