"""The files that make up a report."""

from collections.abc import Sequence
from pathlib import Path

from nofluke.core.charts import Chart
from nofluke.render import html, latex, markdown
from nofluke.render.figures import figure_bytes
from nofluke.render.latex.bibtex import as_bibtex
from nofluke.render.text import slug
from nofluke.report.bibliography import cited_in
from nofluke.report.document import Document


def report_files(
    document: Document, provenance: Sequence[tuple[str, str]], path: Path
) -> dict[Path, str | bytes]:
    """Each file and its content. The report comes last, so that it never lacks a figure."""
    suffix = path.suffix.lower()
    if suffix == ".html":
        return {path: html.as_page(document, provenance)}
    # Companions carry the report's name and one more word, so paper.tex leaves paper.bib alone.
    stem = slug(path.stem) or "report"
    picture = ".svg" if suffix == ".md" else ".pdf"
    figures = _figure_names(document.charts(), stem, picture)
    files: dict[Path, str | bytes] = {
        path.with_name(name): figure_bytes([chart], picture) for chart, name in figures.items()
    }
    if suffix == ".md":
        return files | {path: markdown.as_report(document, provenance, figures)}
    if works := cited_in(document):
        files[path.with_name(f"{stem}-references.bib")] = as_bibtex(works) + "\n"
    return files | {path: latex.as_report(document, provenance, figures)}


def _figure_names(charts: Sequence[Chart], stem: str, suffix: str) -> dict[Chart, str]:
    names: dict[Chart, str] = {}
    for number, chart in enumerate(charts, start=1):
        name = f"{stem}-{slug(chart.name)}{suffix}"
        taken = name.lower() in map(str.lower, names.values())
        names[chart] = f"{stem}-{slug(chart.name)}_{number}{suffix}" if taken else name
    return names
