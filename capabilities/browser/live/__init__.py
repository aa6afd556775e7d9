"""A session as a person sees and uses it from the console."""
