"""A review as GitHub takes it. A file's name and text stand only in code spans, which hold no link or mention."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from capabilities.basics import Json
from capabilities.harness.pack_files import is_yaml
from capabilities.review.findings import PackReview, ReviewFinding, visible

_MOST_COMMENTS = 50
_MOST_LEFT_OUT = 10
_LONGEST_BODY = 60_000  # GitHub takes 65,536 characters
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def in_repository(review: PackReview, folder: str, files: Iterable[Json]) -> PackReview:
    """Give each file its path in the repository, and name the changed YAML outside the pack's folder."""
    root = PurePosixPath(folder)
    paths = [PurePosixPath(each["filename"]) for each in files]
    outside = [str(path) for path in paths if is_yaml(path) and not path.is_relative_to(root)]
    return PackReview(
        findings=[each.model_copy(update={"file": str(root / each.file)}) for each in review.findings],
        left_out=[*(str(root / each) for each in review.left_out), *outside],
    )


def review_request(review: PackReview, files: list[Json], marker: str) -> Json:
    """A finding on a line of the `files`' diff becomes a comment there. The others are listed in the body."""
    by_side = {
        "new": {each["filename"]: each for each in files},
        "old": {each.get("previous_filename") or each["filename"]: each for each in files},
    }
    comments: list[Json] = []
    lines = []
    for finding in review.findings:
        file = by_side[finding.side].get(finding.file)
        if file and len(comments) < _MOST_COMMENTS and _is_in_diff(finding, file.get("patch") or ""):
            side = "LEFT" if finding.side == "old" else "RIGHT"
            comments.append({"path": file["filename"], "line": finding.line, "side": side, "body": _sentence(finding)})
        else:
            line = f"{'old ' if finding.side == 'old' else ''}line {finding.line}"
            lines.append(f"- {_code(finding.file)}, {line}: {_sentence(finding)}")
    head = f"{marker}\n\n**Unbrowse pack review.** {review.summary}"
    if comments:
        head += f" As comments on their lines: {len(comments)}."
    if review.left_out:
        more = len(review.left_out) - _MOST_LEFT_OUT
        names = ", ".join(map(_code, review.left_out[:_MOST_LEFT_OUT])) + (f" and {more} more" if more > 0 else "")
        head += f"\n\nLeft out, as no part of the pack: {names}."
    return {"event": "COMMENT", "body": _within_limit(f"{head}\n", lines), "comments": comments}


def _is_in_diff(finding: ReviewFinding, patch: str) -> bool:
    for hunk in _HUNK.findall(patch):
        start, count = hunk[:2] if finding.side == "old" else hunk[2:]
        if int(start) <= finding.line < int(start) + int(count or 1):
            return True
    return False


def _within_limit(body: str, lines: list[str]) -> str:
    for index, line in enumerate(lines):
        if len(f"{body}{line}".encode()) > _LONGEST_BODY:
            return f"{body}\n\n{len(lines) - index} more do not fit here. `unbrowse review` prints them all."
        body += f"\n{line}"
    return body


def _sentence(finding: ReviewFinding) -> str:
    return f"{finding.message}: {_code(finding.quote)}" if finding.quote else f"{finding.message}."


def _code(text: str) -> str:
    # A backtick is spelled out, so that no text can end its span, however a renderer counts them.
    return "`" + visible(text).replace("`", "\\x60") + "`"
