"""Explain a write by its form. The form is fetched afresh, so only what the person changed is kept."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.compiler.links import resolves
from capabilities.compiler.selectors import Selectors, by_attribute
from capabilities.compiler.spotting import Inputs, telling_inputs
from capabilities.compiler.steps import Step
from capabilities.harness.model import Binding, Condition, Prefill
from capabilities.harness.values import BindingValue, SlotValue, slots_in
from capabilities.web.fields import Field
from capabilities.web.forms import form_fields, hidden_names, names_in
from capabilities.web.page import ancestors, descendants, label_of
from capabilities.web.text import same
from capabilities.web.urls import identity
from vault.recognition import is_credential, looks_random

_BUTTONS = "button, input[type=submit i], input[type=image i]"
_ROWS = ("tr", "li", "article", "div", "label")
_MOST_PAGES = 5


def explain_by_form(step: Step, pages: Sequence[Step], inputs: Inputs) -> None:
    zone = next((zone for zone in ("form", "multipart") if zone in step.tree), None)
    if zone is None and not (step.is_document and step.request.method == "POST"):
        return
    for page in reversed(pages[-_MOST_PAGES:]):
        scored = [(_likeness(form, page, step, zone), form) for form in page.response.page.document.css("form")]
        score, form = max(scored, key=lambda entry: entry[0], default=(0, None))
        if score and form:
            _Filled(step, zone or "form", page, form, inputs).explain()
            return


def _action_of(form: LexborNode, page: Step) -> str:
    return page.response.page.address(form.attributes.get("action")) or page.response.url


def _likeness(form: LexborNode, page: Step, step: Step, zone: str | None) -> int:
    sent, own = step.tree.get(zone or "", {}), form_fields(form)
    known = sent.keys() & names_in(form, "input, select, textarea, button")
    goes_there = identity(_action_of(form, page)) == identity(step.request.url)
    if len(known) * 2 < len(sent) or not (goes_there or (len(known) == len(sent) > 1)):
        return 0
    return 1000 * goes_there + len(known) + sum([as_text(sent[name])] == own.get(name) for name in known)


class _Filled:
    def __init__(self, step: Step, zone: str, page: Step, form: LexborNode, inputs: Inputs) -> None:
        self._step, self._zone, self._page, self._form, self._inputs = step, zone, page, form, inputs
        self._selectors = Selectors.avoiding(inputs.values())
        self._sent = step.tree.setdefault(zone, {})

    def explain(self) -> None:
        step, form = self._step, self._form
        step.depend_on(self._page)
        buttons = names_in(form, _BUTTONS)
        step.buttons = {each.where for each in self._fields() if each.where[1] in buttons}
        # In a list with a form in each row, the row is picked by what it shows.
        is_in_row = not slots_in(step.values) and self._by_row(form, "action") is not None
        selector = None if is_in_row else self._selector()
        if selector:
            step.prefill = Prefill(source=self._page.id, css=selector)
            self._drop_untouched()
        self._pick_by_row(is_in_row)
        if identity(_action_of(form, self._page)) == identity(step.request.url) and self._has_own_address():
            whole = Binding(source=self._page.id, css=selector, attribute="action") if selector else None
            if binding := whole or self._by_row(form, "action"):
                step.values = {
                    where: value for where, value in step.values.items() if where[0] not in ("path", "query")
                }
                step.url = BindingValue(binding=step.bind("form", binding, self._page))
        visible = form_fields(form).keys() - hidden_names(form)
        step.entered = {each.where for each in self._fields() if selector and each.where[1] in visible}

    def _fields(self) -> list[Field]:
        return [each for each in self._step.fields if each.zone == self._zone]

    def _has_own_address(self) -> bool:
        """One that the inputs do not spell out: with an id or a token, or on a page that was picked."""
        loose = (each.text for each in self._step.unexplained if each.zone in ("path", "query"))
        return self._page.url is not None or any(re.search(r"\d", text) for text in loose)

    def _selector(self) -> str | None:
        form, document = self._form, self._page.response.page.document
        hidden, names = hidden_names(form), [name for name in self._sent if name in names_in(form, "[name]")]
        marks = [f":has({by_attribute('', 'name', name)})" for name in sorted(names, key=hidden.__contains__)]
        ending = re.search(r"/[a-z_-]+/?$", form.attributes.get("action") or "", re.I)
        options = [
            *(f"form{mark}" for mark in marks),
            "form" + "".join(marks[:6]),
            self._selectors.covering([form], document.root or form),
            *([f'form[action$="{ending[0]}"]'] if ending else []),
        ]
        return next((css for css in options if [node.mem_id for node in document.css(css)] == [form.mem_id]), None)

    def _drop_untouched(self) -> None:
        step, own, hidden = self._step, form_fields(self._form), hidden_names(self._form)
        sent = {name: [each for each in self._fields() if each.where[1] == name] for name in own}
        for name, values in own.items():
            if name not in self._sent:
                self._sent |= {name: []} if values else {}  # a box that was cleared
                continue
            given = self._sent[name] if isinstance(self._sent[name], list) else [self._sent[name]]
            texts = [as_text(getattr(each, "text", each)) for each in given]
            is_token = name in hidden and any(is_credential(name, text) or looks_random(text) for text in texts)
            # A default that happens to be the example is still the input, unless the input put it there.
            spotted = slots_in([step.values.get(each.where) for each in sent[name]]) | self._chosen_in(name)
            if (texts == values or (is_token and any(values))) and spotted <= self._page.inputs:
                del self._sent[name]
                step.values = {where: v for where, v in step.values.items() if where[:2] != (self._zone, name)}

    def _chosen_in(self, name: str) -> set[str]:
        labels = [label_of(node) for node in self._form.css(by_attribute("select", "name", name))]
        return {slot for slot, example in self._inputs.items() if any(same(as_text(example), each) for each in labels)}

    def _pick_by_row(self, is_in_row: bool) -> None:
        """A ticked box, a radio button, or the hidden id of a row's own form."""
        kinds = "[type=checkbox i], [type=radio i], button" + (", [type=hidden i]" if is_in_row else "")
        for place in (each for each in self._fields() if each.where not in self._step.values):
            named = by_attribute("", "name", str(place.where[1]))
            nodes = (n for n in self._form.css(f":is({kinds}){named}") if n.attributes.get("value") == place.text)
            if (node := next(nodes, None)) and (binding := self._by_row(node, "value", named)):
                is_token = is_credential(place.name, place.text)
                name = self._step.bind(place.name, binding.model_copy(update={"secret": is_token}), self._page)
                self._step.values[place.where] = BindingValue(binding=name)

    def _by_row(self, node: LexborNode, attribute: str, css: str = "") -> Binding | None:
        wanted = _action_of(node, self._page) if attribute == "action" else node.attributes.get(attribute)
        for row in list(ancestors(node))[:5]:
            if row.tag not in _ROWS or row.css_first("h1, ul, ol, table"):
                continue
            for cell in (*descendants(row, ":not(input, form, option, select)")[:100], row):
                for name, text in telling_inputs(self._inputs, self._page).items():
                    if not same(label_of(cell), text):
                        continue
                    where = Condition(css=self._selectors.within(cell, row) or None, equals=SlotValue(slot=name))
                    inner, each = css or self._selectors.within(node, row), self._selectors.kin(row)
                    binding = Binding(source=self._page.id, each=each, where=where, css=inner, attribute=attribute)
                    if resolves(binding, self._page, self._inputs) == wanted:
                        return binding
        return None
