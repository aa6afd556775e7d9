"""What to paste into an MCP client."""

import json
import sys


def connection_advice(url: str, key: str) -> str:
    cursor = {"mcpServers": {"unbrowse": {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {key}"}}}}
    desktop = {
        "command": sys.executable,
        "args": ["-m", "mcp_server", "stdio"],
        "env": {"UNBROWSE_BASE_URL": url, "UNBROWSE_API_KEY": key},
    }
    return (
        f'\nClaude Code:\n  claude mcp add --transport http unbrowse {url}/mcp --header "Authorization: Bearer {key}"\n'
        f"\nCursor, in ~/.cursor/mcp.json:\n  {json.dumps(cursor)}\n"
        f"\nClaude Desktop, in claude_desktop_config.json:\n  {json.dumps({'mcpServers': {'unbrowse': desktop}})}\n"
    )
