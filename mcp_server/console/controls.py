"""What the viewer's key may do with a run or a batch, so that a page offers nothing that would be refused."""

from capabilities.errors import Problem
from capabilities.runs.requirements import Requirement
from mcp_server.console.page_request import PageRequest


async def sign_in_link(call: PageRequest, asked: Requirement | None, asker_id: str) -> str:
    """The one-time link, if the viewer may have it and it would work."""
    if not (asked and asked.is_sign_in and asked.url_for(call.caller, asker_id) == asked.url):
        return ""
    try:
        is_refused = asked.kind == "authentication" and await call.core.permissions.only_reads(asker_id)
    except Problem:  # the key has been revoked
        return ""
    return "" if is_refused else asked.url
