"""A document as one self-contained page, or as a fragment for a notebook."""

import base64
import hashlib
import math
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nofluke.core.charts import Chart
from nofluke.render.text import one_line
from nofluke.report.bibliography import cited_in, passages
from nofluke.report.document import Document, Paragraph
from nofluke.report.grid import Grid, Matrix

FOLD_PAST = 60  # rows; content.css says how many stay in view
MATRIX_IN_WORDS = 10  # models; past this, cells hold a sign alone
MATRIX_MOST = 100

_SIGNS = {"better": "▲", "worse": "▼", "equivalent": "=", "inconclusive": "○"}
_FLAG = re.compile(r"(?<![^\s(])(--[a-z-]{1,20}|[pα] [<=] [\d.]{1,12})")


def as_page(document: Document, provenance: Sequence[tuple[str, str]]) -> str:
    script = _asset("page.js")
    return (
        _templates()
        .get_template("page.html")
        .render(
            document=document,
            provenance=provenance,
            references=cited_in(document),
            figures={chart: _svg(chart, at) for at, chart in enumerate(document.charts())},
            style=_asset("page.css") + _asset("content.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def as_notebook_html(document: Document) -> str:
    """No script, no figure, and no style that reaches outside the fragment."""
    template = _templates().get_template("notebook.html")
    return template.render(document=document, style=_asset("content.css"))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        split_at_flags=_FLAG.split,
        passages=passages,
        signs=_SIGNS,
        FOLD_PAST=FOLD_PAST,
        MATRIX_IN_WORDS=MATRIX_IN_WORDS,
        MATRIX_MOST=MATRIX_MOST,
    )
    environment.filters["sort_key"] = _sort_key
    for kind in (Paragraph, Grid, Matrix, Chart):
        environment.tests[kind.__name__] = kind.__instancecheck__
    return environment


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text("utf-8"))


def _sort_key(value: float) -> str:
    """A number that JavaScript reads."""
    return "" if math.isnan(value) else repr(float(value)).replace("inf", "Infinity")


def _svg(chart: Chart, number: int) -> Markup:
    """A drawing to inline. Its text is outlines, and its ids are its own."""
    from nofluke.render.figures import figure_bytes

    svg = figure_bytes([chart], ".svg").decode()
    svg = re.sub(r"<!--.*?-->|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1f{number}-", svg)
    return Markup(re.sub(r"\s+", " ", svg))
