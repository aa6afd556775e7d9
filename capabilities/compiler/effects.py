"""Tell reads from writes by what a request means. When nothing says, the answer is "doubt"."""

from typing import Literal

from graphql import GraphQLError, OperationType, get_operation_ast, parse

from capabilities.compiler.naming import name_words
from capabilities.compiler.steps import Step
from capabilities.recording.fields import Field, is_password
from capabilities.web.text import words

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
_SIGNING_IN = frozenset(words("auth authenticate login logon session sessions signin signon token"))
_TELEMETRY = frozenset(words("analytics beacon collect metrics pixel rum telemetry track tracking"))
_SEARCH_FIELDS = frozenset(words("q search keyword keywords searchterm searchquery"))
_VERB_FIELDS = frozenset(words("action act do op cmd command method operationname"))
_LONGEST_QUERY = 20_000


def classify(step: Step, password_names: set[str]) -> Effect:
    """An input is never taken for a verb: a search for "delete" deletes nothing."""
    fields = step.fields
    if any(is_password(field, password_names) for field in fields if field.zone != "headers"):
        return "sign_in" if step.is_signed_out or step.request.method == "GET" else "write"
    fixed = [field for field in fields if field.where not in step.values]
    segments = [field.text for field in fixed if field.zone == "path" and field.text]
    stated = [f.text for f in fixed if _key(f) in (*_VERB_FIELDS, "xhttpmethodoverride") and f.zone != "path"]
    verbs = [name_words(text) for text in (*stated, *segments[-1:])]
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
    if step.request.body and any("".join(verb).removesuffix("php") in _SIGNING_IN for verb in verbs):
        return "sign_in"
    if (
        method != "POST"
        or step.response.status == 201
        or any(_WRITING.intersection(verb[:1] + verb[-1:]) for verb in verbs)
    ):
        return "write"
    searches = any(_key(field) in _SEARCH_FIELDS for field in fields if field.where in step.values)
    return "read" if searches or any(_READING.intersection(verb) for verb in verbs) else "doubt"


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
