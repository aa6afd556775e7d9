"""The daemon's routes, at the root and in its specification's shapes."""

from mcp_server.daemon import (
    acp,
    chat,
    embeddings,
    github,
    goals,
    jobs,
    memory,
    memory_page,
    pages,
    pairing,
    rooms,
    voice,
    webhooks,
)

DAEMON_ROUTES = [
    route
    for part in (
        chat,
        jobs,
        goals,
        memory,
        memory_page,
        pages,
        acp,
        webhooks,
        github,
        pairing,
        embeddings,
        voice,
        rooms,
    )
    for route in part.ROUTES
]
