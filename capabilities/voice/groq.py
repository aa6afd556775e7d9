"""Whisper at Groq."""

import asyncio
import io
import wave

import httpx2

from capabilities.agent.models.chat import ModelError
from capabilities.agent.models.providers import CONNECT_SECONDS, ModelProvider
from capabilities.voice.audio import EXTENSIONS, SAMPLE_RATE, Audio

URL = "https://api.groq.com/openai/v1"
_MODEL = "whisper-large-v3"
_SECONDS = 60
# Whisper's own rule for a segment without speech.
_NO_SPEECH_PROBABILITY, _SURE_LOG_PROBABILITY = 0.6, -1.0


def as_wav(pieces: list[bytes]) -> Audio:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(b"".join(pieces))
    return Audio(content.getvalue(), "audio/wav")


async def transcribe(groq: ModelProvider, audio: Audio, language: str | None) -> str:
    fields = {"model": _MODEL, "response_format": "verbose_json"} | ({"language": language} if language else {})
    file = (f"speech.{EXTENSIONS[audio.media_type]}", audio.content, audio.media_type)
    timeout, headers = httpx2.Timeout(_SECONDS, connect=CONNECT_SECONDS), {"Authorization": f"Bearer {groq.key}"}
    # Making a client reads the system's certificates.
    client = await asyncio.to_thread(httpx2.AsyncClient, timeout=timeout, trust_env=not groq.is_local)
    try:
        async with client:
            url = f"{groq.url}/audio/transcriptions"
            response = await client.post(url, headers=headers, data=fields, files={"file": file})
    except httpx2.HTTPError:
        raise groq.connection_error() from None
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if not response.is_success:
        raise groq.status_error(response.status_code, answer, "")
    try:
        if "segments" not in answer:  # a compatible server may ignore the format that was asked for
            return str.strip(answer["text"])
        return "".join(each["text"] for each in answer["segments"] if _is_speech(each)).strip()
    except (LookupError, TypeError):
        raise ModelError(f"The answer from {groq.name} is not a transcription: it has no `text`.") from None


def _is_speech(segment: dict[str, float]) -> bool:
    return segment["no_speech_prob"] <= _NO_SPEECH_PROBABILITY or segment["avg_logprob"] > _SURE_LOG_PROBABILITY
