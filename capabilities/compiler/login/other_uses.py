"""Tell by a recording's evidence that a request with a password did not sign in: it added a user, or the like."""

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.login.login_fields import login_fields, name_by_position
from capabilities.compiler.matching.spellings import is_short
from capabilities.effects.sign_in import basic_login
from capabilities.web.forms import names_in
from capabilities.web.messages import Response
from capabilities.web.page import label_of
from capabilities.web.text import contains
from capabilities.web.urls import identity
from vault.recognition import identifies, looks_random, split_scheme

_NEARBY_STEPS = 12


def is_no_sign_in(step: Step, graph: Graph) -> bool:
    places = login_fields(step, graph)
    if {"username", "email"}.isdisjoint(places.values()):
        places |= name_by_position(step, places, graph)
    names = {each.text for each in step.fields if places.get(each.where) in ("username", "email")}
    others = {each.text for each in step.fields if each.zone not in ("headers", "path") and each.where not in places}
    inputs, account = _inputs(graph), graph.lesson.account
    own_names = {account.fields[name] for name in ("username", "email") if name in account.fields}
    has_own_name = any(
        own_names & each.sent for each in (*graph.before(step)[-_NEARBY_STEPS:], step) if each.request.body
    )
    if own_names & step.sent and account.fields.get("password") in step.sent:
        return _goes_on_with_the_same_token(step, graph) or bool(account.kept_origin and inputs & others)
    if account.kept_origin == step.origin and own_names and not (has_own_name or own_names & step.sent):
        return True
    is_the_task = graph.lesson.effect == "write" and bool(inputs & names) and _is_the_last_post(step, graph)
    return (
        is_the_task
        or bool(inputs & others - own_names)
        or _sets_a_password(step, graph)
        or _goes_on_with_the_same_token(step, graph)
        or any(_is_a_new_row(name, step, graph) for name in names - own_names)
    )


def _inputs(graph: Graph) -> set[str]:
    named = [*graph.lesson.inputs.values(), *(action.value for action in graph.recording.actions if action.input)]
    return {as_text(example) for example in named if not is_short(example)}


def _is_the_last_post(step: Step, graph: Graph) -> bool:
    later = graph.steps[step.number + 1 :]
    return not any(each.request.method != "GET" and each.origin == step.origin for each in later)


def _sets_a_password(step: Step, graph: Graph) -> bool:
    """Whether its form has two password fields, of which one may have been left blank."""
    sent = {each.name for each in step.fields if each.zone not in ("headers", "path")}
    pages = [each for each in graph.before(step) if each.is_top_page][-RECENT_PAGES:]
    forms = (form for page in pages for form in page.response.css("form"))
    return any(
        len(sent & names_in(form, "input[type=password i]:not([hidden], [tabindex='-1'])")) > 1 for form in forms
    )


def _goes_on_with_the_same_token(step: Step, graph: Graph) -> bool:
    """Whether it was sent with a token, and got neither a cookie nor another token for it."""
    token = split_scheme(step.request.header("authorization"))[1]
    if not looks_random(token) or basic_login(step.request) is not None or step.cookies_set:
        return False
    later = (each for each in graph.steps[step.number + 1 :] if each.origin == step.origin)
    given = {text for _, text in step.response.leaves() if isinstance(text, str) and looks_random(text)}
    used = (split_scheme(field.text)[1] for each in later for field in each.fields if field.zone == "headers")
    is_named = any(path and identifies(str(path[-1]), as_text(text)) for path, text in step.response.leaves())
    return not is_named and given.isdisjoint(used)


def _is_a_new_row(name: str, step: Step, graph: Graph) -> bool:
    """Whether a list that was open before has the name as one more row afterwards."""
    if any(identifies(*cookie) for cookie in step.cookies_set.items()):
        return False
    reads = (each for each in graph.before(step)[-_NEARBY_STEPS:] if each.is_answered and each.request.method == "GET")
    before = {identity(each.response.url): each.response for each in reads}
    for after in (each.response for each in graph.steps[step.number :][:_NEARBY_STEPS]):
        if (earlier := before.get(identity(after.url))) and not contains(earlier.visible_text, name):
            old, new = _rows(earlier), _rows(after)
            if old and old < new and any(contains(row, name) for row in new - old):
                return True
    return False


def _rows(response: Response) -> set[str]:
    if response.is_page:
        return {label_of(row) for row in response.page.content.css("tr, li")}
    return {as_text(value) for path, value in response.leaves() if int in map(type, path)}
