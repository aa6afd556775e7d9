"""The one error that the core raises on purpose."""

from typing import Any

from pydantic import ValidationError


class Problem(Exception):
    """A stable code, and a message that says what happened and what to do next. It never holds a secret."""

    def __init__(self, code: str, message: str, details: Any = None) -> None:
        super().__init__(code, message, details)
        self.code, self.message, self.details = code, message, details

    def __str__(self) -> str:
        return self.message

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message} | ({"details": self.details} if self.details else {})


class ConnectionBroke(Problem):
    """The connection ended with no response. The request may or may not have arrived."""


class NeverSent(Problem):
    """No connection was made, so the site cannot have seen the request."""


class StaleRevision(Problem):
    """A run's row has changed since it was read."""

    def __init__(self, detail: str) -> None:
        super().__init__("stale_revision", f"The run has moved on, so nothing was changed. {detail}")


class StoreUnavailable(Problem):
    """The database or the disk has failed. A change that met this may or may not be stored."""

    @classmethod
    def because(cls, error: BaseException) -> "StoreUnavailable":
        # A connection's error would name the database's address to any caller.
        text = str(getattr(error, "strerror", None) or error).lower()
        is_disk = any(phrase in text for phrase in ("disk", "no space", "too large", "quota"))
        cause = "The server's disk is full, or failing." if is_disk else "The server's database does not answer."
        return cls("storage_unavailable", f"{cause} Try again later, and for a write with the same idempotency key.")


def overloaded(what: str) -> Problem:
    return Problem("overloaded", f"The server has too many {what}, so this was not begun. Try again in a moment.")


def only_reads(action: str = "change anything") -> Problem:
    advice = "The operator can change that with `unbrowse keys policy`."
    return Problem("forbidden", f"This key only reads, so it cannot {action}. {advice}")


def internal_error() -> Problem:
    return Problem("internal_error", "The server hit a fault of its own. Its log has the cause.")


def describe_invalid(error: ValidationError, prefix: str = "") -> str:
    """Name the first few wrong fields, without repeating their values."""
    faults = []
    for fault in error.errors(include_input=False)[:4]:
        path = prefix + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{path.lstrip('.')}: {message}" if path else message)
    return "; ".join(faults)
