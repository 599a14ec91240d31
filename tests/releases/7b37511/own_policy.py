"""A user's own class, written against release 7b37511. It is never edited."""

import numpy as np


class Softmax:
    """Draws each arm in proportion to exp(its total reward / temperature)."""

    def __init__(self, n_arms, rng, temperature):
        self.rng, self.temperature, self.totals = rng, temperature, np.zeros(n_arms)

    def probabilities(self):
        weights = np.exp((self.totals - self.totals.max()) / self.temperature)
        return weights / weights.sum()

    def select(self):
        return self.rng.choice(len(self.totals), p=self.probabilities())

    def update(self, arm, reward):
        self.totals[arm] += reward
