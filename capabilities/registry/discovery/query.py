"""What a task's own words say, before any tool is looked at."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from capabilities import lexicon
from capabilities.registry.discovery.typed_values import TypedValue, typed_values
from capabilities.registry.discovery.vocabulary import DRASTIC, Intent, intent_of, stem
from capabilities.web.text import words

QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"]+)"|“([^“”]+)”|'((?:[^']|(?<=\w)'(?=\w))+)'|\u2018([^\u2018\n]+?)\u2019|`([^`]+)`)(?!\w)"""
)
# Stands for a quoted text in a clause.
_QUOTE_MARK = "x"
_HOST = r"(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?"
_HOST_AS_PLACE = re.compile(
    rf"(?:\b(?:{lexicon.alternatives('task_words.before_a_host')})\s+|^)(?:https?://)?(?:www\.)?({_HOST})(?![\w@-])",
    re.I,
)
_FILE_NAME = re.compile(r"\.(csv|docx?|html?|jpe?g|js|json|md|pdf|png|py|txt|xlsx?|xml|zip)$")
_CLAUSE_END = re.compile(rf"[.,;:!?](?:\s+|$)|\s(?:{lexicon.alternatives('task_words.clause_joiners')}|-|—)\s", re.I)
_COURTESIES = re.compile(rf"^(?:(?:{lexicon.alternatives('task_words.courtesies')}) )+")
_REMOVE_PHRASE = re.compile(lexicon.alternatives("task_words.remove_phrases"))
_ADD_PHRASE = re.compile(lexicon.alternatives("task_words.add_phrases"))
_READ_PHRASE = re.compile(lexicon.alternatives("task_words.read_phrases"))
_CHANGE_PHRASE = re.compile(lexicon.alternatives("task_words.change_phrases"))
_HARMLESS_PHRASE = re.compile(lexicon.alternatives("task_words.harmless_phrases"))
_ASKING_PHRASE = re.compile(lexicon.alternatives("task_words.asking_phrases"))
_UNSURE_READ_PHRASE = re.compile(lexicon.alternatives("task_words.unsure_read_phrases"))
_QUESTION_WORDS = lexicon.word_set("task_words.question_words")
_ALSO_NOUNS = lexicon.word_set("task_words.verbs_that_are_nouns")
_BEFORE_AN_OBJECT = lexicon.word_set("task_words.before_an_object")


def quoted_text(match: re.Match[str]) -> str:
    """The text within the quotes of a match of `QUOTED`."""
    return next(group for group in match.groups() if group)


@dataclass(frozen=True)
class _Clause:
    text: str
    """Its words in lower case, from the verb on."""

    @property
    def verb(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def after_verb(self) -> str:
        return self.text.partition(" ")[2].partition(" ")[0]

    @property
    def has_an_object(self) -> bool:
        return self.after_verb in _BEFORE_AN_OBJECT or self.after_verb == _QUOTE_MARK

    @cached_property
    def intent(self) -> Intent | None:
        if _REMOVE_PHRASE.match(self.text):
            return "remove"
        if _ADD_PHRASE.match(self.text):
            return "add"
        if self.verb in _QUESTION_WORDS or _READ_PHRASE.match(self.text):
            return "read"
        return intent_of(self.verb)

    @property
    def is_change(self) -> bool:
        return self.intent not in ("read", None)


@dataclass(frozen=True)
class ParsedQuery:
    text: str

    @cached_property
    def _unquoted(self) -> str:
        return QUOTED.sub(f" {_QUOTE_MARK} ", self.text)

    @cached_property
    def _clauses(self) -> list[_Clause]:
        parts = (" ".join(words(part)) for part in _CLAUSE_END.split(self._unquoted))
        return [_Clause(_COURTESIES.sub("", part)) for part in parts if part]

    @cached_property
    def verbs(self) -> list[str]:
        """The word that each clause begins with."""
        return [clause.verb for clause in self._clauses]

    @cached_property
    def intent(self) -> Intent | None:
        """That of the last clause that orders a change, which outweighs any that read."""
        for clause in reversed(self._clauses):
            if clause.is_change:
                return clause.intent
        return "read" if any(clause.intent for clause in self._clauses) else None

    @property
    def is_question(self) -> bool:
        return not _QUESTION_WORDS.isdisjoint(self.verbs)

    def orders_a_change(self, nouns: Container[str] = ()) -> bool:
        """Whether any clause may order a change. In "order status", the verb is a noun if its stem is in `nouns`."""
        for clause in self._clauses:
            is_a_verb = stem(clause.verb) not in nouns or clause.after_verb in _BEFORE_AN_OBJECT
            if clause.is_change and (is_a_verb or intent_of(clause.verb) == "remove"):
                return True
        return False

    @cached_property
    def _plain_changes(self) -> list[_Clause]:
        """The clauses that surely change a site. Signing in, starting at a page and writing a summary do not."""
        changes = [each for each in self._clauses if each.is_change or _CHANGE_PHRASE.match(each.text)]
        return [each for each in changes if not (_HARMLESS_PHRASE.match(each.text) or self._begins_with_a_noun(each))]

    def _begins_with_a_noun(self, clause: _Clause) -> bool:
        return clause != self._clauses[0] and clause.verb in _ALSO_NOUNS and not clause.has_an_object

    @property
    def plainly_changes_a_site(self) -> bool:
        return bool(self._plain_changes)

    @property
    def may_begin_with_a_noun(self) -> bool:
        """Whether its only sign of a change is a word such as the first of "email address of Ada"."""
        return all(each.verb in _ALSO_NOUNS and not each.has_an_object for each in self._plain_changes)

    @cached_property
    def only_reads(self) -> bool:
        """Whether it surely asks to be told or shown something, and for no more."""
        clauses = [each for each in self._clauses if not _UNSURE_READ_PHRASE.match(each.text)]
        asks = any(each.intent == "read" or _ASKING_PHRASE.match(each.text) for each in clauses)
        return asks and not self.plainly_changes_a_site

    @property
    def fewest_writes(self) -> int:
        """How many writes the task takes at least. One form may create and assign, but hardly create and delete."""
        return len({clause.verb in DRASTIC for clause in self._plain_changes})

    @property
    def is_drastic(self) -> bool:
        """Whether it orders something to be removed, or paid for."""
        return any(clause.intent == "remove" or clause.verb in DRASTIC for clause in self._clauses)

    @cached_property
    def hosts(self) -> list[str]:
        """The hosts that are named as the place for the task."""
        found = (match[1].lower() for match in _HOST_AS_PLACE.finditer(self._unquoted))
        return [host for host in found if not _FILE_NAME.search(host)]

    @cached_property
    def values(self) -> list[TypedValue]:
        return typed_values(self.text)
