"""Print what the compiler on PYTHONPATH makes of each recording, as a JSON object of texts.

It is run with the code of other commits, so it imports only what every release has.
"""

import json
import sys
from pathlib import Path

import yaml

from capabilities.compiler import pipeline
from capabilities.compiler.lesson import Lesson
from capabilities.errors import Problem
from capabilities.harness.yaml_format import dump_harness
from capabilities.recording.files import read_file


def drafts_of(recording, lesson):
    if hasattr(pipeline, "compile_recording"):  # release f95e39d, whose compiler takes one
        return pipeline.compile_recording(recording, lesson)
    return pipeline.compile_recordings([recording], lesson)


def compiled(file):
    lesson = Lesson(**json.loads(file.with_name(f"{file.name.partition('.')[0]}.lesson").read_text()))
    try:
        drafts = drafts_of(read_file(file.name, file.read_bytes()), lesson)
    except Problem as refusal:
        return f"refused: {refusal.code}\n"
    except Exception as error:  # one recording must not hide the differences in the others
        return f"broke: {error!r}\n"
    documents = [dump_harness(draft.harness) for draft in drafts]
    if flow := drafts[0].access.flow:
        documents.append(yaml.safe_dump(flow.to_document(), sort_keys=False, allow_unicode=True))
    return "---\n".join(documents)


if __name__ == "__main__":
    print(json.dumps({file.name: compiled(file) for file in map(Path, sys.argv[1:])}))
