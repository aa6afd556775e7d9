"""Put what a run lacks into words, as requirements."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from capabilities.accounts.sign_in.coordinator import CODE_SECONDS
from capabilities.accounts.sign_in.required import SignInRequired
from capabilities.basics import CONSOLE_PATH, Json, now_ms
from capabilities.codecs.json import to_json
from capabilities.codecs.tree import as_text
from capabilities.harness.model import Harness
from capabilities.harness.phases import bindings_fed_by
from capabilities.replay.bindings import AmbiguousBinding
from capabilities.replay.preview import preview_text
from capabilities.runs.requirements import Requirement
from capabilities.runs.run import Run
from capabilities.runs.sign_in_links import new_link
from capabilities.web.text import excerpt

_OWNER_ADVICE = "Only the server's owner can answer, at interactionUrl. Give that address to the user."
_LONGEST_INPUT = 200
_EXPLANATIONS = {"constant": "Always send this value", "input": "Make it an input of the tool"}


class InputRequired(Exception):
    """Makes a run wait. Its work begins anew once these are answered."""

    def __init__(self, requirements: Iterable[Requirement]) -> None:
        self.requirements = list(requirements)


@dataclass(frozen=True)
class RequirementFactory:
    public_url: str
    wait_seconds: float

    @property
    def expiration(self) -> int:
        return now_ms() + int(self.wait_seconds * 1000)

    def run_page_url(self, run_id: str) -> str:
        return f"{self.public_url}{CONSOLE_PATH}/runs/{run_id}"

    def batch_page_url(self, batch_id: str) -> str:
        return f"{self.public_url}{CONSOLE_PATH}/batches/{batch_id}"

    def held_page_url(self, held_id: str) -> str:
        return f"{self.public_url}{CONSOLE_PATH}/held/{held_id}"

    def for_login(self, required: SignInRequired, run_id: str) -> Requirement:
        latest = now_ms() + CODE_SECONDS * 1000 if required.kind == "verification" else self.expiration
        return Requirement(
            required.kind,
            required.message,
            required.situation,
            min(self.expiration, latest),
            origin=required.origin,
            login_origin=required.login_origin,
            login_field=required.field,
            options=[{"id": login.ref, "label": login.caption, "value": login.ref} for login in required.logins],
            url="" if required.kind == "choice" else new_link(self.public_url, run_id),
        )

    def for_capability(self, situation: str, labels: Mapping[str, str]) -> Requirement:
        reason = f"{situation} Choose one of the options, or decline and teach the task with unbrowse_browse_open."
        options = [{"id": value, "label": label, "value": value} for value, label in labels.items()]
        return Requirement("choice", reason, situation, self.expiration, "capability", "capability", options=options)

    def for_slot(self, harness: Harness, name: str) -> Requirement:
        slot = harness.slots[name]
        situation = f'The input "{name}" is missing.'
        feeds = bindings_fed_by(harness, slot=name)
        return Requirement(
            "data", situation, situation, self.expiration, "slot", name, slot=slot.to_document(), feeds=feeds
        )

    def for_choice(self, harness: Harness, found: AmbiguousBinding) -> Requirement:
        name, options = found.details["binding"], found.details["options"]
        reason = f"{found.message} Choose one of the options."
        feeds = bindings_fed_by(harness, binding=name)
        return Requirement(
            "choice", reason, found.message, self.expiration, "binding", name, options=options, feeds=feeds
        )

    def for_explanation(self, harness: Harness, name: str, run_id: str, *, is_owners: bool) -> Requirement:
        recorded = excerpt(as_text(harness.slots[name].example))
        situation = f'The demonstration sent {recorded} as "{name}", and nothing in it says why.'
        requirement = Requirement("choice", f"{situation} Is it a constant or an input?", situation, self.expiration)
        requirement.about, requirement.name = "unexplained", name
        requirement.options = [{"id": value, "label": label, "value": value} for value, label in _EXPLANATIONS.items()]
        return _for_owner(requirement, self.run_page_url(run_id)) if is_owners else requirement

    def for_approval(
        self, run: Run, situation: str, writes: list[Json], digest: str, *, is_owners: bool
    ) -> Requirement:
        """Ask for approval. An address says little of which record is meant, so inputs and choices are shown too."""
        lines = [f"  {name}: {_quoted(text)}" for name, text in run.journal.inputs.items()]
        for choice in run.requirements:
            if choice.about == "binding" and choice.state == "answered":
                labels = [option["label"] for option in choice.options if option["value"] == choice.value]
                lines += [f"  chosen: {excerpt(label, 200)}" for label in labels]
        if lines:
            lines.insert(0, "Inputs:")
        details = "\n".join([*lines, "It will send:", preview_text(writes)])
        reason = f"{situation}\n{details}"
        requirement = Requirement(
            "approval", reason, situation, self.expiration, "write", value=digest, writes=writes, details=details
        )
        return _for_owner(requirement, self.run_page_url(run.id)) if is_owners else requirement

    def for_many_writes(self, situation: str, details: str, digest: str, *, owners_page: str | None) -> Requirement:
        """Ask once for a batch or a workflow. With `owners_page`, only the owner may answer, and there."""
        reason = f"{situation}\n{details}"
        requirement = Requirement(
            "approval", reason, situation, self.expiration, "write", value=digest, details=details
        )
        return _for_owner(requirement, owners_page) if owners_page else requirement

    def for_hand_over(self, task: str) -> Requirement:
        situation = "No tool does this task. The agent can do it in a browser, and needs approval to write."
        details = f"Task: {task}\nWhat it sends is not shown first."
        return Requirement("approval", f"{situation}\n{details}", situation, self.expiration, "write", details=details)


def _quoted(text: str) -> str:
    """As a preview quotes it, with its line breaks as \\n."""
    return to_json(text if len(text) <= _LONGEST_INPUT else f"{text[:_LONGEST_INPUT]}…")


def _for_owner(requirement: Requirement, page_url: str) -> Requirement:
    return replace(requirement, is_owners=True, url=page_url, reason=f"{requirement.reason}\n{_OWNER_ADVICE}")
