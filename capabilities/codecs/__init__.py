"""Wire formats. Each turns bytes into a tree of values or a page, and back."""
