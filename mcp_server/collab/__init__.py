"""Shared editing: rooms that speak the Yjs sync and awareness protocols over a WebSocket."""
