"""Tell reads from writes by what a request means. When nothing says, the answer is "doubt"."""

from collections.abc import Container

from capabilities import lexicon
from capabilities.effects.preferences import sets_a_preference
from capabilities.effects.request_facts import RequestEffect, RequestFacts, key_of
from capabilities.web.fields import is_password
from capabilities.web.messages import Request
from capabilities.web.names import name_words
from capabilities.web.preferences import is_preference_cookie
from capabilities.web.text import words
from vault.recognition import identifies

SEARCH_FIELDS = lexicon.word_set("effects.search_fields")
_DESTROYING = lexicon.word_set("effects.destroying")
_WRITING = _DESTROYING | lexicon.word_set("effects.writing")
_ADDING = lexicon.word_set("effects.adding")
_READING = lexicon.word_set("effects.reading")
_PLAINLY_READING = _READING | lexicon.word_set("effects.counting")
_SIGNING_IN = lexicon.word_set("effects.signing_in")
_TELEMETRY = lexicon.word_set("effects.telemetry")
_HOUSEKEEPING = lexicon.word_set("effects.previewing") | lexicon.word_set("effects.housekeeping")
_GRAPHQL_ENDPOINTS = lexicon.word_set("effects.graphql_endpoints")
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions"}
_MOST_QUERY_TOKENS = 20_000  # bounds the parser's time
_LONGEST_RECEIPT = 200  # an analytics service answers with next to nothing


def classify(facts: RequestFacts, password_names: Container[str] = ()) -> RequestEffect:
    """What a request does to its site. `password_names` are the names of the password fields on the site's pages."""
    if facts.known_effect:
        return facts.known_effect
    method = facts.request.method
    if any(is_password(field, password_names) for field in facts.fields if field.zone != "headers"):
        return "sign_in" if facts.is_before_sign_in or method == "GET" else "write"
    if _is_telemetry(facts):
        return "telemetry"
    if graphql := _graphql_effect(facts):
        return graphql
    if method in ("GET", "HEAD"):
        return "write" if _is_a_link_that_destroys(facts) else "read"
    if "multipart" in facts.tree and b'; filename="' in facts.request.body:
        return "write"
    if method == "POST" and sets_a_preference(facts):
        return "read" if any(is_preference_cookie(*cookie) for cookie in facts.cookies_set.items()) else "doubt"
    if method == "POST" and _renews_a_session(facts):
        return "sign_in"
    verbs = facts.verbs
    has_a_writing_verb = any(_WRITING.intersection(verb[:1] + verb[-1:]) for verb in verbs)
    if method != "POST" or facts.response.status == 201 or has_a_writing_verb:
        return "write"
    searches = any(key_of(field) in SEARCH_FIELDS for field in facts.fields if facts.varies(field.where))
    return "read" if searches or says(facts, _READING) else "doubt"


def is_plain_read(request: Request) -> bool:
    """Whether a key that may not write can send this. What its holder chooses, as a field's name, is ignored."""
    if request.method == "OPTIONS":
        return True
    facts = RequestFacts.of(request, is_document=True)
    if request.method in ("GET", "HEAD"):
        return classify(facts) != "write"
    endpoint = name_words(facts.last_segment)
    if request.method != "POST" or not endpoint:
        return False
    if graphql := _graphql_effect(facts):
        return graphql == "read" and endpoint[-1] in _GRAPHQL_ENDPOINTS and _has_only_graphql(facts)
    said = [word for word in endpoint if word not in ("php", "aspx", "json")]
    return not says(facts, _WRITING) and _PLAINLY_READING.issuperset(said) and endpoint[0] in _PLAINLY_READING


def says(facts: RequestFacts, wanted: frozenset[str]) -> bool:
    """Whether one of these words is among the request's verbs."""
    return any(wanted.intersection(verb) for verb in facts.verbs)


def destroys(facts: RequestFacts) -> bool:
    return facts.request.method == "DELETE" or says(facts, _DESTROYING)


def creates(facts: RequestFacts) -> bool:
    return facts.response.status == 201 or says(facts, _ADDING)


def is_named_as_noise(facts: RequestFacts) -> bool:
    """Whether its words are those of what pages send on the side. That only makes it the less likely write."""
    return says(facts, _HOUSEKEEPING) or not _TELEMETRY.isdisjoint(words(" ".join(facts.fixed_segments)))


def _renews_a_session(facts: RequestFacts) -> bool:
    """A name such as /sessions is not enough: it must trade a credential, or send nothing of its own."""
    if not (facts.request.body and any("".join(verb).removesuffix("php") in _SIGNING_IN for verb in facts.verbs)):
        return False
    sent = [each for each in facts.fields if each.zone not in ("path", "headers")]
    if any(facts.varies(each.where) for each in sent):
        return False
    return not sent or any(identifies(each.name, each.text) or each.name == "grant_type" for each in sent)


def _is_telemetry(facts: RequestFacts) -> bool:
    if facts.is_document or len(facts.response.body) >= _LONGEST_RECEIPT:
        return False
    return not _TELEMETRY.isdisjoint(words(" ".join(facts.fixed_segments)))


def _is_a_link_that_destroys(facts: RequestFacts) -> bool:
    """A path's verb counts only whole: /delete-a-branch is an article, but action=delete_item is an order."""
    whole_verbs = ["".join(word for word in verb if word not in ("php", "aspx", "jsp", "do")) for verb in facts.verbs]
    ordered = [word for text in facts.stated_actions for word in name_words(text)]
    segments = facts.fixed_segments
    before_an_id = segments[-1:] if len(segments) < len(facts.path) else segments[-2:]
    return not _DESTROYING.isdisjoint([*whole_verbs, *ordered, *before_an_id])


def _has_only_graphql(facts: RequestFacts) -> bool:
    body = facts.tree.get("json")
    operations = body if isinstance(body, list) else [body]
    return all(isinstance(each, dict) and "query" in each and each.keys() <= _GRAPHQL_KEYS for each in operations)


def _graphql_effect(facts: RequestFacts) -> RequestEffect | None:
    names = {field.where[:-1]: field.text for field in facts.fields if field.name == "operationName"}
    if not (queries := [field for field in facts.fields if field.name == "query" and "{" in field.text]):
        return None
    from graphql import GraphQLError, OperationType, get_operation_ast, parse  # slow to import, and seldom needed

    kinds = set()
    for field in queries:
        try:
            document = parse(field.text, max_tokens=_MOST_QUERY_TOKENS)
            operation = get_operation_ast(document, names.get(field.where[:-1]))
        except (GraphQLError, RecursionError):
            continue
        kinds.add(operation and operation.operation)
    if not kinds:
        return None
    return "read" if kinds == {OperationType.QUERY} else "write"
