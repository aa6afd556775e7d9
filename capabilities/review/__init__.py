"""What a change to a pack means for whoever must approve it. No harness is run or imported."""
