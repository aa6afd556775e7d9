"""What the site said to a recorded write, judged as a run would judge it."""

from collections.abc import Sequence

from capabilities.compiler.graph.step import Step
from capabilities.replay.write_responses import SentWrite, WriteAssessment, assess_write

_MOST_SEEN = 100  # the reads whose messages are known not to be about this write


def assess(write: Step, earlier: Sequence[Step]) -> WriteAssessment:
    seen = [step.response for step in earlier[-_MOST_SEEN:] if step.effect == "read"]
    sent = SentWrite({each.name for each in write.fields}, (), seen)
    return assess_write(write.hops[0].response or write.response, write.response, sent)


def was_rejected(write: Step, earlier: Sequence[Step]) -> bool:
    return assess(write, earlier).kind in ("refused", "complaint")
