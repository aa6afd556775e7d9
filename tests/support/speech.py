"""Speech made on the spot, and a stand-in for Groq that keeps to its documented rules."""

import contextlib
import io
import re
import subprocess
import threading
import wave
from functools import cache

import av
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse
from starlette.routing import Route

from capabilities.voice.models import WhisperModel
from scripts.environment import find_program
from tests.support.programs import needed
from tests.support.servers import MODEL_FOLDER, hosting

TASK = "Find the cheapest train to London tomorrow morning."
GROQ_KEY, GROQ_TEXT = "gsk_stand_in_4410", "Heard in the cloud."
FORMATS = {
    "audio/webm": ("webm", "libopus"),
    "audio/wav": ("wav", "pcm_s16le"),
    "audio/mp4": ("mp4", "aac"),
    "audio/mpeg": ("mp3", "libmp3lame"),
    "audio/ogg": ("ogg", "libopus"),
    "audio/flac": ("flac", "flac"),
    "audio/aac": ("adts", "aac"),
}


def local_whisper():
    """The settings for the smallest real model."""
    needed(WhisperModel("tiny", MODEL_FOLDER).is_downloaded, "Whisper tiny")
    return {"model_folder": MODEL_FOLDER, "voice_model": "tiny"}


def wav(samples, rate=22_050):
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples)
    return content.getvalue()


@cache
def samples_of(text, voice="en-us"):
    command = [needed(find_program("espeak-ng"), "espeak-ng"), "-v", voice, "-s", "140", "--stdout", text]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as file:
        return file.readframes(22_050 * 600)


@cache
def spoken(media_type="audio/wav"):
    """The task, in stereo at 48 kHz."""
    container, codec = FORMATS[media_type]
    content = io.BytesIO()
    with av.open(io.BytesIO(wav(samples_of(TASK)))) as source, av.open(content, "w", container) as target:
        stream = target.add_stream(codec, 48_000)
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
    return content.getvalue()


def says(heard, said=TASK):
    """The smallest model may miss a word or two of a synthetic voice."""
    ours, theirs = (re.findall(r"\w+", text.lower()) for text in (said, heard))
    return len(set(ours) - set(theirs)) <= 2 and len(theirs) <= len(ours) + 2


class Groq:
    def __init__(self):
        self.url, self.received, self.fault = "", [], None
        self.plain_answer = None
        self.may_answer = threading.Event()
        self.may_answer.set()

    async def transcribe(self, request):
        form = await request.form()
        self.received.append({**form, "file": await form["file"].read()})
        await run_in_threadpool(self.may_answer.wait)
        if self.fault or request.headers["authorization"] != f"Bearer {GROQ_KEY}":
            return JSONResponse({"error": {"message": f"Not for {GROQ_KEY}."}}, self.fault or 401)
        if not re.search(r"\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$", form["file"].filename):
            return JSONResponse({"error": {"message": "The file is of another type."}}, 400)
        assert (form["model"], form["response_format"]) == ("whisper-large-v3", "verbose_json")
        if self.plain_answer is not None:
            return JSONResponse(self.plain_answer)
        segments = [
            {"text": f" {GROQ_TEXT}", "no_speech_prob": 0.01, "avg_logprob": -0.2},
            {"text": " Thank you.", "no_speech_prob": 0.9, "avg_logprob": -1.3},
        ]
        return JSONResponse({"text": "".join(each["text"] for each in segments), "segments": segments})


@contextlib.contextmanager
def open_groq():
    groq = Groq()
    with hosting(Starlette(routes=[Route("/v1/audio/transcriptions", groq.transcribe, methods=["POST"])])) as port:
        groq.url = f"http://127.0.0.1:{port}/v1"
        try:
            yield groq
        finally:
            groq.may_answer.set()
