"""The ways to sign in: over HTTP, in the browser, or by hand. `coordinator.py` chooses, and signs in only once."""
