"""Pass a request on after its body has been read."""

from starlette.types import Message, Receive


def replaying(body: bytes, receive: Receive) -> Receive:
    """Give the body once more, and then whatever else the client sends, such as its leaving."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again
