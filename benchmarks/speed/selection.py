"""The `select` that an agent would give, having seen the tool's answer to the demonstration."""

from collections import defaultdict

from capabilities.codecs.tree import as_text, leaves
from capabilities.web.text import squeeze


def selection_for(result, expected):
    """For each expected text, the shortest field that has it. A list is always taken whole."""
    fields = defaultdict(str)
    for path, value in leaves(result):
        spelled = "".join("[]" if isinstance(step, int) else f".{step}" for step in path)
        fields[spelled.removeprefix(".")] += squeeze(as_text(value)) + " "
    shortest_first = sorted(fields, key=lambda path: len(fields[path]))
    return sorted({next(path for path in shortest_first if each in fields[path]) for each in expected})
