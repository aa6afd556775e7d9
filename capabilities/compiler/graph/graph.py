"""The graph: the value that each stage takes. Its steps are the nodes, and their `needs` the edges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from selectolax.lexbor import LexborNode

from capabilities.codecs.tree import as_text
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import Inputs, Lesson
from capabilities.compiler.matching.selectors import Selectors
from capabilities.compiler.matching.spellings import is_short, template
from capabilities.harness.model import Slot
from capabilities.recording.model import ENTERING, RecordedAction, Recording
from capabilities.replay.rows import Rows
from capabilities.web.fields import Where, password_fields

RECENT_PAGES = 5
"""How far back a form or a field is looked for. A person sends one of the last that they saw."""


@dataclass(frozen=True)
class RecordedSignIn:
    """Where a recording signs in. Steps are given by their numbers."""

    with_password: int
    places: Mapping[int, Mapping[Where, str]]
    """Each step that carried part of the login, with the vault's name for each such field."""
    typed_at: str
    """The origin of the page with the form."""
    end: int
    found: Mapping[str, str] = field(repr=False)
    """The login, as far as the recording shows it."""


@dataclass(frozen=True, eq=False)
class Graph:
    recording: Recording
    lesson: Lesson
    steps: tuple[Step, ...]
    """In the recorded order. A step's number is its position."""
    inputs: Inputs = field(default_factory=dict)
    """The example of each input."""
    is_write: bool = False
    sign_in: RecordedSignIn | None = None
    account: Mapping[str, str] | None = field(default=None, repr=False)
    """The login's fields and the account's id, as far as they are known. None within the sign-in itself."""
    others: tuple["Graph", ...] = ()
    """Further recordings of the same task. A stage keeps only what explains these too."""
    added: Mapping[int, Step] = field(default_factory=dict)
    """Steps that a tool will make and the recording did not, such as a read that confirms a write."""
    slots: Mapping[str, Slot] = field(default_factory=dict)
    """Those that sources have added to the inputs."""
    notes: tuple[str, ...] = ()
    asked_rows: Rows | None = None
    """The list in which the teacher's record stands."""

    def __getitem__(self, number: int) -> Step:
        return self.added[number] if number in self.added else self.steps[number]

    def with_step(self, step: Step) -> "Graph":
        """The graph with this step in place of the one that has its number, or else added."""
        if 0 <= step.number < len(self.steps):
            return replace(self, steps=(*self.steps[: step.number], step, *self.steps[step.number + 1 :]))
        return replace(self, added={**self.added, step.number: step})

    def with_steps(self, steps: Iterable[Step]) -> "Graph":
        """The graph with these steps alone, numbered anew. Only for steps that need no others yet."""
        numbered = (step if step.number == n else replace(step, number=n) for n, step in enumerate(steps))
        return replace(self, steps=tuple(numbered))

    def chain(self, ends: Iterable[int]) -> list[Step]:
        """The steps with these numbers and all that they need, in order."""
        found: set[int] = set()
        pending = list(ends)
        while pending:
            if (number := pending.pop()) not in found:
                found.add(number)
                pending += self[number].needs
        return [self[number] for number in sorted(found)]

    def before(self, step: Step) -> Sequence[Step]:
        return self.steps[: max(step.number, 0)]

    def is_repeatable(self, step: Step) -> bool:
        """Whether it may be sent again. With no word from the teacher, a request in doubt is a write."""
        return step.effect == "read" or (step.effect == "doubt" and self.lesson.effect == "read")

    @property
    def possible_writes(self) -> list[Step]:
        """The recorded requests that may have changed the site, whatever their method. Known once it is traced."""
        return [step for step in self.steps if step.is_mutation and not (step.embedded or self.is_repeatable(step))]

    def may_be_in_the_tool(self, step: Step) -> bool:
        """Whether its effect suits the task: a sign-in and analytics never do, and a write only a task that writes."""
        if self.lesson.effect == "write" and not step.is_before_sign_in:
            return True  # whatever it is called, it may turn out to be the write
        return step.effect in ("read", "doubt") or (self.is_write and step.effect == "write")

    def depends_on_all_inputs(self, step: Step) -> bool:
        return step.inputs == self.inputs.keys()

    def identifying_inputs(self, source: Step) -> dict[str, str]:
        """The inputs that can pick a row of this response. A short one counts only if the response was asked for it."""
        apt = (name for name, example in self.inputs.items() if name in source.inputs or not is_short(example))
        return {name: as_text(self.inputs[name]) for name in apt}

    @cached_property
    def scripts(self) -> list[str]:
        """The site's script files, and the scripts in its last pages."""
        pages = top_pages(self.steps)[-RECENT_PAGES:]
        inline = (node.text() for page in pages for node in page.response.css("script:not([src]):not([type*=json])"))
        return list(dict.fromkeys([*self.recording.scripts, *inline]))

    def is_in_a_script(self, text: str) -> bool:
        return any(text in script for script in self.recording.scripts)

    @property
    def signed_in_at(self) -> float:
        return self[max(self.sign_in.places)].sent_at if self.sign_in else 0

    @property
    def entered_values(self) -> list[str]:
        """What the teacher typed or selected."""
        return [action.value for action in self.recording.actions if action.action in ENTERING]

    @cached_property
    def first_used_at(self) -> dict[str, float]:
        """When each input was first typed or clicked."""
        return {
            name: action.at
            for action in reversed(self.recording.actions)
            for name, example in self.inputs.items()
            if template(text_used_by(action), {name: example})
        }

    @cached_property
    def password_names(self) -> set[str]:
        return password_fields(step.response for step in self.steps)

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors.avoiding(self.inputs.values())


def text_used_by(action: RecordedAction) -> str:
    return action.value if action.action in (*ENTERING, "goto", "upload") else action.label


def top_pages(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.is_top_page and step.response.is_page]


def recent_forms(steps: Iterable[Step]) -> Iterator[LexborNode]:
    """The forms on the last few pages, the latest first."""
    pages = [step for step in top_pages(steps) if step.is_answered]
    for page in reversed(pages[-RECENT_PAGES:]):
        yield from page.response.css("form")
