"""Store OpenAI's published weights in CTranslate2's format, at a quarter of the size.

CTranslate2's own converter needs PyTorch, and faster-whisper needs an older `tokenizers` than discovery does.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    sizes = [config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads")]
    spec = WhisperSpec(*sizes)
    _PublishedWeights(source / "model.safetensors").fill(spec)
    ids = tokenizer["model"]["vocab"] | {each["content"]: each["id"] for each in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize("int8_float32")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


class _PublishedWeights:
    def __init__(self, file: Path) -> None:
        self._arrays = {name.removeprefix("model."): array for name, array in load_file(file).items()}

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._arrays["decoder.embed_tokens.weight"]
        for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            half.position_encodings.encodings = self._arrays[f"{name}.embed_positions.weight"]
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                path = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{path}.self_attn", ["qkv"])
                if name == "decoder":
                    self._attention(layer.attention, f"{path}.encoder_attn", ["q", "kv"])
                self._norm(layer.ffn.layer_norm, f"{path}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{path}.fc1")
                self._linear(layer.ffn.linear_1, f"{path}.fc2")

    def _attention(self, spec: Any, path: str, groups: list[str]) -> None:
        """CTranslate2 joins those of the query, key and value projections that read the same input."""
        self._norm(spec.layer_norm, f"{path}_layer_norm")
        for linear, group in zip(spec.linear[:-1], groups, strict=True):
            self._linear(linear, *(f"{path}.{letter}_proj" for letter in group))
        self._linear(spec.linear[-1], f"{path}.out_proj")

    def _linear(self, spec: Any, *paths: str) -> None:
        weights = [self._arrays[f"{path}.weight"] for path in paths]
        no_bias = np.zeros(len(weights[0]), weights[0].dtype)  # a key's projection has none
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._arrays.get(f"{path}.bias", no_bias) for path in paths])

    def _norm(self, spec: Any, path: str) -> None:
        spec.gamma, spec.beta = self._arrays[f"{path}.weight"], self._arrays[f"{path}.bias"]
