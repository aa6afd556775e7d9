"""How a place in a list is written in a request."""

import base64

from benchmarks.generated.features import Features
from benchmarks.generated.store import Refusal


def position_name(features: Features) -> str:
    return features.name({"page": "page", "offset": "offset"}.get(features.paging, "cursor"))


def position(features: Features, start: int) -> int | str:
    if features.paging == "page":
        return start // features.page_size + features.first_page
    if features.paging == "offset":
        return start
    return base64.urlsafe_b64encode(f"position:{start:03}".encode()).decode()


def window(features: Features, parameters: dict) -> tuple[int, int]:
    """The first row and the number of rows that a request asks for."""
    given = parameters.get(position_name(features))
    try:
        size = min(max(int(parameters.get(features.name("size")) or features.page_size), 1), 2 * features.page_size)
        if given in (None, ""):
            return 0, size
        if features.paging == "page":
            return max(int(given) - features.first_page, 0) * size, size
        if features.paging == "offset":
            return max(int(given), 0), size
        return int(base64.urlsafe_b64decode(given).removeprefix(b"position:")), size
    except (ValueError, TypeError):
        raise Refusal("4xx", status=400) from None
