"""From a task in words to the tool that does it, and that tool's inputs. English only, and no language model."""
