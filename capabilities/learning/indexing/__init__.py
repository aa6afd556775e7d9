"""Find a site's search and its kinds of page with no teacher, as a stranger and with GET alone."""
