"""A harness and its inputs become requests and a checked result, over a transport that is passed in."""
