"""Speech to text, for a caller with a key and for the console's microphone."""

import base64
import shutil

from pydantic import Field
from starlette.responses import JSONResponse, Response

from capabilities.agent.arguments import LenientArguments
from capabilities.basics import Json
from capabilities.errors import Problem
from capabilities.voice.audio import Audio
from capabilities.voice.models import has_extra
from capabilities.voice.transcriber import Transcriber, VoiceOptions
from mcp_server.console.page_request import PageRequest, page
from mcp_server.daemon.common import root_route
from mcp_server.limits import LARGEST_AUDIO
from mcp_server.rest.endpoints import ApiCall
from mcp_server.settings import Settings


class EncodedAudio(LenientArguments):
    audio_base64: str = Field(repr=False)
    mime_type: str
    language: str | None = None


def voice_options(settings: Settings) -> VoiceOptions:
    return VoiceOptions(
        model_folder=settings.model_path,
        model=settings.voice_model,
        language=settings.voice_language,
        prefer_local=settings.voice_prefer_local,
        groq_url=settings.groq_url,
        groq_key=settings.groq_key,
    )


def transcriber_of(call: ApiCall) -> Transcriber:
    transcriber: Transcriber = call.request.app.state.transcriber
    return transcriber


async def transcribe(call: ApiCall) -> Json:
    """Turn speech into text."""
    content_type, language = call.request.headers.get("content-type", ""), call.query.get("language")
    if content_type.lower().startswith("application/json"):
        sent = EncodedAudio.parse(await call.json())
        content, content_type, language = _decoded(sent.audio_base64), sent.mime_type, sent.language or language
    else:
        content = await call.request.body()
    return await transcriber_of(call).transcribe(Audio.checked(content, content_type), language)


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True)  # `base64` wraps its lines
    except ValueError:
        raise Problem("invalid_request", "audio_base64 is not base64. Leave out any `data:` prefix.") from None


async def transcribe_for_a_page(call: PageRequest) -> Response:
    return JSONResponse(await transcribe(call))


async def status(call: ApiCall) -> Json:
    """Whether speech can be transcribed."""
    transcriber = transcriber_of(call)
    model, options, health = transcriber.model, transcriber.options, transcriber.health()
    return {
        "can_transcribe": bool(health["engines"]),
        "engines": health["engines"],
        "hint": health.get("hint"),
        "cloud_stt_configured": bool(options.groq_key),
        "cloud_tts_configured": False,
        "local_model": model.name,
        "local_model_size_mb": model.megabytes,
        "local_model_downloaded": model.is_downloaded,
        "prefer_local": options.prefer_local,
        "language": options.language or "auto",
        "upload_limit_bytes": LARGEST_AUDIO,
        # The extra has a Whisper runtime and FFmpeg's libraries. No program is needed, or run.
        "whisper_python_installed": has_extra(),
        "ffmpeg_installed": has_extra() or bool(shutil.which("ffmpeg")),
        "whisper_cpp_installed": bool(shutil.which("whisper-cli")),
        "sox_installed": bool(shutil.which("sox")),
    }


ROUTES = [
    root_route("POST", "/voice/transcribe", transcribe, read_key=True),
    root_route("GET", "/voice/status", status),
    page("POST", "/voice/transcribe", transcribe_for_a_page),
]
