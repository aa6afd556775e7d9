"""The edges: MCP, REST and the command line. They translate, and hold no rules."""
