"""Choose the model that answers a request, and ask it again when its provider has a transient fault."""

import asyncio
import contextlib
import random
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from capabilities.agent.models.chat import ChatMessage, FunctionDefinition, ModelError, ModelReply, ToolCall
from capabilities.agent.models.providers import ModelOptions, ModelProvider, providers_in
from capabilities.errors import Problem

if TYPE_CHECKING:
    from capabilities.agent.models.client import ModelClient

_LONGEST_WAIT_SECONDS = 120
_LONGEST_TEXT = 1 << 20
_REPLY_SECONDS = 1800
_PROVIDER_ALIASES = {"claude": "anthropic", "grok": "xai", "llama.cpp": "llamacpp"}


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


def _client_for(provider: ModelProvider) -> "ModelClient":
    """Create a provider's client. Its libraries are imported only now: that takes seconds and tens of megabytes."""
    if provider.name == "anthropic":
        from capabilities.agent.models.anthropic_client import AnthropicClient

        return AnthropicClient(provider)
    if provider.name == "ollama":
        from capabilities.agent.models.ollama_client import OllamaClient

        return OllamaClient(provider)
    from capabilities.agent.models.openai_client import OpenAiClient

    return OpenAiClient(provider)


def _valid_text(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and no store or stream can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _valid_message(message: ChatMessage) -> ChatMessage:
    calls = tuple(ToolCall(*map(_valid_text, (call.id, call.name, call.arguments))) for call in message.calls)
    return replace(message, content=_valid_text(message.content), calls=calls)


class ModelGateway:
    def __init__(self, options: ModelOptions) -> None:
        self.providers = providers_in(options)
        self.default = ModelChoice(options.provider, options.model) if options.provider and options.model else None
        self._first_pause = options.retry_seconds
        self._clients: dict[str, ModelClient] = {}
        self._importing = asyncio.Lock()

    @property
    def missing_setting(self) -> str:
        """What the operator must set, unless there is a model for the requests that name none."""
        if self.default is None:
            return f"UNBROWSE_PROVIDER (one of {', '.join(self.providers)}) and UNBROWSE_MODEL"
        return self.providers[self.default.provider].missing_setting

    def requested(self, provider: str | None, model: str | None) -> ModelChoice | None:
        """A request's choice, if it is complete and its provider is set up."""
        name, model = (provider or "").strip().lower(), (model or "").strip()
        name = _PROVIDER_ALIASES.get(name, name)
        if model and name in self.providers and not self.providers[name].missing_setting:
            return ModelChoice(name, model)
        return None

    def choose(self, provider: str | None = None, model: str | None = None) -> ModelChoice:
        """Take the request's choice if it can be used, and otherwise the server's."""
        if choice := self.requested(provider, model):
            return choice
        if self.default is None or self.missing_setting:
            raise Problem("no_model", f"No model is configured. Set {self.missing_setting}, and restart the server.")
        return self.default

    async def ask(
        self,
        choice: ModelChoice,
        messages: Sequence[ChatMessage],
        functions: Sequence[FunctionDefinition] = (),
        attempts: int = 1,
    ) -> AsyncGenerator[str | Retry | ModelReply, None]:
        async with self._importing:
            if choice.provider not in self._clients:
                self._clients[choice.provider] = await asyncio.to_thread(_client_for, self.providers[choice.provider])
        for attempt in range(1, attempts + 1):
            length = 0
            deadline = asyncio.get_running_loop().time() + _REPLY_SECONDS
            try:
                async with contextlib.aclosing(
                    self._clients[choice.provider].ask(choice.model, messages, functions)
                ) as parts:
                    async for part in parts:
                        length += len(part) if isinstance(part, str) else 0
                        if length > _LONGEST_TEXT or asyncio.get_running_loop().time() > deadline:
                            raise Problem("model_error", f"The reply from {choice.provider} did not end.")
                        if isinstance(part, ModelReply):
                            yield replace(part, message=_valid_message(part.message))
                        elif part:
                            yield _valid_text(part)
                return
            except ModelError as error:
                pause = max(error.wait_seconds, self._first_pause * 2 ** (attempt - 1) * random.uniform(1, 1.25))
                if not error.is_transient or attempt == attempts or error.wait_seconds > _LONGEST_WAIT_SECONDS:
                    raise
                yield Retry(error.message, attempt, attempts, round(pause * 1000))
                await asyncio.sleep(pause)

    async def answer(self, choice: ModelChoice, instructions: str, question: str) -> str:
        """The whole text of one reply, with no tools and no retry."""
        messages = [ChatMessage("system", instructions), ChatMessage("user", question)]
        replies = [part async for part in self.ask(choice, messages) if isinstance(part, ModelReply)]
        if not replies or replies[-1].is_cut:
            raise Problem("model_error", f"The reply from {choice.provider} was cut short. Ask again.")
        return replies[-1].message.content

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.close()
