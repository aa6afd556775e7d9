"""The `semantic` extra: small models that turn a text into a vector."""

import importlib.util
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Protocol

from capabilities.errors import Problem
from capabilities.registry.discovery.vocabulary import STOP_WORDS

if TYPE_CHECKING:
    import numpy as np

    Vectors = np.typing.NDArray[np.float32]


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """On Hugging Face."""
    subfolder: str
    weights: str

    @property
    def files(self) -> tuple[str, str]:
        return "tokenizer.json", self.weights

    def paths_in(self, folder: Path) -> list[Path]:
        return [folder / self.subfolder / name for name in self.files]

    def are_in(self, folder: Path) -> bool:
        return all(path.is_file() for path in self.paths_in(folder)) and has_extra()


ENGLISH = ModelFiles("Xenova/all-MiniLM-L6-v2", "", "onnx/model_quantized.onnx")
MULTILINGUAL = ModelFiles("ibm-granite/granite-embedding-107m-multilingual", "multilingual", "model.safetensors")
MODEL = ENGLISH.name
DIMENSION = 384
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
_MOST_TOKENS = 128
_LETTERS = re.compile(r"[^\W\d_]+")
# Shares of a text's words that the English model has in its vocabulary. Jargon is not there either.
_SURELY_ENGLISH, _PROBABLY_ENGLISH = 0.8, 0.6


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, _LIBRARIES))


def download(folder: Path) -> None:
    if not has_extra():
        raise Problem("invalid_settings", 'The model needs the semantic extra. In a clone: pip install ".[semantic]"')
    from huggingface_hub import hf_hub_download

    for model in (each for each in (ENGLISH, MULTILINGUAL) if not each.are_in(folder)):
        try:
            for name in model.files:
                hf_hub_download(model.name, name, local_dir=folder / model.subfolder)
        except Exception as error:  # the library has no one base class for what can go wrong
            advice = f"Try again, or put its {' and '.join(model.files)} into {folder / model.subfolder}."
            raise Problem("invalid_settings", f"{model.name} could not be downloaded: {error}. {advice}") from None


def is_installed(folder: Path) -> bool:
    """Whether both models are. The English one also works alone."""
    return ENGLISH.are_in(folder) and MULTILINGUAL.are_in(folder)


def packed_mean(vectors: "Vectors") -> bytes:
    return bytes(vectors.mean(axis=0).astype("<f4").tobytes())


def stacked_units(vectors: Sequence[bytes]) -> "Vectors":
    import numpy as np

    means = np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1)
    units: Vectors = means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9)
    return units


class EmbeddingModel(Protocol):
    """Turns texts into vectors of length one. A provider's spread as the English model's do. It may block."""

    name: str

    @property
    def dimension(self) -> int: ...

    def __call__(self, texts: Sequence[str]) -> "Vectors": ...

    def means_of(self, groups: Sequence[Sequence[str]]) -> list[bytes]: ...


class LocalEmbeddingModel:
    name = MODEL
    dimension = DIMENSION

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer_file, weights_file = ENGLISH.paths_in(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin beside the server's own calls
        self._session = onnxruntime.InferenceSession(weights_file, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
        self._cached_vector_of = lru_cache(maxsize=4096)(self._vector_of)
        self._known_share = lru_cache(maxsize=50_000)(self._count_known_share)

    def is_english(self, task: str) -> bool:
        has_grammar = any(len(word) > 1 and word in STOP_WORDS for word in _LETTERS.findall(task.lower()))
        return self._known_share(task) >= (_PROBABLY_ENGLISH if has_grammar else _SURELY_ENGLISH)

    def is_foreign(self, text: str) -> bool:
        """Whether it is plainly not English. A short title with one rare word is neither."""
        return self._known_share(text) < _PROBABLY_ENGLISH

    def _count_known_share(self, text: str) -> float:
        found = _LETTERS.findall(text)[:_MOST_TOKENS]
        without_names = [*found[:1], *(word for word in found[1:] if word.islower() or not word.isascii())]
        one_word = len(self._ids("word"))
        return fmean([word.isascii() and len(self._ids(word)) == one_word for word in without_names] or [1])

    def _ids(self, text: str) -> list[int]:
        return [each for each in self._tokenizer.encode(text).ids if each][:_MOST_TOKENS]

    def means_of(self, groups: Sequence[Sequence[str]]) -> list[bytes]:
        return [packed_mean(self(texts)) for texts in groups]

    def __call__(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        return np.array(list(map(self._cached_vector_of, texts)))

    def _vector_of(self, text: str) -> "Vectors":
        """Embed one text alone: in a quantised model, a batch's other texts would change each vector."""
        import numpy as np

        ids = np.array([self._ids(text)])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
