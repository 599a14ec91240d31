"""Implementations to verify, right and wrong. They share no code with the package, and solve by other means."""

import math
import os
import time


def draw(rng, probabilities):
    u = rng.random() * sum(probabilities)
    for arm, probability in enumerate(probabilities):
        u -= probability
        if u < 0:
            return arm
    return len(probabilities) - 1


def bisect(is_above, low, high, steps=44):
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return (low + high) / 2


def normalised(weights):
    total = sum(weights)
    return [weight / total for weight in weights]


class Randomised:
    """Subclasses give `solve` and `learn`. `probabilities` is set to None to hide it."""

    def __init__(self, n_arms, rng):
        self.rng, self.t, self.K, self.L, self.p = rng, 1, n_arms, [0.0] * n_arms, None

    def current(self):
        self.p = self.p or self.solve()
        return self.p

    probabilities = current

    def select(self):
        return draw(self.rng, self.current())

    def update(self, arm, reward):
        self.learn(arm, reward, self.current())
        self.t, self.p = self.t + 1, None


class TsallisIW(Randomised):
    """w_i = 4/(η (L_i − x))², with x found by bisection."""

    def eta(self):
        return 2 / math.sqrt(self.t)

    def at(self, x):
        eta = self.eta()
        return [4 / (eta * (estimate - x)) ** 2 for estimate in self.L]

    def solve(self):
        least, reach = min(self.L), 2 / self.eta()
        return self.at(bisect(lambda x: sum(self.at(x)) > 1, least - reach * math.sqrt(self.K), least - reach, 30))

    def learn(self, arm, reward, p):
        self.L[arm] += (1 - reward) / p[arm]


class TsallisRV(TsallisIW):
    def eta(self):
        return 4 / math.sqrt(self.t)

    def baselines(self, p):
        return [0.5 if w >= self.eta() ** 2 else 0 for w in p]

    def learn(self, arm, reward, p):
        B = self.baselines(p)
        self.L = [estimate + baseline for estimate, baseline in zip(self.L, B, strict=True)]
        self.L[arm] += (1 - reward - B[arm]) / p[arm]


class RoughSolver(TsallisRV):
    """Off by up to 3e-5, always in the direction that compounds."""

    def solve(self):
        p = super().solve()
        low, high = p.index(min(p)), self.K - 1 - p[::-1].index(max(p))
        error = min(3e-5, p[low] / 2)
        p[low], p[high] = p[low] - error, p[high] + error
        return p


class ForcedPulls(TsallisIW):
    def solve(self):
        return [float(arm == self.t - 1) for arm in range(self.K)] if self.t <= self.K else super().solve()


class TsallisAlpha(TsallisIW):
    def __init__(self, n_arms, rng, alpha):
        super().__init__(n_arms, rng)
        self.alpha = alpha

    def solve(self):
        K, a, t = self.K, self.alpha, self.t
        eta = math.sqrt((K ** (1 - 2 * a) - K**-a) / (1 - a) * (1 - t**-a) / (a * t))

        def at(x):
            return [(1 + (1 - a) * (eta * (estimate - min(self.L)) + x)) ** (1 / (a - 1)) for estimate in self.L]

        return at(bisect(lambda x: sum(at(x)) < 1, 0, K, 30))


class Exp3(Randomised):
    def __init__(self, n_arms, rng, gamma):
        super().__init__(n_arms, rng)
        self.gamma, self.w = gamma, [1.0] * n_arms

    def solve(self):
        return [(1 - self.gamma) * w + self.gamma / self.K for w in normalised(self.w)]

    def learn(self, arm, reward, p):
        self.w[arm] *= math.exp(self.gamma * reward / (self.K * p[arm]))
        self.w = normalised(self.w)


class Thompson:
    def __init__(self, n_arms, rng):
        self.rng, self.counts = rng, [[1, 1] for _ in range(n_arms)]

    def select(self):
        samples = [self.rng.beta(a, b) for a, b in self.counts]
        return samples.index(max(samples))

    def update(self, arm, reward):
        self.counts[arm][reward == 0] += 1


class Ucb1:
    """Ties go to the last arm."""

    def __init__(self, n_arms, rng):
        self.pulls, self.totals = [0] * n_arms, [0.0] * n_arms

    def index(self, mean, pulls, t):
        return mean + math.sqrt(2 * math.log(t) / pulls)

    def select(self):
        t = sum(self.pulls) + 1
        indices = [
            self.index(total / n, n, t) if n else math.inf for total, n in zip(self.totals, self.pulls, strict=True)
        ]
        return max(reversed(range(len(indices))), key=indices.__getitem__)

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward


class KlUcb(Ucb1):
    steps = 20

    def __init__(self, n_arms, rng, T):
        super().__init__(n_arms, rng)
        self.T = T

    def kl(self, p, q):
        return sum(a * math.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a > 0)

    def index(self, mean, pulls, t):
        level = math.log(t) + math.log(math.log(self.T))
        return 1 if mean == 1 else bisect(lambda q: pulls * self.kl(mean, q) > level, mean, 1, self.steps)


class Moss(Ucb1):
    def __init__(self, n_arms, rng, T):
        super().__init__(n_arms, rng)
        self.T = T

    def index(self, mean, pulls, t):
        return mean + math.sqrt(max(0, math.log(self.T / (len(self.pulls) * pulls))) / pulls)


class UcbV:
    def __init__(self, n_arms, rng):
        self.rewards = [[] for _ in range(n_arms)]

    def select(self):
        log_t = math.log(1 + sum(map(len, self.rewards)))
        indices = [self.bound(own, log_t) if own else math.inf for own in self.rewards]
        return indices.index(max(indices))

    def bound(self, rewards, log_t):
        n, mean = len(rewards), sum(rewards) / len(rewards)
        return mean + math.sqrt(2 * sum((x - mean) ** 2 for x in rewards) / n * log_t / n) + 3 * log_t / n

    def update(self, arm, reward):
        self.rewards[arm].append(reward)


class UcbWithConstant(Ucb1):
    def __init__(self, n_arms, rng, c=1.5):
        super().__init__(n_arms, rng)
        self.c = c

    def index(self, mean, pulls, t):
        return mean + math.sqrt(self.c * math.log(t) / pulls)


class KlUcbAtLogT(KlUcb):
    def index(self, mean, pulls, t):
        return 1 if mean == 1 else bisect(lambda q: pulls * self.kl(mean, q) > math.log(t) / 2, mean, 1, 20)


class BayesUcb(KlUcb):
    def select(self):
        from scipy.special import betaincinv

        order = 1 - 1 / ((sum(self.pulls) + 1) * math.log(self.T))
        quantiles = [betaincinv(s + 1, n - s + 1, order) for s, n in zip(self.totals, self.pulls, strict=True)]
        return quantiles.index(max(quantiles))


class Greedy(Ucb1):
    def select(self):
        means = [(total + 1) / (n + 2) for total, n in zip(self.totals, self.pulls, strict=True)]
        return means.index(max(means))


class EpsilonGreedy(Ucb1):
    """It takes an arm with no reward yet to have the mean 0."""

    def __init__(self, n_arms, rng, epsilon=0.3):
        super().__init__(n_arms, rng)
        self.rng, self.epsilon = rng, epsilon

    def select(self):
        means = [total / max(n, 1) for total, n in zip(self.totals, self.pulls, strict=True)]
        return int(self.rng.integers(len(means))) if self.rng.random() < self.epsilon else means.index(max(means))


class Exp3IX(Randomised):
    def solve(self):
        return normalised([math.exp(-(estimate - min(self.L)) / math.sqrt(self.t * self.K)) for estimate in self.L])

    def learn(self, arm, reward, p):
        self.L[arm] += (1 - reward) / (p[arm] + 0.5 / math.sqrt(self.t * self.K))


class PolyInf(Randomised):
    def solve(self):
        def at(C):
            return [(8 / (C - gain)) ** 2 + 0.2 / self.K for gain in self.L]

        return at(bisect(lambda C: sum(at(C)) < 1, max(self.L), max(self.L) + 20 * self.K))

    def learn(self, arm, reward, p):
        self.L[arm] += reward / p[arm]


class DelayedExp3(Exp3):
    """It keeps each round's probabilities until that round's reward arrives."""

    def __init__(self, n_arms, rng, gamma):
        super().__init__(n_arms, rng, gamma)
        self.kept = []

    def select(self):
        self.kept.append(self.current())
        return super().select()

    def update(self, arm, reward):
        self.learn(arm, reward, self.kept.pop(0))
        self.p = None


class Jeffreys(Thompson):
    def __init__(self, n_arms, rng):
        self.rng, self.counts = rng, [[0.5, 0.5] for _ in range(n_arms)]


class Batched(Thompson):
    def __init__(self, n_arms, rng):
        super().__init__(n_arms, rng)
        self.waiting = []

    def update(self, arm, reward):
        self.waiting.append((arm, reward))
        if len(self.waiting) == 10:
            for pair in self.waiting:
                super().update(*pair)
            self.waiting = []


class GaussianThompson(Ucb1):
    def __init__(self, n_arms, rng):
        super().__init__(n_arms, rng)
        self.rng = rng

    def select(self):
        samples = [self.rng.normal(s / (n + 1), (n + 1) ** -0.5) for s, n in zip(self.totals, self.pulls, strict=True)]
        return samples.index(max(samples))


def ucb_with_its_own_loop(n_arms, rng, pull, T):
    policy = Ucb1(n_arms, rng)
    for _ in range(T):
        policy.update(arm := policy.select(), pull(arm))


CORRECT = {
    "moss": Moss,
    "index index=mean+sqrt(c*log(t)/pulls) c=0.7": UcbWithConstant,
    "kl-ucb level=log(t)/2": KlUcbAtLogT,
    "bayes-ucb": BayesUcb,
    "greedy": Greedy,
    "uniform": type("Uniform", (Randomised,), {"solve": lambda self: [1 / self.K] * self.K, "learn": lambda *_: None}),
    "epsilon-greedy epsilon=0.2": EpsilonGreedy,
    "exp-weights eta=1/sqrt(tK) ix=0.5/sqrt(tK)": Exp3IX,
    "poly-inf eta=8 gamma=0.2": PolyInf,
    "exp3 gamma=0.3 delay=4": DelayedExp3,
    "ucb1 batch=5": Ucb1,
    "thompson beta=0.5,0.5": Jeffreys,
    "thompson batch=10": Batched,
    "thompson delay=3": Thompson,
    "thompson posterior=gaussian": GaussianThompson,
    "ucb1, with its own loop": ucb_with_its_own_loop,
    f"{__file__}:TsallisIW": TsallisIW,
    f"{__file__}:Ucb1": Ucb1,
    "tsallis-iw": TsallisIW,
    "tsallis-rv": TsallisRV,
    "tsallis-rv, a rough solver": RoughSolver,
    "tsallis-iw, forced first pulls": ForcedPulls,
    "tsallis-alpha alpha=0.3": TsallisAlpha,
    "exp3 gamma=0.2": Exp3,
    "thompson": Thompson,
    "ucb1": Ucb1,
    "kl-ucb": KlUcb,
}


def changed(base, **methods):
    return type(base.__name__, (base,), methods)


def actions_only(base):
    return changed(base, probabilities=None)


def rate_times(factor, base=TsallisRV):
    return changed(base, eta=lambda self: factor * base.eta(self))


def unsolved(self, origin):
    return normalised([1 / (1 + self.eta() * (estimate - origin) / 2) ** 2 for estimate in self.L])


def beyond_the_poles(self):
    most, reach = max(self.L), 2 / self.eta()
    return self.at(bisect(lambda x: sum(self.at(x)) < 1, most + reach, most + reach * math.sqrt(self.K), 30))


def between_the_poles(self):
    """Minimises (Σw − 1)² between the two lowest estimates, and divides by the sum."""
    low, high = sorted(self.L)[:2]
    if high - low < 1e-6:
        return TsallisIW.solve(self)
    x = bisect(lambda x: sum((estimate - x) ** -3 for estimate in self.L) > 0, low, high, 30)
    return normalised(self.at(x))


def add_to_drawn(self, arm, reward, p, is_added):
    baseline = self.baselines(p)[arm]
    self.L[arm] += (1 - reward - baseline) / p[arm] + baseline * is_added


def unweighted(self, arm, reward, p):
    self.L[arm] += 1 - reward


def flipped(base):
    return changed(base, update=lambda self, arm, reward: base.update(self, arm, 1 - reward))


# Each fault: the policy that it claims to be, the implementation, and words that its likely cause should have.
FAULTS = {
    "uniform play": ("tsallis-rv", changed(TsallisRV, solve=lambda self: [1 / self.K] * self.K), "uniform"),
    "greedy on the estimates": (
        "tsallis-iw",
        changed(TsallisIW, solve=lambda self: normalised([float(e == min(self.L)) for e in self.L])),
        "greedy",
    ),
    "no importance weighting": ("tsallis-iw", changed(TsallisIW, learn=unweighted), "no importance weighting"),
    "rate frozen at η_2": ("tsallis-rv", changed(TsallisRV, eta=lambda self: 4 / math.sqrt(2)), "frozen"),
    "rate × 10": ("tsallis-rv", rate_times(10), "about 10 times"),
    "rate ÷ 10": ("tsallis-rv", rate_times(0.1), "about 0.1 times"),
    "rate × 2": ("tsallis-iw", rate_times(2, TsallisIW), "about 2 times"),
    "rate ÷ 2": ("tsallis-iw", rate_times(0.5, TsallisIW), "about 0.5 times"),
    "λ = 0 on the raw estimates": ("tsallis-iw", changed(TsallisIW, solve=lambda self: unsolved(self, 0)), "it is 0"),
    "λ = 0 on the shifted estimates": (
        "tsallis-iw",
        changed(TsallisIW, solve=lambda self: unsolved(self, min(self.L))),
        "it is min L̂",
    ),
    "baseline always 1/2": ("tsallis-rv", changed(TsallisRV, baselines=lambda self, p: [0.5] * self.K), "always 1/2"),
    "baseline on the drawn arm only": (
        "tsallis-rv",
        changed(TsallisRV, learn=lambda *round_: add_to_drawn(*round_, True)),
        "drawn arm only",
    ),
    "baseline never added back": (
        "tsallis-rv",
        changed(TsallisRV, learn=lambda *round_: add_to_drawn(*round_, False)),
        "never added back",
    ),
    "baseline missing": ("tsallis-rv", changed(TsallisRV, learn=TsallisIW.learn), "baseline is missing"),
    "Newton on the wrong side of the pole": ("tsallis-iw", changed(TsallisIW, solve=beyond_the_poles), "wrong root"),
    "the wrong root, hidden by renormalising": ("tsallis-iw", changed(TsallisIW, solve=between_the_poles), ""),
    "rewards taken for losses": ("tsallis-rv", flipped(TsallisRV), "rewards are taken for losses"),
    "always the first arm": ("tsallis-iw", changed(TsallisIW, select=lambda self: 0), "the first arm"),
    "Exp3 mixes wrongly": (
        "exp3 gamma=0.2",
        changed(Exp3, solve=lambda self: normalised([0.8 * w + 0.2 for w in normalised(self.w)])),
        "mixing is wrong",
    ),
    "Thompson, rewards taken for losses": ("thompson", flipped(Thompson), "rewards are taken for losses"),
    "Thompson, prior Beta(2, 2)": (
        "thompson",
        changed(
            Thompson, __init__=lambda self, K, rng: self.__dict__.update(rng=rng, counts=[[2, 2] for _ in range(K)])
        ),
        "Beta(2, 2)",
    ),
    "runs share a random state": (
        "thompson",
        changed(
            Thompson,
            __init__=lambda self, K, rng: Thompson.__init__(self, K, __import__("numpy").random.default_rng(0)),
        ),
        "same random numbers",
    ),
    "UCB loses its bonus": ("ucb1", changed(Ucb1, index=lambda self, mean, pulls, t: mean), "bonus is lost"),
    "KL-UCB root solved loosely": ("kl-ucb", changed(KlUcb, steps=5), ""),
    "KL clamped at 0 and 1": (
        "kl-ucb",
        changed(KlUcb, kl=lambda self, p, q: KlUcb.kl(self, min(0.99, max(0.01, p)), q)),
        "",
    ),
    "KL is NaN at 0": ("kl-ucb", changed(KlUcb, kl=lambda self, p, q: KlUcb.kl(self, p, q) if p else math.nan), ""),
}

HalfRate = rate_times(0.5, TsallisIW)
NeverLearns = changed(Ucb1, select=lambda self: sum(self.pulls) % len(self.pulls))


class Overflowing(Exp3):
    def learn(self, arm, reward, p):
        self.w[arm] *= math.exp(self.gamma * reward / (self.K * p[arm]))


class FailsWithThreeArms(TsallisIW):
    def select(self):
        print("chatter on standard output")
        return self.fail() if (self.K, self.t) == (3, 7) else super().select()


Raises = changed(FailsWithThreeArms, fail=lambda self: 1 // 0)
Hangs = changed(FailsWithThreeArms, fail=lambda self: time.sleep(600))
Dies = changed(FailsWithThreeArms, fail=lambda self: os._exit(3))
LeavesTheRange = changed(FailsWithThreeArms, fail=lambda self: 3)
GivesNan = changed(FailsWithThreeArms, fail=lambda self: math.nan)


class SilentOverflow(Overflowing):
    """Once its weights are infinite, the draw falls through to the last arm."""

    probabilities = None


class LoudOverflow(SilentOverflow):
    def select(self):
        if math.isinf(sum(self.w)):
            raise OverflowError("the weights are infinite")
        return super().select()


class NamesSortedAsText(Ucb1):
    def select(self):
        return sorted(range(len(self.pulls)), key=str)[super().select()]


class SharedState(Thompson):
    def __init__(self, n_arms, rng, store={}):  # noqa: B006
        self.rng, self.counts = rng, store.setdefault(n_arms, [[1, 1] for _ in range(n_arms)])
