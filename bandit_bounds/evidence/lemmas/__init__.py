"""Looks for counterexamples among sequences, vectors and matrices, and makes any counterexample easy to check."""
