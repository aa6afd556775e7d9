"""A request that a browser has to make."""

from collections.abc import Callable
from dataclasses import dataclass, field

from vault.site_session import SiteSession

BUSY = r"(?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$"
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


@dataclass(frozen=True)
class Rendering:
    """With no moves, the browser sends the request as it is."""

    moves: tuple[ResolvedAction, ...] = ()
    permits: tuple[str, ...] = ()
    session: SiteSession = field(default_factory=SiteSession, repr=False)
    check_destination: Callable[[str], None] = lambda url: None
