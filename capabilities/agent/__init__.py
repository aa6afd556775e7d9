"""The agent: jobs given in words, and done by a model with this server's own tools."""
