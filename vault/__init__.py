"""Whatever must stay secret: logins, sessions, their sealing, and keeping them out of text."""
