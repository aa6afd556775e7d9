"""Signs that a request which looks like a read has changed the site. They hold in any language.

A request with none of them is surely a read: a search form's submit, a page or data with content of its own, or a
redirect that keeps what was asked for.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote_plus

from selectolax.lexbor import LexborNode

from capabilities import lexicon
from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.step import ChangeSign, Step
from capabilities.compiler.graph.triggers import Trigger
from capabilities.compiler.matching.ids import is_stray_id, names_an_id
from capabilities.compiler.matching.spellings import template
from capabilities.effects.classification import classify, is_named_as_noise
from capabilities.effects.links import asks_first, guarded_links, reports_a_change
from capabilities.effects.preferences import sets_a_preference
from capabilities.replay.error_responses import asks_for_password
from capabilities.web.messages import Response
from capabilities.web.page import ancestors, label_of
from capabilities.web.text import contains, words
from capabilities.web.urls import identity

_ACKNOWLEDGING = lexicon.word_set("effects.acknowledging")
_PERMANENT = (301, 308)
# An answer with no more than this says how a request went, and is no record.
_MOST_BRIEF_VALUES, _MOST_BRIEF_WORDS = 2, 15
_LONGEST_BRIEF_BYTES = 500
_RECENT_STEPS = 30  # how far back an earlier answer of the same address is looked for


def change_sign(trigger: Trigger) -> ChangeSign | None:
    """The strongest sign on a step that its method and its words make a read or analytics."""
    step = trigger.step
    status = step.hops[0].response.status if step.hops[0].response else 0
    is_unknown = not 200 <= status < 400 or (step.hops[-1].lacks_response_body and not step.was_redirected)
    if step.is_download or _sets_a_cookie_choice(step) or not trigger.is_first_party:
        return None
    signs = [*_before_sending(trigger)]
    if not is_unknown:
        signs += _of_a_redirect(trigger) if step.was_redirected else _of_the_answer(trigger)
    return min(signs, key=lambda sign: ("strong", "weak", "aside").index(sign.weight), default=None)


def is_receipt(step: Step) -> bool:
    """Whether the answer has no content: nothing but yes, no, what was sent, or the id of what a POST made."""
    response = step.response
    if len(response.body) > _LONGEST_BRIEF_BYTES or response.is_binary:
        return not response.body
    if not response.has_data:
        # An empty part of a page may be an empty list.
        is_nothing = response.status == 204 or not (response.is_page or response.body.strip())
        return is_nothing or response.visible_text.strip().lower() in _ACKNOWLEDGING
    if holds_a_list(response.data):
        return False
    may_create = step.request.method != "GET"
    return all(may_create and names_an_id(name) for name, _ in _own_values(step))


def _sets_a_cookie_choice(step: Step) -> bool:
    """It changes the visit and not the site."""
    sent = {each.text for each in step.fields if each.zone != "headers" and each.text}
    kept = (unquote_plus(value) for value in step.cookies_set.values())
    return sets_a_preference(step) or not sent.isdisjoint(kept)


def _before_sending(trigger: Trigger) -> Iterator[ChangeSign]:
    step, link, page = trigger.step, trigger.link, trigger.page
    is_first = all(other.number > step.number for other in trigger.neighbours)
    if (trigger.followed_a_dialog and is_first and not trigger.is_entered) or (link and asks_first(link)):
        yield ChangeSign("the page asked before it was sent", "strong")
    if link and page and page.response.page.address(link.attributes["href"]) in guarded_links(page.response):
        yield ChangeSign("its address holds a token that the page's other links lack", "weak")


def _of_a_redirect(trigger: Trigger) -> Iterator[ChangeSign]:
    step, page, landing = trigger.step, trigger.page, trigger.step.response
    first = step.hops[0].response
    asked, landed = (set(words(unquote_plus(url))) for url in (step.request.url, landing.url))
    if (first and first.status in _PERMANENT) or asked <= landed or asks_for_password(landing):
        return
    is_particular = _is_particular(trigger)
    seen = _seen_before(landing.url, trigger)
    is_back = page is not None and _is_same_page(page.response.url, landing.url, step)
    if trigger.opens_a_record or (trigger.is_entered and not is_back):
        return
    before = page if is_back else seen if is_particular else None
    if before and before.response.visible_text != landing.visible_text:
        yield ChangeSign("it led back to a page that had changed", "weak" if trigger.is_entered else "strong")
    elif is_particular and not trigger.is_entered:
        title = landing.page.title if landing.is_page else ""
        is_named_by_link = bool(words(trigger.label)) and contains(title, trigger.label)
        is_above = identity(step.request.url)[1].startswith(identity(landing.url)[1].rstrip("/") + "/")
        if before or is_above or ((trigger.link or trigger.is_click) and not is_named_by_link):
            yield ChangeSign("it gave no page of its own, only a redirect", "weak")


def _of_the_answer(trigger: Trigger) -> Iterator[ChangeSign]:
    step = trigger.step
    if step.response.status == 201 and not is_named_as_noise(step):
        yield ChangeSign("the site answered 201 Created", "strong")
    if step.is_document and step.response.is_page:
        yield from _of_a_page(trigger)
        return
    is_empty = is_receipt(step)
    if trigger.opens_a_record and not is_empty:
        return
    if (is_empty or _is_brief(step)) and _changed_another_answer(trigger):
        yield ChangeSign("another answer of the site was different after it", "strong")
    elif is_empty:
        yield ChangeSign("its answer has no content", "aside" if _is_on_the_side(trigger) else "strong")
    elif trigger.is_click and not trigger.is_entered and _is_particular(trigger):
        if _record_has_changed(trigger):
            yield ChangeSign("it answered with a record that had changed", "weak")
        elif _is_brief(step) and not any(map(_has_content, trigger.neighbours)):
            yield ChangeSign("its answer says next to nothing", "weak")


def _of_a_page(trigger: Trigger) -> Iterator[ChangeSign]:
    step, link, page = trigger.step, trigger.link, trigger.step.response.page
    if trigger.opens_a_record or not (link or trigger.is_click) or not _is_particular(trigger):
        return
    row = next((node for node in ancestors(link) if node.tag in ("tr", "li", "article")), None) if link else None
    if row and trigger.is_row_action and _lacks_only(row, step.response):
        yield ChangeSign("it gave the same list, with its own row changed", "strong")
    elif link and len(words(page.text)) <= _MOST_BRIEF_WORDS and not page.document.css_first("form, table, dl"):
        about_the_row = set(words(label_of(row) if row else "")) - set(words(f"{trigger.label} {step.request.url}"))
        is_off_the_row = trigger.is_row_action and about_the_row.isdisjoint(words(page.text))
        if is_off_the_row or reports_a_change(step.response):
            yield ChangeSign("its page is only a short message", "weak")


def _lacks_only(row: LexborNode, answer: Response) -> bool:
    others = {label_of(each) for each in (row.parent.iter() if row.parent else ()) if each.css_first("a[href]")}
    shown = {label_of(each) for each in answer.css(row.tag or "tr")}
    return len(others) > 1 and others - shown == {label_of(row)}


def _is_particular(trigger: Trigger) -> bool:
    """Whether the request is about one record or value, unlike a menu's entry."""
    sent = (each for each in trigger.step.fields if each.zone != "headers")
    return trigger.is_row_action or any(is_stray_id(each) or template(each.text, trigger.graph.inputs) for each in sent)


def _is_same_page(before: str, after: str, step: Step) -> bool:
    """A redirect may add a message to the query. One that passes the request's own values on is a new page."""
    one, other = identity(before), identity(after)
    added = {value for _, value in set(other[2]) - set(one[2])}
    return one[:2] == other[:2] and set(one[2]) <= set(other[2]) and added.isdisjoint(step.sent - {""})


def _recent(trigger: Trigger) -> Sequence[Step]:
    return trigger.graph.before(trigger.step)[-_RECENT_STEPS:]


def _seen_before(url: str, trigger: Trigger) -> Step | None:
    loads = (each for each in reversed(_recent(trigger)) if each.is_answered)
    return next((each for each in loads if identity(each.response.url) == identity(url)), None)


def _changed_another_answer(trigger: Trigger) -> bool:
    """Whether a read from before it was sent again at once and differed, with nothing else between to explain that."""
    step = trigger.step
    if _seen_before(step.request.url, trigger) and step.request.method == "GET" and not trigger.is_click:
        return False  # a poll
    for later in (each for each in trigger.neighbours if each.number > step.number and each.request.method == "GET"):
        before = _seen_before(later.request.url, trigger)
        if not (before and later.is_answered) or identity(later.request.url) == identity(step.request.url):
            continue
        between = trigger.graph.steps[before.number + 1 : later.number]
        if any(each.number != step.number and classify(each) in ("write", "doubt") for each in between):
            continue
        # With no actions to go by, only an answer with no content is taken for the cause.
        if (trigger.is_click or is_receipt(step)) and _without_clock(before) != _without_clock(later):
            return True
    return False


def _without_clock(step: Step) -> str:
    return re.sub(r"\d\d?:\d\d(:\d\d(\.\d+)?)?|\d{10,}", "", step.response.visible_text)


def _is_on_the_side(trigger: Trigger) -> bool:
    """Whether a request with no content is something that the page sent beside the person's task."""
    step, others = trigger.step, trigger.neighbours
    if step.request.method != "GET" or any(classify(each) in ("write", "doubt") for each in others):
        return True
    if step.cookies_set and not _is_particular(trigger):
        return True  # as the answer to a question about cookies is
    if step.is_document:
        return False
    if trigger.graph.recording.actions:
        return not trigger.is_click or (is_named_as_noise(step) and any(map(_has_content, others)))
    holds_an_input = any(template(each.text, trigger.graph.inputs) for each in step.fields if each.zone != "headers")
    return not holds_an_input or is_named_as_noise(step) or any(map(_has_content, others))


def _has_content(step: Step) -> bool:
    return step.is_answered and not is_receipt(step)


def holds_a_list(data: object) -> bool:
    return isinstance(data, list) or (isinstance(data, dict) and any(map(holds_a_list, data.values())))


def _own_values(step: Step) -> list[tuple[str, object]]:
    """The values in its data that say more than yes, no, or what was sent."""
    found: list[tuple[str, object]] = []
    for path, value in step.response.leaves():
        name, text = str(path[-1]) if path else "", as_text(value)
        if text and not isinstance(value, bool) and text not in step.sent and text.lower() not in _ACKNOWLEDGING:
            found.append((name, value))
    return found


def _is_brief(step: Step) -> bool:
    response = step.response
    if len(response.body) > _LONGEST_BRIEF_BYTES or len(words(response.visible_text)) > _MOST_BRIEF_WORDS:
        return False
    return not response.has_data or (not holds_a_list(response.data) and len(_own_values(step)) <= _MOST_BRIEF_VALUES)


def _record_has_changed(trigger: Trigger) -> bool:
    """Whether an earlier answer had the same record with another state. Numbers do not count: views go up."""
    record = trigger.step.response.data
    if not isinstance(record, dict):
        return False
    ids = {key: value for key, value in record.items() if names_an_id(key) and as_text(value) in trigger.step.sent}
    for earlier in (each for step in _recent(trigger) if ids for each in _records(step.response.data)):
        shared = [key for key in record if key in earlier and isinstance(record[key], bool | str)]
        differing = [key for key in shared if len(words(as_text(record[key]))) == 1 and record[key] != earlier[key]]
        if ids.items() <= earlier.items() and differing and len(differing) < len(shared):
            return True
    return False


def _records(data: object) -> Iterator[dict[str, object]]:
    if isinstance(data, dict):
        yield data
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _records(inner)
