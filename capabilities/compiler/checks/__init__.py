"""Stage 5: learn how to tell that a read was answered, or that a write has landed."""
