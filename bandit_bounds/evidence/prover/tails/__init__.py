"""Proves a statement about random draws, by classical inequalities that end in goals for the scalar prover."""

from bandit_bounds.evidence.prover.tails.statements import prove_tail

__all__ = ["prove_tail"]
