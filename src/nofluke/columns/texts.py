"""Which columns hold outputs and references, and the counts that a text metric makes of them."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.joint_headers import a_row_a_model
from nofluke.columns.layout import Layout
from nofluke.columns.request import Request
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.questions import sole_column
from nofluke.stats.metrics import Metric, SummedMetric
from nofluke.table import Table
from nofluke.table.table import folded

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BETWEEN_REFERENCES = "\x1f"
_REFERENCE = re.compile(r"(ref|reference|target|tgt|gold|groundtruth|truth|label)s?(text)?[\da-d]?")
_OUTPUT = re.compile(r"(hyp|hypothesis|output|translation|mt|candidate|generated|pred)(text)?")
_TRANSCRIPT = re.compile("text|sentence|transcript|transcription")  # the truth, beside an output
_SOURCE = re.compile(r"(src|source|input|prompt|original|audio|path|file)(text|path|name)?")


def reference_columns(table: Table, label: str | None) -> list[str]:
    if label is not None:
        return [table.find(label)]
    texts = [c for c in table.columns if table.frame[c].dtype == pl.String]
    named = [c for c in texts if _REFERENCE.fullmatch(folded(c)) or vocabulary.says_truth(c)]
    return named or [c for c in texts if _TRANSCRIPT.fullmatch(folded(c))][:1]


def holds_sentences(table: Table, column: str) -> bool:
    cells = table.frame[column].cast(pl.String).head(1000).drop_nulls()
    return cells.n_unique() >= 10 and cells.str.count_matches(r"\S+").sum() >= 5 * len(cells)


def with_text_roles(table: Table, references: list[str], request: Request) -> tuple[Table, Request]:
    """A row an output, with all its references in one cell."""
    label = ", ".join(references)
    cells = pl.col(references).cast(pl.String)
    joined = pl.concat_str(cells, separator=BETWEEN_REFERENCES, ignore_nulls=True)
    joined = pl.when(pl.any_horizontal(cells.is_not_null())).then(joined).alias(label)
    table = table.with_frame(table.frame.select(pl.exclude(references), joined))
    request = replace(request, label=label, labels=None)
    stated = {folded(given) for given in vars(request).values() if isinstance(given, str)}
    free = [c for c in table.columns if c != label and folded(c) not in stated]
    if request.prediction or "prediction" in table.hints.roles:
        return table, request
    named = [
        c for c in free if _OUTPUT.fullmatch(folded(c)) or vocabulary.usual_role(c) == "prediction"
    ]
    outputs = [c for c in free if c in named or _may_be_output(table, c, label)]
    has_models = request.model or any(vocabulary.usual_role(c) == "model" for c in free)
    if len(outputs) > 1 and not (has_models or len(table.inputs) > 1):
        table = a_row_a_model(table, "(system)", {"(output)": {c: c for c in outputs}})
        return table, replace(request, prediction="(output)")
    column = sole_column(table.source, "prediction", named or outputs, noun="output")
    return table, replace(request, prediction=column)


def _may_be_output(table: Table, column: str, label: str) -> bool:
    """An output is text of about its reference's length, and no usual name says otherwise."""
    if table.frame[column].dtype != pl.String or _SOURCE.fullmatch(folded(column)):
        return False
    own, wanted = (table.frame[c].head(1000).drop_nulls() for c in (column, label))
    words = [
        set(re.findall(r"[^\W\d]{1,3}", " ".join(cells).casefold())) for cells in (own, wanted)
    ]
    is_key = vocabulary.is_id(column) or vocabulary.is_group(column)
    return not is_key and 4 * len(words[0] & words[1]) > len(words[1])


def counted_texts(layout: Layout, metric: Metric) -> tuple[Metric, Floats, Floats]:
    """The metric of these texts, with a number for each row's references and one for its counts."""
    assert metric.text is not None
    table, label = layout.table, layout.roles["label"]
    references = table.frame[label].cast(pl.String)
    if not references.str.contains(r"[^\s\x1f]").any():
        raise NoflukeError(f"Every reference in {table.source} is empty.")
    outputs = table.frame[layout.columns[0]].cast(pl.String).fill_null("")
    rows = list(zip(references.fill_null(""), outputs, strict=True))
    place_of = {row: place for place, row in enumerate(dict.fromkeys(rows))}
    counts, signature = metric.text.count(
        [(tuple(wanted.split(BETWEEN_REFERENCES)), output) for wanted, output in place_of]
    )
    distinct, kind = np.unique(counts, axis=0, return_inverse=True)
    sums = SummedMetric(partial(_tallies, distinct), metric.text.from_sums)
    labels = references.rank("dense").cast(pl.Float64).to_numpy()
    predictions = kind[[place_of[row] for row in rows]].astype(float)
    return replace(metric, sums=sums, signature=signature), labels, predictions


def _tallies(counts: Floats, labels: Floats, predictions: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    return csr_array(counts[predictions.astype(int)])
