"""Which model answers a request, and asking it again when its provider has a passing fault."""

import asyncio
import contextlib
import random
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace

from capabilities.agent.models.chat import (
    ChatMessage,
    FunctionDefinition,
    ModelClient,
    ModelError,
    ModelReply,
    ToolCall,
)
from capabilities.agent.models.providers import ModelProvider, providers_in
from capabilities.errors import Problem
from mcp_server.settings import Settings

_LONGEST_WAIT_SECONDS = 120
_LONGEST_TEXT = 1 << 20
_REPLY_SECONDS = 1800


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    model: str


@dataclass(frozen=True)
class Retry:
    cause: str
    attempt: int
    """The one that has failed."""
    max_attempts: int
    backoff_ms: int


def _wire_for(provider: ModelProvider) -> ModelClient:
    """Each SDK takes a second to import, and tens of megabytes."""
    if provider.name == "anthropic":
        from capabilities.agent.models.anthropic_client import AnthropicClient

        return AnthropicClient(provider)
    from capabilities.agent.models.openai_client import OpenAiClient

    return OpenAiClient(provider)


def _whole(text: str) -> str:
    """JSON can carry half a character, which no store or stream can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _mended(message: ChatMessage) -> ChatMessage:
    calls = tuple(ToolCall(*map(_whole, (call.id, call.name, call.arguments))) for call in message.calls)
    return replace(message, content=_whole(message.content), calls=calls)


class ModelGateway:
    def __init__(self, settings: Settings) -> None:
        self.providers = providers_in(settings)
        self.default = ModelChoice(settings.provider, settings.model) if settings.provider and settings.model else None
        self._first_pause = settings.model_retry_seconds
        self._wires: dict[str, ModelClient] = {}
        self._importing = asyncio.Lock()

    @property
    def lacks(self) -> str:
        """What to set, unless there is a model for the requests that name none."""
        if self.default is None:
            return f"UNBROWSE_PROVIDER (one of {', '.join(self.providers)}) and UNBROWSE_MODEL"
        return self.providers[self.default.provider].lacks

    def choose(self, provider: str | None = None, model: str | None = None) -> ModelChoice:
        """A request's choice counts only whole, and for a provider that is set up. Otherwise the server's stands."""
        name, model = (provider or "").strip().lower(), (model or "").strip()
        name = {"claude": "anthropic", "grok": "xai", "llama.cpp": "llamacpp"}.get(name, name)
        if model and name in self.providers and not self.providers[name].lacks:
            return ModelChoice(name, model)
        if self.default is None or self.lacks:
            raise Problem("no_model", f"No model is configured. Set {self.lacks}, and restart the server.")
        return self.default

    async def ask(
        self,
        choice: ModelChoice,
        messages: Sequence[ChatMessage],
        functions: Sequence[FunctionDefinition] = (),
        attempts: int = 1,
    ) -> AsyncGenerator[str | Retry | ModelReply, None]:
        async with self._importing:
            if choice.provider not in self._wires:
                self._wires[choice.provider] = await asyncio.to_thread(_wire_for, self.providers[choice.provider])
        for attempt in range(1, attempts + 1):
            length, deadline = 0, asyncio.get_running_loop().time() + _REPLY_SECONDS
            try:
                async with contextlib.aclosing(
                    self._wires[choice.provider].ask(choice.model, messages, functions)
                ) as parts:
                    async for part in parts:
                        length += len(part) if isinstance(part, str) else 0
                        if length > _LONGEST_TEXT or asyncio.get_running_loop().time() > deadline:
                            raise Problem("model_error", f"The reply from {choice.provider} did not end.")
                        yield _whole(part) if isinstance(part, str) else replace(part, message=_mended(part.message))
                return
            except ModelError as error:
                pause = max(error.wait_seconds, self._first_pause * 2 ** (attempt - 1) * random.uniform(1, 1.25))
                if not error.is_passing or attempt == attempts or error.wait_seconds > _LONGEST_WAIT_SECONDS:
                    raise
                yield Retry(error.message, attempt, attempts, round(pause * 1000))
                await asyncio.sleep(pause)

    async def close(self) -> None:
        for wire in self._wires.values():
            await wire.close()
