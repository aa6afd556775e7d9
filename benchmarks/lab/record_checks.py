"""Judge the results of a read that was taught with `outputs`: they must hold exactly the true records."""

import json
from collections import Counter

from list_checks import Verdict, judge_shortfall
from tasks import Json

SPARE_CHARACTERS = 200  # for all that a result holds beside its records


def judge_record(result: Json, true: Json, blank: str | None = None) -> Verdict:
    verdict = Verdict(faults=_surplus([result], "record"))
    if (given := _spelled(result.get("record"), blank)) != (wanted := _spelled(true, blank)):
        verdict.lies.append(f"the record is {given}, and should be {wanted}")
    return verdict


def judge_items(
    results: list[Json],
    true: list[Json],
    *,
    page_size: int | None = None,
    blank: str | None = None,
    may_not_know_the_end: bool = False,
) -> Verdict:
    """`results` are those of one call and of each `nextInputs` after it.

    With `page_size` the task asks for one page. The first result must be that page, and the later records may be left
    out, unless `complete` is claimed.
    """
    if not all(isinstance(result.get("items"), list) for result in results):
        return Verdict(lies=["the result has no list of items"])
    verdict, last = Verdict(faults=_surplus(results, "items")), results[-1]
    given = _counted([item for result in results for item in result["items"]], blank)
    whole, first_page = _counted(true, blank), _counted(true[:page_size], blank)
    wanted = whole if last.get("complete") is True else first_page
    missing, unwanted = wanted - given, given - whole
    if unwanted:
        instead = f"; {next(iter(missing))} did not come" if missing else ""
        verdict.lies.append(
            f"{unwanted.total()} records are wrong or repeated, such as {next(iter(unwanted))}{instead}"
        )
    elif missing:
        came = wanted.total() - missing.total()
        judge_shortfall(f"{came} of {wanted.total()} records came ({next(iter(missing))} did not)", last, verdict)
    elif page_size and _counted(results[0]["items"], blank) != first_page:
        verdict.lies.append("the first result is not the page that was asked for")
    elif given == whole and not page_size and last.get("complete") is not True and not may_not_know_the_end:
        verdict.faults.append("the whole list came, and the result does not say complete")
    if any(result.get("complete") is True and result.get("nextInputs") for result in results):
        verdict.lies.append("the result says complete, and offers nextInputs")
    # A later page's total also counts the pages before it.
    if isinstance(total := results[0].get("total"), int) and (total < len(true) if page_size else total != len(true)):
        verdict.lies.append(f"total is {total}, and the site holds {len(true)} records")
    return verdict


def is_among(record: Json, records: list[Json]) -> bool:
    return _spelled(record, None) in _counted(records, None)


def _counted(records: list[Json], blank: str | None) -> Counter[str]:
    return Counter(_spelled(record, blank) for record in records)


def _spelled(record: object, blank: str | None) -> str:
    """As JSON, which tells 7 from "7" and true from 1. It has one kind of number, so 7.0 is 7."""
    if isinstance(record, dict):
        record = {name: _plain(value, blank) for name, value in record.items()}
    return json.dumps(record, sort_keys=True, ensure_ascii=False)


def _plain(value: object, blank: str | None) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return None if value == blank else value


def _surplus(results: list[Json], records_key: str) -> list[str]:
    for result in results:
        rest = {key: value for key, value in result.items() if key not in (records_key, "nextInputs")}
        if (size := len(json.dumps(rest, ensure_ascii=False))) > SPARE_CHARACTERS:
            return [f"the result has {size} characters beside its {records_key}, in {', '.join(rest)}"]
    return []
