"""From ranked documents and relevance judgements to each query's score."""

from dataclasses import replace

import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.extras import from_extra
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.stats.metrics import Metric
from nofluke.table import Hints, Table
from nofluke.table.places import Places
from nofluke.table.table import folded

_NAMES = {
    "query": ("queryid", "qid", "topic", "topicid", "query"),
    "document": ("docid", "docno", "documentid", "corpusid", "pid", "passageid", "document", "doc"),
    "score": ("relevance", "rel", "label", "score"),
}


def ranked_columns(table: Table, metric: Metric, *, are_qrels: bool = False) -> dict[str, str]:
    """The columns that hold the `query`, the `document` and its `score`."""
    spelled = {folded(column): column for column in table.frame.columns}
    names = _NAMES if are_qrels else {**_NAMES, "score": ("score",)}
    found = {role: next((spelled[n] for n in names[role] if n in spelled), "") for role in names}
    if not all(found.values()):
        raise Question(
            f"{metric.name} needs TREC runs and qrels, or tables with the columns query_id, doc_id "
            f"and score, unlike {table.source}.",
            [Choice({"metric": "average_precision"}, "for a classifier")] * (metric.name == "ap"),
        )
    return found


def ranked(table: Table, columns: dict[str, str]) -> pl.DataFrame:
    ids = {role: table.frame[columns[role]].cast(pl.String) for role in ("query", "document")}
    frame = pl.DataFrame({**ids, "score": table.numbers(columns["score"])}, nan_to_null=True)
    if (blank := frame.select(pl.any_horizontal(pl.all().is_null())).to_series()).any():
        raise NoflukeError(f"{table.place(blank.arg_true()[0])}: a cell is blank. Fill it in.")
    return frame


def by_query(
    table: Table, qrels: pl.DataFrame, metric: Metric, request: Request
) -> tuple[Table, Request]:
    """A row for each system and judged query, with the columns that describe either."""
    columns = ranked_columns(table, metric)
    query, others = columns["query"], [c for c in table.columns if c not in columns.values()]
    systems = [table.find(column) for column in as_list(request.model)] or [
        c for c in others if c == FILE or vocabulary.usual_role(c) in ("model", "run")
    ]
    if not systems:
        raise NoflukeError(
            f"No column of {table.source} names the systems. Pass {option('model')}."
        )
    ir_measures = from_extra("ir_measures", "ranking", metric.name)
    judged = _nested(qrels.unique(maintain_order=True).cast({"score": pl.Int64}), "the qrels")
    evaluator = ir_measures.evaluator([ir_measures.parse_measure(metric.measure)], judged)

    rows, lacking = [], {}
    runs = ranked(table, columns).with_columns(owner=table.frame.select(pl.struct(systems))[:, 0])
    for _, run in runs.group_by("owner", maintain_order=True):
        name = " / ".join(map(str, (owner := run["owner"][0]).values()))
        retrieved = _nested(run, name)
        if judged.keys().isdisjoint(retrieved):
            raise NoflukeError(
                f"The qrels judge none of the queries of {name}, such as {run['query'][0]}. They "
                f"have {listing(judged, most=3)}. Check that both name their queries alike."
            )
        if absent := sorted(judged.keys() - retrieved.keys()):
            lacking[name] = absent
        left_out = set(absent if request.missing == "drop" else ())
        rows += [
            {**owner, query: found.query_id, metric.name: found.value}
            for found in evaluator.iter_calc(retrieved)
            if found.query_id not in left_out
        ]
    frame, described = pl.DataFrame(rows), table.frame.cast({query: pl.String})
    if not any(row[metric.name] for row in rows) and runs.join(qrels, on="document").is_empty():
        raise NoflukeError("The qrels judge none of the documents. Check that the ids are alike.")
    for column in (c for c in others if c not in systems):
        if len(pairs := described.select(query, column).unique()) == pairs[query].n_unique():
            frame = frame.join(pairs, on=query, how="left", maintain_order="left")
    scored = replace(
        table,
        frame=frame,
        places=Places.within(table.source, "query", frame[query].to_numpy()),
        hints=Hints(
            roles={"item": query, "score": metric.name},
            higher_is_better={metric.name: True},
            design="items",
        ),
        unfiltered=None,
    )
    if lacking and request.missing != "drop":
        scored = scored.noting(_scored_zero(lacking))
    model = request.model or (FILE if systems == [FILE] else None)
    return scored, replace(request, metric=None, labels=None, model=model)


def _nested(frame: pl.DataFrame, name: str) -> dict[str, dict[str, float]]:
    nested = {}
    by_query = frame.group_by("query", maintain_order=True).agg("document", "score")
    for query, documents, scores in by_query.iter_rows():
        nested[query] = dict(zip(documents, scores, strict=True))
        if len(nested[query]) < len(documents):
            twice = pl.Series(documents).mode().sort()[0]
            raise NoflukeError(f"In {name}, query {query} has document {twice} twice. Keep one.")
    return nested


def _scored_zero(lacking: dict[str, list[str]]) -> Caveat:
    gaps = (
        f"{name} lacks {counted(len(queries), 'judged topic')} ({listing(queries, most=4)})"
        for name, queries in lacking.items()
    )
    return Caveat(
        code="queries_scored_zero",
        message=f"A query with no results scores 0: {listing(gaps, most=3)}. To leave those out "
        f"for every system, pass {option('missing', 'drop')}.",
    )
