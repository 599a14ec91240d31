"""Each writer keeps hostile text as text, in every kind of block."""

import pickle
from html import unescape

import pytest
from markdown_it import MarkdownIt

import bandit_bounds as bb
from bandit_bounds.formula.text import Text
from bandit_bounds.report.blocks import Command, Facts, Heading, Items, Paragraph, Span, Table
from bandit_bounds.report.latex import latex
from bandit_bounds.report.markdown import markdown
from bandit_bounds.report.page.templating import templates
from bandit_bounds.report.terminal import plain_text

HOSTILE = r"<img src=x> [red]a[/red] :smile: *b* `c` | \input{d} {{ 1 }}"
BLOCKS = [
    Heading(HOSTILE),
    Facts([("note", HOSTILE)]),
    Items([HOSTILE]),
    Table(["column"], [[HOSTILE]]),
    Command(HOSTILE),
    *(Paragraph(Text("So ", Span(HOSTILE, style))) for style in ("code", "strong", "quiet", "alarm")),
]


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: type(block).__name__)
def test_text_stays_text(block):
    assert HOSTILE in plain_text([block])
    assert r"\input" not in latex([block])
    notebook = templates().get_template("notebook.html").render(blocks=[block])
    for html in (notebook, MarkdownIt().enable("table").render(markdown([block]))):
        assert "<img" not in html
        assert HOSTILE in unescape(html)


def test_a_proof_keeps_its_formulas_between_processes_and_is_plain_strings_in_json():
    proof = pickle.loads(pickle.dumps(bb.prove("x log(x) >= x - 1", "x >= 0")))
    assert r"\item Where $x > 0$:" in bb.to_latex(proof)
    assert bb.to_json(proof)["proof"][:2] == ["At x = 0:", "  1 ≥ 0, by algebra."]
    assert {type(step) for step in bb.to_json(proof)["proof"]} == {str}


def test_a_paragraph_for_a_report_does_not_say_where_the_referee_keeps_files(tmp_path):
    audit = bb.audit("tsallis.round-max", variant="printed", out=tmp_path / "Referee")
    assert "Referee" in audit._repr_html_()
    assert "Referee" not in bb.to_latex(audit)
