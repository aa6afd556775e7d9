"""The recordings in tests/recordings, and snapshots of what they compile to.

Each is a folder with `trace.json`, `lesson.json` and the snapshot `compiled.yaml`.

    python -m tests.support.recordings add reads/NAME FILE '{"inputs": {"query": "kettle"}}'
    python -m tests.support.recordings snapshot

`add` takes a HAR or a trace and its lesson, and scrubs it. Add only recordings of the tests' own sites: any other
holds that site's code. `snapshot` rewrites every snapshot, so that `git diff` shows what a change has done.
"""

import json
import sys
from pathlib import Path

import yaml

from capabilities.compiler.lesson import Lesson, SignedInWith
from capabilities.compiler.pipeline import compile_recordings
from capabilities.errors import Problem
from capabilities.harness.yaml_format import dump_harness
from capabilities.recording.files import read_file
from capabilities.recording.redaction import scrub
from capabilities.recording.trace import read_trace, write_trace

RECORDINGS = Path(__file__).parents[1] / "recordings"
NAMES = sorted(trace.parent.relative_to(RECORDINGS).as_posix() for trace in RECORDINGS.glob("*/*/trace.json"))


def drafts_of(recording, lesson):
    """The tests' one call of the compiler."""
    return compile_recordings([recording], lesson)


def load(name):
    """The recording and its lesson."""
    trace, lesson = (json.loads((RECORDINGS / name / file).read_bytes()) for file in ("trace.json", "lesson.json"))
    account = lesson.pop("account", {})
    account["hidden"] = frozenset(account.get("hidden", ()))
    return read_trace(trace), Lesson(**lesson, account=SignedInWith(**account))


def snapshot_file(name):
    return RECORDINGS / name / "compiled.yaml"


def snapshot_of(name):
    """Each draft's harness and then the sign-in flow, or else the code of the refusal, as YAML documents."""
    try:
        drafts = drafts_of(*load(name))
    except Problem as refusal:
        return f"refused: {refusal.code}\n"
    documents = [f"# Draft {number}\n{dump_harness(draft.harness)}" for number, draft in enumerate(drafts, 1)]
    if flow := drafts[0].access.flow:
        style = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None, "width": 1000}
        documents.append(f"# Sign-in flow\n{yaml.safe_dump(flow.to_document(), **style)}")
    return "---\n".join(documents)


def write_snapshots(names):
    for name in names:
        snapshot_file(name).write_text(snapshot_of(name), encoding="utf-8")


def as_lines(trace):
    """A trace as JSON, with a line for each action and each exchange."""
    members = []
    for key, value in trace.items():
        if isinstance(value, list) and value:
            text = "[\n" + ",\n".join(f"  {json.dumps(each, ensure_ascii=False)}" for each in value) + "\n ]"
        else:
            text = json.dumps(value, ensure_ascii=False)
        members.append(f' "{key}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def add(name, file, lesson):
    trace = write_trace(scrub(read_file(file, Path(file).read_bytes())))
    (folder := RECORDINGS / name).mkdir(exist_ok=True)
    (folder / "trace.json").write_text(as_lines(trace), encoding="utf-8")
    (folder / "lesson.json").write_text(f"{lesson}\n", encoding="utf-8")
    write_snapshots([name])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["add", name, file, lesson]:
            add(name, file, lesson)
        case ["snapshot"]:
            write_snapshots(NAMES)
        case _:
            sys.exit(__doc__)
