"""All that the solver is told of exp, log, Φ, Γ and rounding: polynomial facts on an argument `a` and the value `y`.

They come in levels, from cheap to sharp. Those of log and Γ are asserted only for a > 0.
"""

from bandit_bounds.formula.expression import equals, symbol

a, y = symbol("a"), symbol("y")
LEVELS = 3

AXIOMS = {
    "exp": (
        # Signs.
        [y > 0, (a < 0) & (y < 1) | equals(a, 0) & equals(y, 1) | (a > 0) & (y > 1)],
        # Tangents, to exp(a) and to exp(−a).
        [equals(a, 0) | (y > 1 + a) & (y * (1 - a) < 1)],
        # Taylor's polynomials with Lagrange's remainder, and Padé's quotient.
        [
            y >= 1 + a + a**2 / 2 + a**3 / 6,
            y * (1 - a + a**2 / 2 - a**3 / 6) <= 1,
            (a <= 0) | (y * (2 - a) < 2 + a) & (y < 1 + a + y * a**2 / 2),
            (a >= 0) | (y * (2 - a) > 2 + a) & (y > 1 + a + y * a**2 / 2) & (y < 1 + a + a**2 / 2),
        ],
    ),
    "log": (
        [(a < 1) & (y < 0) | equals(a, 1) & equals(y, 0) | (a > 1) & (y > 0)],
        [equals(a, 1) | (y < a - 1) & (a * y > a - 1)],
        [
            (a <= 1) | (y * (a + 1) > 2 * (a - 1)) & (2 * a * y < a**2 - 1),
            (a >= 1) | (y * (a + 1) < 2 * (a - 1)) & (2 * a * y > a**2 - 1),
        ],
    ),
    "Phi": (
        [y > 0, y < 1, (a < 0) & (2 * y < 1) | equals(a, 0) & equals(2 * y, 1) | (a > 0) & (2 * y > 1)],
        # The density is below 0.4.
        [(a <= 0) | (y < 0.5 + 0.4 * a), (a >= 0) | (y > 0.5 + 0.4 * a)],
        # Chebyshev's inequality, for one tail.
        [(a <= 0) | (2 * a**2 * (1 - y) < 1), (a >= 0) | (2 * a**2 * y < 1)],
    ),
    "Gamma": ([y > 0],),
    # To the solver these are real numbers, so it is told where the first few jumps are.
    "ceil": ([y >= a, y < a + 1, *((a <= k) & (y <= k) | (a > k) & (y >= k + 1) for k in range(-1, 3))],),
    "floor": ([y <= a, y > a - 1, *((a >= k) & (y >= k) | (a < k) & (y <= k - 1) for k in range(-1, 3))],),
}
