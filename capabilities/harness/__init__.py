"""The harness language: typed IR, YAML in and out, and checks with line and column."""
