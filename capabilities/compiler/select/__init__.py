"""Stage 3: choose the steps that are the task, and say why the others are dropped."""
