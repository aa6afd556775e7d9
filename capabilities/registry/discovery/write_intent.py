"""Whether a task asks for a write, so that one which only reads is never offered writes alone."""

from typing import Literal

from capabilities.registry.discovery.query import ParsedQuery
from capabilities.registry.discovery.summaries import ToolSummary
from capabilities.registry.discovery.vocabulary import content_words, intent_of
from capabilities.web.text import words

WriteWanted = Literal["yes", "perhaps", "no"]


def is_write_wanted(query: ParsedQuery, write: ToolSummary) -> WriteWanted:
    """Words are compared whole here: "submitted expenses" does not ask to submit one."""
    task_words, title_words = set(words(query.text)), words(write.title)
    begins_alike = write.verb in query.verbs
    if query.plainly_changes_a_site:
        return "yes" if begins_alike or not query.may_begin_with_a_noun else "perhaps"
    if begins_alike and intent_of(write.verb) == "read" and task_words.issuperset(title_words[:2]):
        return "yes"  # "check in", or a search that was taught as a write
    if query.only_reads:
        return "no"
    # A verb that no list has, in any language and at any place in the title.
    has_the_title = task_words.issuperset(content_words(write.title) or title_words)
    return "yes" if query.intent is None and (begins_alike or has_the_title) else "perhaps"
