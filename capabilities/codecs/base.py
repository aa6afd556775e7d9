"""What a codec must provide. Every method that reads raises ValueError for input that is not in its format."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from capabilities.codecs.body import RawBody

RAW_ZONE = "body"
"""Where an operation holds a request body in any format that has no key of its own. GraphQL, cursors, typed numbers and
a sign-in's fields are not looked for in it."""


@dataclass(frozen=True)
class Verdict:
    """What a body says of the request in place of HTTP: an error's status, or where to go instead."""

    status: int = 0
    location: str = ""


class Codec(ABC):
    """A wire format. Subclass this directly for one that is never sent, or that is not text."""

    name: str
    """What a harness calls it, in `format:` and `encode:`."""
    media_types: tuple[str, ...] = ()
    """The content types that announce it, the usual one first."""
    model: Literal["data", "page", "text", "binary"] = "data"
    """What `read` gives: a tree of mappings, lists and scalars, an HTML document, a string, or bytes."""
    is_for_responses = True
    is_flat = False
    """It holds names and values as an HTML form does, and nothing nested."""
    is_stream = False
    """Its list holds messages that came one by one, so a late one may say that the rest is missing."""
    omits_empty_lists = False
    resource_types: tuple[str, ...] = ()
    """A browser's labels for requests that load it other than by fetch, such as `eventsource`."""
    list_pattern: str | None = None
    """Matches the text of a body that is one list, in a format whose bodies can also be something else."""

    def handles(self, media_type: str) -> bool:
        return media_type in self.media_types

    def is_response(self, body: RawBody) -> bool:
        """Whether to try `read` on a response. Override it for a format that sites mislabel."""
        return self.handles(body.media_type)

    def is_expected_response(self, body: RawBody) -> bool:
        """The same, for an operation that names this format. One line of JSON lines looks like plain JSON."""
        return self.is_response(body)

    def verdict(self, body: RawBody) -> Verdict | None:
        """For a format that has errors or redirects of its own."""
        return None

    def envelope(self, body: RawBody) -> Any:
        """For a page that comes inside data: that data, which may hold an error, a token or a list's total."""
        return None

    def is_request(self, body: RawBody) -> bool:
        return False

    @abstractmethod
    def read(self, body: RawBody) -> Any: ...

    def read_request(self, body: RawBody) -> Any:
        return self.read(body)

    def escape(self, text: str) -> str:
        """Write text as it stands inside a value, so that a secret can be put into a finished body."""
        return text


class TextCodec(Codec):
    """A format that writes a tree as text. It can be a response, a request body, or a value inside another.

    Nothing checks that a codec keeps to these rules:

    - `decode` gives dicts, lists and scalars, in the same shape for every answer. What can repeat is a list even when
      there is one of it or none, or the checks refuse a search with one hit.
    - `encode(decode(text))` means the same to the site as `text`, since a request is rebuilt from its tree.
    - If the format escapes values, `escape` is overridden.
    """

    base64_prefix: str | None = None
    """How a value in this format begins in base64, if sites send it so."""
    is_binary = False
    """Its text stands for bytes, with those that are no UTF-8 as surrogates, so a harness can hold only its tree."""

    @abstractmethod
    def decode(self, text: str) -> Any: ...

    @abstractmethod
    def encode(self, data: Any) -> str: ...

    def is_value(self, text: str) -> bool:
        """Whether to try `decode` on a value in a query or a body, which has no content type to go by."""
        return False

    def is_request(self, body: RawBody) -> bool:
        return self.handles(body.media_type)

    def read(self, body: RawBody) -> Any:
        return self.decode(body.text)


class ZoneCodec(Codec):
    """A format that has a key of its own in a harness's operation."""

    zone: str

    @abstractmethod
    def write_request(self, data: Any, charset: str | None) -> tuple[str, bytes]:
        """Return the content type and the body."""
