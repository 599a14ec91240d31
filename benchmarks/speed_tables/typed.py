"""A typed index and a user's class, against what their author would run without this package."""

from functools import partial
from pathlib import Path

import numpy as np

from bandit_bounds.bandits.index import Index
from bandit_bounds.bandits.own import OwnPolicy
from bandit_bounds.bandits.play import play_runs
from bandit_bounds.core.python_files import load_class
from bandit_bounds.formula.parser import parse
from speed_tables.jobs import HORIZON, arms, rate_text, timed

K, BATCH = 8, 1000
ARMS = arms(K)
INDICES = {
    "mean + sqrt(2 log t/pulls)": lambda t, mean, pulls: mean + np.sqrt(2 * np.log(t) / pulls),
    f"mean + sqrt(log_+({HORIZON}/({K} pulls))/pulls)": (
        lambda t, mean, pulls: mean + np.sqrt(np.maximum(np.log(HORIZON / K / pulls), 0) / pulls)
    ),
}


def numpy_batched(index):
    """All runs at once. It gives a tie to the first arm, which is cheaper than the kernel's fair draw."""
    rng, means, runs = np.random.default_rng(1), np.array(ARMS.rewards), np.arange(BATCH)
    pulls, totals = np.ones((BATCH, K)), 1.0 * (rng.random((BATCH, K)) < means)
    for t in range(K + 1, HORIZON + 1):
        arm = index(t, totals / pulls, pulls).argmax(axis=1)
        pulls[runs, arm] += 1
        totals[runs, arm] += rng.random(BATCH) < means[arm]
    return pulls @ ARMS.gaps


def row(name, ours, other, other_name):
    (our_regrets, our_seconds), (regrets, seconds) = timed(ours), timed(other)
    rate = len(our_regrets) * HORIZON / our_seconds
    return {
        "policy": name,
        "compiled": rate_text(rate),
        "against": f"{other_name}: {rate_text(len(regrets) * HORIZON / seconds, rate)}",
        "mean regrets": f"{our_regrets.mean():.1f} and {regrets.mean():.1f}",
    }


def against_python():
    """Rounds a second at K = 8 on one core, and in brackets how many times faster the compiled form is."""
    for text, index in INDICES.items():
        draw = Index(parse(text, ["t", "mean", "pulls"])).engine(ARMS, (HORIZON,)).draw
        yield row(f"`index={text}`", partial(draw, 1, 0, BATCH), partial(numpy_batched, index), "NumPy over 1,000 runs")
    exp3 = load_class(f"{Path(__file__).parents[2] / 'docs/examples/tuned_exp3.py'}:Exp3")
    own = OwnPolicy("Exp3", exp3, {"T": HORIZON})
    plain = partial(play_runs, own.player, ARMS, (HORIZON,), 1, 0, 16)
    yield row("the class `Exp3` of the tutorial", partial(own.engine(ARMS, (HORIZON,)).draw, 1, 0, 16), plain, "plain")
