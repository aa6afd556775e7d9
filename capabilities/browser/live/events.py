"""What the console sends of a person's input. Places are in the page's own pixels."""

from typing import Annotated, Literal

from pydantic import Field

from capabilities.basics import Arguments

_Pixels = Annotated[float, Field(ge=-10_000, le=10_000)]
_MOST_EVENTS = 500


class PagePoint(Arguments):
    x: _Pixels
    y: _Pixels


class Mouse(PagePoint):
    type: Literal["move", "down", "up"]
    button: Literal["left", "right"] = "left"
    """The middle one would paste from a clipboard that all sessions share."""
    clicks: int = Field(default=1, ge=1, le=3)


class Wheel(PagePoint):
    type: Literal["wheel"]
    dx: _Pixels
    dy: _Pixels


class Key(Arguments):
    type: Literal["key"]
    key: str = Field(min_length=1, max_length=60)
    """One character, or a name such as `Shift+Tab`."""


class Text(Arguments):
    """Pasted, or composed on a phone's keyboard."""

    type: Literal["text"]
    text: str = Field(max_length=100_000)


class Resize(Arguments):
    type: Literal["resize"]
    width: int = Field(ge=280, le=1920)
    height: int = Field(ge=300, le=1200)


class Command(Arguments):
    """What a browser's own buttons and boxes do. A picture of the page shows none of those."""

    type: Literal["goto", "back", "reload", "tab", "accept", "dismiss", "choose", "upload", "autofill"]
    value: str = Field(default="", max_length=4000)


Event = Annotated[Mouse | Wheel | Key | Text | Resize | Command, Field(discriminator="type")]


class Events(Arguments):
    events: list[Event] = Field(max_length=_MOST_EVENTS)
