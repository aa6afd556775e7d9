"""Review a pull request on GitHub, once for each delivery of its webhook."""
