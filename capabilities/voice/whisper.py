"""Run a Whisper model on CTranslate2."""

import os
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from capabilities.errors import Problem
from capabilities.voice.audio import SAMPLE_RATE

# The spectrogram that Whisper was trained on.
_SAMPLES, _WINDOW, _HOP, _BANDS = 30 * SAMPLE_RATE, 400, 160, 80
_MOST_THREADS = 4
_Numbers = np.typing.NDArray[np.float64]


def transcribe(folder: Path, pieces: list[bytes], language: str | None) -> str:
    threads = max(1, min(_MOST_THREADS, (os.cpu_count() or 1) - 1))  # a core is left for the server
    model = ctranslate2.models.Whisper(str(folder), compute_type="auto", intra_threads=threads)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    texts, spoken = [], None
    for piece in pieces:
        encoded = model.encode(ctranslate2.StorageView.from_array(spectrogram(piece)))
        spoken = spoken or _language_token([token for token, _ in model.detect_language(encoded)[0]], language)
        prompt = ["<|startoftranscript|>", spoken, "<|transcribe|>", "<|notimestamps|>"]
        [result] = model.generate(encoded, [prompt], beam_size=5)
        texts.append(tokenizer.decode(result.sequences_ids[0]).strip())
    return " ".join(filter(None, texts))


def _language_token(likeliest_first: list[str], asked: str | None) -> str:
    if asked is None:
        return likeliest_first[0]
    if f"<|{asked}|>" not in likeliest_first:
        raise Problem("invalid_request", f"Whisper has no language {asked}. Leave it out to have it detected.")
    return f"<|{asked}|>"


def spectrogram(piece: bytes) -> np.typing.NDArray[np.float32]:
    """The log-mel spectrogram of 16-bit samples, filled up to 30 seconds, as a batch of one."""
    samples = np.frombuffer(piece, np.int16) / 32768
    padded = np.pad(np.pad(samples, (0, _SAMPLES - len(samples))), _WINDOW // 2, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW + 1)[:-1])) ** 2
    levels = np.log10(np.maximum(mel_filters() @ power.T, 1e-10))
    scaled = (np.maximum(levels, levels.max() - 8) + 4) / 4
    return np.ascontiguousarray(scaled[np.newaxis], np.float32)


def mel_filters() -> _Numbers:
    """Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel) and then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / step, _BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    frequencies = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    triangles = [edges[band : band + 3] for band in range(_BANDS)]
    return np.array([np.interp(frequencies, each, [0, 2 / (each[2] - each[0]), 0]) for each in triangles])
