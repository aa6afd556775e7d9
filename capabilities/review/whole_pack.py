"""What keeps a pack from being imported as a whole, though each changed file may be sound."""

from collections.abc import Iterator, Sequence

from capabilities.harness.model import Harness
from capabilities.harness.workflow_rules import tool_errors
from capabilities.registry.tool_names import flat, tool_name
from capabilities.review.credentials import credential_values, without_values
from capabilities.review.files import HarnessFile
from capabilities.review.findings import ReviewFinding

Files = Sequence[HarnessFile]


def pack_findings(old: Files, changed: Files, unchanged: Files) -> Iterator[ReviewFinding]:
    yield from _unchanged_faults(unchanged)
    files = [*unchanged, *changed]
    yield from _duplicates(files)
    tools, former = tools_by_name(files), tools_by_name(old)
    called_before = {step.capability for file in (*old, *unchanged) if file.harness for step in file.harness.steps}
    is_all_known = all(file.harness for file in changed)
    for file in files:
        for index, step in enumerate(file.harness.steps if file.harness else ()):
            place = ("steps", index, "capability")
            if tool := tools.get(step.capability):
                yield from _misfits(file, index, tool)
            elif is_all_known and step.capability in former:
                yield file.finding("error", place, "This step's tool is renamed or leaves the pack", step.capability)
            elif is_all_known and step.capability not in called_before:
                message = "This step's tool was not found in the pack, so an import fails unless the server has it"
                yield file.finding("change", place, message, step.capability)


def _unchanged_faults(unchanged: Files) -> Iterator[ReviewFinding]:
    if unread := [file.path for file in unchanged if not (file.harness or file.mistakes)]:
        message = f"Unchanged files that were not read, and so not compared with the change: {len(unread)}, from"
        yield ReviewFinding(kind="unread", file=".", message=message, quote=unread[0])
    for file in unchanged:
        if file.mistakes or not file.is_utf8:
            message = "Unchanged, but not a valid harness in UTF-8, so the pack cannot be imported"
            yield ReviewFinding(kind="error", file=file.path, message=message)


def _duplicates(files: Files) -> Iterator[ReviewFinding]:
    first: dict[object, str] = {}
    for file in files:
        if (other := first.setdefault(file.tool_id(), file.path)) != file.path:
            yield ReviewFinding(kind="error", file=file.path, message="It has the site and name of", quote=other)


def tools_by_name(files: Files) -> dict[str, Harness]:
    """Each harness under all the names that a step may call it by."""
    tools: dict[str, Harness] = {}
    for file in files:
        if harness := file.harness:
            name = tool_name(harness.metadata.site, harness.metadata.name)
            tools |= dict.fromkeys((str(file.tool_id()), name, flat(name)), harness)
    return tools


def _misfits(file: HarnessFile, index: int, tool: Harness) -> Iterator[ReviewFinding]:
    assert file.harness
    step = file.harness.steps[index]
    for place, mistake in tool_errors(file.harness.model_copy(update={"steps": (step,)}), {step.id: tool}):
        quote = without_values(mistake, credential_values(file.harness))
        yield file.finding("error", ("steps", index, *place[2:]), "This step does not fit its tool", quote)
