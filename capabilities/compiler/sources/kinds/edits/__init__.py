"""Explain an edit by the record that it starts from. `record_copies.py` is the source that uses these."""
