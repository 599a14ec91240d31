"""How often a verdict is wrong when the true mean lies exactly on the bound, at error rates loose enough to count.

Each trial samples and stops by the product's own code. With the mean on the bound,
a `holds` and a `violated` are both counted as errors: each would be one for a mean a hair to the other side.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from bandit_bounds import simulate
from bandit_bounds.bandits.environments import Bernoulli
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tsallis.rates import IW_RATE
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.trial import prepare
from bandit_bounds.core.sampler import Sampler
from bandit_bounds.core.verdict import judge
from bandit_bounds.evidence.sampling import Sample, compare_mean
from bandit_bounds.formula.quantity import Quantity, Sampled

BUDGET = 1024
RATES = (0.05, 0.01)


def two_point(low, high, chance, key, first_run, n_runs):
    return np.where(np.random.default_rng([key, first_run]).random(n_runs) < chance, high, low)


def skewed(key, first_run, n_runs):
    return np.round(np.random.default_rng([key, first_run]).beta(0.2, 5, n_runs) * 2**20) / 2**20


def finals(draw, *runs):
    values = draw(*runs)
    return values[:, -1:] if values.ndim > 1 else values


def laws():
    """Each law's draw, its exact mean, and the top of its range."""
    tsallis = TsallisInf(0.5, IW_RATE, "iw").sampler(Bernoulli((0.3, 0.7)), 10)
    exact = simulate("tsallis-iw", losses=[0.3, 0.7], T=10, exact=True).regret.value
    return {
        "a fair coin": (partial(two_point, 0, 1, 0.5), 0.5, 1),
        "skewed: Beta(0.2, 5)": (skewed, 0.2 / 5.2, 1),
        "a disaster in 1 run of 100": (partial(two_point, 0.01, 1, 0.01), 0.01 + 0.99 * 0.01, 1),
        "a disaster in 1 run of 1,000": (partial(two_point, 0.01, 1, 0.001), 0.01 + 0.99 * 0.001, 1),
        "Tsallis-INF's regret at T = 10": (tsallis.draw, exact, tsallis.high),
    }


def verdict(sampler, mean, rate, asymptotic, seed):
    claim = Claim("toy", "", Quantity("m", simulation=lambda: Sampled(sampler))() <= mean)
    trial = prepare(claim, Case(budget=BUDGET, asymptotic=asymptotic), seed)
    return judge(compare_mean(trial, Sample(sampler, seed, map, rate, asymptotic=asymptotic), mean), claim.relation)


def row(seeds, name):
    draw, mean, high = laws()[name]
    cells = []
    for asymptotic in (False, True):
        for rate in RATES:
            # So long a horizon that `asymptotic` takes a normal interval, and so costly that it stops at its word.
            sampler = Sampler(
                draw=partial(finals, draw), label=name, seconds_per_run=1, low=0, high=high, checkpoints=(10**7,)
            )
            found = [verdict(sampler, mean, rate, asymptotic, seed) for seed in range(seeds)]
            cells.append(f"{found.count('holds') / seeds:.2%} / {found.count('violated') / seeds:.2%}")
    return f"| {name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2000)
    headings = [f"{kind}, {rate:.0%}" for kind in ("by default", "`--asymptotic`") for rate in RATES]
    print(f"Wrong `holds` / wrong `violated`, with up to {BUDGET:,} runs\n")
    print(f"| regret | {' | '.join(headings)} |\n{'|---' * 5}|")
    with ProcessPoolExecutor() as pool:
        print(*pool.map(partial(row, parser.parse_args().seeds), laws()), sep="\n")
