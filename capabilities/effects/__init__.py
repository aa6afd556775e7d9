"""Whether a request changes a site, and what a page may send."""
