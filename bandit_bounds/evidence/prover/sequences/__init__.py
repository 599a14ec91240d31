"""Proves a statement about sequences for every length, by reductions that end in goals for the scalar prover."""

from bandit_bounds.evidence.prover.sequences.reductions import prove_for_every_length

__all__ = ["prove_for_every_length"]
