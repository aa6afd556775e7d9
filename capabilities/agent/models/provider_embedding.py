"""A provider's embedding model, made fit for discovery."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from capabilities.agent.models.providers import ModelProvider
from capabilities.errors import Problem
from capabilities.registry.discovery.embedding import packed_mean

if TYPE_CHECKING:
    from capabilities.agent.models.openai_sdk import OpenAiEmbeddings
    from capabilities.registry.discovery.embedding import Vectors

TextKind = Literal["document", "query"]
_PREFIXES = {
    "nomic-embed": ("search_document: ", "search_query: "),
    "e5-": ("passage: ", "query: "),
    "mxbai-embed": ("", "Represent this sentence for searching relevant passages: "),
    "embeddinggemma": ("title: none | text: ", "task: search result | query: "),
}
"""What these families were trained to find before a document, and before a query."""
_UNRELATED_TEXTS = (
    "find a recipe for soup", "list my open invoices", "book a dentist appointment", "show tomorrow's trains",
    "rename the photo album", "who won the match", "compare laptop prices", "read the latest poem",
    "add water to the list", "what is this bird", "track my parcel", "delete the old backup",
    "look up a statute", "check the server's load", "play some jazz", "how tall is the mountain",
)  # fmt: skip
# How similar the local model finds those texts, and their last words. The ranking is tuned to that.
_TEXT_SIMILARITY = 0.07
_WORD_SIMILARITY = 0.27
_MOST_CACHED = 8192


class ProviderEmbedding:
    def __init__(self, provider: ModelProvider, model: str) -> None:
        self.name, self.provider, self.model = f"{provider.name}/{model}", provider, model
        self.seen_dimension: int | None = None
        self._cache: dict[str, Vectors] = {}
        self._centres: dict[tuple[TextKind, bool], Vectors] = {}
        self._lock = threading.Lock()

    @cached_property
    def client(self) -> "OpenAiEmbeddings":
        from capabilities.agent.models.openai_sdk import OpenAiEmbeddings, VoyageEmbeddings

        return (VoyageEmbeddings if self.provider.name == "voyage" else OpenAiEmbeddings)(self.provider)

    def provider_models(self) -> list[str]:
        """The names of all its provider's models."""
        return self.client.models()

    def embed(self, texts: Sequence[str], kind: TextKind) -> list[list[float]]:
        """Return the vectors as the provider gives them."""
        prefix = ""
        for family, (for_documents, for_queries) in _PREFIXES.items():
            if family in self.model.lower():
                prefix = for_queries if kind == "query" else for_documents
                break
        vectors = self.client.embed(self.model, [prefix + text for text in texts], kind)
        if self.seen_dimension not in (None, len(vectors[0])):
            raise Problem("model_error", f"{self.name} now gives vectors of another length. Restart the server.")
        self.seen_dimension = len(vectors[0])
        return vectors

    @property
    def dimension(self) -> int:
        return len(self._centre("document", is_a_word=False))

    def __call__(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        with self._lock:
            if len(self._cache) > _MOST_CACHED:
                self._cache.clear()
            self._cache |= self._centred([text for text in texts if text not in self._cache], "query")
            return np.array([self._cache[text] for text in texts])

    def means_of(self, groups: Sequence[Sequence[str]]) -> list[bytes]:
        import numpy as np

        vectors = self._centred([text for texts in groups for text in texts], "document")
        return [packed_mean(np.array([vectors[text] for text in texts])) for texts in groups]

    def _centred(self, texts: Sequence[str], kind: TextKind) -> "dict[str, Vectors]":
        """Embed texts so that unrelated ones are as similar as the ranking expects. Many models put any two close."""
        texts = list(dict.fromkeys(texts))
        if not texts:
            return {}
        centred = {}
        for text, vector in zip(texts, self._units(texts, kind), strict=True):
            is_a_word = " " not in text
            centre = self._centre(kind, is_a_word=is_a_word)
            shared = _WORD_SIMILARITY if is_a_word else _TEXT_SIMILARITY
            centred[text] = _unit((1 - shared) ** 0.5 * _unit(vector - centre) + shared**0.5 * _unit(centre))
        return centred

    def _centre(self, kind: TextKind, *, is_a_word: bool) -> "Vectors":
        if (kind, is_a_word) not in self._centres:
            texts = [text.split()[-1] if is_a_word else text for text in _UNRELATED_TEXTS]
            self._centres[kind, is_a_word] = self._units(texts, kind).mean(axis=0)
        return self._centres[kind, is_a_word]

    def _units(self, texts: Sequence[str], kind: TextKind) -> "Vectors":
        import numpy as np

        return _unit(np.array(self.embed([text or "." for text in texts], kind), np.float32))


def _unit(vectors: "Vectors") -> "Vectors":
    import numpy as np

    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
