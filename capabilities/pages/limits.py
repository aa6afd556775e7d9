"""The limits of a one-off read. docs/pages.md states the main ones."""

WORK_SECONDS = 30
MOST_MEMORY = 2 << 30
LONGEST_TEXT = 16_000_000
"""In characters, for each format."""
MOST_PDF_PAGES = 2000
MOST_CELLS = 1_000_000
MOST_SITEMAP_REQUESTS = 50
LARGEST_SITEMAP = 50 << 20
"""Once unpacked. It is the sitemap protocol's own limit."""
