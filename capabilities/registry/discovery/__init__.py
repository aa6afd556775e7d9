"""From a task in words to the tool that does it, and that tool's inputs. It needs no language model."""
