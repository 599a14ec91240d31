"""Classes as users write them, some of which numba can take."""

import math

import numpy as np

WIDTH = 2.0


class Exp3:
    def __init__(self, n_arms, rng, T):
        self.rng, self.losses, self.eta = rng, np.zeros(n_arms), np.sqrt(2 * np.log(n_arms) / (T * n_arms))

    def probabilities(self):
        weights = np.exp(-self.eta * (self.losses - self.losses.min()))
        return weights / weights.sum()

    def select(self):
        return int(self.rng.choice(len(self.losses), p=self.probabilities()))

    def update(self, arm, reward):
        self.losses[arm] += (1 - reward) / self.probabilities()[arm]

    def observe(self, rewards):
        self.losses += 1 - rewards


class Sampler:
    """Thompson Sampling with a little of every other kind of draw."""

    prior = 0.5

    def __init__(self, n_arms, rng):
        self.rng, self.wins, self.losses = rng, np.zeros(n_arms), np.zeros(n_arms)

    def select(self):
        if self.rng.random() < 0.05:
            return self.rng.integers(len(self.wins))
        noise = self.rng.normal(loc=0, scale=0.01 / np.sqrt(self.wins + 1)) * self.rng.gamma(2.0, size=len(self.wins))
        samples = self.rng.beta(self.wins + self.prior, self.losses + self.prior) + noise
        return self.rng.choice(np.flatnonzero(samples > samples.max() - 0.01))

    def update(self, arm, reward):
        self.wins[arm] += reward > 0.5
        self.losses[arm] += reward <= 0.5


class SamplerWithLists:
    def __init__(self, n_arms, rng):
        self.rng, self.wins, self.losses = rng, [1] * n_arms, [1] * n_arms

    def select(self):
        return int(self.rng.beta(self.wins, [lost + 0.5 for lost in self.losses]).argmax())

    def update(self, arm, reward):
        self.wins[arm] += reward
        self.losses[arm] += 1 - reward


def bonus(t, pulls):
    return math.sqrt(WIDTH * math.log(t) / pulls)


class WithLists:
    """UCB1 with Python's lists, a helper, totals that start as whole numbers, and an attribute that starts as None."""

    def __init__(self, n_arms, rng):
        self.pulls, self.totals, self.t, self.last = [0] * n_arms, [0] * n_arms, 1, None

    def select(self):
        for arm, pulls in enumerate(self.pulls):
            if pulls == 0:
                return arm
        indices = [
            self.totals[arm] / self.pulls[arm] + bonus(self.t, self.pulls[arm]) for arm in range(len(self.pulls))
        ]
        return indices.index(max(indices))

    def played(self, arm):
        self.last = arm

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward
        self.t += 1


class WithADict(WithLists):
    def __init__(self, n_arms, rng):
        super().__init__(n_arms, rng)
        self.notes = {}

    def select(self):
        return len(self.notes)  # stops here


class WithGlobalDraws(WithLists):
    def select(self):
        return np.random.randint(len(self.pulls)) if self.t > 500 else 0  # stops here


class WithAnUnknownCall(WithLists):
    def select(self):
        return int(np.apply_along_axis(np.sum, 0, np.array([self.totals])).argmax())  # stops here


class WithSinglePrecision(WithLists):
    def __init__(self, n_arms, rng):
        super().__init__(n_arms, rng)
        self.scores = np.zeros(n_arms, np.float32)

    def select(self):
        return self.scores.argmax()  # stops here


class ComparesLists(WithLists):
    def select(self):
        return int(self.pulls == self.totals)  # stops here


class RunsOffItsArray:
    def __init__(self, n_arms, rng):
        self.t, self.history = 0, np.zeros(500)

    def select(self):
        return 0

    def update(self, arm, reward):
        self.history[self.t] = reward
        self.t += 1


class FourthPower:
    """UCB at the confidence 1/t^4, which passes 2^63 in round 55,109."""

    def __init__(self, n_arms, rng):
        self.round, self.counts, self.totals = 0, [0] * n_arms, [0] * n_arms

    def select(self):
        if 0 in self.counts:
            return self.counts.index(0)
        level = math.log(self.round**4)
        return np.argmax([total / n + math.sqrt(level / (2 * n)) for total, n in zip(self.totals, self.counts)])  # noqa: B905

    def update(self, arm, reward):
        self.round += 1
        self.counts[arm] += 1
        self.totals[arm] += reward


class Halving:
    """Plays in turn, and after epoch m drops the arms that are more than 2^-m behind."""

    def __init__(self, n_arms, rng):
        self.epoch, self.is_in, self.counts = 1, np.ones(n_arms, dtype=bool), np.zeros(n_arms, dtype=int)
        self.totals = np.zeros(n_arms)

    def select(self):
        return np.where(self.is_in, self.counts, np.inf).argmin()

    def update(self, arm, reward):
        self.counts[arm] += 1
        self.totals[arm] += reward
        if self.counts[self.is_in].min() >= 40 * 4**self.epoch:
            means = self.totals / self.counts
            self.is_in &= means >= means[self.is_in].max() - 2**-self.epoch
            self.epoch += 1


class Late:
    """From round 300, which no trial reaches, it does what its setting says."""

    seen = np.zeros(1)

    def __init__(self, n_arms, rng, what):
        self.what, self.t, self.level, self.weights = what, 0, 0, None

    def select(self):
        if self.weights is None:
            self.weights = np.ones(2)
        if self.t == 300 and self.what == "unbound":
            if self.level:
                arm = 1
            return arm
        return int(self.level > 0)

    def update(self, arm, reward):
        self.t += 1
        if self.t < 300:
            return
        if self.what == "float":
            self.level = 0.5
        elif self.what == "huge":
            self.level = 3**self.t % 2
        elif self.what == "exp":
            self.level = math.exp(3 * self.t)
        elif self.what == "zero":
            self.level = 1 / reward
        elif self.what == "shared":
            self.seen[0] += 1


class Aliased(Late):
    def __init__(self, n_arms, rng):
        super().__init__(n_arms, rng, "")
        self.first = self.second = [0]

    def update(self, arm, reward):
        self.t += 1
        self.first[0] = self.t > 300
        self.level = self.second[0]
