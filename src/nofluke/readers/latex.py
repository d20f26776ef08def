"""A LaTeX tabular, or its rows alone, as pasted from a paper."""

import re

from nofluke.core.errors import NoflukeError
from nofluke.readers.formats import File
from nofluke.readers.grid import Row, table_from_grid
from nofluke.table import Table

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"  # braces, three deep
_OPTION = r"(?:\[[^]]*\])?"
_BEGIN = re.compile(
    rf"\\begin\{{(?:(?:tabular[*xy]){_OPTION}\}}\s*{_GROUP}|(?:tabular|longtable|tblr)\}})"
    rf"\s*{_OPTION}\s*{_GROUP}"
)
_END = re.compile(r"\\end\{(?:tabular[*xy]?|longtable|tblr)\}")
_ROW_END = re.compile(r"\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?|\\tabularnewline")
_RULES = re.compile(
    rf"\\(?:toprule|midrule|bottomrule|hline|hdashline|addlinespace|endhead){_OPTION}"
    rf"|\\(?:cmidrule|cline|rowcolor|noalign|caption|label){_OPTION}(?:\([a-z]*\))?{_GROUP}"
)
_SPAN = re.compile(rf"\\multicolumn\s*\{{(\d{{1,3}})\}}\s*{_GROUP}")
_TALL = re.compile(rf"\\multirow{_OPTION}\s*\{{(\d+)\}}\s*(?:{_GROUP}|\*)")
# These take an argument that is no part of the cell's text.
_UNSEEN = re.compile(
    r"\\(?:cite[a-z]*|footnote|tnote|textsuperscript|cellcolor|textcolor|color|colorbox|rotatebox"
    rf"|[hv]?phantom|[hv]space|ref)\*?{_OPTION}\s*{_GROUP}"
    r"|\^\s*(?:\\d?dagger|\\ast|\\star|\*|\{(?:\\d?dagger|\\ast|\\star|\*)+\})"
)
_STYLES = re.compile(
    r"(?:text|math)(?:bf|it|rm|sf|tt|sc|normal)?|bf|it|em|emph|rm|sc|tt|bfseries|itshape|bm|mbox"
    r"|boldmath|boldsymbol|underline|ul|uline|tiny|scriptsize|footnotesize|small|scriptstyle|num"
    r"|makecell|centering|quad|xspace|left|right|best|second"
)
_SYMBOLS = {"pm": "±", "textpm": "±", "times": "×", "uparrow": "↑", "downarrow": "↓", "infty": "∞"}
_SYMBOLS |= {"approx": "≈"}
_SYMBOLS |= {"dag": "†", "dagger": "†", "textendash": "–", "textemdash": "—", "textminus": "-"}


def owns(file: File) -> bool:
    return re.search(r"\\begin\{tabular|&[^&\n]*\\\\\s*$", file.text.head, re.M) is not None


def read(file: File) -> Table:
    text, source = file.text.whole, file.source
    text = re.sub(r"(\\.)|%.*", lambda match: match[1] or "", text)
    begins = list(_BEGIN.finditer(text))
    if len(begins) > 1:
        raise NoflukeError(
            f"{source} has {len(begins)} tabular environments. Put the one to compare in a file "
            "of its own, with none nested inside it."
        )
    start = begins[0].end() if begins else 0
    end = _END.search(text, start)
    line = text.count("\n", 0, start) + 1
    rows: list[Row] = []
    tall: dict[int, tuple[str, int]] = {}  # by column: a \multirow's text, and rows still to fill
    for written in _ROW_END.split(text[start : end.start() if end else None]):
        bare = _RULES.sub(lambda rule: "\n" * rule[0].count("\n"), written)
        if bare.strip():
            above = bare[: len(bare) - len(bare.lstrip())].count("\n")
            rows.append(Row(line + above, _cells(bare, tall)))
        line += written.count("\n")
    return table_from_grid(rows, source)


def plain_text(cell: str) -> str:
    cell = _UNSEEN.sub("", cell)
    cell = re.sub(r"_(?=\{?\s*(?:\\pm|\())", " ", cell)  # 91.2_{\pm 0.3}
    # Small print must not join the digits before it: 91.2{\tiny 3} is not 91.23.
    cell = re.sub(r"(?<=\d)(?=(?:[{}$]|\\(?!pm|times)[a-z]+ *)++[\d.])", " | ", cell)
    cell = re.sub(r"\\([a-zA-Z]+)\s*|\\(.)|(~)|[{}$]", _replacement, cell)
    return " ".join(cell.split())


def _replacement(match: re.Match[str]) -> str:
    command, escaped, tie = match.groups()
    if command:
        # An unknown macro keeps its name: \ours is a model, and 0.9\gain{2} is not 0.92.
        return "" if _STYLES.fullmatch(command) else _SYMBOLS.get(command, f"{command} ")
    if escaped:
        return " " if escaped in ",;: " else "" if escaped in "!()" else escaped
    return " " if tie else ""


def _cells(row: str, tall: dict[int, tuple[str, int]]) -> list[str]:
    cells: list[str] = []
    written = re.split(r"(?<!\\)&", row)
    for cell in written:
        span, height = _SPAN.search(cell), _TALL.search(cell)
        text = plain_text(_TALL.sub("", _SPAN.sub("", cell)))
        if height:
            tall[len(cells)] = (text, int(height[1]) - 1)
        elif not text and len(cells) in tall and tall[len(cells)][1] > 0:
            text, left = tall[len(cells)]
            tall[len(cells)] = (text, left - 1)
        cells.append(text)
        if span and len(written) > 1:  # one cell across the table is a heading
            cells += [""] * (int(span[1]) - 1)
    return cells
