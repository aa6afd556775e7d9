"""Recorded browser sessions on patchright."""
