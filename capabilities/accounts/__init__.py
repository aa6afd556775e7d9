"""The vault's rows: logins, the sessions kept for them, each site's sign-in, and the audit."""
