"""/voice/transcribe and /voice/status with a real Whisper model, and the command and the client that call them."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.servers import unbrowse, wait_until
from tests.support.speech import FORMATS, TASK, local_whisper, samples_of, says, spoken, wav
from unbrowse_client import Unbrowse


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with unbrowse(tmp_path_factory.mktemp("voice") / "home", voice_language="en", **local_whisper()) as server:
        yield server


def send(server, content, media_type="audio/wav", **query):
    return server.http("POST", "/voice/transcribe", {"Content-Type": media_type}, content=content, params=query)


def send_json(server, **body):
    return server.http("POST", "/voice/transcribe", json=body)


@pytest.mark.parametrize("media_type", FORMATS)
def test_each_type_is_transcribed(server, media_type):
    heard = Unbrowse(server.key, server.url).transcribe(spoken(media_type), media_type)
    assert heard.keys() == {"text", "engine"} and heard["engine"] == "local_whisper" and says(heard["text"]), heard


def test_the_json_form_in_another_language_with_a_key_that_only_reads(server):
    said = "Busca las facturas pendientes de este mes."
    encoded = base64.encodebytes(wav(samples_of(said, "es"))).decode()
    heard = send_json(server.with_policy("read"), audio_base64=encoded, mime_type="Audio/X-WAV; a=b", language="es-MX")
    assert "facturas" in heard.json()["text"].lower()  # the smallest model guesses at the rest, anew each time


def test_silence_of_the_greatest_length_has_no_words(server):
    assert send(server, wav(bytes(16_000 * 599), rate=8000)).json() == {"text": "", "engine": "local_whisper"}


def test_bad_input_is_refused_with_its_own_status(server):
    refusals = [
        (400, "empty", send(server, b"")),
        (400, "damaged", send(server, b"This is no audio." * 100, "audio/webm")),
        (400, "damaged", send(server, wav(b""))),
        (400, "JSON", send(server, b"{", "application/json")),
        (400, "audio_base64", send_json(server, mime_type="audio/wav")),
        (400, "not base64", send_json(server, audio_base64="é!", mime_type="audio/wav")),
        (400, "such as en", send(server, spoken(), language="<|en|>")),
        (400, "no language qq", send(server, spoken(), language="qq")),
        (415, "audio/webm", send(server, spoken(), "video/mp4")),
        (415, "audio/webm", send_json(server, audio_base64="AAAA", mime_type="text/plain")),
        (413, "shorter recording", send(server, bytes((16 << 20) + 1))),
        (413, "10 minutes", send(server, wav(bytes(20_000), rate=1))),
    ]
    for status, words, answer in refusals:
        assert answer.status_code == status and words in answer.json()["error"], (words, answer.text)


def test_a_long_recording_is_heard_to_its_end_and_holds_up_no_other_call(server):
    pause, last = bytes(44_100), "Then open the calendar for next week."
    numbered = b"".join(samples_of(f"This is sentence number {number}.") + pause for number in range(1, 12))
    with ThreadPoolExecutor() as pool:
        transcribing = pool.submit(send, server, wav(samples_of(TASK) + numbered + samples_of(last)))
        [worker] = wait_until(lambda: [p for p in psutil.Process(server.process.pid).children() if is_whisper(p)])
        worker.suspend()
        try:
            assert server.rest("GET", "/me").is_success and send(server, wav(pause)).json()["text"] == ""
            assert not transcribing.done()
        finally:
            worker.resume()
        heard = transcribing.result().json()["text"]
    assert "London" in heard and "next week" in heard, heard


def is_whisper(process):
    try:
        return any("ctranslate2" in each.path for each in process.memory_maps())
    except psutil.Error:  # it has just ended
        return False


def test_the_status_is_true(server):
    status = server.http("GET", "/voice/status").json()
    expected = {"can_transcribe": True, "local_model": "tiny", "local_model_downloaded": True, "language": "en"}
    expected |= {"cloud_stt_configured": False, "cloud_tts_configured": False, "upload_limit_bytes": 16_777_216}
    assert expected.items() <= status.items()
    assert round((local_whisper()["model_folder"] / "whisper-tiny/model.bin").stat().st_size / 1e6) == pytest.approx(
        status["local_model_size_mb"], abs=5
    )
    assert server.http("GET", "/health").json()["voice"] == {"status": "ready", "engines": ["local_whisper"]}


def test_the_commands(server, tmp_path):
    (file := tmp_path / "Task.M4A").write_bytes(spoken("audio/mp4"))
    assert says(server.cli("voice", "transcribe", file).stdout)
    assert "Whisper tiny" in server.cli("voice", "status").stdout
    refused = server.cli("voice", "transcribe", file.rename(tmp_path / "task.txt"), "--json")
    assert json.loads(refused.stdout)["error"]["code"] == "unsupported_media_type"
