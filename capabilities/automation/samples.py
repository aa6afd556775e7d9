"""Show many writes in a few lines, for whoever approves them."""

from collections.abc import Sequence

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.registry.capability import Capability
from capabilities.web.text import excerpt

SAMPLE_SIZE = 3


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tool_line(tool: Capability) -> str:
    harness = tool.harness
    targets = (
        f"{write.method} {write.url if isinstance(write.url, str) else f'to {tool.site}'}" for write in harness.writes
    )
    return f"{excerpt(harness.metadata.title, 200)} ({', '.join(targets)})"


def step_lines(step_id: str, tool: str, inputs: Sequence[Json] | None, how_often: str = "") -> list[str]:
    """A workflow's step with the inputs of its runs, which are None while they rest on a step that has yet to run."""
    head = f"Step {step_id!r}, {tool}:"
    if inputs is None:
        return [f"{head} {how_often and f'{how_often}, '}with values that are not known yet"]
    return [f"{head} {counted(len(inputs), 'run')}", *sample_lines(inputs, len(inputs))]


def sample_lines(sample: Sequence[Json], total: int) -> list[str]:
    """Each value is quoted, so that none can pass for another line."""
    lines = [
        "  " + (", ".join(f"{name}: {excerpt(as_text(value), 80)}" for name, value in inputs.items()) or "no inputs")
        for inputs in sample[:SAMPLE_SIZE]
    ]
    return [*lines, f"  and {total - len(lines)} more"] if total > len(lines) else lines
