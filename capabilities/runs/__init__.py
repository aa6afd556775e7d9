"""Runs: their statuses, events and durable records."""
