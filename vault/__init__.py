"""Whatever must stay secret: tokens, private files and redaction."""
