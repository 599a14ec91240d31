"""Refutations that hold for every policy that is not told the instance, so that nothing need be simulated."""
