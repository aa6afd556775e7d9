"""How many words each Whisper model misses in tasks that espeak-ng speaks, and how long it takes beside the smallest.

python -m benchmarks.voice [MODEL...]

The models are downloaded into a temporary folder. A synthetic voice is harder for them than a person's.
"""

import asyncio
import re
import sys
import tempfile
import time
from difflib import SequenceMatcher
from pathlib import Path

from capabilities.voice.audio import Audio
from capabilities.voice.transcriber import Transcriber
from mcp_server.daemon.voice import voice_options
from mcp_server.settings import Settings
from tests.support.servers import command
from tests.support.speech import samples_of, wav

TASKS = (
    "Find the cheapest train to London tomorrow morning.",
    "Open a ticket about the broken printer in the back office.",
    "Search the shop for glass teapots and tell me their prices.",
    "Add a note to the customer that she prefers a call in the afternoon.",
    "Download the invoices of last month and send me the total.",
    "Which orders are still waiting for delivery?",
    "Move the meeting with the supplier to next Thursday.",
)


def words(text):
    return re.findall(r"\w+", text.lower())


async def measure(name, folder):
    assert command(folder / "home", "voice", "download", name, model_folder=folder).returncode == 0
    transcriber = Transcriber(voice_options(Settings(model_folder=folder, voice_model=name, groq_key=None)))
    clips = [Audio(wav(samples_of(task)), "audio/wav") for task in TASKS]
    mistakes, began = 0, time.perf_counter()
    for task, clip in zip(TASKS, clips, strict=True):
        heard = words((await transcriber.transcribe(clip, "en"))["text"])
        edits = SequenceMatcher(None, words(task), heard).get_opcodes()
        mistakes += sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")
    return mistakes, time.perf_counter() - began


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        results = {name: asyncio.run(measure(name, Path(folder))) for name in names}
    for name, (mistakes, seconds) in results.items():
        ratio = seconds / results[names[0]][1]
        print(f"{name}: {mistakes} mistakes in {len(words(' '.join(TASKS)))} words, {ratio:.1f} times as long")


if __name__ == "__main__":
    main(sys.argv[1:] or ["tiny", "base", "small"])
