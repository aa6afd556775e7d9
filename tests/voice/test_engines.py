"""Which engine is used, what happens when one fails or there is none, and installing a model."""

import asyncio
import shutil
import sys
import wave
from io import BytesIO
from pathlib import Path

import pytest

from capabilities.errors import Problem
from capabilities.voice import models
from capabilities.voice.audio import Audio
from capabilities.voice.transcriber import Transcriber
from mcp_server.daemon.voice import voice_options
from mcp_server.settings import Settings
from tests.support.programs import needed
from tests.support.servers import command, unbrowse
from tests.support.speech import GROQ_KEY, GROQ_TEXT, local_whisper, says, spoken, wav
from unbrowse_client import Unbrowse, UnbrowseError

pytestmark = pytest.mark.anyio
FROM_GROQ = {"text": GROQ_TEXT, "engine": "cloud_whisper"}


def transcriber(groq, **settings):
    return Transcriber(voice_options(Settings(**{"groq_url": groq.url, "groq_key": GROQ_KEY, **settings})))


async def hear(transcriber, media_type="audio/wav", language=None):
    return await transcriber.transcribe(Audio(spoken(media_type), media_type), language)


@pytest.fixture
def damaged_model(tmp_path):
    (folder := tmp_path / "whisper-tiny").mkdir()
    (folder / "model.bin").write_bytes(b"\0" * 64)
    return {"model_folder": tmp_path}


async def test_groq_comes_first_and_the_local_model_takes_over(groq):
    both = transcriber(groq, **local_whisper())
    assert await hear(both, "audio/aac", "en-GB") == FROM_GROQ
    with wave.open(BytesIO(groq.received[0]["file"])) as sent:
        assert (groq.received[0]["language"], sent.getframerate()) == ("en", 16_000) and sent.getnframes() > 32_000
    groq.fault = 429
    heard = await hear(both)
    assert heard["engine"] == "local_whisper" and says(heard["text"]) and len(groq.received) == 2


async def test_a_preferred_local_model_keeps_the_audio_here_unless_it_fails(groq, damaged_model):
    assert (await hear(transcriber(groq, voice_prefer_local=True, **local_whisper())))["engine"] == "local_whisper"
    assert not groq.received
    broken = transcriber(groq, voice_prefer_local=True, **damaged_model)
    assert await hear(broken) == FROM_GROQ
    groq.fault = 401
    with pytest.raises(Problem, match=r"local model could not be loaded.*Not for \*\*\*.*UNBROWSE_GROQ_KEY") as failed:
        await hear(broken)
    assert failed.value.code == "no_model"


async def test_nothing_is_uploaded_without_our_own_key_or_without_speech(groq, damaged_model, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", GROQ_KEY)
    with pytest.raises(Problem, match="unbrowse voice download"):
        await hear(transcriber(groq, groq_key=None, **damaged_model))
    silence = Audio(wav(bytes(100_000)), "audio/wav")
    assert (await transcriber(groq, **damaged_model).transcribe(silence, None))["text"] == ""
    assert not groq.received


async def test_groq_needs_no_extra(groq, damaged_model, monkeypatch):
    monkeypatch.setattr(models, "has_extra", lambda: False)
    assert "Install the voice extra" in transcriber(groq, groq_key=None, **damaged_model).health()["hint"]
    cloud = transcriber(groq, **damaged_model)
    assert await hear(cloud, "audio/webm") == FROM_GROQ and groq.received[0]["file"] == spoken("audio/webm")
    with pytest.raises(Problem, match="another type") as refused:
        await hear(cloud, "audio/aac")
    assert refused.value.code == "invalid_request"


async def test_a_compatible_server_may_answer_with_the_text_alone(groq, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "has_extra", lambda: False)
    cloud, groq.plain_answer = transcriber(groq, model_folder=tmp_path), {"text": f" {GROQ_TEXT}"}
    assert await hear(cloud) == FROM_GROQ
    groq.plain_answer = {"text": None}
    with pytest.raises(Problem, match="is not a transcription"):
        await hear(cloud)


async def test_too_many_recordings_at_once_are_turned_away(groq, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "has_extra", lambda: False)
    cloud = transcriber(groq, model_folder=tmp_path)
    answers = await asyncio.gather(*(hear(cloud) for _ in range(9)), return_exceptions=True)
    assert answers[:8] == [FROM_GROQ] * 8 and answers[8].code == "overloaded"
    assert await hear(cloud) == FROM_GROQ


def test_with_no_engine_the_next_step_is_given_and_works_without_a_restart(home, tmp_path):
    published = Path(sys.prefix, "whisper-tiny")  # where scripts/test puts it
    needed((published / "model.safetensors").exists(), "A copy of openai/whisper-tiny")
    (copy := tmp_path / "copy").mkdir()
    for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors"):
        assert f"has no {name}" in command(home, "voice", "download", copy).stderr
        shutil.copy(published / name, copy)
    with unbrowse(home) as server:
        client = Unbrowse(server.key, server.url)
        with pytest.raises(UnbrowseError, match=r"unbrowse voice download base.*UNBROWSE_GROQ_KEY") as refused:
            client.transcribe(spoken(), "audio/wav")
        assert refused.value.status == 503 and not client.voice_status()["can_transcribe"]
        assert server.cli("voice", "download", copy).returncode == 0
        (copy / "model.safetensors").write_bytes(b"cut short")
        assert "a damaged one" in server.cli("voice", "download", copy).stderr
        assert says(client.transcribe(spoken(), "audio/wav")["text"])
    assert [each.name for each in (home / "model").iterdir()] == ["whisper-tiny"]
