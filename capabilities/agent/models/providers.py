"""Where each provider is, and whether this server can use it."""

import os
from dataclasses import dataclass, field
from typing import get_args

from capabilities.agent.models.chat import ModelError
from capabilities.egress.policy import as_address
from capabilities.web.text import squeeze
from capabilities.web.urls import endpoint_of
from mcp_server.settings import ProviderName, Settings

SILENCE_SECONDS = 300
"""A local model may read a long prompt for minutes before its first word."""
CONNECT_SECONDS = 10
_HOSTED = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "xai": "https://api.x.ai/v1",
}
_SELF_RUN = {"ollama": "http://127.0.0.1:11434/v1", "llamacpp": "http://127.0.0.1:8080/v1"}


@dataclass(frozen=True)
class ModelProvider:
    name: str
    url: str
    key: str = field(repr=False)
    lacks: str
    """The setting without which it is never called."""

    @property
    def is_local(self) -> bool:
        host = endpoint_of(self.url)[0]
        return host == "localhost" or bool((address := as_address(host)) and address.is_loopback)

    def refusal(self, status: int, body: object, retry_after: str) -> ModelError:
        advice = {401: f" Check UNBROWSE_{self.name.upper()}_KEY.", 404: " Check the model's name and the URL."}
        cause = f"{self.name} answered {status}: {self._quoted(body)}.{advice.get(status, '')}"
        return ModelError(cause, status, retry_after)

    def breakdown(self, said: object = "it ended early") -> ModelError:
        return ModelError(f"The answer from {self.name} broke off: {self._quoted(said)}.")

    def silence(self) -> ModelError:
        return ModelError(f"{self.name} did not answer. Is it running at UNBROWSE_{self.name.upper()}_URL?")

    def _quoted(self, body: object) -> str:
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = inner
        text = squeeze(str(body or "no reason"))
        return (text.replace(self.key, "***") if self.key else text)[:300].rstrip(".")


def providers_in(settings: Settings) -> dict[str, ModelProvider]:
    return {name: _provider(settings, name) for name in get_args(ProviderName)}


def _provider(settings: Settings, name: str) -> ModelProvider:
    url, key = getattr(settings, f"{name}_url"), getattr(settings, f"{name}_key")
    is_chosen = name in (settings.provider, settings.embedding_provider)
    if name in _SELF_RUN:
        base = (url or _SELF_RUN[name]).removesuffix("/v1") + "/v1"
        return ModelProvider(name, base, key or "", "" if url or is_chosen else f"UNBROWSE_{name.upper()}_URL")
    # A key that happens to be in the shell is not spent unasked, and is sent to nobody but its maker.
    key = key or (os.environ.get(f"{name.upper()}_API_KEY", "").strip() if is_chosen and not url else "")
    base = (url or _HOSTED[name]).removesuffix("/v1") if name == "anthropic" else url or _HOSTED[name]
    return ModelProvider(name, base, key, "" if key or url else f"UNBROWSE_{name.upper()}_KEY")
