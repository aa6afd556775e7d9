"""Learn what an answer says beside its records when all is well: its status, and no error or notice.

`status: shipped` beside an order's lines is data, and `status: ok` is not. A value is known to be about the call if it
stayed the same when the site found nothing, or if a refusal had another. Otherwise only its name can say so.
"""

import re
from collections.abc import Iterator

from capabilities import lexicon
from capabilities.codecs.tree import JsonPath, as_text
from capabilities.compiler.checks.evidence import Evidence, Sample, Shape
from capabilities.compiler.matching.data_records import is_outside_lists
from capabilities.harness.model import Check, Condition
from capabilities.harness.queries import to_json_path
from capabilities.harness.result_schemas import FIELD_NAME
from capabilities.replay.notices import NoticeKind, is_error_key, notices_in
from capabilities.replay.reader import Reader
from capabilities.web.messages import Response
from capabilities.web.names import name_words
from capabilities.web.text import mentions, words

_STATUS_KEYS = lexicon.word_set("answers.status_keys")
_ALL_IS_WELL = lexicon.word_set("answers.all_is_well")
_FLAG_KEYS = lexicon.word_set("answers.flag_keys")
_PASSING_KEYS = re.compile(lexicon.alternatives("answers.passing_keys"), re.IGNORECASE)
_FOUND_NOTHING = f"(?i){lexicon.alternatives('answers.empty_statuses')}"
_STATE = re.compile(r"[^\d/]{1,40}|-?\d{1,6}")
_MOST_STATES = 8
_MOST_WORDS = 12  # a longer sentence is likely to hold something that varies


def states_in(response: Response) -> dict[JsonPath, str]:
    """The values outside any list that could name a state: a flag, a code, or a few words."""
    found = ((path, as_text(value)) for path, value in response.leaves() if path and is_outside_lists(path))
    return {path: text for path, text in found if _STATE.fullmatch(text) and words(text)}


def is_status_key(path: JsonPath) -> bool:
    return not (_STATUS_KEYS | _FLAG_KEYS).isdisjoint(name_words(str(path[-1])))


def is_passing_key(path: JsonPath) -> bool:
    return bool(_PASSING_KEYS.search(str(path[-1])))


def status_checks(evidence: Evidence, shape: Shape, is_search: bool) -> list[Check]:
    """`is_search` says that all beside the records is about the call, since no one thing was looked up."""
    response = evidence.example.response
    if response.is_page:
        return list(_nothing_beside(evidence, shape, is_search)) if shape.rows else []
    if shape.records is None:
        return []
    return [*_same_status(evidence, shape), *_no_refusal(evidence, shape), *_nothing_beside(evidence, shape, is_search)]


def _same_status(evidence: Evidence, shape: Shape) -> Iterator[Check]:
    source, example = evidence.result.source, evidence.example
    others = [sample for sample in (*evidence.true_answers, *evidence.unfiltered.values()) if sample.response.has_data]
    answers = [states_in(sample.response) for sample in others if sample not in shape.empties]
    empties = [states_in(sample.response) for sample in shape.empties]
    refusals = list(map(states_in, _refusals(evidence, shape)))
    doubtful = []
    for path, state in list(_beside_records(example, shape).items())[: 2 * _MOST_STATES]:
        if any(other.get(path) != state for other in answers) or any(path not in empty for empty in empties):
            continue
        place, when_empty = Condition(json_path=to_json_path(path)), {empty[path] for empty in empties}
        if evidence.awaited and any(each.json_path == place.json_path for each in evidence.awaited.conditions):
            continue
        is_refused_otherwise = any(refusal.get(path, state) != state for refusal in refusals)
        if is_status_key(path):
            is_sure = bool(empties) or is_refused_otherwise or _says_all_is_well(path, state)
        else:
            is_sure = is_refused_otherwise and when_empty == {state}
        said = [place.model_copy(update={"equals": each}) for each in (state, *sorted(when_empty - {state}))]
        if is_sure and not empties and shape.is_empty:
            # How this site says "nothing" is unknown, and may be a status of its own.
            said.append(place.model_copy(update={"pattern": _FOUND_NOTHING}))
        if is_sure:
            yield Check(source=source, any_of=tuple(said)) if said[1:] else Check(source=source, **dict(said[0]))
        elif when_empty == {state} and not (state.lstrip("-").isdigit() or is_passing_key(path)):
            doubtful.append(said[0])
    if doubtful:
        yield Check(source=source, all_of=tuple(doubtful[:_MOST_STATES]), recheck_example=True)


def _refusals(evidence: Evidence, shape: Shape) -> list[Response]:
    """What the site said to nonsense, where that was neither records nor an empty list."""
    unlike = (each for each in evidence.accepted.values() if each not in shape.empties)
    others = [each.response for each in unlike if not all(each.passes(c, evidence.result) for c in shape.checks)]
    return [response for response in (*evidence.error_pages, *others) if isinstance(response.data, dict)]


def _no_refusal(evidence: Evidence, shape: Shape) -> Iterator[Check]:
    """A field in which the site gave its reason for a refusal, and which every true answer left blank."""
    if shape.records == "$":  # a record may have a field of that name
        return
    true_answers = (*evidence.true_answers, *evidence.unfiltered.values(), *shape.empties)
    keys = (key for refusal in _refusals(evidence, shape) for key, value in refusal.data.items() if value)
    for key in filter(FIELD_NAME.fullmatch, dict.fromkeys(keys)):
        place = Condition(json_path=to_json_path((key,)))
        is_blank = place.model_copy(update={"pattern": r"\pL", "absent": True})
        if all(sample.meets(is_blank) for sample in true_answers):
            found_nothing = place.model_copy(update={"pattern": _FOUND_NOTHING})
            yield Check(source=evidence.result.source, any_of=(is_blank, found_nothing))


def _beside_records(example: Sample, shape: Shape) -> dict[JsonPath, str]:
    """The states outside the records, or at the top of a record that has no envelope, apart from repeated inputs."""
    inputs = [as_text(value) for value in example.inputs.values()]
    found = {}
    for path, state in states_in(example.response).items():
        is_inside = f"{to_json_path(path)}.".startswith(f"{shape.records}.") and len(path) > 1
        if not is_inside and not any(mentions(state, text) for text in inputs if words(text) and text != "0"):
            found[path] = state
    return found


def _says_all_is_well(path: JsonPath, state: str) -> bool:
    if state in ("true", "false"):
        return len(path) == 1 and str(path[-1]).lower() in _ALL_IS_WELL
    return " ".join(words(state)) in _ALL_IS_WELL


def _nothing_beside(evidence: Evidence, shape: Shape, is_search: bool) -> Iterator[Check]:
    has_inputs = bool(evidence.example.inputs)
    # A record with no envelope has any error of the call among its own fields.
    each = (shape.rows.css if shape.rows else None) or (shape.records if shape.records != "$" else None)
    errors = _forbidding("errors", each, evidence, shape)
    if is_search or (each and not has_inputs):
        yield errors
    elif has_inputs:
        yield errors.model_copy(update={"recheck_example": True})
    if is_search and has_inputs and shape.records != "$[*]":
        yield _forbidding("notices", each, evidence, shape).model_copy(update={"recheck_example": True})


def _forbidding(kind: NoticeKind, each: str | None, evidence: Evidence, shape: Shape) -> Check:
    """Allows what true answers had: by its place beside records, and by its words where it said "nothing"."""
    allows = []
    for sample in (*evidence.true_answers, *evidence.unfiltered.values(), *shape.empties):
        repeated = set(words(as_text(list(sample.inputs.values()))))
        for notice in notices_in(Reader(sample.response), each, kind):
            wording = [word for word in words(notice.text) if word.isalpha() and word not in repeated]
            is_wording_known = sample in shape.empties and len(wording) > 1
            allows.append(" ".join(wording[:_MOST_WORDS]) if is_wording_known else notice.place)
    if each is None and evidence.example.response.has_data:
        # A build's own `error` is null until the build fails.
        blanks = (path for path, value in evidence.example.response.leaves() if not value and is_outside_lists(path))
        allows += [".".join(map(str, path)) for path in blanks if path and is_error_key(str(path[-1]))]
    return Check(source=evidence.result.source, each=each, forbids=kind, allows=tuple(dict.fromkeys(allows)))
