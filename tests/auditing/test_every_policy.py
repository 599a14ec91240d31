import math

import mpmath
import pytest

import bandit_bounds
from bandit_bounds.auditing.arguing import argue
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.trial import prepare
from bandit_bounds.core.errors import InputError
from bandit_bounds.reading.statements import read_claim

CONSTANT_IN_T = "E[regret] <= 48/Delta_min^3 + 18 Delta_min"
S = "sum(1/Delta_i)"
MASOUDIAN = f"{S} (log(T (K - 1)/{S}^2) + 6) + 28 K log T + 3 sqrt(K)/2 + 30"
TRUE_BOUNDS = [
    (MASOUDIAN, "policy=tsallis-rv", (f"T >= {S}^2/(K - 1)",)),
    (
        "sum((8 min(2, log T) + 64) (log T + 1)/Delta_i)"
        " + 16 log(16 log(16/Delta_min^2)^2/Delta_min^2)^4/Delta_min + 4",
        "policy=tsallis-gap-tuned alpha=0.5",
        (),
    ),
    ("2 sqrt(min(4, 2 log K, 2 log T) K T) + 1", "policy=tsallis-alpha alpha=0.5", ()),
    (
        "sqrt(16 T K log(K)/5)",
        "policy=exp-weights estimate=gains eta=sqrt(5log(K)/(4TK)) gamma=min(1/2,sqrt(4Klog(K)/(5T)))",
        ("T >= K",),
    ),
    ("2 sqrt(KT) + 14 K log T + 16", "policy=tsallis-rv", ()),
    ("4 sqrt(KT) + 1", "policy=tsallis-iw", ()),
    ("sum((log T + 3)/Delta_i) + 2/Delta_min + 28 K log T + 3 sqrt(K)/2 + 32", "policy=tsallis-rv", ()),
    ("sum((4 log T + 12)/Delta_i) + 1/Delta_min + 4 log T + 3 sqrt(K)/2 + 8", "policy=tsallis-iw", ()),
    ("2 sqrt(K T log T) + 1", "policy=tsallis-alpha alpha=0", ()),
    ("2 sqrt(K T log K) + 1", "policy=tsallis-alpha alpha=1", ()),
    ("2 sqrt((K - 1) T) + sqrt(T)/2 + 14 K log T + 3 sqrt(K)/4 + 15", "policy=tsallis-rv", ()),
    ("25 sqrt(KT)", "policy=moss", ("T >= K",)),
    ("(23 K/Delta_min) log(max(110 T Delta_min^2/K, 10000))", "policy=moss", ("T >= K",)),
    ("8 sqrt(KT)", "policy=poly-inf eta=sqrt(5T) gamma=min(1/2,sqrt(3K/T))", ("T >= K",)),
    ("sum(8 log T/Delta_i + (1 + pi^2/3) Delta_i)", "policy=ucb1", ()),
    ("(exp(1) - 1) T/10 + 10 K log K", "policy=exp3", ()),
]


@pytest.fixture
def audit(tmp_path):
    return lambda text, words="", *where, **options: bandit_bounds.audit(
        text, *words.split(), where=where, out=tmp_path, seed=1, **options
    )


def argued(text, words, *where):
    settings = dict(word.split("=", 1) for word in words.split())
    claim = read_claim(text, where, settings)
    return argue(prepare(claim, Case(settings, claim=claim.id, where=where), 0))


def test_two_close_instances_refute_a_bound_that_does_not_grow(audit):
    found = audit(CONSTANT_IN_T, "policy=thompson K=2")
    assert (found.status, found.corner, found.policy) == ("refuted", None, "thompson")
    assert "not told the means" in found.argument[0]
    assert "0.05, but for one with mean 0.85" in found.argument[1]
    first, second = (48 / gap**3 + 18 * gap for gap in (0.8, 0.05))
    divergence = 0.05 * math.log(0.05 / 0.9) + 0.95 * math.log(0.95 / 0.1)
    least = mpmath.mpf(found.witness["settings"]["T"]) * 0.05 / 4 * mpmath.exp(-first / 0.8 * divergence)
    assert (found.hardest.measured.value, found.hardest.bound) == pytest.approx((float(least), first + second))
    assert bandit_bounds.replay(found.witness_file).verdict == "violated"


@pytest.mark.parametrize(
    ("text", "words", "reason", "corner"),
    [
        ("E[regret] <= sqrt(KT) - 100", "", "never negative", None),
        (f"E[regret] <= {MASOUDIAN}", "", "never negative", None),  # As printed, without its proof's condition on T.
        ("E[regret] <= log T - 3", "rewards=0.5,0.4", "never negative", None),
        ("E[regret] <= sum(8 log T/Delta_i)", "", "first arm", "T = 1"),
        ("E[regret] <= sum(8 log T/Delta_i)", "T=1", "first arm", None),
        ("E[regret] <= 10 sqrt(K T log(K - 1))", "", "first arm", "K = 2"),
        ("E[regret] <= 10 sqrt(K T log(T/K))", "", "first arm", "T ≤ K"),
        ("E[regret] <= sum(8 log T/Delta_i + 5)", "against=gaussian", "first arm", None),
        ("E[regret] <= 1000 sqrt(T)", "", "minimax", None),
        ("E[realised_regret]/T <= 50/T^0.6", "K=2", "minimax", None),
        ("E[regret] <= log T/(10 Delta_min) + 100", "K=2", "Huber", None),
        ("E[regret] <= sum_{i=2}^K (log T/(100 Delta_i) + 100)", "", "Huber", None),
        ("E[regret] <= sum(0.9 Delta_i log T/kl(mu_i, mu_star)) + 100 K", "", "Huber", None),
        ("E[pulls] <= 1.9 log T/Delta_i^2 + 500", "against=gaussian", "Huber", None),
        ("E[regret] = O(sqrt(T))", "", "minimax", None),
        ("E[regret] = O(sqrt(K T/log T))", "K=2", "minimax", None),
        ("E[regret] = O(sum(log(log(T))/Delta_i^3))", "", "Huber", None),
    ],
)
def test_refuted_with_no_policy(audit, text, words, reason, corner):
    found = audit(text, words)
    assert (found.status, found.corner, found.policy) == ("refuted", corner, None)
    assert reason in " ".join(found.argument)
    assert bandit_bounds.replay(found.witness_file).verdict == "violated"


@pytest.mark.parametrize(
    ("text", "words", "where"),
    [
        ("E[regret] <= 0", "rewards=0.6,0.5", ()),  # Playing arm 1 keeps it.
        ("E[regret] <= 0", "K=2", ("mu_1 > mu_2",)),
        ("E[regret] <= 0", "", ("Delta_1 = 0",)),
        ("E[regret] <= 10 log T/Delta + 5", "K=2", ("Delta_min > 0",)),
        ("E[pulls] <= 0", "arm=2", ()),
        ("E[regret] <= 1/2", "K=2", ("T <= 1",)),  # A coin keeps it, with equality.
        ("E[regret] <= 100/Delta_min^3", "K=2", ("mu_star = 0.5", "Delta_min >= 0.1")),  # The best mean is known.
        ("E[regret] <= 100 K/Delta_min", "feedback=full", ()),  # Following the leader keeps it.
        ("E[regret] <= sum(1.01 Delta_i log T/kl(mu_i, mu_star)) + 100 K/Delta_min^2", "", ()),
        ("E[pulls] <= 2.01 log T/Delta_i^2 + 500", "against=gaussian", ()),
        ("E[regret] = O(sqrt(T))", "K=2", ()),
        ("E[regret] = O(sqrt(T))", "", ("K <= 10",)),
        ("E[regret] = O(sqrt(T log K))", "feedback=full", ()),
        ("E[regret] = O(sqrt(KT)/1000)", "", ()),
        ("E[regret] = O(sum(log T/Delta_i))", "", ()),
        ("E[regret] = O(1)", "T=100", ()),
        ("limsup E[regret]/log T <= sum(2/Delta_i)", "", ()),
    ],
)
def test_what_the_arguments_must_leave_alone(audit, text, words, where):
    assert audit(text, words, *where).status == "unsupported"


def test_a_gap_that_a_hypothesis_pins_is_tried(audit):
    assert audit("E[regret] <= 0.09", "K=2", "Delta_min = 0.2").status == "refuted"
    assert audit("E[regret] <= 0.11", "K=2 T=1", "Delta_min = 0.2").status == "unsupported"


def test_a_condition_on_each_gap_is_refused_rather_than_dropped(audit):
    with pytest.raises(InputError, match="Delta_max"):
        audit("E[regret] <= 30 sqrt(KT)", "against=gaussian", "Delta_i <= 1")
    assert audit("E[regret] <= 30 sqrt(KT)", "against=gaussian", "Delta_max <= 1").status == "unsupported"


def test_an_undefined_bound_is_noted_and_not_refuted(audit):
    found = audit("E[regret] <= 30 sqrt(KT) + sqrt(T - 5)")
    assert found.status == "unsupported"
    assert any("No finite value" in note for note in found.notes)


def test_a_policy_that_is_told_the_gaps_is_left_alone(tmp_path):
    file = tmp_path / "own.py"
    file.write_text(
        "class Blind:\n"
        "    def __init__(self, n_arms, rng): self.arm = 0\n"
        "    def select(self): return self.arm\n"
        "    def update(self, arm, reward): pass\n"
        "class Told(Blind):\n"
        "    def __init__(self, n_arms, rng, gaps): self.arm = gaps.index(0)\n"
    )
    assert argued("E[regret] <= 0", f"policy={file}:Blind").result
    assert not argued("E[regret] <= 0", f"policy={file}:Told").result
    assert not argued(CONSTANT_IN_T, "policy=tsallis-gap-tuned alpha=0.3 K=2").result


@pytest.mark.parametrize(("bound", "words", "where"), TRUE_BOUNDS)
def test_no_argument_refutes_a_true_bound(audit, bound, words, where):
    found = audit(f"E[regret] <= {bound}", "", *where)
    assert (found.status, list(found.notes)) == ("unsupported", [])
    assert not argued(f"E[regret] <= {bound}", words, *where).result


@pytest.mark.slow
@pytest.mark.parametrize(("bound", "words", "where"), TRUE_BOUNDS)
def test_no_audit_refutes_a_true_bound_with_its_policy(audit, bound, words, where):
    assert audit(f"E[regret] <= {bound}", words, *where, budget=1).status == "unsupported"
