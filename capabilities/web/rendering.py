"""A request that a browser has to make."""

from collections.abc import Callable
from dataclasses import dataclass, field

from capabilities import lexicon
from vault.site_session import SiteSession

BUSY = f"(?im)^({lexicon.alternatives('markup.busy')})$"
"""A line in which a page says that its answer is yet to come."""


@dataclass(frozen=True)
class ResolvedAction:
    """A harness's action, with its inputs filled in."""

    action: str
    role: str = ""
    name: str = ""
    partly: bool = False
    within: str = ""
    nth: int = 0
    value: str = ""
    is_picked: bool = False
    """An input says which element is meant."""
    is_entered: bool = False
    """An input is its value."""
    reply: str | None = None
    """For a prompt that it opens."""


@dataclass(frozen=True)
class Rendering:
    """What a browser is to do for a request. With no moves, it sends the request as it is."""

    moves: tuple[ResolvedAction, ...] = ()
    permits: tuple[str, ...] = ()
    session: SiteSession = field(default_factory=SiteSession, repr=False)
    keep_storage: Callable[[SiteSession], None] = lambda session: None
    """Is given the session as the browser left it."""
    check_destination: Callable[[str], None] = lambda url: None
    note_blocked: Callable[[str], None] = lambda label: None
    """Is given the method and address of each request for data that was stopped because it may write."""
