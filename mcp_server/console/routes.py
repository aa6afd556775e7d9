"""Every page."""

from mcp_server.console import access, consent, learn, login, run_sign_in, runs, tools

PAGE_ROUTES = [route for part in (login, tools, learn, runs, access, consent, run_sign_in) for route in part.ROUTES]
