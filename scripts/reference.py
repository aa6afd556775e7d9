"""Write the manual's tables of commands, settings, MCP tools and routes, from their summaries in the code.

A table stands between `<!--generated:NAME-->` and `<!--/generated-->`. After a merge conflict in one, run this.
With --check, nothing is written, and the exit status says whether a page is stale.
"""

import inspect
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from starlette.routing import Route, WebSocketRoute

from capabilities.basics import CONSOLE_PATH
from mcp_server.app import REST_ROUTES
from mcp_server.cli import main as unbrowse
from mcp_server.collab.routes import keyless_room_routes
from mcp_server.daemon.routes import DAEMON_ROUTES
from mcp_server.rest.endpoints import API
from mcp_server.settings import Settings
from mcp_server.tools.definition import BuiltInTool
from mcp_server.tools.tool_list import ALL_TOOLS, TOOLS

DOCS = Path(__file__).parent.parent / "docs"
_MARKED = re.compile(r"(<!--generated:([\w-]+)-->\n).*?(<!--/generated-->)", re.DOTALL)


def table(head: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = [f"| {head[0]} | {head[1]} |", "|---|---|"]
    for name, text in rows:
        escaped = text.replace("|", "\\|")
        lines.append(f"| {name} | {escaped} |")
    return "\n".join(lines)


def first_sentence(text: str | None, owner: str) -> str:
    if not text:
        sys.exit(f"{owner} has no summary. Give it a description, or its function a docstring.")
    paragraph = " ".join(inspect.cleandoc(text).partition("\n\n")[0].split())
    return re.split(r"(?<=\.) ", paragraph)[0].removesuffix(".") + "."


def in_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def commands() -> str:
    rows = [(f"`{name}`", first_sentence(each.help, f"unbrowse {name}")) for name, each in unbrowse.commands.items()]
    return table(("Command", "What it does"), rows)


def settings() -> str:
    rows = []
    for name, field in Settings.model_fields.items():
        variable = f"UNBROWSE_{name.upper()}"
        if not field.description:
            sys.exit(f"{variable} has no summary. Give its field a description.")
        if not field.default_factory and field.default not in (None, ""):
            variable += f"={str(field.default).lower() if isinstance(field.default, bool) else field.default}"
        rows.append((f"`{variable}`", field.description))
    return table(("Variable, with its default", "Meaning"), rows)


def tools(listed: Sequence[BuiltInTool]) -> str:
    """The usual tool list describes the arguments, so the table names only those that it leaves out."""
    rows = []
    for tool in listed:
        summary = first_sentence(tool.summary or tool.description, tool.name)
        if tool not in TOOLS:
            summary += f" Takes {in_code(tool.hosted_input_schema['properties'])}."
        elif left_out := (*tool.unlisted, *tool.hosted):
            summary += f" Also takes {in_code(left_out)}."
        rows.append((f"`{tool.name}`", summary))
    return table(("Tool", "What it does"), rows)


def routes(served: Iterable[object], prefix: str = "") -> str:
    """One row for each path, with its methods."""
    by_path: dict[str, list[str]] = {}
    for route in served:
        assert isinstance(route, Route | WebSocketRoute)
        if route.path.startswith((CONSOLE_PATH, f"{API}/operator/")):
            continue
        method = min(route.methods or ()) if isinstance(route, Route) else "WebSocket"
        contract = getattr(route, "contract", None)
        summary = first_sentence(contract.summary if contract else route.endpoint.__doc__, f"{method} {route.path}")
        path = re.sub(r"\{(\w+)[^}]*\}", r":\1", route.path.removeprefix(prefix))
        by_path.setdefault(path, []).append(f"`{method}` {summary}")
    return table(("Path", "Methods"), ((f"`{path}`", " ".join(methods)) for path, methods in by_path.items()))


def main() -> None:
    sockets = [route for route in keyless_room_routes(node_token="") if isinstance(route, WebSocketRoute)]
    tables = {
        "commands": commands(),
        "settings": settings(),
        "tools": tools(TOOLS),
        "hosted-tools": tools([tool for tool in ALL_TOOLS if tool not in TOOLS]),
        "rest-routes": routes(REST_ROUTES, API),
        "daemon-routes": routes([*DAEMON_ROUTES, *sockets]),
    }
    stale = []
    for page in sorted(DOCS.glob("*.md")):
        before = page.read_text("utf-8")
        after = _MARKED.sub(lambda found: f"{found[1]}\n{tables.pop(found[2])}\n\n{found[3]}", before)
        if after != before:
            stale.append(page.name)
            if "--check" not in sys.argv:
                page.write_text(after, "utf-8")
    if tables:
        sys.exit(f"No page has the markers for: {', '.join(tables)}.")
    if stale and "--check" in sys.argv:
        sys.exit(f"The tables in {', '.join(stale)} are stale. Run: .venv/bin/python scripts/reference.py")


if __name__ == "__main__":
    main()
