"""The name under which a capability is offered as a tool."""

import hashlib
import re

LONGEST = 50
_LONGEST_SITE = 20


def flat(name: str) -> str:
    """Some clients drop tools with a double underscore in their name."""
    return name.replace("__", "_")


def tool_name(site: str, operation: str, *, distinct: bool = False) -> str:
    """A name that had to be cut, or that must differ from a look-alike, ends in a hash of the whole."""
    host = "_".join(re.findall(r"[a-z0-9-]+", site)) or "site"
    name = f"my__{host}__{operation}"
    if len(name) <= LONGEST and not distinct:
        return name
    mark = hashlib.sha256(f"{site} {operation}".encode()).hexdigest()[:4]
    cut = f"my__{host[:_LONGEST_SITE].rstrip('_')}__{operation}"[: LONGEST - 5].rstrip("_")
    return f"{cut}_{mark}"
