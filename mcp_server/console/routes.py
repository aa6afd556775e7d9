"""Every page."""

from mcp_server.console import access, consent, runs, tools
from mcp_server.console import learn as learning
from mcp_server.console import login as entering
from mcp_server.console import run_sign_in as sign_in

PAGE_ROUTES = [route for part in (entering, tools, learning, runs, access, consent, sign_in) for route in part.ROUTES]
