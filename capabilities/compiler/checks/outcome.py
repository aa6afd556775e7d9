"""Learn a read's outcome checks from the example, and from what the site said to nonsense."""

import re
from dataclasses import replace

from capabilities.codecs.tree import as_text
from capabilities.compiler.checks.data_shape import data_shape
from capabilities.compiler.checks.evidence import Evidence, Sample, Shape
from capabilities.compiler.checks.field_checks import field_checks
from capabilities.compiler.checks.input_checks import input_checks
from capabilities.compiler.checks.page_shape import page_shape
from capabilities.compiler.checks.row_checks import rows_repeat, unlike_unfiltered
from capabilities.compiler.checks.status_checks import status_checks
from capabilities.compiler.matching.page_records import rows_selector
from capabilities.compiler.matching.selectors import Selectors
from capabilities.harness.model import Check, Condition, Harness, Result
from capabilities.replay.results import fingerprint, result_of
from capabilities.web.downloads import TEXT, expected_type, file_type
from capabilities.web.messages import Response
from capabilities.web.rendering import BUSY
from capabilities.web.text import contains, words


def shape_of(evidence: Evidence) -> Shape:
    response = evidence.example.response
    if evidence.result.file or not response.is_structured:
        return Shape([], [], None, None)
    return page_shape(evidence) if response.is_page else data_shape(evidence)


def kind_checks(source: str, response: Response, is_file: bool = False) -> list[Check]:
    """The checks on what kind of answer it is: its format, or the type of its file."""
    if not is_file:
        return [Check.model_validate({"from": source, "format": response.format})]
    checks = [Check(source=source, file_type=file_type(response) if response.body else expected_type(response))]
    # A table's headings tell it from an error message, which is text too.
    if checks[0].file_type == TEXT and (headings := re.match(r'("?[A-Za-z_][A-Za-z_ ]*"?[,;\t]){2}', response.text)):
        checks.append(Check(source=source, pattern="^" + headings[0].replace("\t", r"\t")))
    return checks


def with_outcome(harness: Harness, evidence: Evidence) -> tuple[Harness, list[str]]:
    """The harness with its checks, and notes on what they cannot tell."""
    shape = shape_of(evidence)
    is_a_plain_search = shape.is_empty is not None and len(evidence.example.inputs) == len(evidence.typed) == 1
    may_jump = is_a_plain_search and evidence.rows is not None and not evidence.is_rendered
    evidence = replace(
        evidence, result=evidence.result.model_copy(update={"empty_when": shape.only_suggests, "jumps": may_jump})
    )
    source = evidence.result.source
    checks = [*kind_checks(source, evidence.example.response, evidence.result.file), *shape.checks]
    if evidence.is_rendered and evidence.example.meets(at_rest := Condition(part="text", pattern=BUSY, absent=True)):
        checks.append(Check(source=source, message="The page was still working. Try again.", **dict(at_rest)))
    notes, unchecked, is_search = [], [], bool(shape.empties) or evidence.is_of_a_job
    for name in evidence.example.inputs:
        own = input_checks(name, evidence, shape)
        checks += own
        if any(check.every for check in own):
            is_search = True
        else:
            unchecked.append(name)
        if not own and name in evidence.carriers:
            notes.append(f"The answer does not repeat {name!r}, so only its shape is checked for that input.")
    for name, sample in evidence.accepted.items():
        if sample not in shape.empties and _is_fallback(name, sample, evidence, checks):
            checks.append(Check(source=source, unlike=_fingerprint(sample, evidence), code="not_found"))
            unchecked = [each for each in unchecked if each != name]
        elif _repeats_last_page(name, sample, evidence, shape, checks):
            notes.append(f"For a {name!r} past the end, the site sends a real page, and no check can tell.")
    checks += [check for name in unchecked for check in unlike_unfiltered(name, evidence, shape)]
    if evidence.example.response.is_structured and not evidence.result.file:
        checks += [*status_checks(evidence, shape, is_search), *field_checks(evidence, shape)]
    checks = [check for check in checks if check.has_second_opinion or _always_passes(check, evidence)]
    checks += [check for check in harness.outcome if check.source != source or (check.part == "url" and check.absent)]
    outcome = tuple(check for index, check in enumerate(checks) if check not in checks[:index])
    return harness.model_copy(update={"outcome": outcome, "result": evidence.result}), notes


def part_checks(result: Result, example: Sample) -> list[Check]:
    """For a response in `also`, which a site may refuse by itself."""
    if not example.response.has_data:
        return _fragment_checks(result, example.response)
    evidence = Evidence(result, example, {}, frozenset(), frozenset(), False, is_picked=True)
    shape = data_shape(evidence)
    # A list is there even if it is empty, where a single thing may be missing for another record.
    own = [check.model_copy(update={"recheck_example": shape.rows is None}) for check in shape.checks]
    return [*own, *status_checks(evidence, shape, is_search=False), *field_checks(evidence, shape)]


def _fragment_checks(result: Result, response: Response) -> list[Check]:
    """A part of a page is made of what the example's was, or is blank. Words alone could be a refusal."""
    if not response.is_page or response.page.title or not (first := response.page.content.css_first("[class]")):
        return []
    like = rows_selector(result.items) if result.items else Selectors.avoiding(()).signature([first])
    blank = Condition(part="text", pattern=r"\S", absent=True)
    message = "A part of the page is unlike the lesson's. If that is right, teach it with these inputs in `examples`."
    return [Check(source=result.source, any_of=(Condition(css=like), blank), message=message)]


def _always_passes(check: Check, evidence: Evidence) -> bool:
    return all(sample.passes(check, evidence.result) for sample in evidence.other_examples)


def answers_like_a_search(evidence: Evidence) -> bool:
    """Several records that all hold an input were found by it, not made by it."""
    shape = shape_of(evidence)
    return any(rows_repeat(name, evidence, shape) > 1 for name in evidence.example.inputs)


def ignores_input(name: str, evidence: Evidence) -> bool:
    """Whether nonsense in this input got the very answer that the example got."""
    # "At most 987654321" may well give the same first page as "at most 50".
    if name not in evidence.accepted or (evidence.is_ordered(name) and evidence.carriers.get(name)):
        return False
    return _content(evidence.accepted[name], name, evidence) == _content(evidence.example, name, evidence)


def _content(sample: Sample, name: str, evidence: Evidence) -> list[str]:
    """What an answer says, apart from repeating either input."""
    repeated = {
        word for each in (evidence.example, evidence.accepted[name]) for word in words(as_text(each.inputs[name]))
    }
    return [word for word in words(sample.response.visible_text) if word not in repeated]


def _fingerprint(sample: Sample, evidence: Evidence) -> str:
    return fingerprint(result_of(evidence.result, sample.response), sample.response)


def _is_fallback(name: str, sample: Sample, evidence: Evidence, checks: list[Check]) -> bool:
    """The site answered nonsense with some default, and no check would have noticed."""
    nonsense = as_text(sample.inputs[name])
    return (
        not evidence.is_ordered(name)
        and not (evidence.result.file and evidence.example.response.body.startswith(sample.response.body))
        and all(sample.passes(check, evidence.result) for check in checks)
        and not contains(sample.response.visible_text, nonsense)
        and _fingerprint(sample, evidence) != _fingerprint(evidence.example, evidence)
    )


def _repeats_last_page(name: str, sample: Sample, evidence: Evidence, shape: Shape, checks: list[Check]) -> bool:
    has_rows = shape.rows is not None and sample.meets(shape.rows)
    return evidence.is_page_number(name) and has_rows and all(sample.passes(check, evidence.result) for check in checks)
