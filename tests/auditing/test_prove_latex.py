from bandit_bounds.auditing.prove import Proof, prove
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.report.layout import to_latex


def test_a_proof_is_typeset(cli):
    shown = cli("prove 'x log(x) >= x - 1' --where 'x >= 0' --latex").out
    assert r"$x \log x \ge x - 1$" in shown
    assert r"\item Where $x > 0$:" in shown
    assert shown.isascii()
    assert cli("prove '1 < 2' --latex --json").status == 2


def test_a_negated_product_is_typeset():
    assert r"$-2 {q}^{2} + 1 \le 1$" in to_latex(prove("-(2 q^2) + 1 <= 1", "q real"))


def test_lists_nest_no_deeper_than_latex_allows_and_text_stays_text():
    steps = [f"{'  ' * depth}[α/2] holds, by 100% of \\input{{x}} & √(α)." for depth in (*range(9), 0)]
    latex = to_latex(Proof(Verdict.HOLDS, None, "α ≤ 1", [], 0, proof=steps))
    assert latex.count(r"\begin{itemize}") == latex.count(r"\end{itemize}") == 4
    assert latex.count(r"\item ") == latex.count(r"100\%") == 10
    assert r"\input" not in latex
    assert r"\item [" not in latex
