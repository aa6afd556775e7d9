"""Pages for people. They have no scripts, and load nothing."""
