"""The tools that each workspace has, and the public ones: storing, listing, finding, editing and publishing."""
