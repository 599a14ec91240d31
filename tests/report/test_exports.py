"""What a referee takes away: paragraphs of LaTeX, figures, and results in a notebook."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import bandit_bounds as bb
from bandit_bounds.report import latex
from bandit_bounds.report.errata import errata_latex
from bandit_bounds.running.catalogue import catalogue
from bandit_bounds.running.errata import settle_errata

HOSTILE = r"""\input{x} 100% $a_b^c$ & #1 ~ "q" it's -- <b>|</b> \end{quote} é ж 中 √Δ"""
GAP = "bayes-ts.bound", "K=3", "T=2"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    out = tmp_path_factory.mktemp("witnesses")
    return {
        "violated": bb.check(*GAP, variant="printed", exact=True),
        "sampled": bb.check("tsallis.thm1.adversarial", losses=[0.3, 0.7], T=2000),
        "typed": bb.check(r"E[regret] \le \kappa \sqrt{KT}", policy="ucb1", kappa=1, gaps=[0, 0.5], T=6, exact=True),
        "zero": bb.check("pege.cycle-sum"),
        "audit": bb.audit("masoudian.thm3.adversarial", bound="2 sqrt(KT) + 20", K=2, T=20, out=out),
        "proof": bb.prove("log(1 + x) >= x/(1 + x)", "x > -1"),
        "counterexample": bb.prove("x^2 >= x", "x > 0"),
    }


def test_a_paragraph_has_the_statement_the_verdict_the_evidence_and_the_command(cli):
    outcome = cli("check bayes-ts.bound K=3 T=2 --variant printed --exact --latex")
    for part in (r"\sqrt{", "(as printed)", r"\textbf{violated}", "exact, to a rounding", "bandit-bounds check bayes"):
        assert part in outcome.out
    assert (outcome.status, "stands" in outcome.out) == (1, True)


def test_the_command_of_a_paragraph_gives_the_same_record(records, cli):
    for record in (records["proof"], bb.audit("tsallis.round-max", variant="printed", seed=3)):
        assert cli(record.replay + " --json").json == bb.to_json(record)


def test_all_of_it_compiles_and_text_stays_text(records, tmp_path):
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no pdflatex on the path")
    from pypdf import PdfReader

    known, command = catalogue(), shlex.join(["bandit-bounds", "--bound", HOSTILE.split(" é")[0]])
    hostile = replace(records["violated"], settings={"table": HOSTILE}, notes=(HOSTILE,), replay=command)
    parts = [bb.to_latex(record) for record in (hostile, *records.values())]
    parts += [latex.formula(claim.notation(form)) for claim in known.claims.values() for form in claim.variants]
    parts += [latex.prose(note) for claim in known.claims.values() for note in claim.notes]
    parts.append(errata_latex(settle_errata(known.select([]), [], known)))
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb,longtable}\begin{document}"
    (tmp_path / "report.tex").write_text("\n\n".join([preamble, *parts, r"\end{document}"]), "ascii")
    ran = subprocess.run(["pdflatex", "-halt-on-error", "report"], cwd=tmp_path, capture_output=True, input=b"")
    assert ran.returncode == 0, ran.stdout[-1500:]
    printed = "".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert "".join(command.split()) in printed
    assert "100%$a" in printed
    assert "U+4E2D" in printed


def test_a_figure_draws_the_results_own_numbers(records):
    result = records["sampled"]
    measured, bound, interval = bb.figure(result).axes[0].lines
    assert measured.get_xydata().tolist() == [[point.T, point.value] for point in result.curve]
    assert bound.get_xydata().tolist() == [[point.T, point.bound] for point in result.curve]
    assert list(interval.get_ydata()) == [result.measured.low, result.measured.high]
    assert bb.figure(records["zero"]).axes[0].get_ylim()[0] <= 0

    ledger = records["audit"].ledger
    ends = [bar.get_x() + bar.get_width() for bar in bb.figure(records["audit"]).axes[0].patches]
    assert ends == pytest.approx([*(row.running_sum for row in ledger.steps), ledger.total, ledger.bound])


@pytest.mark.parametrize(("name", "opening"), [("f.pdf", b"%PDF"), ("f.SVG", b"<?xml"), ("f.png", b"\x89PNG")])
def test_a_figure_is_saved_in_the_format_of_its_name(cli, name, opening):
    assert cli(f"simulate ucb1 gaps=0,0.5 T=6 --exact --figure {name}").status == 0
    assert Path(name).read_bytes().startswith(opening)
    assert b"/Type3" not in Path(name).read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check tsallis.thm3 alpha=0.5 gaps=0,0.1 T=1e9 --figure f.jpg", "must end in .pdf, .svg or .png"),
        ("check tsallis.lemma17 alpha=1 w=0.5 --figure f.pdf", "no figure to draw"),
        ("audit tsallis.thm3 --latex --json", "not both"),
    ],
)
def test_bad_input(cli, line, message):
    outcome = cli(line)
    assert (outcome.status, outcome.err.count("\n"), message in outcome.err) == (2, 1, True)


def test_the_plotting_library_is_loaded_only_when_asked_for():
    code = "import sys, bandit_bounds.report.publish, bandit_bounds.report.figures; exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_records_show_in_a_notebook(records):
    others = [bb.show("tsallis.thm3"), bb.list_claims("pege"), bb.bound("tsallis.thm1.adversarial", K=2, T=100)]
    others += [bb.simulate("ucb1", gaps=[0, 0.5], T=6, exact=True), bb.sweep(*GAP, exact=True)]
    for record in (*records.values(), *others):
        assert len(re.sub(r"<[^>]*>|\s", "", record._repr_html_())) > 40
    shown = replace(records["sampled"], case=HOSTILE, notes=(HOSTILE,), replay=HOSTILE)._repr_html_()
    assert ("<math" in shown, "<svg" in shown, "<b>|" in shown) == (True, True, False)
    assert bb.figure(records["sampled"])._repr_png_()[0].startswith(b"\x89PNG")


def test_a_jupyter_kernel_changes_nothing_in_what_is_shown(records, monkeypatch):
    """There rich would display each line by itself, and colour what it prints."""
    elsewhere = records["audit"]._repr_html_()
    monkeypatch.setattr("builtins.get_ipython", type("ZMQInteractiveShell", (), {}), raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-color")
    assert records["audit"]._repr_html_() == elsewhere
    assert "the bound" in elsewhere
