"""Lemmas are read as papers print them. Each is held to its echo, which shows how it was understood."""

import pytest

import bandit_bounds as bb
from bandit_bounds.formula.notation import to_latex, to_text
from bandit_bounds.reading.statements import read_claim

SPACE = r"x, y \in \mathbb{R}^d, A \in \mathbb{R}^{d \times d}"


@pytest.mark.parametrize(
    ("text", "where", "echo", "condition"),
    [
        (
            r"\sum_{i \in [K]} p_i \le \max_{1 \le i \le K} q_i",
            r"\sum_i q_i = 1; K in N",
            "Σ_{i=1..K}(p_i) ≤ max_{i=1..K}(q_i)",
            "Σ_{i=1..K}(q_i) = 1",
        ),
        (r"\prod_{s < t} a_s \ge 0", r"a_s > 0 \quad \forall s; t in N", "∏_{s=1..t − 1}(a_s) ≥ 0", "a_i in (0, ∞)"),
        (r"\sum_{t \ge 1} 2^{-t} \le c", "c > 1", "Σ_{t=1..∞}(2^(−t)) ≤ c", "c in (1, ∞)"),
        (
            r"\sum_{t=1}^T r_t \le T r_1",
            r"r_{t+1} \le r_t; T in N",
            "Σ_{t=1..T}(r_t) ≤ T r_1",
            "r_{t+1} ≤ r_t for all t",
        ),
        (
            r"\sum_{t=1}^T w_{t,1} \le T",
            r"\sum_{i=1}^K w_{t,i} = 1; K, T in N",
            "Σ_{t=1..T}(w_{t,1}) ≤ T",
            "Σ_{i=1..K}(w_{t,i}) = 1 for all t",
        ),
        (r"p_i \ge 1/2 => \sum_{j=1}^K p_j \ge 0", r"i \in [K]; K in N", "Σ_{j=1..K}(p_j) ≥ 0", "p_i ≥ 1/2"),
        (
            r"\sum_{t=1}^T a_t \le T",
            r"\sum_{j=1}^k a_j \le k; T in N",
            "Σ_{t=1..T}(a_t) ≤ T",
            "Σ_{j=1..k}(a_j) ≤ k for all k",
        ),
        (r"\det(A) \le 1", SPACE + r", I \succeq A", "det(A) ≤ 1", "I ⪰ A"),
        ("a_T <= a_1", "a_{t+1} <= a_t; T in N", "a_T ≤ a_1", "a_{t+1} ≤ a_t for all t"),
        (r"x' + y^* \le \hat{\mu}", r"x', y^* in [0, 1]; \hat\mu > 2", "x′ + y* ≤ μ̂", "μ̂ in (2, ∞)"),
        (r"n! \le \binom{2n}{n}", "n in N", "Γ(n + 1) ≤ binom(2 n, n)", "whole n in (0, ∞)"),
        (r"x^T A y \le \|x\|^2_{A^{-1}}", SPACE + r", A \succ 0", "⟨x, A y⟩ ≤ ⟨x, A^(−1) x⟩", "A ≻ 0"),
        (r"\det(I + x x^\top) \le \mathrm{tr}(A/2)", SPACE, "det(I + x x^⊤) ≤ tr((1/2) A)", "A in ℝ^{d×d}"),
    ],
)
def test_the_echo(text, where, echo, condition):
    claim = read_claim(text, where.split("; "))
    assert (to_text(claim.statement), condition in claim.region.lines) == (echo, True)
    assert to_latex(claim.statement).count("{") == to_latex(claim.statement).count("}")


def test_a_recurrence_is_shifted_to_its_own_index_and_may_begin_at_a_free_value():
    region = read_claim(r"\sum_{t=1}^T x_t \le 1", ["x_{t+1} = x_t - g_t", "T in N"]).region
    (own,) = region.recurrences.values()
    assert (own.start, to_text(own.rule), [*region.arrays]) == (1, "x_{t−1} − g_{t−1}", ["g"])
    assert "x_1" in region.domains


@pytest.mark.parametrize(
    ("text", "where", "verdict"),
    [
        ("u <= y - 1", ["y > 1", "u = log(y)"], "holds"),
        ("f(x) + f(1/x) = 1", ["f(y) = y/(1 + y)", "x > 0"], "holds"),
        ("g(a, b) <= g(b, a)", ["g(b, a) = b - a", "a > b"], "violated"),
        (r"x > 2 \text{ and } y > 2 \implies x y > x + y", [], "holds"),
        (r"\sum_{t=1}^T a_t \ge 0", [r"1 \ge a_t \text{ for all } t, T \ge 1", "T in N"], "violated"),
        (r"\sum_{t=1}^T a_t \le T", [r"a_1, \ldots, a_T \in \{0, 1\}", "T in N"], "holds"),
        (r"\sum_{s=1}^t a_s \ge 0", [r"a_t \ge 0 \text{ for all } t", "t in N"], "holds"),
        (r"\sum_{s=1}^t a_s \le t", ["a_s >= 0", "a_t <= 1", "t in N"], "violated"),
        (r"\sum_{s=1}^T a_s \le 3 T", [r"S_t = \sum_{s=1}^t a_s", "a_s >= 0, S_T = 2 T, T in N"], "holds"),
        ("w_t <= 1", ["w_t = e^{-L_{t-1}}", r"L_t = \sum_{s=1}^t a_s", "a_s in [0, 1], t in N"], "holds"),
        (r"\eta_{t+1} \le \eta_t", [r"\eta_t = 1/\sqrt{t}", "t >= 1"], "holds"),
        (r"\sum_{k=1}^K w_{t,k} \le K", [r"w_{t,k} = e^{-L_{t-1,k}}", r"L_{s,k} \ge 0, K, t in N"], "holds"),
        (r"\sum_{k=1}^K (x_k - h)^2 \le h/9", [r"h = \sum_{k=1}^K x_k", "x_k in [0, 1], K in N"], "violated"),
        ("x_{t+1} <= x_t", ["x_{t+1} = x_t - g_t", "x_t, g_t > 0"], "holds"),
        ("(a - b)_+ <= a", ["a, b >= 0"], "holds"),
        ("x > 1 => x^2 > 2", [], "violated"),
        # Written out carelessly, the inner s would capture the outer one, and the sum would be another.
        (r"\sum_{s=1}^3 S_s = 20", [r"S_t = \sum_{s=1}^t (s + t) - t^2 + t(t + 1)/2"], "holds"),
    ],
)
def test_definitions_and_implications(text, where, verdict):
    assert bb.prove(text, where).verdict == verdict


ALIGN = r"""\begin{align*} x^2 + y^2 &\overset{(a)}{\ge} 2xy \label{eq:1} \\ % by AM-GM
    &= xy \nonumber \\ &\quad + xy && \text{(algebra)} \\
    x &\le x + %s. \tag{3} \end{align*}"""


@pytest.mark.parametrize(("last", "verdict"), [("1", "holds"), ("y", "violated")])
def test_each_link_of_a_pasted_align_has_its_verdict(last, verdict):
    proof = bb.prove(text := ALIGN.replace("%s", last), "x, y real")
    assert [link.reading for link in proof.links] == ["x^2 + y^2 ≥ 2 x y", "2 x y = x y + x y", f"x ≤ x + {last}"]
    assert ([link.verdict for link in proof.links], proof.verdict) == (["holds", "holds", verdict], verdict)
    assert "Link 3" in bb.to_latex(proof)
    assert (bb.check(text, where="x, y real").verdict == "violated") == (verdict == "violated")


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        (r"\int_0^1 x dx \le 1", "", "an integral, which is not taken"),
        (r"\sup_x x \le 1", "", "a supremum"),
        (r"\sum_{t=1}^T a_t \le T", "a_t <= 1", '"T in N"'),
        (r"\sum_{t=1}^T a_t \le T", "a_t <= 1, T > 0", '"T integer"'),
        (r"\sum_{t=1}^T a_t \le T", r"T in N, a_t \le 1 \forall t \ge 2", "not only at some"),
        (r"\sum_{t=1}^T a_t \le T", r"T in N, a_t \le 1, t >= 2", "t is an index"),
        (r"\sum_{t=1}^T a_t \le a_{1,1}", "T in N", "same number of indices"),
        (r"\sum_{t=1}^T a_{t,t,t} \le 1", "T in N", "one or two"),
        (r"x + A \le 1", SPACE, "cannot apply \\+ to x"),
        (r"\sum_{i=1}^n p_i \le 1", "p_^{-1} > 0, n in N", "expected an index"),
        (r"\det 1 \le 1", "", "takes a matrix"),
        (r"\sum_{s=1}^t a_s \ge 0", "a_t >= 0, t in N", "ambiguous: for a condition on every entry"),
        (r"\sum_{s=1}^t a_s \ge 0", r"a_1 \ge \dots \ge a_t, t in N", "write dots with an index"),
        (r"x y \le 1", SPACE, "cannot multiply"),
        (r"\|x\|_1 \le 1", SPACE, "only the Euclidean norm"),
        (r"\sum_{i=1}^d x_i \le 1", SPACE, "entries are not taken"),
        (r"\mathbf{u} \le u", "u > 0", "a bold u and a plain one"),
        (" <= ".join(["1"] * 50), "", "1 to 40"),
        ("f(f(f(f(f(f(f(f(f(x))))))))) <= 1", "x > 0, f(y) = y y y y", "over 20,000 parts"),
    ],
)
def test_a_refusal_names_the_construct(text, where, message):
    with pytest.raises(bb.InputError, match=message):
        bb.prove(text, [where] * bool(where))
