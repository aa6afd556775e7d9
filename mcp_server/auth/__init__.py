"""Who is calling, and whether the request may come in."""
