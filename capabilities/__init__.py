"""The execution core: recordings become harnesses, and harnesses become verified runs."""

__version__ = "0.1.0"
