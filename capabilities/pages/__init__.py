"""One-off reads, which keep no tool: a page's content, and the list of a site's pages."""
