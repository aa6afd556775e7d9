"""The agent daemon: jobs in words, done by a model with this server's own tools."""
