"""Find a site's search and its kinds of page with no teacher, signed out and with GET alone."""
