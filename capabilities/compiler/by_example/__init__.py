"""Learn a tool's `outputs` from one record, as the page showed it."""
