"""The one approval of a workflow's writes. It is asked for at the first, when the reads before it are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from capabilities.automation.samples import counted, step_lines, tool_line
from capabilities.automation.services import Services, revisions_digest
from capabilities.basics import Approver, Json, digest_of
from capabilities.codecs.json import as_json
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.steps import WorkflowStep
from capabilities.registry.capability import Capability
from capabilities.runs.requirement_factory import InputRequired
from capabilities.runs.run import Run
from capabilities.runs.writes import Previewed
from capabilities.web.text import excerpt

Plan = Mapping[str, Sequence[Json] | None]
"""For each step that will write: the inputs of its runs, or None if they rest on a step that has yet to run."""


@dataclass(frozen=True)
class WorkflowApproval:
    services: Services
    run: Run
    workflow: Harness
    tools: Mapping[str, Capability]

    @property
    def _revisions(self) -> str:
        return revisions_digest([self.tools[step.id] for step in self.workflow.writing_steps])

    def _digest(self, *, may_repeat: bool) -> str:
        return digest_of(self._revisions, self.run.inputs, may_repeat)

    async def standing(self, unmatched: int) -> tuple[bool, Approver | None]:
        """Whether the writes may go as things stand, and on whose word. Raises if they are forbidden.

        With `unmatched` writes of an earlier run, some of these may be repeats, and no policy stands for a look.
        """
        run, parent = self.run, self.run.parent
        policy = await self.services.permissions.policy_for(run)
        if run.by_job:
            raise Problem("forbidden", "A job approves each write by itself. Run the workflow's tools one by one.")
        if run.is_dry_run:
            return False, None
        if parent and parent.approved_tools not in ("", self._revisions):
            raise Problem("forbidden", f"A tool of this workflow has changed since {parent.id} was approved.")
        granted: Approver | None = parent.approved_by if parent and policy == "allow" else None
        if run.request.authorization_ref:
            granted = "grant"
        if policy == "allow" and not unmatched:
            return True, granted
        enough = {self._digest(may_repeat=True), self._digest(may_repeat=bool(unmatched))}
        for each in run.requirements:
            is_given = (each.about, each.state) == ("write", "answered") and each.value in enough
            if is_given and (each.is_owners or policy != "owner"):
                return True, granted or ("owner" if each.is_owners else "caller")
        return False, None

    async def request(self, plan: Plan, unmatched: int) -> InputRequired | Previewed:
        run, factory = self.run, self.services.requirement_factory
        steps = [step for step in self.workflow.steps if step.id in plan]
        writes = [{"step": step.id, "capabilityId": step.capability, "inputs": plan[step.id]} for step in steps]
        if run.is_dry_run:
            return Previewed(writes)
        details = "\n".join(line for step in steps for line in self._lines(step, plan[step.id]))
        situation = f"The workflow {excerpt(self.workflow.metadata.title, 200)} needs approval to write."
        if unmatched:
            situation += (
                f" Its last run failed, and had sent {counted(unmatched, 'write')} that this one would not. If the "
                "source has changed since, some of these repeat those. A `key` on the step avoids that."
            )
        is_owners = await self.services.permissions.policy_of(run.principal_id) not in ("ask", "allow")
        page = factory.run_page_url(run.id) if is_owners else None
        digest = self._digest(may_repeat=bool(unmatched))
        return InputRequired([factory.for_many_writes(situation, details, digest, owners_page=page)])

    def _lines(self, step: WorkflowStep, inputs: Sequence[Json] | None) -> list[str]:
        how_often = f"once for each item of {step.each.source!r}" if step.each else "once"
        lines = step_lines(step.id, tool_line(self.tools[step.id]), inputs, how_often)
        if inputs is None:
            lines.append(f"  {as_json(step.to_document().get('input', {}))[:600]}")
        return lines
