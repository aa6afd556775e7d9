"""Say in a line what one of the model's calls does, for whoever watches the job."""

from capabilities.basics import Json
from capabilities.codecs.tree import as_text
from capabilities.registry.catalog import Catalog
from capabilities.web.text import excerpt, squeeze

_LONGEST_SUMMARY = 400
# Each call's words, and the argument that follows them.
_PHRASES = {
    "unbrowse_discover": ("Look for a tool", "query"),
    "unbrowse_resume": ("Answer a run's question", ""),
    "unbrowse_inspect": ("Read a run's result again", ""),
    "unbrowse_scrape": ("Read the page", "url"),
    "unbrowse_browse_open": ("Open in the browser", "url"),
    "unbrowse_browse_snapshot": ("Look at the page", ""),
    "unbrowse_browse_finish": ("Learn a tool from the browser", "title"),
    "recall": ("Recall earlier jobs", "query"),
    "remember": ("Keep a note", ""),
    "plan": ("Plan the task", ""),
    "give_up": ("Give up", ""),
}


async def summary_of(catalog: Catalog, workspace_id: str, name: str, arguments: Json) -> str:
    """The arguments are the model's, and have not been checked."""
    if name in ("unbrowse_run", "unbrowse_batch", "unbrowse_manage"):
        text = await _call_of_a_tool(catalog, workspace_id, name, arguments)
    elif name == "unbrowse_browse_act":  # without the values, since the model may have been given a secret to type
        steps = arguments["steps"] if isinstance(arguments.get("steps"), list) else [arguments]
        text = "In the browser: " + ", ".join(as_text(each.get("action")) for each in steps if isinstance(each, dict))
    else:
        phrase, argument = _PHRASES.get(name, (name, ""))
        text = f"{phrase}: {as_text(arguments[argument])}" if argument and arguments.get(argument) else phrase
    return squeeze(text)[:_LONGEST_SUMMARY]


async def _call_of_a_tool(catalog: Catalog, workspace_id: str, name: str, arguments: Json) -> str:
    wanted = squeeze(as_text(arguments.get("capability")).replace("\0", ""))[:_LONGEST_SUMMARY]
    tool = await catalog.find(workspace_id, wanted)
    title = tool.harness.metadata.title if tool else wanted
    if name == "unbrowse_manage":
        return f"{title}: {as_text(arguments.get('action'))}"
    if name == "unbrowse_batch":
        title += ", for each row"
    inputs = arguments["input"] if isinstance(arguments.get("input"), dict) else {}
    values = ", ".join(f"{each}: {excerpt(as_text(value), 80)}" for each, value in inputs.items())
    return f"{title} ({values})" if values else title
