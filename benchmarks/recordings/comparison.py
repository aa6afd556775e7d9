"""Compile the cached recordings with two commits, and print each difference."""

import difflib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.environment import ROOT

_WORKER = Path(__file__).with_name("worker.py")


def compare(cache, old, new):
    """Returns whether the two compile the same from every recording. With no `new`, that is the working tree."""
    recordings = sorted([*cache.glob("*.trace.json"), *cache.glob("*.har")])
    if not recordings:
        sys.exit("There are no recordings yet. Make them with `python -m benchmarks.recordings make`.")
    before, after = _compiled_by(old, recordings), _compiled_by(new, recordings)
    changed = [name for name in before if before[name] != after[name]]
    for name in changed:
        texts = before[name].splitlines(keepends=True), after[name].splitlines(keepends=True)
        sys.stdout.writelines(
            difflib.unified_diff(*texts, f"{name} at {old}", f"{name} at {new or 'the working tree'}")
        )
    print(f"{len(before) - len(changed)} of {len(before)} recordings compile to the same.")
    return not changed


def _compiled_by(commit, recordings):
    """The commit's code runs on this checkout's libraries."""
    with tempfile.TemporaryDirectory() as checkout:
        if commit:
            archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=False)
            if archive.returncode:
                sys.exit(f"{commit} is not a commit of this repository.")
            subprocess.run(["tar", "-x", "-C", checkout], input=archive.stdout, check=True)
        variables = os.environ | {"PYTHONPATH": checkout if commit else str(ROOT)}
        return json.loads(subprocess.check_output([sys.executable, _WORKER, *recordings], env=variables))
