"""Embedding models, and the index that each has of the tools. Discovery searches the selected model's."""

import asyncio
import importlib.util

from capabilities.agent.models.provider_embedding import ProviderEmbedding, TextKind
from capabilities.agent.models.providers import ModelProvider
from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.registry.discovery import embedding
from capabilities.registry.discovery.embedding import LocalEmbeddingModel
from capabilities.registry.discovery.search import StoredIndex, ToolSearch
from mcp_server.settings import Settings

LOCAL = "local"
_FORMAT_VERSION = 1
_WELL_KNOWN = {"openai": ["text-embedding-3-small", "text-embedding-3-large"], "ollama": ["nomic-embed-text"]}
_INSTALL = "Install the semantic extra and run `unbrowse install-model`"


def _named(index_name: str) -> tuple[str, str]:
    provider, _, model = index_name.partition("/")
    return (LOCAL, index_name) if index_name == embedding.MODEL else (provider, model)


class EmbeddingIndexes:
    def __init__(self, finding: ToolSearch, providers: dict[str, ModelProvider], settings: Settings) -> None:
        self._finding, self._providers = (
            finding,
            {name: each for name, each in providers.items() if name != "anthropic"},
        )
        self._served = None
        if (name := settings.embedding_provider) != LOCAL:
            if lacks := providers[name].lacks or "UNBROWSE_EMBEDDING_MODEL" * (not settings.embedding_model):
                raise Problem("invalid_settings", f"UNBROWSE_EMBEDDING_PROVIDER is {name}, so set {lacks} too.")
            if not importlib.util.find_spec("numpy"):
                raise Problem(
                    "invalid_settings",
                    'UNBROWSE_EMBEDDING_PROVIDER needs the semantic extra: pip install ".[semantic]"',
                )
            self._served = finding.chosen = ProviderEmbedding(providers[name], settings.embedding_model or "")
        self._selected = self._served.name if self._served else embedding.MODEL

    async def describe_models(self) -> Json:
        is_ready = self._finding.has_own_model
        state = {"state": "ready"} if is_ready else {"state": "not_compiled_in", "hint": f"{_INSTALL}."}
        listed = [{"id": LOCAL, "is_local": True, "availability": state, "models": [{"id": embedding.MODEL}]}]
        for name, provider in self._providers.items():
            state = (
                {"state": "needs_api_key", "hint": f"Set {provider.lacks}."} if provider.lacks else {"state": "ready"}
            )
            own = [self._served.model] if self._served and self._served.provider is provider else []
            models = [{"id": each} for each in dict.fromkeys([*own, *_WELL_KNOWN.get(name, ())])]
            listed.append({"id": name, "is_local": provider.is_local, "availability": state, "models": models})
        return {"providers": listed, "selected": self._selection, "ollama_installed": await self._in_ollama()}

    async def embed(self, texts: list[str], kind: TextKind, provider: str | None, model: str | None) -> Json:
        chosen = await self._choose(provider, model)
        if isinstance(chosen, ProviderEmbedding):
            vectors = await asyncio.to_thread(chosen.embed, texts, kind)
        else:
            vectors = (await asyncio.to_thread(chosen, texts)).tolist()
        provider, model = _named(chosen.name)
        return {"provider": provider, "model": model, "kind": kind, "dimension": len(vectors[0]), "embeddings": vectors}

    async def build(self, workspace_id: str, provider: str | None, model: str | None) -> Json:
        chosen = await self._choose(provider, model)
        if not importlib.util.find_spec("numpy"):
            raise Problem("no_model", 'An index needs the semantic extra. In a clone: pip install ".[semantic]"')
        await self._finding.build(workspace_id, chosen)
        _, stored = await self._finding.stored(workspace_id)
        made = next((each for each in stored if each.model == chosen.name), StoredIndex(chosen.name, 0, 0))
        return {"built": True, **_described(made)}

    async def status(self, workspace_id: str) -> Json:
        tools, stored = await self._finding.stored(workspace_id)
        current = next((each for each in stored if each.model == self._selected), None)
        size = f"{current.dimension}d, " if current else ""
        return {
            "selected": self._selection,
            "description": f"{'/'.join(_named(self._selected))} ({size}{'local' if self._is_local else 'cloud'})",
            "built": current is not None,
            "current": current and _described(current),
            "not_embedded": tools - (current.tools if current else 0),
            "available": list(map(_described, stored)),
        }

    def health(self) -> Json:
        """For anyone. It needs no database."""
        is_usable = self._served or self._finding.has_own_model
        status = "indexed" if self._selected in self._finding.built else "not_indexed"
        dimensions = self._served.seen_dimension if self._served else embedding.DIMENSION
        return {
            "status": status if is_usable else "disabled",
            **self._selection,
            "dimensions": dimensions,
            "local": self._is_local,
        }

    async def counts(self, workspace_id: str) -> Json:
        _, stored = await self._finding.stored(workspace_id)
        current = next((each for each in stored if each.model == self._selected), None)
        others = ["/".join(_named(each.model)) for each in stored if each is not current]
        known = {"dimensions": current.dimension} if current else {}
        tools = current.tools if current else 0
        return self.health() | known | {"chunks": tools, "files": tools, "other_indexes": others}

    @property
    def _selection(self) -> Json:
        return dict(zip(("provider", "model"), _named(self._selected), strict=True))

    @property
    def _is_local(self) -> bool:
        return self._served is None or self._served.provider.is_local

    async def _choose(self, provider: str | None, model: str | None) -> LocalEmbeddingModel | ProviderEmbedding:
        """Nothing stands in for the model that was named: its vectors would mean something else."""
        usual = _named(self._selected)
        name = (provider or "").strip().lower() or usual[0]
        model = (model or "").strip() or (usual[1] if name == usual[0] else "")
        if name == LOCAL:
            if model not in ("", embedding.MODEL):
                raise Problem("invalid_request", f"The local provider has one model, {embedding.MODEL}.")
            if own := await self._finding.own_model():
                return own
            raise Problem(
                "no_model", f"No embedding model is configured. {_INSTALL}, or set UNBROWSE_EMBEDDING_PROVIDER."
            )
        if name not in self._providers:
            raise Problem("invalid_request", f"provider must be one of {', '.join([LOCAL, *self._providers])}.")
        if lacks := self._providers[name].lacks:
            raise Problem("no_model", f"{name} is not configured. Set {lacks}, and restart the server.")
        if not model:
            raise Problem("invalid_request", f"Name the model too: {name} is not the selected provider.")
        return (
            self._served if self._served and (name, model) == usual else ProviderEmbedding(self._providers[name], model)
        )

    async def _in_ollama(self) -> Json:
        """It is asked only if the operator has pointed at it."""
        if lacks := (ollama := self._providers["ollama"]).lacks:
            return {"status": "unreachable", "error": f"It was not asked. Set {lacks}."}
        try:
            names = await asyncio.to_thread(ProviderEmbedding(ollama, "").siblings)
        except Problem as problem:
            return {"status": "unreachable", "error": problem.message}
        signs = ("embed", "minilm", "bge", "e5-", "gte", "paraphrase")
        return {"status": "ok", "models": [name for name in names if any(sign in name.lower() for sign in signs)]}


def _described(index: StoredIndex) -> Json:
    """A tool is one file, its harness, and has one vector."""
    provider, model = _named(index.model)
    counts = {"chunk_count": index.tools, "file_count": index.tools, "dimension": index.dimension}
    return {"provider": provider, "model": model, "format_version": _FORMAT_VERSION, **counts}
