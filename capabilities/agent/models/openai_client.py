"""OpenAI's format, which xAI, Ollama and llama.cpp speak too."""

import contextlib
import json
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any

import httpx2
import openai
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from capabilities.agent.models.chat import ChatMessage, FunctionDefinition, ModelReply, ToolCall
from capabilities.agent.models.providers import CONNECT_SECONDS, SILENCE_SECONDS, ModelProvider
from capabilities.basics import Json, new_id

_EMBEDDING_SECONDS = 30
_EMBEDDED_AT_ONCE = 64


def _options(provider: ModelProvider, seconds: float) -> Json:
    timeout = httpx2.Timeout(seconds, connect=CONNECT_SECONDS)
    return {"base_url": provider.url, "api_key": provider.key or "none", "timeout": timeout, "max_retries": 0}


@contextlib.contextmanager
def _as_model_error(provider: ModelProvider) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise provider.status_error(
            error.status_code, error.body, error.response.headers.get("retry-after", "")
        ) from None
    except openai.APIConnectionError:
        raise provider.connection_error() from None
    except openai.APIError as error:
        raise provider.stream_error(error.body or error.message) from None
    except httpx2.HTTPError:
        raise provider.stream_error() from None
    except (ValueError, AttributeError, TypeError):  # the SDK does not check what it parses
        raise provider.stream_error("it is not in OpenAI's format") from None


def _to_openai(message: ChatMessage) -> Any:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.parsed or {})}}
        for call in message.calls
    ]
    sent: Json = {"role": message.role, "content": message.content}
    if calls:
        sent["tool_calls"] = calls
    elif message.answers:
        sent["tool_call_id"] = message.answers
    return sent


def _add_call_delta(calls: defaultdict[int, dict[str, str]], delta: ChoiceDeltaToolCall) -> None:
    # Some servers give every call the index 0, and tell them apart by their ids.
    if delta.id and calls[delta.index]["id"] not in ("", delta.id):
        calls[-len(calls)] = calls.pop(delta.index)
    call = calls[delta.index]
    call["id"] = delta.id or call["id"]
    if delta.function:
        call["name"] = delta.function.name or call["name"]
        call["arguments"] += delta.function.arguments or ""


class OpenAiClient:
    def __init__(self, provider: ModelProvider) -> None:
        http = openai.DefaultAsyncHttpxClient(trust_env=not provider.is_local)
        self._provider = provider
        self._client = openai.AsyncOpenAI(http_client=http, **_options(provider, SILENCE_SECONDS))

    async def ask(
        self, model: str, messages: Sequence[ChatMessage], functions: Sequence[FunctionDefinition]
    ) -> AsyncGenerator[str | ModelReply, None]:
        tools: Any = [
            {"type": "function", "function": {"name": f.name, "description": f.description, "parameters": f.schema}}
            for f in functions
        ]
        text, tokens, finish_reason = "", 0, None
        parts: defaultdict[int, dict[str, str]] = defaultdict(lambda: {"id": "", "name": "", "arguments": ""})
        with _as_model_error(self._provider):
            async with await self._client.chat.completions.create(
                model=model,
                messages=list(map(_to_openai, messages)),
                tools=tools or openai.omit,
                stream=True,
                stream_options={"include_usage": True},
            ) as stream:
                async for chunk in stream:
                    if chunk.usage and chunk.usage.total_tokens:
                        tokens = chunk.usage.total_tokens
                    for choice in chunk.choices or ():
                        finish_reason = choice.finish_reason or finish_reason
                        if piece := choice.delta.content or choice.delta.refusal:
                            text += piece
                            yield piece
                        for call in choice.delta.tool_calls or ():
                            _add_call_delta(parts, call)
        if finish_reason is None:
            raise self._provider.stream_error()
        calls = tuple(ToolCall(**part | {"id": part["id"] or new_id("call")}) for part in parts.values())
        yield ModelReply(ChatMessage("assistant", text, calls), tokens, finish_reason in ("length", "content_filter"))

    async def close(self) -> None:
        await self._client.close()


class OpenAiEmbeddings:
    """A blocking client for embeddings, since discovery ranks in a thread."""

    def __init__(self, provider: ModelProvider) -> None:
        http = openai.DefaultHttpxClient(trust_env=not provider.is_local)
        self._provider = provider
        self._client = openai.OpenAI(http_client=http, **_options(provider, _EMBEDDING_SECONDS))

    def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        with _as_model_error(self._provider):
            for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
                batch = list(texts[start : start + _EMBEDDED_AT_ONCE])
                answer = self._client.embeddings.create(model=model, input=batch, encoding_format="float")
                vectors += [each.embedding for each in sorted(answer.data, key=lambda each: each.index)]
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
                raise self._provider.stream_error("it does not hold one vector for each text")
        return vectors

    def models(self) -> list[str]:
        with _as_model_error(self._provider):
            return [each.id for each in self._client.models.list(timeout=3).data or ()]
