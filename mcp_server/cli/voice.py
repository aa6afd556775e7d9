"""`unbrowse voice`: speech to text."""

from pathlib import Path

import click

from capabilities.errors import Problem
from capabilities.voice import models
from capabilities.voice.audio import EXTENSIONS
from mcp_server import home
from mcp_server.cli.client import connect, current_settings, echo, json_flag, report
from mcp_server.limits import LARGEST_AUDIO

_MEDIA_TYPES = {extension: media_type for media_type, extension in EXTENSIONS.items()}
_MEDIA_TYPES |= {"mp4": "audio/mp4", "opus": "audio/ogg", "oga": "audio/ogg"}


@click.group()
def voice() -> None:
    """Turn speech into text."""


@voice.command()
@click.argument("model", required=False)
def download(model: str | None) -> None:
    """Install a Whisper model. It needs no restart.

    MODEL is tiny (a download of 150 MB), base (290 MB, the default), small (970 MB), or a folder that holds the files
    of one of these from Hugging Face.
    """
    settings = current_settings()
    if settings.model_folder is None:
        home.prepare(settings.home)
    installed = models.install(settings.model_path, model or settings.voice_model or models.DEFAULT_MODEL)
    echo(f"Model: Whisper {installed.name} in {installed.folder}")
    if (used := models.model_in_use(settings.model_path, settings.voice_model)) != installed:
        echo(f"To use it in place of {used.name}, set UNBROWSE_VOICE_MODEL={installed.name} and restart the server.")


@voice.command()
@json_flag
def status(as_json: bool) -> None:
    """Say which engines the server has."""
    found = connect().voice_status()
    names = {"local_whisper": f"Whisper {found['local_model']} on the server", "cloud_whisper": "Groq"}
    engines = ", or failing that ".join(names[each] for each in found["engines"])
    report(found, found["hint"] or f"Speech is transcribed by {engines}.", as_json)


@voice.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--language", metavar="CODE", help="The language spoken, such as en. By default it is detected.")
@json_flag
def transcribe(file: Path, language: str | None, as_json: bool) -> None:
    """Print what is said in an audio file."""
    if not (media_type := _MEDIA_TYPES.get(file.suffix[1:].lower())):
        raise Problem("unsupported_media_type", f"The name of {file} must end in one of {', '.join(_MEDIA_TYPES)}.")
    if file.stat().st_size > LARGEST_AUDIO:
        raise Problem("too_large", f"{file} is over {LARGEST_AUDIO >> 20} MiB. Split it, or save it as Ogg or MP3.")
    heard = connect().transcribe(file.read_bytes(), media_type, language=language)
    report(heard, heard["text"], as_json)
    if not heard["text"]:
        echo("No speech was heard.", err=True)


COMMANDS = [voice]
