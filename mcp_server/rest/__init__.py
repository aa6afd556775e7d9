"""The REST edge, under /api/v1."""
