"""The origins that a new version of a harness reaches, and the secrets that it uses, beyond the old one's."""

from collections.abc import Iterator

from capabilities.harness.model import Harness, Reading
from capabilities.harness.values import BindingValue, KeyPath, Node, SecretValue, walk
from capabilities.review.findings import HarnessChange
from capabilities.review.pairs import address_of, dotted, requests_of
from capabilities.web.urls import as_origin


def origin_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    known = _origins(old)
    for origin, place in _origins(new).items():
        if origin not in known:
            yield HarnessChange("origin", place, "A new origin for this tool", origin, explains=())
    if old.metadata.site != new.metadata.site:
        message = "The tool now belongs to another site. An import adds it, and the old one stays live until deleted"
        yield HarnessChange("origin", ("metadata", "site"), message, new.metadata.site)


def _origins(harness: Harness) -> dict[str, KeyPath]:
    """Each origin, with the first place that names it."""
    urls: list[tuple[object, KeyPath]] = []
    for place, operation in requests_of(harness).items():
        urls.append((operation.url, (*place, "url")))
        if operation.scan and operation.scan.search:
            urls.append((operation.scan.search.url, (*place, "scan", "search", "url")))
        urls += [(each.partition(" ")[2], (*place, "permits", index)) for index, each in enumerate(operation.permits)]
    if harness.sign_in:
        urls.append((harness.sign_in.origin, ("signIn", "origin")))
    origins: dict[str, KeyPath] = {}
    for url, place in urls:
        if url and isinstance(url, str):
            origins.setdefault(_origin_or_text(url), place)
    return origins


def _origin_or_text(url: str) -> str:
    try:
        return as_origin(url)  # in ASCII, so that a look-alike letter shows
    except ValueError:
        return url


def secret_changes(old: Harness, new: Harness) -> Iterator[HarnessChange]:
    if new.sign_in and not (old.sign_in and old.sign_in.origin == new.sign_in.origin):
        yield HarnessChange("secret", ("signIn", "origin"), "The tool now uses the login for", new.sign_in.origin)
    if old.sign_in and not new.sign_in:
        message = "The tool no longer signs in, or checks that it is signed in, at"
        yield HarnessChange("secret", ("signIn",), message, old.sign_in.origin, True)
    known = _secret_uses(old)
    for use, place in _secret_uses(new).items():
        if use not in known:
            yield HarnessChange("secret", place, "A new use of a secret", use)
    for name, binding in new.bindings.items():
        if name in old.bindings and old.bindings[name].secret and not binding.secret:
            yield HarnessChange(
                "secret", ("bindings", name, "secret"), "No longer kept out of events and approvals", name
            )


def _secret_uses(harness: Harness) -> dict[str, KeyPath]:
    """Each use in words, with its place. A secret in another field, or to another address, is another use."""
    uses: dict[str, KeyPath] = {}
    requests = requests_of(harness)
    for place, node in walk(harness):
        if not (secret := _secret_in(harness, node)):
            continue
        start = next((each for each in requests if place[: len(each)] == each), None)
        field = dotted(tuple(key for key in place[len(start or ()) :] if isinstance(key, str)))
        where = f"{field} of {address_of(requests[start])}" if start else field
        uses.setdefault(f"{secret} in {where}", place)
    return uses


def _secret_in(harness: Harness, node: Node) -> str | None:
    if isinstance(node, SecretValue):
        return node.secret
    if isinstance(node, BindingValue):
        binding = harness.bindings[node.binding]
        return _secret_in(harness, binding) or (f"the token {node.binding}" if binding.secret else None)
    if isinstance(node, Reading) and node.cookie:
        return f"the cookie {node.cookie}"
    return None
