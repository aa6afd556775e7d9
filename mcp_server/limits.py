"""How large a request's body may be."""

from collections.abc import Mapping

LARGEST_BODY = 1 << 20
LARGEST_MCP_BODY = 16 << 20
LARGEST_OAUTH_BODY = 16 << 10
LARGEST_AUDIO = 16 << 20
LARGEST_PACK = 8 << 20
LARGEST_MEMORY_EXPORT = 64 << 20
LARGEST_FILE = 32 << 20
LARGEST_ROOM = 1 << 20
LARGEST_ROOM_MESSAGE = LARGEST_ROOM + 1024  # a whole room, and its framing


def is_recording(query: Mapping[str, str]) -> bool:
    """Whether an upload is a recording, which may be larger, and is never stored in clear."""
    is_a_har = query.get("name", "").lower().endswith((".har", ".har.zip", ".har.gz"))
    return query.get("purpose", "recording" if is_a_har else "input") == "recording"
