"""A bundled site, and a walk through the whole product on it."""
