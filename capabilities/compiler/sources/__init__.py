"""Stage 2: explain where each value of a request comes from."""
