"""What a workspace knows: learning, proving and keeping capabilities."""
