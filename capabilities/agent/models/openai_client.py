"""OpenAI's format, which xAI, Ollama and llama.cpp speak too."""

import contextlib
import json
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any

import httpx2
import openai

from capabilities.agent.models.chat import ChatMessage, FunctionDefinition, ModelReply, ToolCall
from capabilities.agent.models.providers import CONNECT_SECONDS, SILENCE_SECONDS, ModelProvider
from capabilities.basics import Json, new_id

_EMBEDDING_SECONDS = 30
_EMBEDDED_AT_ONCE = 64


def _options(provider: ModelProvider, seconds: float) -> Json:
    timeout = httpx2.Timeout(seconds, connect=CONNECT_SECONDS)
    return {"base_url": provider.url, "api_key": provider.key or "none", "timeout": timeout, "max_retries": 0}


@contextlib.contextmanager
def _translated(provider: ModelProvider) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise provider.refusal(error.status_code, error.body, error.response.headers.get("retry-after", "")) from None
    except openai.APIConnectionError:
        raise provider.silence() from None
    except openai.APIError as error:
        raise provider.breakdown(error.body or error.message) from None
    except httpx2.HTTPError:
        raise provider.breakdown() from None
    except (ValueError, AttributeError, TypeError):  # the SDK does not check what it parses
        raise provider.breakdown("it is not in OpenAI's format") from None


def _on_the_wire(message: ChatMessage) -> Any:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.parsed or {})}}
        for call in message.calls
    ]
    more: Json = {"tool_calls": calls} if calls else {"tool_call_id": message.answers} if message.answers else {}
    return {"role": message.role, "content": message.content, **more}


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
        text, tokens, ending = "", 0, None
        parts: defaultdict[int, dict[str, str]] = defaultdict(lambda: {"id": "", "name": "", "arguments": ""})
        with _translated(self._provider):
            async with await self._client.chat.completions.create(
                model=model,
                messages=list(map(_on_the_wire, messages)),
                tools=tools or openai.omit,
                stream=True,
                stream_options={"include_usage": True},
            ) as stream:
                async for chunk in stream:
                    tokens = (chunk.usage and chunk.usage.total_tokens) or tokens
                    for choice in chunk.choices or ():
                        ending = choice.finish_reason or ending
                        if piece := choice.delta.content or choice.delta.refusal:
                            text += piece
                            yield piece
                        for call in choice.delta.tool_calls or ():
                            # Some servers give every call the index 0, and tell them apart by their ids.
                            if call.id and parts[call.index]["id"] not in ("", call.id):
                                parts[-len(parts)] = parts.pop(call.index)
                            part = parts[call.index]
                            part["id"] = call.id or part["id"]
                            part["name"] = (call.function and call.function.name) or part["name"]
                            part["arguments"] += (call.function and call.function.arguments) or ""
        if ending is None:
            raise self._provider.breakdown()
        calls = tuple(ToolCall(**part | {"id": part["id"] or new_id("call")}) for part in parts.values())
        yield ModelReply(ChatMessage("assistant", text, calls), tokens, ending in ("length", "content_filter"))

    async def close(self) -> None:
        await self._client.close()


class OpenAiEmbeddings:
    """It blocks, since discovery ranks in a thread."""

    def __init__(self, provider: ModelProvider) -> None:
        http = openai.DefaultHttpxClient(trust_env=not provider.is_local)
        self._provider = provider
        self._client = openai.OpenAI(http_client=http, **_options(provider, _EMBEDDING_SECONDS))

    def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        with _translated(self._provider):
            for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
                batch = list(texts[start : start + _EMBEDDED_AT_ONCE])
                answer = self._client.embeddings.create(model=model, input=batch, encoding_format="float")
                vectors += [each.embedding for each in sorted(answer.data, key=lambda each: each.index)]
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
                raise self._provider.breakdown("it does not hold one vector for each text")
        return vectors

    def models(self) -> list[str]:
        with _translated(self._provider):
            return [each.id for each in self._client.models.list(timeout=3).data or ()]
