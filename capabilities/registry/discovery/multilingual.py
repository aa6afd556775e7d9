"""The model for tasks and tools that are not in English. Its six layers are run with numpy.

Its weights are read as its makers publish them. The libraries that do so need PyTorch, many times the model's size.
"""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from capabilities.registry.discovery.embedding import MULTILINGUAL, packed_mean

_Array = np.typing.NDArray[np.float32]
# From the model's config.json.
_DIMENSION, _LAYERS, _HEADS, _FIRST_POSITION, _EPSILON = 384, 6, 12, 2, 1e-12
_MOST_TOKENS = 128


class MultilingualModel:
    name = f"local/{MULTILINGUAL.name.partition('/')[2]}"
    dimension = _DIMENSION

    def __init__(self, folder: Path) -> None:
        tokenizer_file, weights_file = MULTILINGUAL.paths_in(folder)
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
        stored = _map_weights(weights_file)
        # This is nine tenths of the file, and stays on disk: a text needs a few of its rows.
        self._token_vectors = stored.pop("embeddings.word_embeddings.weight")
        self._weights = {name: _widened(each) for name, each in stored.items()}
        self._cached_vector_of = lru_cache(maxsize=4096)(self._vector_of)

    def means_of(self, groups: Sequence[Sequence[str]]) -> list[bytes]:
        return [packed_mean(self(texts)) for texts in groups]

    def __call__(self, texts: Sequence[str]) -> _Array:
        return np.array(list(map(self._cached_vector_of, texts)))

    def _vector_of(self, text: str) -> _Array:
        ids = list(self._tokenizer.encode(text).ids)[:_MOST_TOKENS]
        positions = self._weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:][: len(ids)]
        tokens = _widened(self._token_vectors[ids]) + self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(tokens + positions, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._dense(self._attention(states, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            inner = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states = self._normalised(states + self._dense(inner, f"{layer}.output.dense"), f"{layer}.output")
        vector: _Array = states[0] / np.linalg.norm(states[0])  # the first token stands for the text
        return vector

    def _attention(self, states: _Array, layer: str) -> _Array:
        query, key, value = (
            self._dense(states, f"{layer}.attention.self.{part}").reshape(len(states), _HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(_DIMENSION / _HEADS)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: _Array = shares / shares.sum(axis=-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(len(states), -1)

    def _dense(self, states: _Array, name: str) -> _Array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, states: _Array, name: str) -> _Array:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: _Array = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + _EPSILON)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(values: _Array) -> _Array:
    """In its usual approximation, since numpy has no error function."""
    gate: _Array = 1 + np.tanh(math.sqrt(2 / math.pi) * (values + 0.044715 * values * values * values))
    return values * gate / 2


def _map_weights(file: Path) -> dict[str, np.typing.NDArray[np.uint16]]:
    """Map a safetensors file's bfloat16 arrays, for which numpy has no type, into memory."""
    content = np.memmap(file, np.uint8, mode="r")
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    weights = {}
    for name, entry in json.loads(content[8:header_end].tobytes()).items():
        if entry.get("dtype") == "BF16":
            start, end = entry["data_offsets"]
            weights[name] = np.asarray(content[header_end:][start:end]).view("<u2").reshape(entry["shape"])
    return weights


def _widened(numbers: np.typing.NDArray[np.uint16]) -> _Array:
    """A bfloat16 is the upper half of a float32."""
    return (numbers.astype(np.uint32) << 16).view(np.float32)
