"""What a worker process is asked to do. Its answers are JSON, and only it imports the extra."""

import base64
import os
from pathlib import Path

from capabilities.basics import Json


def find_speech(content: bytes) -> Json:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # with many cores, numpy's threads alone would pass the memory limit
    os.environ["OMP_THREAD_LIMIT"] = "1"  # the detector's threads wait for each other, and make it seven times slower
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # on an Intel Mac, the detector runs on onnxruntime
    from capabilities.voice.speech import pieces_of_speech

    return {"pieces": [base64.b64encode(piece).decode() for piece in pieces_of_speech(content)]}


def run_whisper(folder: Path, pieces: list[bytes], language: str | None) -> Json:
    from capabilities.voice.whisper import transcribe

    return {"text": transcribe(folder, pieces, language)}
