"""The one gate to the outside, and the HTTP transport that uses it."""
