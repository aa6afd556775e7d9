"""Tools' titles, for pages that would otherwise show their ids."""

from collections.abc import Iterable

from capabilities.core import Core


async def titles_of(core: Core, workspace_id: str, capability_ids: Iterable[str | None]) -> dict[str, str]:
    """A tool that has been deleted has only its id."""
    titles = {}
    for capability_id in filter(None, dict.fromkeys(capability_ids)):
        tool = await core.catalog.find(workspace_id, capability_id)
        titles[capability_id] = tool.harness.metadata.title if tool else capability_id
    return titles
