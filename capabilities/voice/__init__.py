"""Speech to text. The modules that import the `voice` extra are loaded only in a worker process or a command."""
