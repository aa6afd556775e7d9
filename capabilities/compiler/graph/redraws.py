"""Find the POSTs that only prepare a form which is sent afterwards: a dependent list, another row, a preview.

All that such a POST sent is sent again with the form, so nothing rests on the site having stored it. That is also true
of "save and go on editing". A POST is therefore a read only if it gave the form new controls and changed nothing else.
"""

from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.graph import RECENT_PAGES, Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.graph.triggers import Trigger
from capabilities.web.fields import Field
from capabilities.web.forms import form_fields, hidden_names, names_in
from capabilities.web.messages import Response
from capabilities.web.page import descendants, label_of
from capabilities.web.text import words
from vault.recognition import is_credential, looks_random

_CONTROLS = "input, select, textarea, button"
_LONGEST_ID = 40  # a longer value is the state of the page
_FRAME = "script, style, label, legend, th, select, textarea, button"


def redraws_a_form(step: Step, later: Sequence[Step], graph: Graph) -> bool:
    """Whether it only fetched further choices or fields. `later` are the requests after it that may write."""
    if not _stays_on_the_page(step):
        return False
    if not step.is_document:
        return any(_gave_choices(step, write, graph) for write in later)
    page, form = _page_before(step, graph), _form_of(step, step.response)
    before = _form_of(step, page.response) if page else None
    if not (page and form and before) or not any(_sends_again(step, write, form) for write in later):
        return False
    has_new_controls = bool(_controls(form) - _controls(before))
    has_new_text = bool(_prose(step.response) - _prose(page.response) - set(words(as_text(list(step.sent)))))
    return has_new_controls and not has_new_text and not _has_new_id(form, before, step)


def is_superseded(step: Step, later: Sequence[Step], graph: Graph) -> bool:
    """Whether the form could as well have been sent without it, as after a preview."""
    page = _page_before(step, graph) if step.is_document and _stays_on_the_page(step) else None
    form, before = _form_of(step, step.response), _form_of(step, page.response) if page else None
    if not (form and before) or _controls(form) - _controls(before):
        return False
    old, new = form_fields(before), form_fields(form)
    changed = (name for name in hidden_names(form) if old.get(name) != new.get(name))
    if not all(_is_token(name, text) for name in changed for text in new.get(name, ())):
        return False
    return any(_sends_again(step, write, form) for write in later)


def _stays_on_the_page(step: Step) -> bool:
    return step.request.method == "POST" and step.response.status == 200 and not step.was_redirected


def _page_before(step: Step, graph: Graph) -> Step | None:
    pages = [each for each in graph.before(step) if each.is_top_page][-RECENT_PAGES:]
    return next((each for each in reversed(pages) if _form_of(step, each.response)), None)


def _body(step: Step) -> list[Field]:
    return [each for each in step.fields if each.zone not in ("path", "query", "headers")]


def _form_of(step: Step, page: Response) -> LexborNode | None:
    """The form that has most of what the step sent."""
    sent = {str(each.where[1]) for each in _body(step) if len(each.where) > 1}
    form = max(page.css("form"), key=lambda form: len(sent & names_in(form, _CONTROLS)), default=None)
    return form if form and len(sent & names_in(form, _CONTROLS)) * 2 > len(sent) else None


def _sends_again(step: Step, write: Step, form: LexborNode) -> bool:
    """Whether the answer's form still held what was entered, and the write is that form."""
    held, hidden = form_fields(form), hidden_names(form)
    buttons = names_in(form, "button, input[type=submit i], input[type=image i]")
    entered = [each for each in _body(step) if each.text and each.name in held and each.name not in hidden | buttons]
    is_held = all(words(each.text) in map(words, held[each.name]) for each in entered)
    resent = {each.name for each in _body(write)}
    is_that_form = write.is_document and write.path == step.path and resent & held.keys()
    return bool(is_that_form and entered) and is_held and all(each.name in resent for each in entered)


def _controls(form: LexborNode) -> set[tuple[str, str]]:
    """Each visible field, button and choice."""
    found = {(name, "") for name in names_in(form, _CONTROLS) - hidden_names(form)}
    for select in form.css("select[name]"):
        found |= {(select.attributes["name"] or "", label_of(option)) for option in select.css("option")}
    return found


def _prose(page: Response) -> set[str]:
    """The page's words, apart from those of its fields and their labels. A notice such as "Saved" is among them."""
    body = page.page.document.clone().body
    for node in reversed(descendants(body, _FRAME)) if body else ():
        node.decompose()
    return {word for word in words(body.text(separator=" ") if body else "") if not word.isdecimal()}


def _is_token(name: str, text: str) -> bool:
    return is_credential(name, text) or looks_random(text)


def _has_new_id(form: LexborNode, before: LexborNode, step: Step) -> bool:
    """A site that has stored something gives the form its id. A count of rows was a number before, too."""
    old, new = form_fields(before), form_fields(form)
    filled = (name for name in hidden_names(form) if not any(text.strip("0") for text in old.get(name, ())))
    given = {text for name in filled for text in new.get(name, ()) if text.strip("0") and len(text) <= _LONGEST_ID}
    if given - step.sent:
        return True
    return form.attributes.get("action") != before.attributes.get("action")


def _gave_choices(step: Step, write: Step, graph: Graph) -> bool:
    """Whether a script's POST was answered with choices, and the write sends one of them beside all that it sent."""
    trigger, response = Trigger(step, graph), step.response
    if trigger.action and trigger.action.action in ("click", "press") and trigger.action.role != "option":
        return False
    options = [each.attributes.get("value") or label_of(each) for each in response.css("option, input[type=radio]")]
    offered = {*options, *(as_text(value) for path, value in response.leaves() if int in map(type, path))}
    sent = {each.text for each in _body(step) if each.text and not _is_token(each.name, each.text)}
    written = {each.text for each in _body(write)}
    # With no actions to go by, a POST that made an entry is told by the answer, which lists that entry.
    is_plain = bool(trigger.action) or (sent <= written and sent.isdisjoint(offered))
    return is_plain and len(offered) > 1 and bool(sent & written) and bool(offered & written - sent - {""})
