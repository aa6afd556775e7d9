"""Goals: what a workspace is working towards, and the work that serves each."""
