"""An input went into a text or a list that was empty in the example, so the request cannot show whether it adds."""

from capabilities import lexicon
from capabilities.codecs.tree import as_text, is_blank
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.matching.selectors import by_attribute
from capabilities.compiler.sources.kinds.edits.entries import add_entries
from capabilities.compiler.sources.kinds.edits.guards import demand_no_objects
from capabilities.compiler.sources.kinds.edits.parts import RecordPart
from capabilities.compiler.sources.kinds.edits.plan import Plan, quoted
from capabilities.compiler.sources.kinds.edits.samples import Sent
from capabilities.compiler.sources.kinds.edits.texts import add_line
from capabilities.harness.values import BindingValue, Concat, Value
from capabilities.web.text import words

UNSURE_WHETHER_TO_ADD = "it is not known whether to add to it"
_ADDING = lexicon.word_set("task_words.adding_to")
_REPLACING = lexicon.word_set("task_words.replacing_all")


def goal_says_add(graph: Graph) -> bool:
    return not _ADDING.isdisjoint(_goal_words(graph))


def settle_empty(plan: Plan, sent: Sent, own: RecordPart) -> None:
    """Add if something says so, replace a plain field, and otherwise stop where a record has content."""
    graph, value = plan.context.graph, plan.write.values.get(sent.where)
    says_add, says_replace = goal_says_add(graph), not _REPLACING.isdisjoint(_goal_words(graph))
    was_replaced = not is_blank(list(own.values))  # in a repetition, whose record had content
    is_long = bool(own.root.part or own.source.response.css(by_attribute("textarea", "name", own.name)))
    # A form that no input had to pick is most often the one for a new record.
    is_a_records = bool(plan.picking_inputs) or not plan.write.prefill
    if isinstance(sent.values[0], list) and not was_replaced:
        is_read_by_script = not plan.write.is_document and own.name in plan.scripts.fields_behind(sent.name)
        if is_a_records and (says_add or is_read_by_script):
            add_entries(plan, sent, own)
            if not own.root.form and not isinstance(sent.example[0], dict):
                demand_no_objects(plan, own)
            return
        is_in_doubt = is_a_records and not says_replace
    elif value and not was_replaced and (_was_appended(sent, graph) or (says_add and is_long and is_a_records)):
        add_line(plan, sent, own, _without_leading_break(value))
        return
    elif is_long:  # a repetition types over the text whatever the teacher meant
        is_in_doubt = says_add or not says_replace
    else:
        is_in_doubt = says_add and is_a_records and not (was_replaced and not own.root.form)
    name = quoted([sent.name or "the body"])
    if is_in_doubt:
        cause = f"This record has something in {name}. The example's had not, so {UNSURE_WHETHER_TO_ADD}."
        advice = "Nothing was sent. Teach the task on a record that has something there."
        plan.guard(BindingValue(binding=plan.bind(own, f"old_{own.name}")), f"{cause} {advice}", blank=True)
    if is_a_records and (is_in_doubt or is_long or isinstance(sent.values[0], list)):
        outcome = "stops at a record that has something" if is_in_doubt else "replaces whatever a record has"
        plan.notes.append(f"The example's {name} was empty. The tool {outcome} there.")


def _goal_words(graph: Graph) -> list[str]:
    return words(f"{graph.lesson.title} {graph.lesson.goal or graph.recording.task}")


def _was_appended(sent: Sent, graph: Graph) -> bool:
    appended = (each.value.strip() for each in graph.recording.actions if each.action == "append")
    return as_text(sent.example).strip() in appended


def _without_leading_break(value: Value) -> Value:
    if isinstance(value, Concat) and isinstance(first := value.concat[0], str):
        return Concat(concat=tuple(filter(None, (first.lstrip("\r\n"), *value.concat[1:]))))
    return value
