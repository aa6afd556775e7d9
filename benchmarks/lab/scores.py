"""A task's score, and the lines that report it."""

import statistics
from dataclasses import dataclass, field


@dataclass
class Score:
    task: str
    extra: bool = False
    capability: str = ""
    faults: list[str] = field(default_factory=list)
    lies: list[str] = field(default_factory=list)  # `succeeded` was claimed and is untrue
    losses: list[str] = field(default_factory=list)  # a record that was there before has changed, unasked
    learning_wrote: bool = False
    via: list[str] = field(default_factory=list)  # how each replay ran; empty for one that did not succeed
    demo_seconds: float = 0
    learning_seconds: float = 0
    warm_ms: float = 0
    answer_chars: int = 0

    @property
    def solved(self) -> bool:
        return not self.faults and not self.lies and not self.losses

    @property
    def over_http(self) -> bool:
        return set(self.via) == {"http"}


def task_line(score: Score) -> str:
    notes = [f"LOST DATA {loss}" for loss in score.losses] + [f"FALSE SUCCESS {lie}" for lie in score.lies]
    teaching = f"demo {score.demo_seconds:5.1f} s  learning {score.learning_seconds:5.1f} s"
    timing = f"{score.warm_ms:8.1f} ms {score.answer_chars:6} chars" if score.warm_ms else ""
    via = "http" if score.over_http else "-"
    return f"{score.task:<26}{teaching}  {via:<4}{timing:<24}  {'; '.join(notes + score.faults)[:700] or 'ok'}"


def summary(scores: list[Score], noun: str) -> str:
    demos, learnings = [score.demo_seconds for score in scores], [score.learning_seconds for score in scores]
    return (
        f"{sum(score.solved for score in scores)} of {len(scores)} {noun} solved, "
        f"{sum(bool(score.lies) for score in scores)} with a false success, "
        f"{sum(bool(score.losses) for score in scores)} with lost data, "
        f"{sum(score.learning_wrote for score in scores)} with a write by learning, "
        f"{sum(score.over_http for score in scores)} over plain HTTP\n"
        f"  demonstrations took {sum(demos):.0f} s (median {statistics.median(demos):.1f} s), "
        f"learning {sum(learnings):.0f} s (median {statistics.median(learnings):.1f} s)"
    )
