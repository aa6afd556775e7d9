"""Capabilities and the server itself, described for programs and for models: tools, OpenAPI and skills."""
