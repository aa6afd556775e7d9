"""Every page."""

from mcp_server.console import (
    access,
    batches,
    consent,
    goals,
    hand_sign_in,
    learn,
    live,
    login,
    requested_login,
    run_list,
    run_sign_in,
    runs,
    saved_logins,
    schedules,
    shared_editing,
    teach,
    tool_changes,
    tools,
)

_PARTS = (
    teach,
    live,
    hand_sign_in,
    login,
    tools,
    tool_changes,
    shared_editing,
    learn,
    run_list,
    runs,
    batches,
    schedules,
    goals,
    saved_logins,
    access,
    consent,
    run_sign_in,
    requested_login,
)
PAGE_ROUTES = [route for part in _PARTS for route in part.ROUTES]
