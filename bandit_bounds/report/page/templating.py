"""The templates, for the page and for notebooks."""

from pathlib import Path
from urllib.parse import quote_plus

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bandit_bounds.formula.text import Text
from bandit_bounds.report import curves, wording
from bandit_bounds.report.page.mathml import typeset
from bandit_bounds.report.page.plots import CurvePlot

TEMPLATES = Path(__file__).parent / "templates"


def anchor_of(*names: str) -> str:
    """An id that is its own fragment of a URL."""
    return "/".join(quote_plus(name, safe="=,:") for name in names)


def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        wording=wording, Text=Text, typeset=typeset, anchor_of=anchor_of, curves=curves, CurvePlot=CurvePlot
    )
    return environment
