"""Logins, the sessions kept for them, and all of signing in."""
