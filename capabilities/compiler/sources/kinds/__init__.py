"""One file for each kind of source. Each has a function `propose`, which `sources/registry.py` lists."""
