"""What a task's own words say, before any tool is looked at."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from capabilities.registry.discovery.typed_values import TypedValue, typed_values
from capabilities.registry.discovery.vocabulary import ACTIONS, ASKING, DRASTIC, Intent, action_of, stem
from capabilities.web.text import words

QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|'((?:[^']|(?<=\w)'(?=\w))+)'|\u2018(.+?)\u2019|`([^`]+)`)(?!\w)"""
)
_HOST = r"(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?"
_PLACE = re.compile(
    rf"(?:\b(?:on|at|from|in|via|using|search|to)\s+|^)(?:https?://)?(?:www\.)?({_HOST})(?![\w@-])", re.I
)
_NOT_HOSTS = re.compile(r"\.(csv|docx?|html?|jpe?g|js|json|md|pdf|png|py|txt|xlsx?|xml|zip)$")
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s+|$)|\s(?:and then|and|then|so|-|—)\s", re.I)
_OPENING = re.compile(
    r"^(?:(?:please|pls|kindly|just|now|also|so|and|then|hey|go and|go|let s|help me"
    r"|(?:can|could|would|will) (?:you|i|we)"
    r"|(?:i|we) (?:really )?(?:want|need|have|d like|would like)(?: you)? to) )+"
)
_TURNED = re.compile(r"^(?:take|get|knock|cross) (?:\w+ ){1,5}(?:out of|off)\b|^get rid of|^call off")
_MAKING = re.compile(r"^open (?:an?|new) |^get (?:\w+ ){1,3}into\b")
_TELLING = re.compile(r"^(?:tell|give|remind) me\b|^(?:will|would|should) (?:it|they|there)\b")
_HARMLESS = re.compile(
    r"(?:sign|log) ?(?:in|on|into)\b|start (?:at|from|on|by|with)\b|follow (?:the |its )?(?:\w+ )?links?\b|put together"
    r"|(?:confirm|make sure) (?:that|whether|if)\b|(?:reply|finish) (?:with|by|in|only)\b|(?:stop|finish)$|switch to\b"
    r"|(?:add|sum) up\b|update (?:me|us)\b|open an? (?:\w+ ){1,4}by\b"
    r"|(?:write|make|create|send me) (?:me )?(?:an? |the )?(?:\w+ )?(?:summary|list|overview|table|poem|haiku|answer)\b"
    r"(?! (?:called|named|titled|x)\b)|\w+ (?:status|history|count|titles?|details|of|by)\b(?!.* (?:to|as)\b)"
)
_WANTING = re.compile(
    r"(?:i|we) (?:need|want|d like|would like) an? new\b|(?:(?:un)?tick|toggle|check off|label|tag|snooze)\b"
)
_ALSO_NOUNS = frozenset(
    words(
        "archive block book change comment drop email file finish label lock log mark message order place post "
        "purchase record refund reply request schedule share star start stop tag transfer update vote watch"
    )
)
_BEFORE_AN_OBJECT = frozenset(words("a an the my our this that these those some me it them all another new"))


@dataclass(frozen=True)
class ParsedQuery:
    text: str

    @cached_property
    def _unquoted(self) -> str:
        return QUOTED.sub(" x ", self.text)

    @cached_property
    def _clauses(self) -> list[str]:
        spoken = (" ".join(words(part)) for part in _CLAUSE_END.split(self._unquoted))
        return [_OPENING.sub("", clause) for clause in spoken if clause]

    @cached_property
    def verbs(self) -> list[str]:
        """The word that each clause begins with."""
        return [clause.partition(" ")[0] for clause in self._clauses]

    @cached_property
    def action(self) -> Intent | None:
        """One clause that orders a change outweighs the rest."""
        actions = list(filter(None, map(_action_of, self._clauses)))
        return next((action for action in reversed(actions) if action != "read"), "read" if actions else None)

    @property
    def is_question(self) -> bool:
        return not ASKING.isdisjoint(self.verbs)

    def orders_a_change(self, nouns: Container[str] = ()) -> bool:
        """In "order status", the first word is a noun if it is one of these stems."""
        for clause in (each for each in self._clauses if _action_of(each) not in ("read", None)):
            verb, following, *_ = *clause.split(), ""
            if stem(verb) not in nouns or following in _BEFORE_AN_OBJECT or ACTIONS.get(verb) == "remove":
                return True
        return False

    @cached_property
    def _plain_changes(self) -> list[str]:
        """Signing in, starting at a page and writing a summary change nothing."""
        ordering = (each for each in self._clauses if _action_of(each) not in ("read", None) or _WANTING.match(each))
        return [each for each in ordering if not (_HARMLESS.match(each) or self._is_a_noun(each))]

    def _is_a_noun(self, clause: str) -> bool:
        """As in "the name and email address"."""
        verb, following, *_ = *clause.split(), ""
        return clause != self._clauses[0] and verb in _ALSO_NOUNS and following not in {*_BEFORE_AN_OBJECT, "x"}

    @property
    def plainly_changes_a_site(self) -> bool:
        return bool(self._plain_changes)

    @property
    def fewest_writes(self) -> int:
        """One form may create and assign, but hardly create and delete."""
        return len({clause.partition(" ")[0] in DRASTIC for clause in self._plain_changes})

    @property
    def is_drastic(self) -> bool:
        """It orders something to be removed, or paid for."""
        return "remove" in map(_action_of, self._clauses) or not DRASTIC.isdisjoint(self.verbs)

    @cached_property
    def hosts(self) -> list[str]:
        """Those that are named as the place for the task."""
        found = (match[1].lower() for match in _PLACE.finditer(self._unquoted))
        return [host for host in found if not _NOT_HOSTS.search(host)]

    @cached_property
    def values(self) -> list[TypedValue]:
        return typed_values(self.text)


def _action_of(clause: str) -> Intent | None:
    verb = clause.partition(" ")[0]
    if _TURNED.match(clause):
        return "remove"
    if _MAKING.match(clause):
        return "add"
    return "read" if verb in ASKING or _TELLING.match(clause) else action_of(verb)
