"""Stage 1: a recording as steps, each a request decoded into addressable values."""
