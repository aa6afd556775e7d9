"""Language models, each behind its maker's own SDK."""
