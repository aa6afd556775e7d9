"""Compile a recording, prove the result against the site, and keep it. Teaching, repair and indexing all do so."""
