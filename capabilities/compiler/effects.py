"""Tell reads from writes by what a request means. When nothing says, the answer is "doubt"."""

from typing import Literal

from graphql import GraphQLError, OperationType, get_operation_ast, parse

from capabilities.compiler.steps import Step
from capabilities.effects.preferences import is_preference_cookie, names_a_preference
from capabilities.recording.model import Exchange
from capabilities.web.fields import Field, is_password
from capabilities.web.messages import Request
from capabilities.web.names import name_words
from capabilities.web.text import words
from vault.recognition import names_credential

Effect = Literal["read", "write", "doubt", "sign_in", "telemetry"]
_DESTROYING = frozenset(words("logout logoff signout delete destroy remove unsubscribe revoke purge addtocart"))
_WRITING = _DESTROYING | frozenset(
    words(
        "add approve autosave book buy cancel checkout create draft edit follow import insert like mutation new "
        "pay publish register rename reset save send set signup subscribe update upload vote"
    )
)
_READING = frozenset(
    words("autocomplete browse fetch filter find get list lookup msearch queries query read results search suggest")
)
_TALLYING = frozenset(words("aggregate count paginate"))
_SIGNING_IN = frozenset(words("auth authenticate login logon session sessions signin signon token"))
_TELEMETRY = frozenset(words("analytics beacon collect metrics pixel rum telemetry track tracking"))
SEARCH_FIELDS = frozenset(words("q search keyword keywords searchterm searchquery"))
_VERB_FIELDS = frozenset(words("action act call do op cmd command method operationname"))
_CHOOSING = frozenset(words("api change choose i18n pick preference preferences prefs select set switch php"))
_WAYS_BACK = frozenset(words("next redirect redirectto return returnto returnurl back submit"))
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions"}
_LONGEST_QUERY = 20_000


def classify(step: Step, password_names: set[str]) -> Effect:
    """An input is never taken for a verb: a search for "delete" deletes nothing."""
    fields = step.fields
    if any(is_password(field, password_names) for field in fields if field.zone != "headers"):
        return "sign_in" if step.is_signed_out or step.request.method == "GET" else "write"
    segments, stated = _fixed_words(step)
    verbs = verbs_of(step)
    method = step.request.method
    if not step.is_document and len(step.response.body) < 200 and _TELEMETRY.intersection(words(" ".join(segments))):
        return "telemetry"
    if graphql := _graphql_effect(fields):
        return graphql
    if method in ("GET", "HEAD"):
        spelled = ("".join(word for word in verb if word not in ("php", "aspx", "jsp", "do")) for verb in verbs)
        # /delete-a-branch is an article, but action=delete_item is an order.
        ordered = (word for text in stated for word in name_words(text))
        before_id = segments[-1:] if len(segments) < len(step.tree["path"]) else segments[-2:]
        return "write" if _DESTROYING.intersection([*spelled, *ordered, *before_id]) else "read"
    if "multipart" in step.tree and b'; filename="' in step.request.body:
        return "write"
    if method == "POST" and makes_a_choice(step):
        return "read" if any(is_preference_cookie(*cookie) for cookie in step.cookies_set.items()) else "doubt"
    if step.request.body and any("".join(verb).removesuffix("php") in _SIGNING_IN for verb in verbs):
        return "sign_in"
    if (
        method != "POST"
        or step.is_vouched_for
        or step.response.status == 201
        or any(_WRITING.intersection(verb[:1] + verb[-1:]) for verb in verbs)
    ):
        return "write"
    searches = any(_key(field) in SEARCH_FIELDS for field in fields if field.where in step.values)
    return "read" if searches or any(_READING.intersection(verb) for verb in verbs) else "doubt"


def _fixed_words(step: Step) -> tuple[list[str], list[str]]:
    """The path's segments, and the values of fields that name an action, where no input stands."""
    fixed = [field for field in step.fields if field.where not in step.values]
    stated = [f.text for f in fixed if _key(f) in (*_VERB_FIELDS, "xhttpmethodoverride") and f.zone != "path"]
    return [field.text for field in fixed if field.zone == "path" and field.text], stated


def verbs_of(step: Step) -> list[list[str]]:
    """The words in which a request says what it does."""
    segments, stated = _fixed_words(step)
    return [name_words(text) for text in (*stated, *segments[-1:])]


def makes_a_choice(step: Step) -> bool:
    """It picks a store, a region or the like for the rest of the visit, and says nothing else."""
    said = [each for each in step.fields if each.zone not in ("path", "headers") and not names_credential(each.name)]
    said = [each for each in said if _key(each) not in _WAYS_BACK]
    where = [word for part in _fixed_words(step)[0][-2:] for word in name_words(part)]
    is_for_that = any(map(names_a_preference, where)) and all(
        names_a_preference(w) or w in _CHOOSING for w in where[-2:]
    )
    if step.request.method != "GET":
        is_named = (
            bool(said) and all(names_a_preference(each.name) for each in said) and _CHOOSING.issuperset(where[-1:])
        )
        return step.response.status != 201 and len(said) <= 2 and (is_for_that or is_named)
    is_named = any(names_a_preference(each.name) for each in said) or any(map(names_a_preference, where))
    is_kept = any(names_a_preference(name) and value in step.sent for name, value in step.cookies_set.items())
    return is_named and (is_kept or (is_for_that and not _CHOOSING.isdisjoint(where[-2:]) and len(step.hops) > 1))


def destroys(step: Step) -> bool:
    return step.request.method == "DELETE" or any(_DESTROYING.intersection(verb) for verb in verbs_of(step))


def is_plain_read(request: Request) -> bool:
    """For a key that may not write. What its holder can choose, such as a field's name, counts for nothing here."""
    step = Step(0, [Exchange(0, "document", request, None)])
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return request.method == "OPTIONS" or classify(step, set()) != "write"
    endpoint = name_words(next((part for part in reversed(step.tree["path"]) if part), ""))
    if (
        request.method != "POST"
        or not endpoint
        or (any(_WRITING.intersection(verb) for verb in verbs_of(step)) and not _is_graphql(step, endpoint))
    ):
        return False
    if graphql := _graphql_effect(step.fields):
        return graphql == "read" and _is_graphql(step, endpoint)
    looking = _READING | _TALLYING
    return (
        looking.issuperset(word for word in endpoint if word not in ("php", "aspx", "json")) and endpoint[0] in looking
    )


def _is_graphql(step: Step, endpoint: list[str]) -> bool:
    body = step.tree.get("json")
    only_that = all(
        isinstance(each, dict) and "query" in each and each.keys() <= _GRAPHQL_KEYS
        for each in (body if isinstance(body, list) else [body])
    )
    return only_that and endpoint[-1] in ("graphql", "gql", "api", "query") and _graphql_effect(step.fields) is not None


def _key(field: Field) -> str:
    return "".join(name_words(field.name))


def _graphql_effect(fields: list[Field]) -> Effect | None:
    names = {field.where[:-1]: field.text for field in fields if field.name == "operationName"}
    kinds = set()
    for field in fields:
        if field.name == "query" and "{" in field.text:
            try:
                operation = get_operation_ast(parse(field.text, max_tokens=_LONGEST_QUERY), names.get(field.where[:-1]))
            except (GraphQLError, RecursionError):
                continue
            kinds.add(operation and operation.operation)
    return None if not kinds else "read" if kinds == {OperationType.QUERY} else "write"
