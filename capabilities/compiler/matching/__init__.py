"""Find a value in a text, a page or a tree of data. Nothing here knows of steps."""
