"""Review a pack's changed files: check each, find its old version, and compare the two as harnesses, not as text."""

from collections.abc import Iterator, Mapping

from capabilities.basics import Json
from capabilities.harness.model import Harness
from capabilities.review.access import origin_changes, secret_changes
from capabilities.review.checks import check_changes
from capabilities.review.credentials import credential_changes, credential_values, without_random_words, without_values
from capabilities.review.files import HarnessFile, load_files
from capabilities.review.findings import HarnessChange, PackReview, ReviewFinding
from capabilities.review.listings import PackChange
from capabilities.review.pairs import pair_up
from capabilities.review.remainder import remaining_changes
from capabilities.review.renames import renames_between
from capabilities.review.whole_pack import pack_findings, tools_by_name
from capabilities.review.writes import write_changes


def review_change(change: PackChange) -> PackReview:
    old, new, unchanged = load_files(change.old), load_files(change.new), load_files(change.unchanged)
    tools = tools_by_name([*unchanged, *new])
    pairs = pair_up(old, new, HarnessFile.tool_id, HarnessFile.content, lambda file: file.path)
    findings = [_unread(path, cause) for path, cause in change.new.unread.items()]
    for index, file in enumerate(new):
        findings += _findings_in(old[pairs[index]] if index in pairs else None, file, tools)
    findings += pack_findings(old, new, unchanged)
    is_unsure = any(not file.harness for index, file in enumerate(new) if index not in pairs)
    for file in (old[index] for index in set(range(len(old))) - set(pairs.values())):
        if cause := change.old.unread.get(file.path):
            findings.append(_unread(file.path, cause).model_copy(update={"side": "old"}))
        else:
            message = "This leaves the pack" + (", unless it is now a file that is not reviewed" if is_unsure else "")
            findings.append(ReviewFinding(kind="removed", file=file.path, side="old", message=message))
    return PackReview(findings=sorted(findings, key=lambda each: each.order), left_out=change.left_out)


def review_as_json(change: PackChange) -> Json:
    """For a process of its own."""
    return review_change(change).model_dump()


def _unread(path: str, cause: str) -> ReviewFinding:
    return ReviewFinding(kind="unread", file=path, message=f"Not reviewed. {cause}")


def _findings_in(old: HarnessFile | None, new: HarnessFile, tools: Mapping[str, Harness]) -> Iterator[ReviewFinding]:
    for each in new.mistakes:
        place = {"file": new.path, "line": each["line"], "column": each["column"]}
        quote = without_random_words(each["message"])
        yield ReviewFinding(kind="error", **place, message="Not valid, so its changes are not reviewed", quote=quote)
    if not new.harness:
        return
    if not new.is_utf8:
        yield ReviewFinding(kind="error", file=new.path, message="A pack's import takes only UTF-8. Save it as that")
    if old and not old.harness:
        message = "The old version is invalid or was not read, so a check that is removed would not show"
        yield ReviewFinding(kind="check", file=new.path, message=message)
    secrets = credential_values(new.harness) | (credential_values(old.harness) if old and old.harness else set())
    for change in _harness_changes(old.harness if old else None, new.harness, tools):
        quote = without_values(change.quote, secrets)
        if change.kind in ("change", "check"):  # these quote values, and the others names and addresses
            quote = without_random_words(quote)
        file = old if old and change.is_in_old else new
        finding = file.finding(change.kind, change.place, change.message, quote)
        yield finding if file is new else finding.model_copy(update={"side": "old"})


def _harness_changes(old: Harness | None, new: Harness, tools: Mapping[str, Harness]) -> list[HarnessChange]:
    if not old:
        metadata = new.metadata.model_copy(update={"webhook_trigger": None})
        return _risks(Harness(api_version=new.api_version, kind=new.kind, metadata=metadata), new, tools)
    renames = renames_between(old, new)
    old = renames.applied_to(old)
    found = _risks(old, new, tools)
    for was, now in renames.slots.items():
        message = "An input is renamed, so its callers must change too"
        found.append(HarnessChange("change", ("slots", now), message, f"{was} → {now}", explains=()))
    return [*found, *remaining_changes(old, new, found)]


def _risks(old: Harness, new: Harness, tools: Mapping[str, Harness]) -> list[HarnessChange]:
    kinds = (secret_changes, credential_changes, origin_changes, check_changes)
    return [*write_changes(old, new, tools), *(change for changes in kinds for change in changes(old, new))]
