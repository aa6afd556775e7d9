"""Choose the engine for a recording, and fall back to the other. Audio leaves the machine only if Groq has a key."""

import base64
import logging
from dataclasses import dataclass, field
from pathlib import Path

from capabilities.agent.models.chat import ModelError
from capabilities.agent.models.providers import ModelProvider
from capabilities.basics import Json
from capabilities.errors import Problem, overloaded
from capabilities.pages.isolation import IsolatedWork
from capabilities.voice import groq, models, work
from capabilities.voice.audio import Audio, language_code

log = logging.getLogger(__name__)
LOCAL, CLOUD = "local_whisper", "cloud_whisper"
_MOST_AT_ONCE = 8
_DECODING_SECONDS, _WHISPER_SECONDS = 60, 600


@dataclass(frozen=True, kw_only=True)
class VoiceOptions:
    model_folder: Path
    model: str | None
    language: str | None
    prefer_local: bool
    groq_url: str | None
    groq_key: str | None = field(repr=False)


class Transcriber:
    def __init__(self, options: VoiceOptions) -> None:
        self.options = options
        self._groq = ModelProvider("groq", options.groq_url or groq.URL, options.groq_key or "", "")
        self._decoding = IsolatedWork(seconds=_DECODING_SECONDS)
        self._whisper = IsolatedWork(processes=1, seconds=_WHISPER_SECONDS, limits_memory=False)
        self._under_way = 0

    @property
    def model(self) -> models.WhisperModel:
        """Looked for each time, so that a download needs no restart."""
        return models.model_in_use(self.options.model_folder, self.options.model)

    @property
    def engines(self) -> list[str]:
        """Those that are set up, in the order in which they are tried."""
        local = [] if self.model.next_step else [LOCAL]
        cloud = [CLOUD] if self._groq.key else []
        return local + cloud if self.options.prefer_local else cloud + local

    @property
    def setup_advice(self) -> str:
        cloud = "set UNBROWSE_GROQ_KEY and restart the server to have Groq transcribe"
        return f"No speech engine is set up. {self.model.next_step}, or {cloud}."

    def health(self) -> Json:
        if engines := self.engines:
            return {"status": "ready", "engines": engines}
        return {"status": "not_configured", "engines": [], "hint": self.setup_advice}

    async def transcribe(self, audio: Audio, language: str | None) -> Json:
        language = language_code(language) if language else self.options.language
        if not (engines := self.engines):
            raise Problem("no_model", self.setup_advice)
        if self._under_way >= _MOST_AT_ONCE:
            raise overloaded("recordings to transcribe")
        self._under_way += 1
        try:
            return await self._with_the_first_that_works(engines, audio, language)
        finally:
            self._under_way -= 1

    async def _with_the_first_that_works(self, engines: list[str], audio: Audio, language: str | None) -> Json:
        pieces = []
        if models.has_extra():
            if not (pieces := await self._speech_in(audio)):
                return {"text": "", "engine": LOCAL}
            audio = groq.as_wav(pieces)  # Groq does not read every type that we take
        causes: list[str] = []
        for engine in engines:
            try:
                text = await (self._locally(pieces, language) if engine == LOCAL else self._at_groq(audio, language))
                return {"text": text, "engine": engine}
            except Problem as problem:
                if problem.code == "invalid_request" and not causes and (engine == LOCAL or len(engines) == 1):
                    raise
                log.warning("The engine %s failed. %s", engine, problem.message)
                causes.append(problem.message)
        raise Problem("no_model", f"No speech engine worked. {' '.join(causes)}")

    async def _speech_in(self, audio: Audio) -> list[bytes]:
        too_large = "The audio takes too long, or too much memory, to decode. Send a shorter recording."
        found = await self._decoding.always(work.find_speech, audio.content, too_large=too_large)
        return [base64.b64decode(piece) for piece in found["pieces"]]

    async def _locally(self, pieces: list[bytes], language: str | None) -> str:
        model = self.model
        advice = f"If that recurs, delete whisper-{model.name} in the model folder and run `unbrowse voice download`."
        failure = f"The local model could not be loaded, or ran out of time or memory. {advice}"
        answer = await self._whisper.always(work.run_whisper, model.folder, pieces, language, too_large=failure)
        return str(answer["text"])

    async def _at_groq(self, audio: Audio, language: str | None) -> str:
        try:
            return await groq.transcribe(self._groq, audio, language)
        except ModelError as error:
            if error.status == 400:  # it could not read the audio, or does not know the language
                raise Problem("invalid_request", error.message) from None
            raise
