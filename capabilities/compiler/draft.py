"""What the compiler gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from capabilities.basics import Json
from capabilities.compiler.by_example.proposal import OutputProposal
from capabilities.compiler.checks.confirmations import Basis
from capabilities.compiler.checks.evidence import Evidence
from capabilities.compiler.lesson import Inputs
from capabilities.compiler.login.access import Access
from capabilities.compiler.other_fields import OtherField
from capabilities.compiler.outputs.paging import ListAnswer
from capabilities.compiler.repetition import RepetitionPlan
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.web.fields import Where
from capabilities.web.messages import Request


@dataclass(frozen=True)
class UnexplainedValue:
    """A value in a read's request that differed between the recordings, and that no source explains."""

    operation: str
    where: Where
    """Its place in the recorded request, such as `("query", "rev")` or `("path", 2)`."""


@dataclass(frozen=True)
class PlannedRead:
    operation: str
    follows: frozenset[str]
    """The operations that hand out its tokens and cookies."""
    request: Request = field(repr=False)
    """By this the compiler knows its answer again."""
    control: Inputs
    """Values that nobody has written, for the inputs that it asks the site for."""
    reset: Inputs
    """A site may keep a search as the session's filter. Sent with these, it leaves the filter as the teacher had it."""


@dataclass(frozen=True)
class ReadPlan:
    """The reads that may show the demonstration's write."""

    harness: Harness
    reads: tuple[PlannedRead, ...]


@dataclass(frozen=True)
class ConfirmationReport:
    """What is known of a write's first confirming read. Reads are given by their labels."""

    read: str
    basis: Basis
    has_failed: bool
    is_removal: bool
    control: str
    """Where its check was seen not to hold, if anywhere."""
    record_read: str
    """The read by which an edited record is compared, if any."""


@dataclass(frozen=True)
class Draft:
    """A harness as the recording alone supports it, with what proving needs in order to sharpen it."""

    harness: Harness
    evidence: Evidence | None
    """None for a write, whose checks no trial may sharpen."""
    notes: list[str]
    """On the requests. Those on the checks change with proving, so they are kept apart."""
    check_notes: list[str]
    access: Access
    other_form: Harness
    """The same task with a login if `harness` has none, and the other way round."""
    dropped: list[Json] = field(default_factory=list)
    computed: tuple[str, ...] = ()
    """Fields that a script may have worked out from the inputs."""
    is_signed: bool = False
    """One of them says that it is a signature."""
    misses_most: bool = False
    """Little of the data or of the list on the last screen is in its responses."""
    picks_in_the_page: bool = False
    """The page's script chose what was shown, so the responses hold more than the answer."""
    unexplained: tuple[UnexplainedValue, ...] = ()
    """The harness has these as constants, and they are none. It may be kept only without them."""
    listed: ListAnswer | None = None
    """Set if a read's answer over HTTP is a list."""
    script_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each operation, the parameters that the site's scripts write near its address."""
    choices: frozenset[str] = frozenset()
    """Operations that make a choice. The example's answer may be the same without, where others are not."""
    plain_pages: tuple[str, ...] = ()
    """The addresses of the pages that its requests fetch in a framework's own format."""
    write_was_unseen: bool = False
    """No read in the recording showed it, so the site may have dropped it."""
    read_plan: ReadPlan | None = None
    """For a write, until those reads have been sent."""
    confirming: ConfirmationReport | None = None
    plan: RepetitionPlan | None = None
    """None if the task has no inputs, or has been done again already."""
    other_fields: tuple[OtherField, ...] = ()
    """Of an edit's form. The harness gets them after proving."""
    outputs: OutputProposal | Problem | None = None
    """Where the teacher's record stands in its responses, or why it does not. The harness gets them after proving."""

    def in_form(self, *, signed_in: bool) -> "Draft":
        is_so = (self.harness.sign_in is not None) == signed_in
        return self if is_so else replace(self, harness=self.other_form, other_form=self.harness)


def signed_by_a_script(names: tuple[str, ...]) -> Problem:
    cause = f"A script works out {names[0][:40]!r} for each request, so no other input can be sent without the page."
    return Problem("typed_input_unused", f"{cause} Show the task with the browse tools, and it runs in a browser.")
