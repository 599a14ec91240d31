"""Every bound function beside a second transcription of its statement, in plain `math`.

A bound is loose, so a check would seldom notice a wrong constant in it. `benchmarks/mutation.py bounds` shows that
this table does, and that its points reach every branch of each minimum and maximum.
"""

import inspect
import random
from functools import cache
from importlib import import_module
from math import comb, dist, e, exp, hypot, inf, log, pi, sqrt
from pathlib import Path

import pytest

from bandit_bounds import authoring, papers
from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.expression import symbol
from bandit_bounds.formula.notation import to_text


def X(T, gaps):
    return sum((log(T) + 3) / gap for gap in gaps if gap) + 2 / min(filter(None, gaps))


def X_journal(T, gaps):
    return (log(T) + 3) * hardness(gaps) + max(1 / gap for gap in gaps if gap)


def T_0(gaps):
    return 16 / min(filter(None, gaps)) ** 2 * log(16 / min(filter(None, gaps)) ** 2) ** 2


def m(T, alpha):
    return min(1 / (1 - alpha), log(T))


def hardness(gaps):
    return sum(1 / gap for gap in gaps if gap)


def late(gaps):
    return log(T_0(gaps)) ** 4 / min(filter(None, gaps))


def spread(p):
    return sum(sqrt(p_i) * (1 - p_i) for p_i in p)


def case_4(own, other):
    def formula(eta, alpha, xi, p, j):
        linear = [own * xi_i + other * xi[j - 1] for xi_i in xi]
        return sum(eta / 2 * (xi[i] * p[i] ** (1 - alpha) + linear[i] * p[i]) for i in range(len(p)) if i + 1 != j)

    return formula


def quadratic(eta, w, estimate, x):
    return eta / 2 * sum(sqrt(w_i**3) * (l_i - x) ** 2 for w_i, l_i in zip(w, estimate, strict=True))


def cubic(eta, w, estimate, x):
    return eta**2 / 2 * sum(w_i**2 * (x - l_i) ** 3 for w_i, l_i in zip(w, estimate, strict=True) if l_i < x)


def part_1(K, T, alpha, eta_T):
    return (K ** (1 - alpha) - 1) * (1 - T**-alpha) / ((1 - alpha) * alpha * eta_T) + 1


def part_2(T, alpha, x, d, p, xi_i):
    terms = (d_t * (p_t**alpha - alpha * p_t) / ((1 - alpha) * xi) for d_t, p_t, xi in zip(d, p, xi_i, strict=True))
    return (1 - T ** (-alpha * x)) / alpha * sum(terms) + T ** (1 - x)


TSALLIS = {
    "adversarial": lambda K, T: 2 * sqrt(K * T) + 14 * K * log(T) + 16,
    "adversarial_as_printed": lambda K, T: 2 * sqrt(K * T) + 10 * K * log(T) + 16,
    "gap_complexity": X,
    "self_bounding": lambda K, T, gaps, C: X(T, gaps) + 28 * K * log(T) + 1.5 * sqrt(K) + 32 + C,
    "large_c": lambda K, T, gaps, C: 2 * sqrt(X(T, gaps) * C) + 28 * K * log(T) + 1.5 * sqrt(K) + 32,
    "gap_complexity_in_journal": X_journal,
    "self_bounding_in_journal": lambda K, T, gaps, C: X_journal(T, gaps) + 28 * K * log(T) + 1.5 * sqrt(K) + 32 + C,
    "large_c_in_journal": lambda K, T, gaps, C: 2 * sqrt(X_journal(T, gaps) * C) + 28 * K * log(T) + 1.5 * sqrt(K) + 32,
    "round_maximum": lambda lam, gap, t: 2 / (2 * lam * gap * t - sqrt(t)),
    # The last line of the display on p. 23.
    "round_maximum_as_printed": lambda lam, gap, t: (
        1 / (lam * gap * t) + 1 / (4 * (lam * gap) ** 2 * t**1.5 - lam * gap * t)
    ),
    "iw_adversarial": lambda K, T: 4 * sqrt(K * T) + 1,
    "any_alpha": lambda K, T, alpha: (
        2 * sqrt(min(1 / (alpha * (1 - alpha)), log(K) / alpha, log(T) / (1 - alpha)) * K * T) + 1
    ),
    "log_barrier": lambda K, T: 2 * sqrt(K * T * log(T)) + 1,
    "entropy": lambda K, T: 2 * sqrt(K * T * log(K)) + 1,
    "burn_in": T_0,
    "gap_tuned": lambda T, gaps, alpha: (8 * m(T, alpha) + 64) * (log(T) + 1) * hardness(gaps) + 16 * late(gaps) + 4,
    "gap_tuned_as_printed": lambda T, gaps, alpha: (
        (8 * m(T, alpha) + 64) * log(T) * hardness(gaps) + 16 * late(gaps) + 4
    ),
    "display26": lambda T, gaps, alpha: 2 * m(T, alpha) * (log(T) + 1) * hardness(gaps) + 4 * late(gaps),
    "display30": lambda T, gaps: 16 * (log(T) + 1) * hardness(gaps) + 1,
    "lemma11_case1": lambda eta, alpha, xi, p: min(1, sum(eta * xi[i] / 2 * p[i] ** (1 - alpha) for i in range(4))),
    "lemma11_case2": lambda eta, p: eta**2 / 2 + eta / 2 * spread(p),
    "lemma11_case3": lambda eta, K, p: 7 / 8 * eta**2 * K + eta / 8 * spread(p),
    "lemma11_case3_sharpened": lambda eta, K, p: 3 / 8 * eta**2 * K + eta / 8 * spread(p),
    "lemma11_case3_leading_term": lambda eta, p: eta / 8 * spread(p),
    "lemma11_case4": case_4(own=2, other=1),
    "lemma11_case4_as_printed": case_4(own=1, other=2),
    "lemma11_case4_leading_term": case_4(own=0, other=0),
    "lemma19": lambda eta, w, estimate, x: quadratic(eta, w, estimate, x) + cubic(eta, w, estimate, x),
    "lemma19_quadratic_term": quadratic,
    "lemma12_part1": part_1,
    "lemma12_part1_amended": lambda K, T, alpha, eta_T, R: part_1(K, T, alpha, eta_T) + R,
    "lemma12_part2": part_2,
    "lemma12_part2_amended": lambda T, alpha, x, d, p, xi_i, R: (
        part_2(T, alpha, x, [d_t * (d_t > 0) for d_t in d], p, xi_i) + R
    ),
    "lemma20": lambda d_t, Psi_w, Psi_u, eta_T, regret_of_u: (
        sum(-d * Psi for d, Psi in zip(d_t, Psi_w, strict=True)) + Psi_u / eta_T + regret_of_u
    ),
    "last_rise": lambda t_peak: t_peak + 1,
    "lemma13": lambda: 0.25,
    "lemma14": lambda x, y: min(1 / x, log(y)),
    # Lagrange's remainder for exp(−s) at s = x log y, divided by x.
    "lemma14_remainder": lambda x, y: (x * log(y)) ** 2 / 2 * exp(max(0, -x * log(y))) / x,
    "lemma15": lambda b, c, T0: 2 / (b * sqrt(T0) - c),
    "lemma16": lambda alpha, z: log(z) ** alpha,
    "lemma17": lambda alpha, w: 2 * w ** (2 - alpha),
    "simplex_max": lambda K, alpha: K * (1 / K) ** (1 - alpha),
}


def kl(p, q):
    return sum(a * log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def f(T):
    return log(T) + log(log(T))


def lambda_0(mu_1, mu_2):
    y = (mu_1 + mu_2) / 2
    return 1 + kl(y, mu_1) / (log(2) - kl(y, 0.5))


def lemma_3(constant):
    def formula(mu_1, mu_2, lam, j, g):
        y = (mu_1 + mu_2) / 2
        d = kl(y, mu_1) - (lam - 1) * (log(2) - kl(y, 0.5))
        C = constant(lam, lambda_0(mu_1, mu_2), mu_1 / (1 - mu_1) * ((1 - y) / y) ** lam) / (1 - y) ** lam
        return (2 ** -(1 - y)) ** g + C / g**lam * exp(-j * d)

    return formula


def beta_cdf(a, b, y):
    """The integral of the density, term by term."""
    return a * comb(a + b - 1, a) * sum((-1) ** k * comb(b - 1, k) * y ** (a + k) / (a + k) for k in range(b))


def kl_ucb_index(S, N, t, T):
    low, high = S / N, 1.0
    for _ in range(50):
        x = (low + high) / 2
        low, high = (x, high) if N * kl(S / N, x) <= log(t) + log(log(T)) else (low, x)
    return low


KKM = {
    "kl": kl,
    "theorem_1": lambda mu, mu_1, T, epsilon: (1 + epsilon) * f(T) * sum((mu_1 - a) / kl(a, mu_1) for a in mu),
    "theorem_2": lambda mu_a, mu_1, T, epsilon: (1 + epsilon) * f(T) / kl(mu_a, mu_1),
    "equation_1": lambda gaps, pulls: sum(gap * n for gap, n in zip(gaps, pulls, strict=True)),
    "lai_robbins": lambda mu_a, mu_1: 1 / kl(mu_a, mu_1),
    "block_ratio": lambda rho: rho,
    "display_4": lambda: 2,
    "overshoots": lambda T: sum(1 / (t * log(T)) for t in range(1, T + 1)),
    "lemma_1": lambda N_0: N_0 + 3,
    "lemma_2_chernoff": lambda x, mu_a: 1 / (exp(kl(x, mu_a)) - 1),
    "lemma_2_recalled": lambda mu_a, mu_1, epsilon: (
        (1 + epsilon / 2) ** 2 / (epsilon**2 * min(mu_a - mu_a**2, mu_1 - mu_1**2) ** 2)
    ),
    "lambda_0": lambda_0,
    "lemma_3": lemma_3(lambda lam, lam0, R: (lam / e) ** lam * R / (R - 1)),
    "lemma_3_printed": lemma_3(lambda lam, lam0, R: (lam0 / e) ** lam0 * R / (1 - R)),
    "lemma_4": lambda K, t: 2 * (K - 1) / t**2,
    "beta_binomial": beta_cdf,
    "kl_ucb_index": kl_ucb_index,
}

A3 = 2 * sqrt(2) * (1 + sqrt(pi))


def h2(sigma0, lambda0, J):
    return 2 * J * sigma0**2 / lambda0


def a1(sigma0, u_max, lambda0, J):
    return sqrt(2) * max(2 * u_max, h2(sigma0, lambda0, J))


def a2(sigma0, u_max, lambda0, J, M):
    return sqrt(2) * (2 * u_max + h2(sigma0, lambda0, J)) * M


PEGE = {
    "norm": lambda z: hypot(*z),
    "distance": lambda w, z: dist(w, z),
    "h1": lambda sigma0, lambda0: sigma0**2 / lambda0,
    "h3": lambda u_max: 2 * u_max,
    "h4": h2,
    "a1": a1,
    "a2": a2,
    "a3": lambda like: A3,
    "regret_bound": lambda z, r, T, sigma0, u_max, lambda0, J: (
        a1(sigma0, u_max, lambda0, J) * (hypot(*z) + 1 / hypot(*z)) * r * sqrt(T)
    ),
    "sharp_regret_bound": lambda z, r, T, sigma0, u_max, lambda0, J: (
        sqrt(2) * (2 * u_max * hypot(*z) + h2(sigma0, lambda0, J) / hypot(*z)) * r * sqrt(T)
    ),
    "risk_bound": lambda r, T, sigma0, u_max, lambda0, J, M: a2(sigma0, u_max, lambda0, J, M) * r * sqrt(T),
    "sphere_regret_bound": lambda z, r, T: A3 * (hypot(*z) + 1 / hypot(*z)) * r * sqrt(T),
    "sphere_risk_bound": lambda r, T: A3 * r * sqrt(T),
    "inverse_moment_bound": lambda M0, rho: 1 / rho + M0 * rho ** (rho - 1) - M0 * rho**rho / (rho + 1),
    "normal_norm_bound": lambda r: 1,
    "normal_inverse_norm_bound": lambda r: sqrt(pi),
    "squared_error_bound": lambda r, c, sigma0, lambda0: sigma0**2 / lambda0 * r / c,
    "squared_error": lambda c, sigma, tau: sigma**2 * tau / c,
    "direction_bound": lambda w, z: 2 * dist(w, z) / max(hypot(*z), hypot(*w)),
    "sharp_direction_bound": lambda w, z: 2 * dist(w, z) / (hypot(*z) + hypot(*w)),
    "greedy_gap_bound": lambda z, r, c, sigma0, lambda0, J: r * h2(sigma0, lambda0, J) / (c * hypot(*z)),
    "pointwise_gap_bound": lambda w, z, J: 2 * J * dist(w, z) ** 2 / hypot(*z),
    "cycle_sum_bound": lambda z, r, K, sigma0, u_max, lambda0, J: (
        2 * u_max * r * hypot(*z) * K + h2(sigma0, lambda0, J) * sum(r / hypot(*z) for _ in range(K))
    ),
    "round_sbar_bound": lambda z, y: dist(z, y),
    "ellipsoid_sbar_bound": lambda z, y, a_max, a_min: a_max**2 / sqrt(a_min**2) * dist(z, y),
    "risk_lower_bound": lambda r, T: 0.006 * r * sqrt(T),
    "risk_decomposition": lambda D: 0.5 * D,
    "shell_probability_bound": lambda theta, beta: 1 - 4 * theta**2 - beta**-2,
    "directional_risk_bound": lambda T: 0.027 * sqrt(T),
}

RUSSO = {
    "regret_bound": lambda Gamma, H, T: sqrt(Gamma * H * T),
    "thompson_ratio": lambda K, L: K / 2 * L**2,
    "sharp_thompson_ratio": lambda K, L: (K - 1) / 2 * L**2,
    "linear_ratio": lambda d, L: d / 2 * L**2,
    "full_information_ratio": lambda L: 0.5 * L**2,
    "shortest_path_ratio": lambda d: 0.5 * d,
    "rival_ratio": lambda Gamma: Gamma,
    "summed_regret": lambda delta: sum(delta),
    "entropy_budget": lambda H: H,
    "mean_ratio_bound": lambda Gamma_mean, H, T: sqrt(T * Gamma_mean) * sqrt(H),
}

BAYES_TS = {
    "printed_bound": lambda K, T: 4 * K + (T - 2 * K) / T * sqrt(8 * T * K * log(T)),
    "corrected_bound": lambda K, T: 4 * K + sqrt(32 * T * K * log(T**2)),
    "bounded_rewards_bound": lambda K, T: 4 * K + sqrt(8 * T * K * log(T**2)),
    "printed_radius": lambda delta, N: sqrt(-log(delta) / (N or 1)),
    "corrected_radius": lambda delta, N: sqrt(-2 * log(delta) / (N or 1)),
    "bounded_rewards_radius": lambda delta, N: sqrt(-log(delta) / (2 * (N or 1))),
    "hoeffding_radius": lambda delta, N: sqrt(-log(delta / 2) / (2 * (N or 1))),
    "one_tail": lambda delta: delta,
    "two_tails": lambda delta: 2 * delta,
    "good_event_failure": lambda K, T, delta: 2 * T * K * delta,
    "bad_event_cost": lambda T: 2 * T,
    "corrected_width": lambda delta, N: 2 * sqrt(-log(delta) / (N or 1)),
    "good_event_cost": lambda K, T: sqrt(8 * T * K * log(T)),
    "corrected_mixture": lambda K, T: sqrt(8 * T * K * log(T)) + (2 * K / T) * (2 * T),
    "root_integral": lambda M: 2 * sqrt(M),
    "root_sum": lambda K, T: K * sqrt(T / K),
    "radius_sum": lambda K, T, delta: 2 * sqrt(-T * K * log(delta)),
}

CLASSIC = {
    "ucb1": lambda T, gaps: 8 * log(T) * hardness(gaps) + (1 + pi**2 / 3) * sum(gaps),
    "exp3": lambda K, G, gamma: (e - 1) * gamma * G + K * log(K) / gamma,
}

TABLE = {"tsallis": TSALLIS, "kkm": KKM, "pege": PEGE, "russo": RUSSO, "bayes_ts": BAYES_TS, "classic": CLASSIC}

# A pair of integers gives integers, and a list a vector. A paper's or a function's own range comes first.
POSITIVE, UNIT, SIGNED = (0.2, 3.0), (0.02, 0.98), (-2.0, 2.0)
RANGES = {
    "": {"K": (2, 40), "T": (3, 60), "alpha": UNIT, "delta": UNIT, "rho": UNIT, "gaps": [UNIT, (0, 0), UNIT, UNIT]},
    "tsallis": {"eta": UNIT, "j": (1, 4), "T0": (300, 900), "z": (1.1, 9.0), "t": (200, 900)}
    | dict.fromkeys(["p", "w"], [UNIT] * 4)
    | dict.fromkeys(["xi", "xi_i"], [POSITIVE] * 4)
    | dict.fromkeys(["d", "d_t", "Psi_w", "estimate"], [SIGNED] * 4),
    "tsallis.lemma17": {"w": UNIT},
    "kkm": {"mu_1": (0.55, 0.95), "mu": [(0.05, 0.5)] * 3, "pulls": [POSITIVE] * 4, "lam": (1.01, 1.1), "j": (0, 9)}
    | {"a": (1, 6), "b": (1, 6), "S": (0, 9), "N": (10, 40), "t": (2, 30)}
    | dict.fromkeys(["mu_a", "mu_2"], (0.05, 0.5))
    | dict.fromkeys(["p", "q", "x", "y"], UNIT),
    "pege": dict.fromkeys(["w", "y", "z"], [SIGNED] * 3),
    "russo": {"delta": [SIGNED] * 3},
    "bayes_ts": {"N": (0, 5)},
}
POINTS = 24


def draw(span, rng):
    if isinstance(span, list):
        return [draw(entry, rng) for entry in span]
    return rng.randint(*span) if isinstance(span[0], int) else rng.uniform(*span)


@cache
def expected_values(paper, name):
    formula, rng = TABLE[paper][name], random.Random(name)
    ranges = RANGES[""] | RANGES.get(paper, {}) | RANGES.get(f"{paper}.{name}", {})
    arguments = inspect.signature(formula).parameters
    points = [{argument: draw(ranges.get(argument, POSITIVE), rng) for argument in arguments} for _ in range(POINTS)]
    return [(point, formula(**point)) for point in points]


def bounds_of(paper):
    return import_module(f"bandit_bounds.papers.{paper}.bounds")


@pytest.mark.parametrize(("paper", "name"), [(paper, name) for paper in TABLE for name in TABLE[paper]])
def test_it_equals_the_second_transcription(paper, name):
    for point, expected in expected_values(paper, name):
        assert getattr(bounds_of(paper), name)(**point) == pytest.approx(expected, rel=1e-10, abs=0), point


def test_every_bound_function_is_in_the_table():
    for paper in {path.parent.name for path in Path(papers.__file__).parent.glob("*/bounds*")}:
        module = bounds_of(paper)
        functions = inspect.getmembers(module, inspect.isfunction)
        own = {name for name, _ in functions if name[0] != "_" and not hasattr(authoring, name)}
        assert own <= set(TABLE.get(paper, ())), paper


def test_the_divergence_at_the_ends_of_its_range():
    divergence = bounds_of("kkm").kl
    assert [divergence(0.0, 0.3), divergence(1.0, 0.3)] == pytest.approx([-log(0.7), -log(0.3)])
    assert [divergence(0.0, 0.0), divergence(1.0, 1.0), divergence(0.5, 1.0), divergence(0.5, 0.0)] == [0, 0, inf, inf]


def test_norms_are_typeset_by_their_arguments():
    w, z = symbol("w"), symbol("z")
    assert [to_text(bounds_of("pege").norm(z)), to_text(bounds_of("pege").distance(w, z))] == ["‖z‖", "‖w − z‖"]


def test_lemma_19_wants_an_estimate_for_each_weight():
    for estimate in ([1.0], [1.0, 2.0, 3.0]):
        with pytest.raises(InputError, match="entries"):
            bounds_of("tsallis").lemma19(0.5, [0.5, 0.5], estimate, 0)
