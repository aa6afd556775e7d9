"""The addresses in a query. Parts such as `https`, `com` and `127` mean something only within the whole."""

import re
from collections.abc import Iterator

from capabilities.registry.discovery.query import ParsedQuery

_URL_OR_NUMBERS = re.compile(r"\bhttps?://([\w.:-]*\w)|\b((?:\d{1,3}(?:\.\d{1,3}){3}|localhost)(?::\d+)?)\b", re.I)
_MOST_HOSTS = 20


def without_addresses(query: str) -> tuple[str, list[str]]:
    """Return the query with only the names that are in its hosts, such as `shop` for `shop.example`, and the hosts."""
    hosts = [match[1] or match[2] for match in _URL_OR_NUMBERS.finditer(query)]
    query = _URL_OR_NUMBERS.sub(lambda match: " ".join(_names_in(match[1] or match[2])), query)
    for host in ParsedQuery(query).hosts[:_MOST_HOSTS]:
        hosts.append(host)
        query = re.sub(rf"(?:www\.)?{re.escape(host)}", " ".join(_names_in(host)), query, flags=re.I)
    return query, list(dict.fromkeys(host.lower().removeprefix("www.") for host in hosts))[:_MOST_HOSTS]


def _names_in(host: str) -> Iterator[str]:
    *labels, _ = host.lower().removeprefix("www.").partition(":")[0].split(".")
    return (label for label in labels if not label.isdigit())
