"""One small table, saved in every accepted way. The clean table is the expected value."""

import gzip
import io
import json
import sys

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from shared_data import shared

import nofluke
from nofluke.core.errors import NoflukeError
from nofluke.core.limits import Limit
from nofluke.readers import read

CLEAN = {"dataset": ["iris", "café", "007"], "svm": [0.91, -0.5, 1234.5], "knn": [0.8, 0.7, None]}
CSV = "dataset,svm,knn\niris,0.91,0.8\ncafé,-0.5,0.7\n007,1234.5,\n"
RECORDS = pl.DataFrame(CLEAN).to_dicts()
MARKDOWN = """# Results

| dataset | **svm** | `knn` |
|:--|--:|--:|
| [iris](https://example.org) | **0.91**<sup>1</sup> | 0.8 $\\pm$ 0.1 |
| *café* | &minus;0.5 | 0.7 |
| 007 | 1,234.5 | - |

Bold is best.
"""
LATEX = r"""\begin{table}\caption{A & B}
\begin{tabular}{@{}l*{2}{r}@{}}
\toprule
 & \multicolumn{2}{c}{Accuracy} \\ \cmidrule(lr){2-3}
dataset & \textsc{svm}~\cite{a} & knn \\ \midrule
\multicolumn{3}{l}{\emph{Small}} \\
iris & $\mathbf{0.91}_{\pm 0.02}$ & 0.8$^\dagger$ \\ % checked & fine
café & $-0.5$ & \cellcolor{red!20}0.7{\tiny$\pm$0.1} \\[2pt]
007 & 1{,}234.5 & -- \\
\bottomrule
\end{tabular}\end{table}
"""
FORMS = {
    "plain.csv": CSV,
    "tabs.tsv": CSV.replace(",", "\t"),
    "semicolons.csv": CSV.replace(",", ";").replace(".", ","),
    "grouped.csv": CSV.replace("1234.5", '"1,234.5"'),
    "points.csv": CSV.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "spreads.csv": "dataset;svm;knn\niris;0,91 (0,1);0,8 (0,2)\ncafé;-0,5 ± 0,1;0,7 ± 0,1\n"
    "007;1234,5 (1,5);–\n",
    "marks.csv": "dataset,svm,knn\niris,**0.91**,0.8*\ncafé,−0.5,0.7\n007,1234.5,N/A\n",
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "unicode.txt": CSV.replace(",", "\t").encode("utf-16"),
    "excel.csv": "sep=;\n" + CSV.replace(",", ";"),
    "title.csv": "Results, final\n\n" + CSV.replace("\nca", "\n\nca") + "\nSource: our runs\n",
    "padded.csv": "Results,,\n,,\n" + CSV + ",,\nOur runs,,\n",
    "offset.csv": "".join(f",{line},\n" for line in CSV.splitlines()),
    "comment.csv": "# seed=1,lr=2,n=3\n" + CSV,
    "units.csv": CSV.replace("knn\n", "knn\n,(%),(%)\n"),
    "spaces.csv": CSV.replace(",", " , ").replace("café", '"café"'),
    "twice.csv": CSV.replace("007", "dataset,svm,knn\n007"),
    "footer.csv": CSV + "Mean,1,2\nAverage rank,1,2\nW/T/L,1/0/2,2/0/1\n",
    "totals.csv": "Rank,dataset,svm,knn,Avg.\n1,iris,0.91,0.8,1\n2,café,-0.5,0.7,1\n"
    "3,007,1234.5,,1\n",
    "packed.csv.gz": gzip.compress(CSV.encode(), mtime=0),
    "records.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"created": "today", "results": RECORDS}),
    "columns.json": json.dumps(CLEAN),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)).replace("null", "NaN"),
    "paper.md": MARKDOWN,
    "paper.tex": LATEX,
}


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def texts(table, column):
    labels = table.labels(column)
    return [labels.names[code] for code in labels.codes]


def assert_clean(table):
    assert table.columns[1:] == ("svm", "knn")
    assert texts(table, table.columns[0]) == CLEAN["dataset"]
    for model in ("svm", "knn"):
        np.testing.assert_array_equal(table.numbers(model), np.array(CLEAN[model], dtype=float))


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_clean_table(name, tmp_path, monkeypatch):
    path = saved(tmp_path, name, FORMS[name])
    assert_clean(read(path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert_clean(read("-"))


def test_parquet(tmp_path):
    pl.DataFrame(CLEAN).write_parquet(tmp_path / "t.parquet")
    assert_clean(read(tmp_path / "t.parquet"))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("title.csv", "text_skipped"),
        ("footer.csv", "totals_left_out"),
        ("totals.csv", "totals_left_out"),
    ],
)
def test_what_is_left_out_is_noted(name, code, tmp_path):
    assert [caveat.code for caveat in read(saved(tmp_path, name, FORMS[name])).caveats] == [code]


@pytest.mark.parametrize(
    "text",
    [
        "model,mean,sd,n\na,1,2,5\nb,3,4,5\n",
        "dataset,mean,knn,forest\nx,1,2,3\ny,3,4,5\n",
        "model,seed,rank,acc,f1\na,1,4,1,2\nb,1,8,3,4\n",
        "model,dataset,score\nknn,x,1\nknn,y,2\nmean,x,3\nmean,y,4\n",
        "dataset,a,b\nsum,1,2\nwine,3,4\ntotal recall,5,6\n",
        "dataset,1.10,1.9\nx,1,2\ny,3,4\n",
        "name,1,2,3\nx,1,2,3\ny,3,4,5\n",
        "dataset,a,b\nx,1,2\ny,3,4\nz,,\n",
    ],
)
def test_real_rows_and_columns_are_kept(text, tmp_path):
    table = read(saved(tmp_path, "t.csv", text))
    header, *rows = text.splitlines()
    assert (",".join(table.columns), len(table), table.caveats) == (header, len(rows), ())


def test_totals_in_a_long_table_are_left_out():
    table = read({"model": [*"aaabbb"], "fold": [1, 2, "mean"] * 2, "score": range(6)})
    assert table.numbers("score").tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", " \n", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "d,a\nx\0,1\n", "control bytes"),
        ("t.csv", "d,a\nx\0,1\n" + "y,2\n" * 500, "NUL bytes"),
        ("t.csv", "loss\n0,5\n0,7\n", "line 2 has 2 cells"),
        ("t.csv", "d,a,b\nx,1,2\ny,3\nz,4,5\n", "line 3 has 2 cells, but the header on line 1"),
        ("t.csv", "d,a,b\nx,1,2\ny,0,3,4\nz,4,5\n", "line 3 has 4 cells"),
        ("t.csv", "d,a\nx,0,9\ny,0,8\n", "line 2 has 3 cells"),
        ("t.csv", "d,a,a\nx,1,2\n", "2 columns named 'a'"),
        ("t.csv", 'd,a,b\nx,1,2\n"y,3,4\nz,5,6\n', "line 3: a quote is opened"),
        ("t.csv", "iris,91,88\nwine,80,70\n", "where the header should be"),
        ("t.csv", "iris,0.9,0.7\nwine,0.8,0.6\n", "where the header should be"),
        ("t.csv", gzip.compress(CSV.encode(), mtime=0)[:-9], "not a readable gzip"),
        ("t.parquet", b"PAR1 and no more", "not a readable Parquet"),
        ("t.xlsx", b"PK\x03\x04 and no more", "not a readable workbook"),
        ("t.json", '{"a": [1],\n"b": }', "line 2 cannot be read as JSON"),
        ("t.json", '{"a": {"x": 1, "x": 2}}', "the key 'x' twice"),
        ("t.json", "[" * 100_000, "levels of JSON nesting is past the limit of 200"),
        ("t.jsonl", '{"a": 1}\n[1]\n', "line 2 is not a record"),
        ("t.md", MARKDOWN + "\n" + MARKDOWN, "has 2 tables"),
        ("t.tex", LATEX * 2, "2 tabular environments"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_with_the_cause(name, content, message, tmp_path):
    with pytest.raises(NoflukeError, match=message):
        read(saved(tmp_path, name, content))


def test_brackets_in_json_text_are_not_nesting(tmp_path):
    assert len(read(saved(tmp_path, "t.json", json.dumps([{"a": '\\"' + "[" * 300}])))) == 1


def test_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("nofluke.readers.content.UNPACKED_BYTES", Limit(50, "unpacked bytes", ""))
    with pytest.raises(NoflukeError, match="unpacked bytes is past the limit of 50"):
        read(saved(tmp_path, "t.csv.gz", FORMS["packed.csv.gz"]))


def test_a_semicolon_file_does_not_guess_at_points(tmp_path):
    path = saved(tmp_path, "t.csv", "d;a\nx;1.234\ny;987\n")
    with pytest.raises(NoflukeError, match="Pass decimal="):
        read(path).numbers("a")
    assert read(path, decimal=",").numbers("a").tolist() == [1234, 987]


@pytest.mark.parametrize("cell", [r"91.2{\tiny 3}", r"91.2$^{2}$", r"91.2\gain{3}", r"91.2_{3}"])
def test_latex_small_print_never_joins_the_digits(cell, tmp_path):
    table = read(saved(tmp_path, "t.tex", f"d & a \\\\\nx & 1 \\\\\ny & {cell} \\\\"))
    with pytest.raises(NoflukeError, match=r"line 3.*not a number"):
        table.numbers("a")


def test_latex_multirow_names_each_of_its_rows(tmp_path):
    text = r"task & model & acc \\ \multirow{2}{*}{A\_1} & x & 1\% \\ & y & 2\% \\"
    assert texts(read(saved(tmp_path, "t.tex", text)), "task") == ["A_1", "A_1"]


LONG = ["model,item,score", *(f"m{i % 2},{i // 2:06},{i % 7}" for i in range(6000))]


@pytest.mark.parametrize(
    ("before", "last", "line"),
    [
        ([], ["mé,x,"], 6002),
        (["A title", ""], ["", '"m,é",x,', ""], 6005),
        ([], ["mé,x,", "", "Made by us"], 6002),
        ([], [LONG[0], "mé,x,"], 6003),
    ],
)
def test_long_files_are_read_like_short_ones(before, last, line, tmp_path):
    table = read(saved(tmp_path, "t.csv", "\r\n".join([*before, *LONG, *last, ""])))
    np.testing.assert_array_equal(table.numbers("score"), [*np.arange(6000) % 7, np.nan])
    assert table.labels("item").names[0] == "000000"
    assert texts(table, "model")[-1].endswith("é")
    assert table.place(6000) == f"t.csv, line {line}"


@pytest.mark.parametrize("last", ["m0,3", "m0,x,0,5"])
def test_a_ragged_line_late_in_a_long_file_is_named(last, tmp_path):
    with pytest.raises(NoflukeError, match="line 6002 has"):
        read(saved(tmp_path, "t.csv", "\n".join([*LONG, last])))


@pytest.mark.parametrize(
    ("last", "is_compact"),
    [
        ("a,2301.07040,7,0.5", True),
        ("a,2301.07040,,", True),
        ("a,2301.07040,007,0.5", False),
        ("a,2301.07040,-7,N/A", False),
        ("a,2301.07040,3000000000,93%", False),
        ("model,paper,seed,score", False),
    ],
)
def test_a_huge_file_holds_plain_numbers_as_numbers(last, is_compact, tmp_path, monkeypatch):
    rows = [f"a,2301.{row:05},{row % 11},{2 + row / 7919:.5f}" for row in range(4000)]
    path = saved(tmp_path, "t.csv", "\n".join(["model,paper,seed,score", *rows, last]))
    as_text = read(path)
    monkeypatch.setattr("nofluke.readers.delimited._HUGE", 0)
    table = read(path)
    assert [kind.is_numeric() for kind in table.frame.dtypes] == [False, False, *[is_compact] * 2]
    np.testing.assert_array_equal(table.numbers("score"), as_text.numbers("score"))
    for column in ("paper", "seed"):
        assert texts(table, column) == texts(as_text, column)


@pytest.mark.parametrize("last", ["1", "NaN", '"0.5"', "true"])
def test_long_json_lines(last, tmp_path):
    line = '{"model": "' + "m" * 200 + '", "score": %s}\n'
    table = read(saved(tmp_path, "t.jsonl", line % "0.25" * 5000 + line % last))
    expected = {"1": 1, "NaN": np.nan, '"0.5"': 0.5, "true": 1}[last]
    np.testing.assert_array_equal(table.numbers("score"), [0.25] * 5000 + [expected])


def test_workbook(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        exact, scores = book.add_worksheet("Exact"), book.add_worksheet("Scores")
        exact.write_column("A1", ["a", 0.12345678901234, 1.5e-12, 1.234, "0,5"])
        scores.write("A1", "Our results")
        for place, (name, cells) in enumerate(CLEAN.items()):
            scores.write_column(4, 2 + place, [name, *cells])
    with pytest.raises(NoflukeError, match=r"2 sheets\. Pass `sheet` with Exact or Scores"):
        read(path)
    assert_clean(read(path, sheet="scores"))
    assert read(path, sheet="Scores").place(0) == "t.xlsx [Scores], row 6"
    assert read(path, sheet="Exact").numbers("a").tolist() == [
        0.12345678901234,
        1.5e-12,
        1.234,
        0.5,
    ]


def test_several_files_are_told_apart_by_their_paths(tmp_path):
    paths = [
        saved(tmp_path, "svm/scores.csv", "dataset,Score\nx,1.234\n"),
        saved(tmp_path, "knn/scores.csv", "score;Dataset\n0,5;x\n"),
    ]
    table = read([*paths, paths[0]])
    assert table.columns == ("file", "dataset", "Score")
    assert texts(table, "file") == ["svm", "knn"]
    assert table.numbers("Score").tolist() == [1.234, 0.5]
    assert table.place(1) == f"{paths[1]}, line 2"
    assert read(tmp_path).fingerprint() == table.fingerprint()


def test_no_such_file(tmp_path):
    with pytest.raises(NoflukeError, match="There is no file or folder"):
        read(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("name", "sheet", "rows", "column", "first"),
    [
        ("brackets_and_footer_rows.csv", None, 85, "MLP", 68.4),
        ("paper_table.md", None, 14, "C4.5", 0.763),
        ("leaderboard_percent.csv", None, 109, "AST Summary", 93.12),
        ("cv_results_semicolons.csv", None, 27, "score", 0.9293492208982586),
        ("weka_folds_many_sheets.xlsx", "accuracy10Folds", 47, "Accuracy-1", 0.852625115),
    ],
)
def test_public_files(name, sheet, rows, column, first):
    table = read(shared(f"data/saved_by_hand/{name}"), sheet=sheet)
    assert (len(table), table.numbers(column)[0]) == (rows, pytest.approx(first))


def test_a_sheet_of_prose_needs_no_choice(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Read me").write_column("A1", ["Our runs", "Ask us for more"])
        scores = book.add_worksheet("Scores")
        for place, (name, cells) in enumerate(CLEAN.items()):
            scores.write_column(0, place, [name, *cells])
    assert_clean(read(tmp_path / "t.xlsx"))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Our runs\n\nloss\n0.5\n0.7\n", "text_skipped"),
        ("# seed 1\n# today\nloss\n0.5\n0.7\n", "text_skipped"),
        ("```csv\nloss\n0.5\n0.7\n```\n", "text_skipped"),
        ("loss\n0.5\n\n0.7\n", "blanks_skipped"),
    ],
)
def test_a_single_column(text, code, tmp_path):
    table = read(saved(tmp_path, "t.csv", text))
    assert table.numbers("loss").tolist() == [0.5, 0.7]
    assert [caveat.code for caveat in table.caveats] == [code]


def test_a_spreadsheets_error_in_a_single_column_is_no_comment(tmp_path):
    table = read(saved(tmp_path, "t.csv", "loss\n#DIV/0!\n#N/A\n0.5\n0.7\n"))
    with pytest.raises(NoflukeError, match=r"line 2.*not a number"):
        table.numbers("loss")


def test_a_grand_total_below_a_long_table_is_left_out():
    table = read({"model": [*"aabb", "Total"], "seed": [1, 2, 1, 2, None], "score": range(5)})
    assert table.numbers("score").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("case", [str, str.upper])
def test_exports_in_any_letter_case(case, tmp_path):
    header = case("run_id,status,params.model,params.seed,metrics.acc")
    rows = [f"r{m}{seed},FINISHED,{m},{seed},0.{seed}" for m in "ab" for seed in (1, 2, 6)]
    result = nofluke.compare(saved(tmp_path, "t.csv", "\n".join([header, *rows, "x,FAILED,a,7,0"])))
    assert [model.estimate for model in result.models] == pytest.approx([0.3, 0.3])
    assert (result.design, result.caveats[0].code) == ("runs", "unfinished_runs")


def test_an_export_without_prefixes_does_not_pass_a_sweep_for_seeds(tmp_path):
    rows = [f"{m}{s},finished,{m},{s},{64 * (s % 2)},0.{s}" for m in "ab" for s in range(4)]
    path = saved(tmp_path, "t.csv", "\n".join(["Name,State,model,seed,width,acc", *rows]))
    with pytest.raises(NoflukeError, match=r"model=\['model', 'width'\]"):
        nofluke.compare(path)
    assert len(nofluke.compare(path, model=["model", "width"]).models) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_long_file_in_any_encoding(encoding, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("model,score\n" + "café,1\nnaïve,0\n" * 9000, encoding)
    table = read(path)
    assert (table.columns, table.labels("model").names) == (("model", "score"), ("café", "naïve"))
    assert table.numbers("score").tolist() == [1, 0] * 9000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["é", "µ†", "0.9 ± 0.1", "“x”", "ÉTÉ"])
def test_a_short_file_with_few_letters_is_decoded(name, encoding, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(f"model,score\n{name},1\nb,2\n", encoding)
    assert set(read(path).frame["model"]) == {name, "b"}


def test_a_bad_byte_far_into_a_file_is_named(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(("model,score\n" + f"{'é' * 500},1\n" * 9000).encode() + b"\xe9,0\n")
    with pytest.raises(NoflukeError, match="line 9002 is not in utf-8"):
        read(path)
