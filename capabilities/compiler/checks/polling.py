"""Learn when a job is done, from requests that a page sent again and again until the site had finished."""

import re

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.matching.data_records import is_outside_lists
from capabilities.harness.model import Condition
from capabilities.harness.queries import to_json_path
from capabilities.web.names import related
from capabilities.web.urls import without_query

_PROGRESS_KEYS = lexicon.phrase("answers.progress_keys")
_UNFINISHED = re.compile(lexicon.alternatives("answers.unfinished"), re.IGNORECASE)
_CACHE_BUSTER = re.compile(r"[\d.]{10,}")


def end_of_polling(step: Step, graph: Graph) -> Condition | None:
    """What the last of several polls said and the first did not. A picked record may be in any state, so has none."""
    if not (step.inputs and step.response.has_data) or any(each.each for each in step.bindings.values()):
        return None
    asked = _question(step)
    if not (first := next((s for s in graph.before(step) if _question(s) == asked and s.response.has_data), None)):
        return None
    before = {path: as_text(value) for path, value in first.response.leaves()}
    for path, value in step.response.leaves():
        has_changed = _UNFINISHED.fullmatch(was := before.get(path, "")) and was != as_text(value)
        if path and has_changed and is_outside_lists(path) and related(str(path[-1]), _PROGRESS_KEYS):
            return Condition(json_path=to_json_path(path), equals=as_text(value))
    return None


def _question(step: Step) -> object:
    texts = [each.text for each in step.fields if each.zone != "headers" and not _CACHE_BUSTER.fullmatch(each.text)]
    return step.request.method, without_query(step.request.url), texts
