"""Stage 4: what a read returns, and what its caller may also set."""
