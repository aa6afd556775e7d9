"""The `semantic` extra: a small model that turns a text into a vector. This is the only module that knows it."""

import importlib.util
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from capabilities.errors import Problem

if TYPE_CHECKING:
    import numpy as np

    Vectors = np.typing.NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSION = 384
_TOKENIZER_FILE = "tokenizer.json"
_MODEL_FILE = "onnx/model_quantized.onnx"
_FILES = (_TOKENIZER_FILE, _MODEL_FILE)
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
_MOST_TOKENS = 128


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, _LIBRARIES))


def download(folder: Path) -> None:
    if not has_extra():
        raise Problem("invalid_settings", 'The model needs the semantic extra. In a clone: pip install ".[semantic]"')
    from huggingface_hub import hf_hub_download

    try:
        for name in _FILES:
            hf_hub_download(MODEL, name, local_dir=folder)
    except Exception as error:  # the library has no one base class for what can go wrong
        advice = f"Try again, or put its {' and '.join(_FILES)} into {folder}."
        raise Problem("invalid_settings", f"{MODEL} could not be downloaded: {error}. {advice}") from None


def is_installed(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _FILES) and has_extra()


def packed_mean(vectors: "Vectors") -> bytes:
    return bytes(vectors.mean(axis=0).astype("<f4").tobytes())


def stacked(vectors: Sequence[bytes]) -> "Vectors":
    import numpy as np

    return np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1)


class EmbeddingModel(Protocol):
    """Turns texts into vectors of length one, which spread as those of the local model do. It may block."""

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

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin beside the server's own calls
        self._session = onnxruntime.InferenceSession(folder / _MODEL_FILE, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE)).compile()
        self._cached_vector_of = lru_cache(maxsize=4096)(self._vector_of)

    def means_of(self, groups: Sequence[Sequence[str]]) -> list[bytes]:
        return [packed_mean(self(texts)) for texts in groups]

    def __call__(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        return np.array(list(map(self._cached_vector_of, texts)))

    def _vector_of(self, text: str) -> "Vectors":
        """Embed one text alone: in a quantised model, a batch's other texts would change each vector."""
        import numpy as np

        ids = np.array([[each for each in self._tokenizer.encode(text).ids if each][:_MOST_TOKENS]])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
