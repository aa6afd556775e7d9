"""Recordings in, harness out. Nothing here touches the network."""
