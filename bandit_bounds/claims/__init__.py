"""A claim with its cases, the trial that one case becomes, and its result."""
