"""Anthropic's Messages format."""

import json
from collections.abc import AsyncGenerator, Sequence
from itertools import groupby
from typing import Any

import anthropic
import httpx2

from capabilities.agent.models.chat import ChatMessage, FunctionDefinition, ModelReply, ToolCall
from capabilities.agent.models.providers import CONNECT_SECONDS, SILENCE_SECONDS, ModelProvider
from capabilities.basics import Json

_MOST_REPLY_TOKENS = 8192


def _blocks(message: ChatMessage) -> list[Json]:
    if message.role == "tool":
        result = {"tool_use_id": message.answers, "content": message.content, "is_error": message.is_error}
        return [{"type": "tool_result", **result}]
    text: list[Json] = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return text + [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.parsed or {}} for c in message.calls]


def _turns(messages: Sequence[ChatMessage]) -> Any:
    """Group the messages into turns.

    The API refuses an empty one, and wants all results of a turn's calls in the next.
    """
    spoken = [each for each in messages if each.role != "system" and _blocks(each)]
    return [
        {"role": role, "content": [block for each in turn for block in _blocks(each)]}
        for role, turn in groupby(spoken, lambda each: "assistant" if each.role == "assistant" else "user")
    ]


class AnthropicClient:
    def __init__(self, provider: ModelProvider) -> None:
        self._provider = provider
        self._client = anthropic.AsyncAnthropic(
            base_url=provider.url,
            api_key=provider.key or "none",
            timeout=httpx2.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(trust_env=not provider.is_local),
        )

    async def ask(
        self, model: str, messages: Sequence[ChatMessage], functions: Sequence[FunctionDefinition]
    ) -> AsyncGenerator[str | ModelReply, None]:
        tools: Any = [{"name": f.name, "description": f.description, "input_schema": f.schema} for f in functions]
        system = "\n\n".join(each.content for each in messages if each.role == "system")
        try:
            async with self._client.messages.stream(
                model=model,
                max_tokens=_MOST_REPLY_TOKENS,
                system=system or anthropic.omit,
                messages=_turns(messages),
                tools=tools or anthropic.omit,
            ) as stream:
                async for piece in stream.text_stream:
                    yield piece
                reply = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            if error.status_code < 400:  # an error event within the stream
                raise self._provider.stream_error(error.body) from None
            wait = error.response.headers.get("retry-after", "")
            raise self._provider.status_error(error.status_code, error.body, wait) from None
        except anthropic.APIConnectionError:
            raise self._provider.connection_error() from None
        except httpx2.HTTPError:
            raise self._provider.stream_error() from None
        except (
            anthropic.AnthropicError,
            AssertionError,
            AttributeError,
            LookupError,
            RuntimeError,
            TypeError,
            ValueError,
        ):  # how the SDK meets a bad stream
            raise self._provider.stream_error("it is not in Anthropic's format") from None
        if reply.stop_reason is None:
            raise self._provider.stream_error()
        text = "".join(block.text for block in reply.content if block.type == "text")
        calls = tuple(ToolCall(b.id, b.name, json.dumps(b.input)) for b in reply.content if b.type == "tool_use")
        is_cut = reply.stop_reason not in ("end_turn", "tool_use", "stop_sequence")
        used = reply.usage
        counts = used.input_tokens, used.output_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens
        yield ModelReply(ChatMessage("assistant", text, calls), sum(filter(None, counts)), is_cut)

    async def close(self) -> None:
        await self._client.close()
