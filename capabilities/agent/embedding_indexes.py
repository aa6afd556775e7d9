"""Embedding models, and the index that each has of the tools. Discovery searches the selected model's."""

import asyncio
import importlib.util

from capabilities.agent.models.provider_embedding import ProviderEmbedding, TextKind
from capabilities.agent.models.providers import ModelOptions, ModelProvider, embedding_providers_in
from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.registry.discovery import embedding
from capabilities.registry.discovery.embedding import LocalEmbeddingModel
from capabilities.registry.discovery.search import StoredIndex, ToolSearch

LOCAL = "local"
_FORMAT_VERSION = 1
_WELL_KNOWN = {
    "openai": ["text-embedding-3-small", "text-embedding-3-large"],
    "ollama": ["nomic-embed-text"],
    "voyage": ["voyage-4", "voyage-4-lite", "voyage-4-large", "voyage-code-3"],
}
_EMBEDDING_FAMILIES = ("embed", "minilm", "bge", "e5-", "gte", "paraphrase")  # Ollama lists chat models too
_INSTALL = "Install the semantic extra and run `unbrowse install-model`"


def _split_name(index_name: str) -> tuple[str, str]:
    provider, _, model = index_name.partition("/")
    return (LOCAL, index_name) if index_name == embedding.MODEL else (provider, model)


def _configured_model(provider: ModelProvider, model: str | None) -> ProviderEmbedding:
    if provider.missing_setting or not model:
        missing = provider.missing_setting or "UNBROWSE_EMBEDDING_MODEL"
        raise Problem("invalid_settings", f"UNBROWSE_EMBEDDING_PROVIDER is {provider.name}, so set {missing} too.")
    if not importlib.util.find_spec("numpy"):
        message = 'UNBROWSE_EMBEDDING_PROVIDER needs the semantic extra: pip install ".[semantic]"'
        raise Problem("invalid_settings", message)
    return ProviderEmbedding(provider, model)


class EmbeddingIndexes:
    def __init__(self, search: ToolSearch, options: ModelOptions) -> None:
        self._search = search
        self._providers = embedding_providers_in(options)
        self._provider_model = None
        if options.embedding_provider != LOCAL:
            self._provider_model = _configured_model(
                self._providers[options.embedding_provider], options.embedding_model
            )
            search.chosen = self._provider_model
        self._selected = self._provider_model.name if self._provider_model else embedding.MODEL

    async def describe_models(self) -> Json:
        is_ready = self._search.has_own_model
        state = {"state": "ready"} if is_ready else {"state": "not_compiled_in", "hint": f"{_INSTALL}."}
        listed = [{"id": LOCAL, "is_local": True, "availability": state, "models": [{"id": embedding.MODEL}]}]
        for name, provider in self._providers.items():
            state = (
                {"state": "needs_api_key", "hint": f"Set {provider.missing_setting}."}
                if provider.missing_setting
                else {"state": "ready"}
            )
            own = (
                [self._provider_model.model]
                if self._provider_model and self._provider_model.provider is provider
                else []
            )
            models = [{"id": each} for each in dict.fromkeys([*own, *_WELL_KNOWN.get(name, ())])]
            listed.append({"id": name, "is_local": provider.is_local, "availability": state, "models": models})
        return {"providers": listed, "selected": self._selection, "ollama_installed": await self._ollama_models()}

    async def embed(self, texts: list[str], kind: TextKind, provider: str | None, model: str | None) -> Json:
        chosen = await self._choose(provider, model)
        if isinstance(chosen, ProviderEmbedding):
            vectors = await asyncio.to_thread(chosen.embed, texts, kind)
        else:
            vectors = (await asyncio.to_thread(chosen, texts)).tolist()
        provider, model = _split_name(chosen.name)
        return {"provider": provider, "model": model, "kind": kind, "dimension": len(vectors[0]), "embeddings": vectors}

    async def build(self, workspace_id: str, provider: str | None, model: str | None) -> Json:
        chosen = await self._choose(provider, model)
        if not importlib.util.find_spec("numpy"):
            raise Problem("no_model", 'An index needs the semantic extra. In a clone: pip install ".[semantic]"')
        await self._search.build(workspace_id, chosen)
        _, stored = await self._search.stored(workspace_id)
        made = next((each for each in stored if each.model == chosen.name), StoredIndex(chosen.name, 0, 0))
        return {"built": True, **_describe(made)}

    async def status(self, workspace_id: str) -> Json:
        tools, stored = await self._search.stored(workspace_id)
        current = next((each for each in stored if each.model == self._selected), None)
        size = f"{current.dimension}d, " if current else ""
        return {
            "selected": self._selection,
            "description": f"{'/'.join(_split_name(self._selected))} ({size}{'local' if self._is_local else 'cloud'})",
            "built": current is not None,
            "current": current and _describe(current),
            "not_embedded": tools - (current.tools if current else 0),
            "available": list(map(_describe, stored)),
        }

    def health(self) -> Json:
        """Describe the selected index for anyone, without the database."""
        is_usable = self._provider_model or self._search.has_own_model
        status = "indexed" if self._selected in self._search.built else "not_indexed"
        dimensions = self._provider_model.seen_dimension if self._provider_model else embedding.DIMENSION
        return {
            "status": status if is_usable else "disabled",
            **self._selection,
            "dimensions": dimensions,
            "local": self._is_local,
        }

    async def counts(self, workspace_id: str) -> Json:
        """Add to `health` what only a workspace's own key may see."""
        _, stored = await self._search.stored(workspace_id)
        current = next((each for each in stored if each.model == self._selected), None)
        others = ["/".join(_split_name(each.model)) for each in stored if each is not current]
        known = {"dimensions": current.dimension} if current else {}
        tools = current.tools if current else 0
        return self.health() | known | {"chunks": tools, "files": tools, "other_indexes": others}

    @property
    def _selection(self) -> Json:
        return dict(zip(("provider", "model"), _split_name(self._selected), strict=True))

    @property
    def _is_local(self) -> bool:
        return self._provider_model is None or self._provider_model.provider.is_local

    async def _choose(self, provider: str | None, model: str | None) -> LocalEmbeddingModel | ProviderEmbedding:
        """Return the named model, or the selected one.

        None stands in for another, whose vectors mean something else.
        """
        selected = _split_name(self._selected)
        name = (provider or "").strip().lower() or selected[0]
        model = (model or "").strip() or (selected[1] if name == selected[0] else "")
        if name == LOCAL:
            if model not in ("", embedding.MODEL):
                raise Problem("invalid_request", f"The local provider has one model, {embedding.MODEL}.")
            if own := await self._search.own_model():
                return own
            raise Problem(
                "no_model", f"No embedding model is configured. {_INSTALL}, or set UNBROWSE_EMBEDDING_PROVIDER."
            )
        if name not in self._providers:
            raise Problem("invalid_request", f"provider must be one of {', '.join([LOCAL, *self._providers])}.")
        if missing_setting := self._providers[name].missing_setting:
            raise Problem("no_model", f"{name} is not configured. Set {missing_setting}, and restart the server.")
        if not model:
            raise Problem("invalid_request", f"Name the model too: {name} is not the selected provider.")
        return (
            self._provider_model
            if self._provider_model and (name, model) == selected
            else ProviderEmbedding(self._providers[name], model)
        )

    async def _ollama_models(self) -> Json:
        """List Ollama's embedding models. It is asked only if the operator has pointed at it."""
        ollama = self._providers["ollama"]
        if ollama.missing_setting:
            return {"status": "unreachable", "error": f"It was not asked. Set {ollama.missing_setting}."}
        try:
            names = await asyncio.to_thread(ProviderEmbedding(ollama, "").provider_models)
        except Problem as problem:
            return {"status": "unreachable", "error": problem.message}
        models = [name for name in names if any(family in name.lower() for family in _EMBEDDING_FAMILIES)]
        return {"status": "ok", "models": models}


def _describe(index: StoredIndex) -> Json:
    """Describe an index in the specification's terms, in which each tool is one file and one chunk."""
    provider, model = _split_name(index.model)
    counts = {"chunk_count": index.tools, "file_count": index.tools, "dimension": index.dimension}
    return {"provider": provider, "model": model, "format_version": _FORMAT_VERSION, **counts}
