"""What a workspace remembers of its sites and its own ways."""
