"""One turn with the model, with no tools."""

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Literal

from pydantic import Field
from sse_starlette import ServerSentEvent
from starlette.responses import Response

from capabilities.agent.arguments import LenientArguments, ModelArguments
from capabilities.agent.models.chat import ChatMessage, ModelError, ModelReply
from capabilities.agent.models.gateway import Retry
from capabilities.basics import Json
from capabilities.errors import Problem
from mcp_server.daemon.common import agent_of, event, event_stream, root_route
from mcp_server.errors import error_response
from mcp_server.rest.endpoints import ApiCall


class ChatTurn(LenientArguments):
    role: Literal["user", "assistant", "system"]
    content: str


class ChatRequest(ModelArguments):
    messages: list[ChatTurn] = Field(min_length=1)


async def _ask_model(call: ApiCall) -> AsyncGenerator[str | Retry | ModelReply, None]:
    chat, models = ChatRequest.parse(await call.json()), agent_of(call.request).models
    choice = models.choose(chat.provider, chat.model)
    if not any(each.role == "user" and each.content.strip() for each in chat.messages):
        raise Problem("invalid_request", "messages: at least one must be the user's, with some text.")
    return models.ask(choice, [ChatMessage(each.role, each.content) for each in chat.messages])


async def chat(call: ApiCall) -> Json | Response:
    """Answer `{messages: [{role, content}]}` with `{content}`, using no tools."""
    try:
        return {"content": "".join([part async for part in await _ask_model(call) if isinstance(part, str)])}
    except ModelError as error:
        if error.status != 429:
            raise
        wait = {"Retry-After": str(max(1, round(error.wait_seconds or 5)))}
        return error_response(Problem("rate_limited", error.message), wait, call.request.url.path)


async def chat_stream(call: ApiCall) -> Response:
    """Stream that answer, ending with the event `done` or `error`."""
    parts = await _ask_model(call)

    async def events() -> AsyncIterator[ServerSentEvent]:
        try:
            async with contextlib.aclosing(parts):
                async for part in parts:
                    if isinstance(part, str):
                        yield event(part)
        except Problem as problem:
            yield event(problem.message, "error")
        else:
            yield event("", "done")

    return event_stream(events())


ROUTES = [
    root_route("POST", "/chat", chat, read_key=True),
    root_route("POST", "/chat/stream", chat_stream, read_key=True),
]
