"""HAR files and browser traces, read into one Recording type."""
