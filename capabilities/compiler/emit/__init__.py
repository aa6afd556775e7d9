"""Stage 6: write the chosen steps as drafts of a harness, the likeliest first."""
