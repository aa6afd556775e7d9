"""Explain a capability, and edit it. Each change is a new revision, so each can be taken back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from capabilities.basics import Caller, Json
from capabilities.compiler.select.dropped import in_notes
from capabilities.errors import Problem
from capabilities.harness.descriptions import describe_actions, describe_requests
from capabilities.harness.input_changes import InputChange, with_changed_inputs
from capabilities.harness.lint import lint
from capabilities.harness.model import Harness
from capabilities.harness.yaml_format import dump_harness, retitled
from capabilities.registry.capability import Capability, HarnessParser, Revision, lost_comments_note, without_lineage
from capabilities.registry.catalog import Catalog
from capabilities.registry.tool_names import tool_name
from capabilities.registry.workflows import linked
from capabilities.web.names import identifier
from capabilities.web.text import squeeze

_LONGEST_TITLE = 200
_EXPLAINED_KEYS = ("id", "title", "tool", "lifecycle", "revision", "quarantine")


class CapabilityEditor:
    def __init__(self, catalog: Catalog, parse_harness: HarnessParser) -> None:
        self._catalog = catalog
        self._parse_harness = parse_harness

    async def explain(self, workspace_id: str, name: str) -> Json:
        capability = await self._catalog.get(workspace_id, name)
        harness, described = capability.harness, capability.describe()
        return {
            **{key: described[key] for key in _EXPLAINED_KEYS if key in described},
            "requests": describe_requests(harness),
            **({"steps": [step.to_document() for step in harness.steps]} if harness.steps else {}),
            "repair": describe_actions(harness.repair, harness) if harness.repair else [],
            "notes": [note for note in capability.notes if note not in in_notes(capability.dropped)],
            "experiments": list(capability.experiments),
            "dropped": list(capability.dropped),
            "revisions": await self._catalog.history(workspace_id, capability.id),
        }

    async def checked(self, caller: Caller, old: Capability, source: bytes) -> Revision:
        """Read an edited harness, and refuse one that could not be the tool's next revision. Nothing is saved."""
        new = await linked(self._catalog, caller.workspace_id, await self._parse_harness(caller, source))
        was, now = old.harness.metadata, new.harness.metadata
        if (was.site, was.name) != (now.site, now.name):
            cause = f"metadata.site must stay {was.site} and metadata.name {was.name}, since they make the id."
            raise Problem("invalid_request", f"{cause} Use rename for another tool name, or import it as a new tool.")
        return new

    async def update(
        self, caller: Caller, name: str, source: bytes, *, based_on: Capability | None = None
    ) -> Capability:
        """`based_on` is the revision that the author saw. The change is refused if there is a newer one."""
        old = await self._catalog.own(caller.workspace_id, name)
        new = await self.checked(caller, old, source)
        notes = ["Edited by hand. It is a candidate until its first verified run."]
        return await self._catalog.save(
            caller.workspace_id,
            replace(new, notes=notes, dropped=old.dropped, trace_id=old.trace_id, was_signed_in=old.was_signed_in),
            based_on=based_on,
        )

    async def rename(
        self, workspace_id: str, name: str, title: str, *, based_on: Capability | None = None
    ) -> Capability:
        """Change the title and the tool's name. The id stays, so that programs which use it go on working."""
        old = await self._catalog.own(workspace_id, name)
        title = squeeze(title)
        if not title or len(title) > _LONGEST_TITLE:
            raise Problem("invalid_request", f"Give the new `title`, of at most {_LONGEST_TITLE} characters.")
        metadata = old.harness.metadata.model_copy(update={"title": title})
        renamed = replace(
            old,
            harness=old.harness.model_copy(update={"metadata": metadata}),
            source=old.source and retitled(old.source, title),
            lifecycle="validated" if old.lifecycle == "published" else old.lifecycle,
            notes=["Renamed.", *without_lineage(old.notes, old.revision)],
        )
        tool = tool_name(metadata.site, identifier(title, metadata.name, longest=26))
        return await self._catalog.save(workspace_id, renamed, replace=old.id, tool=tool, based_on=based_on or old)

    async def change_inputs(self, workspace_id: str, name: str, changes: Mapping[str, InputChange]) -> Capability:
        old = await self._catalog.own(workspace_id, name)
        old.require_no_workflow()
        note = f"Changed the inputs {', '.join(map(repr, changes))}."
        return await self.revise(workspace_id, old, with_changed_inputs(old.harness, changes), [note])

    async def revise(self, workspace_id: str, old: Capability, harness: Harness, notes: Sequence[str]) -> Capability:
        """Save a change that the server has made to a tool. One that was written by hand still counts as that."""
        if mistakes := lint(harness):
            raise Problem("invalid_request", f"The tool would not be valid after that: {mistakes[0][1]}.")
        if lost := lost_comments_note(old):
            notes = [f"{notes[0]} {lost}", *notes[1:]]  # the list of revisions shows only the first
        revised = replace(
            old,
            harness=harness,
            source=old.source and dump_harness(harness),
            lifecycle="validated" if old.lifecycle == "published" else old.lifecycle,
            notes=[*notes, *without_lineage(old.notes, old.revision)],
        )
        return await self._catalog.save(workspace_id, revised, replace=old.id, based_on=old)

    async def roll_back(
        self, workspace_id: str, name: str, number: int | None, *, based_on: Capability | None = None
    ) -> Capability:
        current = await self._catalog.own(workspace_id, name)
        number = current.revision - 1 if number is None else number
        if not (wanted := await self._catalog.at_revision(workspace_id, current.id, number)):
            known = "only revision 1" if current.revision == 1 else f"the revisions 1 to {current.revision}"
            raise Problem("invalid_request", f"{current.id} has {known}. Name one of those as `revision`.")
        notes = [f"Rolled back to revision {number}.", *without_lineage(wanted.notes, wanted.revision)]
        restored = replace(wanted, notes=notes)
        return await self._catalog.save(
            workspace_id, restored, replace=current.id, tool=wanted.tool_name, based_on=based_on or current
        )
