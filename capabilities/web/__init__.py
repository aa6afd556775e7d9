"""URLs, HTTP messages, cookies, pages and text comparison."""
