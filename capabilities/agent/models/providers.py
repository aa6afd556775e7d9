"""Where each provider is, and whether this server can use it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from capabilities.agent.models.chat import ModelError
from capabilities.egress.policy import as_address
from capabilities.web.text import squeeze
from capabilities.web.urls import endpoint_of

SILENCE_SECONDS = 300
"""A local model may read a long prompt for minutes before its first word."""
CONNECT_SECONDS = 10
_HOSTED = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "xai": "https://api.x.ai/v1",
}
_SELF_HOSTED = {"ollama": "http://127.0.0.1:11434/v1", "llamacpp": "http://127.0.0.1:8080/v1"}
_EMBEDDING_ONLY = {"voyage": "https://api.voyageai.com/v1"}

_CHAT_PROVIDERS = (*_HOSTED, *_SELF_HOSTED)
PROVIDER_NAMES = (*_CHAT_PROVIDERS, *_EMBEDDING_ONLY)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    provider: str | None
    model: str | None
    retry_seconds: float
    embedding_provider: str
    embedding_model: str | None
    urls: Mapping[str, str | None]
    """As the operator has set them, by the provider's name. So are the keys."""
    keys: Mapping[str, str | None] = field(repr=False)


@dataclass(frozen=True)
class ModelProvider:
    name: str
    url: str
    key: str = field(repr=False)
    missing_setting: str
    """What the operator must set before it is ever called. Empty if it is ready."""

    @property
    def is_local(self) -> bool:
        host = endpoint_of(self.url)[0]
        return host == "localhost" or bool((address := as_address(host)) and address.is_loopback)

    @property
    def is_hosted(self) -> bool:
        """Whether this is the maker's own service. Another server in its format may have a small model behind it."""
        if self.name not in _HOSTED:
            return False
        return f".{endpoint_of(self.url)[0]}".endswith(f".{endpoint_of(_HOSTED[self.name])[0]}")

    def status_error(self, status: int, body: object, retry_after: str) -> ModelError:
        advice = {401: f" Check UNBROWSE_{self.name.upper()}_KEY.", 404: " Check the model's name and the URL."}
        cause = f"{self.name} answered {status}: {self._quoted(body)}.{advice.get(status, '')}"
        return ModelError(cause, status, retry_after)

    def stream_error(self, said: object = "it ended early") -> ModelError:
        return ModelError(f"The answer from {self.name} broke off: {self._quoted(said)}.")

    def connection_error(self) -> ModelError:
        return ModelError(f"{self.name} did not answer. Is it running at UNBROWSE_{self.name.upper()}_URL?")

    def _quoted(self, body: object) -> str:
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
            body = inner
        text = squeeze(str(body or "no reason"))
        return (text.replace(self.key, "***") if self.key else text)[:300].rstrip(".")


def providers_in(options: ModelOptions) -> dict[str, ModelProvider]:
    return {name: _provider(options, name) for name in _CHAT_PROVIDERS}


def embedding_providers_in(options: ModelOptions) -> dict[str, ModelProvider]:
    return {name: _provider(options, name) for name in PROVIDER_NAMES if name != "anthropic"}


def _provider(options: ModelOptions, name: str) -> ModelProvider:
    url, key = options.urls[name], options.keys[name] or ""
    is_chosen = name in (options.provider, options.embedding_provider)
    if name in _SELF_HOSTED:
        base = (url or _SELF_HOSTED[name]).removesuffix("/v1") + "/v1"
        return ModelProvider(name, base, key, "" if url or is_chosen else f"UNBROWSE_{name.upper()}_URL")
    # A key that happens to be in the shell is not spent unasked, and is sent to nobody but its maker.
    if is_chosen and not key and not url:
        key = os.environ.get(f"{name.upper()}_API_KEY", "").strip()
    base = url or (_HOSTED | _EMBEDDING_ONLY)[name]
    if name == "anthropic":  # its SDK adds this itself
        base = base.removesuffix("/v1")
    return ModelProvider(name, base, key, "" if key or url else f"UNBROWSE_{name.upper()}_KEY")
