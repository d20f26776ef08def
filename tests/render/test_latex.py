import re
import shutil
import subprocess

import pytest
from awkward_results import KINDS, SCORE, awkward_result
from documents import AWKWARD, Example

from nofluke.api.result import Provenance
from nofluke.render.latex.bibtex import as_bibtex
from nofluke.render.latex.escaping import escape
from nofluke.render.latex.tables import as_table
from nofluke.report.bibliography import bibliography
from nofluke.report.grid import Column, Grid

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")

EVERY_KIND_OF_CHARACTER = " ".join(map(chr, [*range(0x250), *range(0x391, 0x3CA), 0x1EC7, 0x1F600]))


def compile_twice(source):
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", source.name]
    for _ in range(2):
        done = subprocess.run(command, cwd=source.parent, capture_output=True, timeout=120)
        log = source.with_suffix(".log").read_text("latin-1")
        assert done.returncode == 0, re.findall("^!.*\n.*\n.*", log, re.MULTILINE)
    assert not re.findall(r"Overfull.*|Missing character.*|Float too large.*", log)
    return log


def paper(folder, body, preamble=""):
    source = folder / "paper.tex"
    source.write_text(
        r"\documentclass{article}\usepackage{array,booktabs,graphicx,longtable}"
        r"\setlength{\textwidth}{397pt}\sloppy"
        f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n",
        "ascii",
    )
    return source


@needs_latex
def test_a_report_with_an_awkward_path_finds_its_figures(tmp_path):
    provenance = Provenance(
        call="nofluke compare '~/a_b%{模}.csv' \\", fingerprint=lambda: "f" * 99
    )
    result = Example(charts=True, provenance=provenance)
    log = compile_twice(result.report(tmp_path / "my report.tex"))
    assert "undefined" not in log
    assert all(f"my-report-{name}.pdf" in log for name in ("ranks", "differences", "power"))
    assert "@article{demsar2006," in (tmp_path / "my-report-references.bib").read_text()


@needs_latex
@pytest.mark.parametrize("kind", KINDS)
def test_a_real_report_compiles_and_fits(tmp_path, kind):
    source = awkward_result(kind).report(tmp_path / "report.tex")
    assert escape(SCORE) in source.read_text("ascii")
    assert "undefined" not in compile_twice(source)


@needs_latex
def test_real_excerpts_compile_in_a_paper(tmp_path):
    excerpts = [awkward_result(kind).render("latex") for kind in KINDS]
    assert "Output written" in compile_twice(paper(tmp_path, "\n\\clearpage\n".join(excerpts)))


@needs_latex
def test_an_excerpt_compiles_in_a_paper(tmp_path):
    excerpt = Example(names=AWKWARD).render("latex")
    assert r"\begin{longtable}" in excerpt
    columns = tuple(Column(f"Column {place}", numeric=True) for place in range(25))
    wide = Grid(name="wide", columns=columns, rows=(("-1.234",) * 25,))
    body = [excerpt, as_table(wide, room=397, placement="h"), escape(EVERY_KIND_OF_CHARACTER)]
    assert "Output written" in compile_twice(paper(tmp_path, "\n\n".join(body)))


@needs_latex
def test_bibtex_reads_every_reference(tmp_path):
    (tmp_path / "all.bib").write_text(as_bibtex(bibliography().values()), "ascii")
    source = paper(tmp_path, r"x\nocite{*}\bibliographystyle{plain}\bibliography{all}")
    compile_twice(source)
    done = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert "Warning" not in done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(bibliography())
    compile_twice(source)


def test_an_excerpt_has_bold_cells_methods_and_bibtex():
    excerpt = Example().render("latex")
    assert r"\textbf{forest} & 12.00 & $-$10.25 to +12.50" in excerpt
    assert r"Pairs had a test~\cite{wilcoxon1945,demsar2006}." in excerpt
    assert r"author = {Dem{\v{s}}ar, J.}" in excerpt


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("a_b & 50%", r"a\_b \& 50\%"),
        ("$x$", r"{\char36}x{\char36}"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("3–6 –-", r"3--6 \textendash{}-"),
        ("--only", r"-\kern0pt-only"),
        ("gpt-4 -0.5", "gpt-4 $-$0.5"),
        ("α í 模", r"$\alpha$ \'{\i} {[}U+6A21{]}"),
    ],
)
def test_escaping(text, source):
    assert escape(text) == source
