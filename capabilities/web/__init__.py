"""The web's own vocabulary: addresses, messages, pages and text."""
