"""A document as LaTeX: an excerpt to paste into a paper, or a report that compiles by itself."""

from collections.abc import Iterator, Mapping, Sequence

from nofluke.core.charts import Chart
from nofluke.render.latex.bibtex import as_bibtex
from nofluke.render.latex.escaping import escape, spell, typewritten
from nofluke.render.latex.tables import as_table
from nofluke.render.text import slug
from nofluke.report.bibliography import cited_in, passages
from nofluke.report.document import Document, Paragraph, Section
from nofluke.report.grid import Grid

# The width of the text in points: a typical one-column conference page, and our own.
PAPER_ROOM = 395
REPORT_ROOM = 470

_PREAMBLE = r"""% Run pdflatex twice. The references are included, so BibTeX is not needed.
\documentclass[10pt]{article}
\usepackage[a4paper,margin=22mm]{geometry}
\usepackage{array,booktabs,float,graphicx,longtable}
\usepackage[round]{natbib}
\let\cite\citep
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{4em}
\setlength{\intextsep}{1em}
\raggedbottom
\newsavebox{\chart}
\newcommand{\fitted}[1]{\sbox{\chart}{\includegraphics{#1}}%
  \includegraphics[width=\ifdim\wd\chart>\linewidth\linewidth\else\wd\chart\fi,
    height=0.82\textheight,keepaspectratio]{#1}}
\begin{document}"""


def as_excerpt(document: Document) -> str:
    """The answer, the tables and the methods, with their BibTeX in comments."""
    parts = [
        r"% Needs \usepackage{array,booktabs,graphicx,longtable}",
        escape(document.answer),
        *(part for section in document.sections for part in _excerpted(section)),
        *(f"% Caveat\n{escape(caveat.message)}" for caveat in document.caveats),
    ]
    if document.methods:
        parts.append(f"% Methods\n{_paragraph(document.methods)}")
    if works := cited_in(document):
        parts.append(f"% For your .bib file:\n\\iffalse\n{as_bibtex(works)}\n\\fi")
    return "\n\n".join(parts)


def _excerpted(section: Section) -> Iterator[str]:
    if section.in_order:
        # Tables that are still waiting for a place would otherwise come after the heading.
        yield rf"\clearpage\subsection*{{{escape(section.title)}}}"
    for block in section.blocks:
        if isinstance(block, Grid):
            yield as_table(block, room=PAPER_ROOM, placement="!ht" if section.in_order else "tbp")


def as_report(
    document: Document, provenance: Sequence[tuple[str, str]], figures: Mapping[Chart, str]
) -> str:
    """`figures` names the file beside the report that holds each chart."""
    parts = [
        _PREAMBLE,
        rf"{{\Large\bfseries\raggedright {escape(document.title)}\par}}",
        rf"{{\large\raggedright {escape(document.answer)}\par}}",
        _list("description", [(label, escape(value)) for label, value in document.facts]),
        *(part for section in document.sections for part in _section(section, figures)),
    ]
    if document.caveats:
        messages = [("", escape(caveat.message)) for caveat in document.caveats]
        parts += [r"\section*{Caveats}", _list("enumerate", messages)]
    if document.methods:
        parts += [r"\section*{Methods}", _paragraph(document.methods)]
    steps = [(label, typewritten(value)) for label, value in provenance]
    parts += [r"\section*{How to reproduce this}", _list("description", steps)]
    if works := cited_in(document):
        entries = "\n".join(
            rf"\bibitem[{spell(work.who)}({work.year})]{{{work.key}}} {spell(work.entry)}"
            for work in works
        )
        parts.append(f"\\begin{{thebibliography}}{{}}\n{entries}\n\\end{{thebibliography}}")
    return "\n\n".join(filter(None, [*parts, "\\end{document}\n"]))


def _section(section: Section, figures: Mapping[Chart, str]) -> list[str]:
    blocks = list(_blocks(section, figures))
    return (
        [rf"\section*{{{escape(section.title)}}}", *blocks] if blocks and section.title else blocks
    )


def _blocks(section: Section, figures: Mapping[Chart, str]) -> Iterator[str]:
    for block in section.blocks:
        if isinstance(block, Paragraph):
            yield _paragraph(block)
        elif isinstance(block, Grid):
            yield as_table(block, room=REPORT_ROOM, placement="H")
        elif isinstance(block, Chart):
            yield (
                f"\\begin{{figure}}[H]\\centering\n\\fitted{{{figures[block]}}}\n"
                f"\\caption[]{{{escape(block.caption)}}}\\label{{fig:{slug(block.name)}}}\n"
                "\\end{figure}"
            )


def _paragraph(paragraph: Paragraph) -> str:
    return "".join(
        escape(text) + (rf"~\cite{{{','.join(work.key for work in works)}}}" if works else "")
        for text, works in passages(paragraph)
    )


def _list(environment: str, items: Sequence[tuple[str, str]]) -> str:
    """Each item is a label, which may be empty, and LaTeX source."""
    lines = [
        rf"\item[{escape(label)}] {source}" if label else rf"\item {source}"
        for label, source in items
    ]
    opening = rf"\begin{{{environment}}}\raggedright\setlength{{\itemsep}}{{-0.5em}}"
    return "\n".join([opening, *lines, rf"\end{{{environment}}}"]) if lines else ""
