"""The reads on either side of a task's writes, and what the site has answered to them since."""

from collections.abc import Sequence

from capabilities.compiler.checks.keyed_reads import own_addresses, searches
from capabilities.compiler.checks.written import picked_ids, written_by
from capabilities.compiler.graph.graph import Graph
from capabilities.compiler.graph.step import Step
from capabilities.compiler.lesson import LaterRead
from capabilities.compiler.matching.ids import holds_a_number, is_stray_id
from capabilities.replay.error_responses import detect_error
from capabilities.replay.values import Scope
from capabilities.web.dates import UNIX_TIME
from capabilities.web.messages import Request, Response

_MOST_READS = 40  # on each side of the write; each is searched for every input


def request_key(step: Step) -> object:
    fields = (each for each in step.fields if each.zone != "headers" and not UNIX_TIME.fullmatch(each.text))
    return step.request.method, step.origin, frozenset((each.where, each.text) for each in fields)


def what_it_asks(request: Request) -> object:
    return request.method, request.url, request.body


class ReadsAround:
    def __init__(self, graph: Graph, writes: Sequence[Step]) -> None:
        self.graph, self.writes, self.last = graph, writes, writes[-1]
        self.chain = graph.chain(write.number for write in writes)
        ids = picked_ids(writes, graph)
        self.written, self.scope = written_by(writes, graph.inputs, ids), Scope(graph.inputs, ids.__getitem__)
        origins = {step.origin for step in self.chain}
        reads = [step for step in graph.steps if step.is_task_read and not step.fault and step.origin in origins]
        earlier = [step for step in reads if step.number < writes[0].number and not self._names_the_example(step)]
        self.before = {request_key(step): step for step in earlier[-_MOST_READS:]}
        self._known = {place.text for step in (*self.before.values(), *writes) for place in step.unexplained}
        later = [step for step in reads if step.number > self.last.number and self._can_follow(step)]
        self.after = later[:_MOST_READS]
        recorded = [step for step in (*self.before.values(), *self.after) if step.is_answered]
        proposed = searches(recorded, writes, self.written, graph)
        self.searches = {step: box for step, box in proposed.items() if self._can_follow(step)}
        """These and the `addresses` are not in the recording."""
        self.addresses = list(filter(self._can_follow, own_addresses(recorded, self.last, self.written, graph)))

    def is_named(self, step: Step) -> bool:
        """Whether only a write's answer gives its address."""
        return any(each.is_mutation for each in self.graph.chain(step.needs))

    def later(self, step: Step, *, is_control: bool = False) -> LaterRead | None:
        for each in self.graph.lesson.findings.later_reads:
            if what_it_asks(each.request) == what_it_asks(step.request) and bool(each.control) == is_control:
                return each
        return None

    def answer_now(self, step: Step) -> Response | None:
        """What the site has answered since, if that was no error."""
        later = self.later(step)
        return later.response if later and not detect_error(later.response, self.graph.inputs.values()) else None

    def is_missing_now(self, step: Step) -> bool:
        later = self.later(step)
        error = detect_error(later.response, self.graph.inputs.values()) if later else None
        return error is not None and error.code == "not_found"

    def _names_the_example(self, step: Step) -> bool:
        """Whether it has as a constant the id that the writes take from the inputs."""
        varying = {each.text for write in self.writes for each in write.fields if write.varies(each.where)}
        return step not in self.chain and any(is_stray_id(each) and each.text in varying for each in step.unexplained)

    def _can_follow(self, step: Step) -> bool:
        """Whether it would read the right record after a write with other inputs."""
        if step.fault or any(is_stray_id(each) and each.text not in self._known for each in step.unexplained):
            return False
        if any(map(holds_a_number, step.values.values())) and request_key(step) not in self.before:
            return False
        needs = self.graph.chain(step.needs)
        return all(each in self.writes if each.is_mutation else each.number < self.last.number for each in needs)
